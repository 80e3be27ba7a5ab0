"""Bake, Stop and Free."""

from typing import Any

import bpy

from ..bridge import baking
from ..bridge.objects import Context, find_domain
from .reporting import Outcome, attempt


class FLOTSAM_OT_bake(bpy.types.Operator):
    """Simulate the domain's frames. Finished ones can be played meanwhile, and Esc stops it"""

    bl_idname = "flotsam.bake"
    bl_label = "Bake"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> Outcome:
        return attempt(self, lambda: baking.Bake(context, find_domain(context)).wait())

    def invoke(self, context: Context, _event: Any) -> Outcome:
        def start() -> None:
            self._bake = baking.Bake(context, find_domain(context))

        if "CANCELLED" in attempt(self, start):
            return {"CANCELLED"}
        manager = context.window_manager
        self._timer = manager.event_timer_add(baking.POLL_SECONDS, window=context.window)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Any) -> Outcome:
        # While the animation plays, Esc is meant for that.
        if (
            event.type == "ESC"
            and event.value == "PRESS"
            and not context.screen.is_animation_playing
        ):
            self._bake.stop()
        elif event.type != "TIMER":
            return {"PASS_THROUGH"}
        outcome = attempt(self, self._bake.poll)
        for window in context.window_manager.windows:
            for area in window.screen.areas:
                if area.type == "PROPERTIES":
                    area.tag_redraw()
        context.workspace.status_text_set_internal(None)  # The only way to redraw the status bar.
        if self._bake in baking.running.values():
            return {"PASS_THROUGH"}
        self.cancel(context)
        run = self._bake.run
        if "FINISHED" in outcome:
            self.report({"INFO"}, f"Baked {run.done} of {len(run.scene.settings.frames)} frames")
        return {"FINISHED"} if run.done else {"CANCELLED"}

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        self._bake.stop()


class FLOTSAM_OT_stop(bpy.types.Operator):
    """Stop baking, and keep the finished frames"""

    bl_idname = "flotsam.stop"
    bl_label = "Stop"

    def execute(self, context: Context) -> Outcome:
        return attempt(self, lambda: baking.stop(find_domain(context)))


class FLOTSAM_OT_free(bpy.types.Operator):
    """Delete the bake, and put every object back as it was"""

    bl_idname = "flotsam.free"
    bl_label = "Free"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> Outcome:
        return attempt(self, lambda: baking.free(context, find_domain(context)))
