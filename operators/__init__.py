"""The operators. Each one checks, calls the bridge and reports."""

import bpy

from ..bridge import baking
from .bake import FLOTSAM_OT_bake, FLOTSAM_OT_free, FLOTSAM_OT_stop
from .setups import FLOTSAM_OT_add_example, FLOTSAM_OT_quick_liquid

register, _unregister_classes = bpy.utils.register_classes_factory(
    (
        FLOTSAM_OT_bake,
        FLOTSAM_OT_stop,
        FLOTSAM_OT_free,
        FLOTSAM_OT_quick_liquid,
        FLOTSAM_OT_add_example,
    )
)


def unregister() -> None:
    baking.stop_all()
    _unregister_classes()
