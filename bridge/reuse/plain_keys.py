"""Giving an object ordinary keys, without losing those that they replace."""

from collections.abc import Sequence

import numpy as np

from ...solver.errors import Problem
from ..data.objects import Object, channels_of, warning
from ..keys.baked_keys import add_curves, new_action
from ..keys.rigs import Pose


def set_keys(obj: Object, frames: Sequence[int], poses: Sequence[Pose]) -> list[Problem]:
    """Key poses, joined by straight lines. Return a remark if an earlier action was put aside."""
    animation, remarks = obj.animation_data_create(), []
    if not (channels := channels_of(animation)):
        animation.action = action = new_action(f"{obj.name}Action", obj, [])
        animation.action_slot = action.slots[0]
    elif animation.action.users > 1 or any(c.data_path in poses[0] for c in channels.fcurves):
        earlier, slot = animation.action, animation.action_slot.identifier
        animation.action = earlier.copy()
        animation.action_slot = animation.action.slots[slot]
        earlier.use_fake_user = True
        remarks.append(warning(obj, f'has new keys; its earlier ones are in "{earlier.name}"'))
    channels = channels_of(animation)
    for curve in [each for each in channels.fcurves if each.data_path in poses[0]]:
        channels.fcurves.remove(curve)
    add_curves(channels, obj, list(poses[0]))
    for path in poses[0]:
        for index, values in enumerate(np.transpose([pose[path] for pose in poses])):
            curve = channels.fcurves.find(path, index=index)
            curve.keyframe_points.add(len(frames))
            curve.keyframe_points.foreach_set("co", np.column_stack([frames, values]).ravel())
            for point in curve.keyframe_points:
                point.interpolation = "LINEAR"
            curve.update()
    obj.update_tag(refresh={"TIME"})
    return remarks
