"""The operators that act on a domain at once."""

from contextlib import suppress
from typing import Any

import bpy

from ..bridge.data.objects import Context, Object, find_domain
from ..bridge.reuse import starts
from ..bridge.reuse.plain_keys import keep_keys
from ..bridge.session import attachment, baking, checking, jobs
from ..solver.errors import FlotsamError, Problem
from .reporting import Outcome, ask, attempt, refusal_listed, report_warnings


class _OnDomain(bpy.types.Operator):
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> Outcome:
        return attempt(self, lambda: self._act_and_report(context, find_domain(context)))

    def _act_and_report(self, context: Context, domain: Object) -> None:
        with refusal_listed(domain.session_uid):
            report_warnings(self, domain.session_uid, self.act(context, domain))

    def act(self, context: Context, domain: Object) -> list[Problem]:
        """Do the operator's work, and return the warnings."""
        raise NotImplementedError


class FLOTSAM_OT_check(_OnDomain):
    """List what would stop a bake, or make it look wrong"""

    bl_idname = "flotsam.check"
    bl_label = "Check"
    bl_options = set()

    def act(self, context: Context, domain: Object) -> list[Problem]:
        if not (warnings := checking.check(context, domain)):
            self.report({"INFO"}, "No problems found")
        return warnings


class FLOTSAM_OT_free(_OnDomain):
    """Delete the bake, and put every object back as it was"""

    bl_idname = "flotsam.free"
    bl_label = "Free"

    use_wait_for_save: bpy.props.BoolProperty(  # type: ignore[valid-type]
        name="Wait for Save",
        description="Leave what the saved file plays on disk, until it is saved again",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def invoke(self, context: Context, event: Any) -> Outcome:
        if not self.properties.is_property_set("use_wait_for_save"):
            self.use_wait_for_save = True
        with suppress(FlotsamError, OSError):  # `execute` meets the same fault, and reports it.
            domain = find_domain(context)
            if (loss := attachment.lost_by_free(domain)).frames:
                title = f'Free the bake of "{domain.name}"?'
                return ask(self, context, event, title, f"This deletes {loss}.", "Free")
        return self.execute(context)

    def act(self, context: Context, domain: Object) -> list[Problem]:
        baking.stop(domain)
        return attachment.free(context, domain, self.use_wait_for_save)


class FLOTSAM_OT_restore_bake(_OnDomain):
    """Play the bake that is kept beside this one. This one is then kept in its place"""

    bl_idname = "flotsam.restore_bake"
    bl_label = "Restore That Bake"

    def act(self, context: Context, domain: Object) -> list[Problem]:
        baking.refuse_if_running(domain)
        return attachment.restore(context, domain)


class FLOTSAM_OT_export_job(_OnDomain):
    """Write the scene into the cache folder, for the flotsam command to bake without Blender"""

    bl_idname = "flotsam.export_job"
    bl_label = "Export Job"

    def act(self, context: Context, domain: Object) -> list[Problem]:
        baking.refuse_if_running(domain)
        cache_dir, warnings = jobs.export(context, domain)
        self.report({"INFO"}, f'The job is in "{cache_dir}"')
        return warnings


class FLOTSAM_OT_load_bake(_OnDomain):
    """Play the frames that were baked into the cache folder from outside"""

    bl_idname = "flotsam.load_bake"
    bl_label = "Load Bake"

    def act(self, context: Context, domain: Object) -> list[Problem]:
        baking.refuse_if_running(domain)
        warnings = attachment.load(context, domain)
        if sentence := checking.staleness(context, domain):
            self.report({"WARNING"}, sentence)
        return warnings


class FLOTSAM_OT_start_from_frame(_OnDomain):
    """Keep this frame's liquid and bodies in the file, as what the next bakes start with"""

    bl_idname = "flotsam.start_from_frame"
    bl_label = "Start from This Frame"

    frame: bpy.props.IntProperty(  # type: ignore[valid-type]
        name="Frame", description="In place of the current one", options={"SKIP_SAVE", "HIDDEN"}
    )

    def act(self, context: Context, domain: Object) -> list[Problem]:
        baking.refuse_if_running(domain)
        is_given = self.properties.is_property_set("frame")
        frame = self.frame if is_given else round(context.scene.frame_current_final)
        starts.start_from_frame(context, domain, frame)
        self.report({"INFO"}, f"The next bake starts from frame {frame}, and keeps those before")
        return []


class FLOTSAM_OT_clear_start(_OnDomain):
    """Start from the scene's own liquids again"""

    bl_idname = "flotsam.clear_start"
    bl_label = "Clear Start"

    def act(self, context: Context, domain: Object) -> list[Problem]:
        starts.clear_start(domain)
        return []


class FLOTSAM_OT_keep_keys(bpy.types.Operator):
    """Make the selected bodies' baked motion your own keys. They become obstacles"""

    bl_idname = "flotsam.keep_keys"
    bl_label = "Keep Keys"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> Outcome:
        def keep() -> None:
            for remark in keep_keys(context):
                self.report({"WARNING"}, remark.message)

        return attempt(self, keep)
