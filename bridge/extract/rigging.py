"""The objects that are no parts of a scene, but whose places or values a bake reads."""

from ..data.objects import Context, Object, with_role
from .forces import force_fields
from .joints import constraint_holders


def rigging(context: Context) -> list[Object]:
    """List ropes and their ends, joints' empties, fields, and the domains that share the parts.

    Artists often hide these, and Blender does not evaluate what is hidden. So they must be
    revealed while the scene is read.
    """
    ropes = with_role(context, "ROPE")
    ends = [rope.flotsam.rope.end for rope in ropes if rope.flotsam.rope.end]
    others = *constraint_holders(context), *force_fields(context), *with_role(context, "DOMAIN")
    return list(dict.fromkeys((*ropes, *ends, *others)))
