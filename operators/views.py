"""The operators that show a scene without baking it."""

from typing import Any

import bpy

from ..bridge.data.objects import Context, Object, domain_of, find_domain
from ..bridge.preview import views
from ..bridge.preview.live import Live, SetUp
from ..bridge.preview.previews import Preview
from ..bridge.preview.view import View
from ..bridge.session import baking
from .reporting import Outcome, attempt, refusal_listed, report_warnings


class _Viewing(bpy.types.Operator):
    """Shows a view. From a button it stays to hear Esc. Only a recording leaves a step to undo."""

    def execute(self, context: Context) -> Outcome:
        return attempt(self, lambda: self._show(context))

    def invoke(self, context: Context, _event: Any) -> Outcome:
        outcome = attempt(self, lambda: self._show(context))
        if bpy.app.background or "CANCELLED" in outcome:
            return outcome
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Any) -> Outcome:
        if views.current is not self._view:
            return {"CANCELLED", "PASS_THROUGH"}
        if not is_escape_for(self._view.domain, context, event):
            return {"PASS_THROUGH"}
        end_view(self)
        return {"FINISHED"}

    def make(self, context: Context, domain: Object) -> View:
        raise NotImplementedError

    def _show(self, context: Context) -> None:
        domain = find_domain(context)
        end_view(self)
        with refusal_listed(domain.session_uid):
            self._view = self.make(context, domain)
        views.show(context, self._view)


class FLOTSAM_OT_show_setup(_Viewing):
    """Show the first particles, the solids as the solver sees them, and each inflow's arc"""

    bl_idname = "flotsam.show_setup"
    bl_label = "Show Set-up"

    def make(self, context: Context, domain: Object) -> View:
        return SetUp(context, domain)


class FLOTSAM_OT_preview(_Viewing):
    """Simulate all the frames coarsely, and show them over the scene. The bake is left alone"""

    bl_idname = "flotsam.preview"
    bl_label = "Preview"

    def execute(self, context: Context) -> Outcome:
        outcome = super().execute(context)
        return attempt(self, self._preview.wait) if "FINISHED" in outcome else outcome

    def make(self, context: Context, domain: Object) -> View:
        self._preview = Preview(context, domain)
        report_warnings(self, domain.session_uid, self._preview.warnings)
        return self._preview


class FLOTSAM_OT_live(_Viewing):
    """Run the liquid in the viewport, where it answers to what you drag and set. Esc ends it"""

    bl_idname = "flotsam.live"
    bl_label = "Live"

    use_record: bpy.props.BoolProperty(  # type: ignore[valid-type]
        name="Record", description="Key what is dragged, once it ends", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        return "Run Live, and key what you drag" if properties.use_record else str(cls.__doc__)

    def make(self, context: Context, domain: Object) -> View:
        return Live(context, domain, self.use_record)


def is_escape_for(domain_uid: int, context: Context, event: Any) -> bool:
    """Tell whether Esc is meant for a domain. Playback, and then a busy active tank, come first."""
    if (event.type, event.value) != ("ESC", "PRESS") or context.screen.is_animation_playing:
        return False
    active = domain_of(context, context.view_layer.objects.active)
    if active and (active.session_uid in baking.running or views.of(active)):
        return bool(active.session_uid == domain_uid)
    return True


def end_view(operator: Any) -> None:
    view = views.current
    if view and (remarks := views.end()) is not None:
        report_warnings(operator, view.domain, remarks)
        operator.report({"INFO"}, "What you dragged is keyed")
        if not bpy.app.background:
            bpy.ops.ed.undo_push(message="Record Live")
