"""The operators that run a worker, and Stop."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar

import bpy

from ..bake.worker.run import POLL_SECONDS
from ..bridge.data.objects import Context, domain_of, find_domain
from ..bridge.preview import views
from ..bridge.preview.following import Follower
from ..bridge.session import baking, checking, jobs, screen
from ..solver.errors import FlotsamError
from .reporting import Outcome, ask, attempt, refusal_listed, report_error, report_warnings
from .views import end_view, is_escape_for


class _Working(bpy.types.Operator):
    """Runs a worker. From a button it runs beside the interface, and from a script it blocks."""

    bl_options = {"UNDO"}
    plan: ClassVar[Any]
    _timer: Any = None

    def execute(self, context: Context) -> Outcome:
        if self.options.is_invoke:  # The artist has answered a question.
            return self._run_beside(context)
        outcome = attempt(self, lambda: self._wait_for(self._start(context).wait))
        if "FINISHED" in outcome:
            self._report()
        return outcome

    def invoke(self, context: Context, _event: Any) -> Outcome:
        return self._run_beside(context)

    def modal(self, context: Context, event: Any) -> Outcome:
        if is_escape_for(self._uid, context, event):
            self._bake.stop()
        elif event.type != "TIMER":
            return {"PASS_THROUGH"}
        outcome = attempt(self, lambda: self._wait_for(self._bake.poll))
        is_running = self._bake in baking.running.values()
        if type(self).plan is not jobs.remeshed:
            self._follower.follow(context, self._bake.shown, is_last=not is_running)
        screen.redraw("PROPERTIES")
        context.workspace.status_text_set_internal(None)  # The only way to redraw the status bar.
        if is_running:
            return {"PASS_THROUGH"}
        self.cancel(context)
        run = self._bake.run
        if "FINISHED" in outcome:
            self.report({"INFO"}, f"{run.done} of {len(run.wanted)} frames are ready")
            self._report()
        return {"FINISHED"} if run.done else {"CANCELLED"}

    def cancel(self, context: Context) -> None:
        if self._timer:  # Blender also calls this when a question is declined.
            context.window_manager.event_timer_remove(self._timer)
            self._bake.stop()

    def _run_beside(self, context: Context) -> Outcome:
        try:
            self._start(context)
        except jobs.NoRoomForBoth as error:
            question: Any = bpy.ops.flotsam.make_room  # type: ignore[attr-defined]
            question("INVOKE_DEFAULT", loss=str(error.loss))
            return {"CANCELLED"}
        except (FlotsamError, OSError) as error:
            report_error(self, error)
            return {"CANCELLED"}
        manager = context.window_manager
        self._timer = manager.event_timer_add(2 * POLL_SECONDS, window=context.window)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _start(self, context: Context) -> baking.Bake:
        domain = find_domain(context)
        self._uid = domain.session_uid
        self._reported = 0
        end_view(self)
        with refusal_listed(self._uid):
            self._bake = baking.Bake(context, domain, type(self).plan)
        self._follower = Follower(context)
        self._report()
        return self._bake

    def _wait_for(self, action: Callable[[], object]) -> None:
        with refusal_listed(self._uid):
            action()

    def _report(self) -> None:
        """Report the new warnings. This runs again at the end, as keying bodies may add some."""
        report_warnings(self, self._uid, self._bake.warnings, self._reported)
        self._reported = len(self._bake.warnings)


class FLOTSAM_OT_bake(_Working):
    """Simulate the domain's frames. Finished ones can be played meanwhile, and Esc stops it"""

    bl_idname = "flotsam.bake"
    bl_label = "Bake"
    plan = jobs.anew

    def invoke(self, context: Context, event: Any) -> Outcome:
        with suppress(FlotsamError, OSError):  # Starting meets the same fault, and reports it.
            if loss := checking.repeated_by_bake(context, domain := find_domain(context)):
                title = f'Bake "{domain.name}" again, though nothing has changed?'
                return ask(self, context, event, title, f"This replaces {loss}.", "Bake Again")
        return self._run_beside(context)


class FLOTSAM_OT_make_room(_Working):
    """Delete the earlier bake, and bake"""

    bl_idname = "flotsam.make_room"
    bl_label = "Free and Bake"
    bl_options = {"UNDO", "INTERNAL"}
    plan = partial(jobs.anew, frees_first=True)

    loss: bpy.props.StringProperty(options={"SKIP_SAVE", "HIDDEN"})  # type: ignore[valid-type]

    def invoke(self, context: Context, event: Any) -> Outcome:
        title = "The disk cannot hold both bakes. Delete the earlier one first?"
        return ask(self, context, event, title, f"This deletes {self.loss}.", self.bl_label)


class FLOTSAM_OT_resume(_Working):
    """Go on from the last finished frame to the end frame, and mend any that are damaged"""

    bl_idname = "flotsam.resume"
    bl_label = "Resume"
    plan = jobs.resumed


class FLOTSAM_OT_remesh(_Working):
    """Make the surface and the whitewater again where their settings have changed"""

    bl_idname = "flotsam.remesh"
    bl_label = "Remesh"
    plan = jobs.remeshed


class FLOTSAM_OT_stop(bpy.types.Operator):
    """Stop baking, and keep the finished frames; or end Live, a preview or a set-up's view"""

    bl_idname = "flotsam.stop"
    bl_label = "Stop"

    def execute(self, context: Context) -> Outcome:
        return attempt(self, lambda: self._stop(context))

    def _stop(self, context: Context) -> None:
        """Stop the active object's bake or view. An object that is in no tank ends any view."""
        domain = domain_of(context, context.view_layer.objects.active)
        is_baking = domain and domain.session_uid in baking.running
        if views.current and not is_baking and (not domain or views.of(domain)):
            end_view(self)
        else:
            baking.stop(find_domain(context))
