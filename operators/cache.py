"""The operators that act on a domain at once."""

import bpy

from ..bridge.data.objects import Context, Object, find_domain
from ..bridge.session import attachment, baking, checking, jobs
from ..solver.errors import Problem
from .reporting import Outcome, attempt, refusal_listed, report_warnings


class _OnDomain(bpy.types.Operator):
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> Outcome:
        return attempt(self, lambda: self._act_and_report(context, find_domain(context)))

    def _act_and_report(self, context: Context, domain: Object) -> None:
        with refusal_listed(context, domain.session_uid):
            report_warnings(self, context, domain.session_uid, self.act(context, domain))

    def act(self, context: Context, domain: Object) -> list[Problem]:
        """Returns the warnings."""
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

    def act(self, context: Context, domain: Object) -> list[Problem]:
        baking.stop(domain)
        return attachment.free(context, domain)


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
