"""Giving objects ordinary keys of the artist's own, such as a body's baked motion."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.errors import FlotsamError, Problem
from ...solver.settings import SolidSettings
from ..data import objects
from ..data.recording import played
from ..keys import originals
from ..keys.baked_keys import add_curves, new_action
from ..keys.rigs import Pose, capture_rigs
from ..keys.unkeyed import timeline_kept
from ..session import baking, paths

_MOVING = ("location", "rotation", "delta_location", "delta_rotation")


def set_keys(obj: objects.Object, frames: Sequence[int], poses: Sequence[Pose]) -> list[Problem]:
    """Key poses, joined by straight lines. Return a remark if an earlier action was put aside."""
    animation = obj.animation_data_create()
    remarks = []
    if not (channels := objects.channels_of(animation)):
        animation.action = action = new_action(f"{obj.name}Action", obj, [])
        animation.action_slot = action.slots[0]
    elif animation.action.users > 1 or any(c.data_path in poses[0] for c in channels.fcurves):
        earlier = animation.action
        slot = animation.action_slot.identifier
        animation.action = earlier.copy()
        animation.action_slot = animation.action.slots[slot]
        earlier.use_fake_user = True
        remark = f'has new keys; its earlier ones are in "{earlier.name}"'
        remarks.append(objects.warning(obj, remark))
    channels = objects.channels_of(animation)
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


def keep_keys(context: objects.Context) -> list[Problem]:
    """Key baked bodies as the artist's own, and make them obstacles, which no bake moves.

    They are the selected bodies, or else the active one, or else all of the active domain's.
    """
    active = context.view_layer.objects.active
    domains = objects.with_role(context, "DOMAIN")
    bakes = {paths.bake_name(each): each for each in reversed(domains)}
    own = originals.changed_by(paths.bake_name(active)) if active in domains else []
    groups = (context.selected_objects, [active] if active else [], own)
    found = ([obj for obj in each if obj.flotsam.original.is_keyed] for each in groups)
    if not (bodies := next(filter(None, found), [])):
        raise FlotsamError("Nothing selected is moved by a bake; bake, and select a body")
    ranges = {}
    for obj in bodies:
        objects.require_editable(obj, "Body")
        if not (domain := bakes.get(obj.flotsam.original.bake)):
            raise FlotsamError(f'No domain here plays the bake that moves "{obj.name}"; bake again')
        baking.refuse_if_running(domain)
        first, last = domain.flotsam.domain.baked_frames
        ranges[obj] = range(first, last + 1)
    render = context.scene.render
    worlds = {obj: list[Floats]() for obj in bodies}
    with (
        timeline_kept(context),
        objects.temporarily([render], "frame_map_new", render.frame_map_old),
        objects.revealed(context, bodies),
    ):
        for frames in set(ranges.values()):
            for _ in played(context, frames):
                for obj in (each for each in bodies if ranges[each] == frames):
                    worlds[obj].append(np.array(obj.matrix_world))
        remarks = originals.restore(bodies)
        parents_first = sorted(bodies, key=lambda each: len(list(objects.lineage(each))))
        for obj in parents_first:
            remarks += _let_go(obj) + _key(context, obj, ranges[obj], worlds[obj])
    return remarks


def _let_go(obj: objects.Object) -> list[Problem]:
    """Make a body an obstacle, and turn off all else that moves it, as its keys include that."""
    for name in SolidSettings.declarations():
        setattr(obj.flotsam.obstacle, name, getattr(obj.flotsam.body, name))
    obj.flotsam.role = "OBSTACLE"
    if obj.rigid_body:
        obj.rigid_body.kinematic = True
    switches: list[tuple[Any, str, Any]] = [(each, "enabled", False) for each in obj.constraints]
    if animation := obj.animation_data:
        drivers = (each for each in animation.drivers if each.data_path.startswith(_MOVING))
        switches += [(each, "mute", True) for each in drivers]
        switches += [(each, "is_solo", False) for each in animation.nla_tracks]
        switches.append((animation, "action_blend_type", "REPLACE"))
        switches.append((animation, "action_influence", 1))
    due = [(owner, name, value) for owner, name, value in switches if getattr(owner, name) != value]
    for owner, name, value in due:
        setattr(owner, name, value)
    fault = "has its constraints, drivers or NLA blending turned off, as its keys include them"
    return [objects.warning(obj, fault)] if due else []


def _key(
    context: objects.Context, obj: objects.Object, frames: range, worlds: list[Floats]
) -> list[Problem]:
    (rig,) = capture_rigs(context, [obj], frames)
    poses: list[Pose] = []
    last = None
    units = np.array([rig.metres] * 3 + [1.0])
    for index, world in enumerate(worlds):
        move = world @ np.linalg.inv(rig.world) / units * units[:, None]
        last = rig.poses(index, {rig.name: move}, last)
        poses.append(last[0])
    remarks = set_keys(obj, frames, poses)
    for curve in objects.channels_of(obj.animation_data).fcurves:
        if curve.data_path == "flotsam.body.use_collision":
            curve.data_path = "flotsam.obstacle.use_collision"
    return remarks
