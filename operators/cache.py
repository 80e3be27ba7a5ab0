"""The operators that act on a domain at once."""

import bpy

from ..bridge.data.objects import Context, Object, find_domain
from ..bridge.session import attachment, baking, checking, jobs, snapshot
from .reporting import Outcome, attempt, report_warnings


class _OnDomain(bpy.types.Operator):
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> Outcome:
        return attempt(self, lambda: self.act(context, find_domain(context)))

    def act(self, context: Context, domain: Object) -> None:
        raise NotImplementedError


class FLOTSAM_OT_check(_OnDomain):
    """List what would stop a bake, or make it look wrong"""

    bl_idname = "flotsam.check"
    bl_label = "Check"
    bl_options = set()

    def act(self, context: Context, domain: Object) -> None:
        if checking.check(context, domain):
            report_warnings(self, domain.session_uid)
        else:
            self.report({"INFO"}, "No problems found")


class FLOTSAM_OT_free(_OnDomain):
    """Delete the bake, and put every object back as it was"""

    bl_idname = "flotsam.free"
    bl_label = "Free"

    def act(self, context: Context, domain: Object) -> None:
        baking.stop(domain)
        snapshot.problems[domain.session_uid] = attachment.free(context, domain)
        report_warnings(self, domain.session_uid)


class FLOTSAM_OT_export_job(_OnDomain):
    """Write the scene into the cache folder, for the flotsam command to bake without Blender"""

    bl_idname = "flotsam.export_job"
    bl_label = "Export Job"

    def act(self, context: Context, domain: Object) -> None:
        baking.refuse_if_running(domain)
        self.report({"INFO"}, f'The job is in "{jobs.export(context, domain)}"')
        report_warnings(self, domain.session_uid)


class FLOTSAM_OT_load_bake(_OnDomain):
    """Play the frames that were baked into the cache folder from outside"""

    bl_idname = "flotsam.load_bake"
    bl_label = "Load Bake"

    def act(self, context: Context, domain: Object) -> None:
        baking.refuse_if_running(domain)
        attachment.load(context, domain)
        report_warnings(self, domain.session_uid)
        if sentence := checking.staleness(context, domain):
            self.report({"WARNING"}, sentence)
