"""The operators that run a worker, and Stop."""

from collections.abc import Callable
from typing import Any, ClassVar

import bpy

from ..bake.worker.run import POLL_SECONDS
from ..bridge.data.objects import Context, find_domain
from ..bridge.preview import views
from ..bridge.preview.following import Follower
from ..bridge.session import baking, jobs
from .reporting import Outcome, attempt, refusal_listed, report_warnings
from .views import end_view


class _Working(bpy.types.Operator):
    """From a button it runs beside the interface, and from a script it blocks."""

    bl_options = {"UNDO"}
    plan: ClassVar[Any]

    def execute(self, context: Context) -> Outcome:
        outcome = attempt(self, lambda: self._follow(context, self._start(context).wait))
        if "FINISHED" in outcome:
            self._report(context)
        return outcome

    def invoke(self, context: Context, _event: Any) -> Outcome:
        if "CANCELLED" in attempt(self, lambda: self._start(context)):
            return {"CANCELLED"}
        manager = context.window_manager
        self._timer = manager.event_timer_add(2 * POLL_SECONDS, window=context.window)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Any) -> Outcome:
        is_escape = event.type == "ESC" and event.value == "PRESS"
        # While the animation plays, Esc is meant for that.
        if is_escape and not context.screen.is_animation_playing:
            self._bake.stop()
        elif event.type != "TIMER":
            return {"PASS_THROUGH"}
        outcome = attempt(self, lambda: self._follow(context, self._bake.poll))
        is_running = self._bake in baking.running.values()
        if type(self).plan is not jobs.remeshed:
            self._follower.follow(context, self._bake.shown, is_last=not is_running)
        for window in context.window_manager.windows:
            for area in window.screen.areas:
                if area.type == "PROPERTIES":
                    area.tag_redraw()
        context.workspace.status_text_set_internal(None)  # The only way to redraw the status bar.
        if is_running:
            return {"PASS_THROUGH"}
        self.cancel(context)
        run = self._bake.run
        if "FINISHED" in outcome:
            self.report({"INFO"}, f"{run.done} of {len(run.wanted)} frames are ready")
            self._report(context)
        return {"FINISHED"} if run.done else {"CANCELLED"}

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        self._bake.stop()

    def _start(self, context: Context) -> baking.Bake:
        domain = find_domain(context)
        self._uid, self._reported = domain.session_uid, 0
        end_view(self, context)
        with refusal_listed(context, self._uid):
            self._bake = baking.Bake(context, domain, type(self).plan)
        self._follower = Follower(context)
        self._report(context)
        return self._bake

    def _follow(self, context: Context, action: Callable[[], object]) -> None:
        with refusal_listed(context, self._uid):
            action()

    def _report(self, context: Context) -> None:
        """Called again at the end, since keying the bodies may add warnings."""
        report_warnings(self, context, self._uid, self._bake.warnings, self._reported)
        self._reported = len(self._bake.warnings)


class FLOTSAM_OT_bake(_Working):
    """Simulate the domain's frames. Finished ones can be played meanwhile, and Esc stops it"""

    bl_idname = "flotsam.bake"
    bl_label = "Bake"
    plan = jobs.anew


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
        if views.current:
            return attempt(self, lambda: end_view(self, context))
        return attempt(self, lambda: baking.stop(find_domain(context)))
