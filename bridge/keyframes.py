"""Bodies' poses as ordinary keyframes on the artist's own objects."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..solver.arrays import Floats
from ..solver.errors import FlotsamError
from ..solver.geometry.rotations import quaternion_of
from . import originals
from .objects import Context, Object, channels_of, lineage, metres_per_unit, temporarily
from .originals import KEYED
from .recording import may_move

_NO_DELTAS = {
    "delta_location": (0, 0, 0),
    "delta_rotation_euler": (0, 0, 0),
    "delta_rotation_quaternion": (1, 0, 0, 0),
    "delta_scale": (1, 1, 1),
}
_OTHER_ROTATIONS = ("rotation_euler", "rotation_axis_angle")
_TRANSFORM = ("rotation_mode", *KEYED, *_OTHER_ROTATIONS, "scale", *_NO_DELTAS)
_LINEAR = 1  # Keyframe.interpolation, as `foreach_set` takes it.
_SKEW = 2e-3


@dataclass(frozen=True, eq=False)
class Rig:
    """What turns a body's moves in the world into its own location and rotation."""

    name: str  # as in the cache
    uid: int
    world: Floats  # (4, 4) on the first frame, in Blender units
    parents: Floats  # (frames or 1, 4, 4) the space that its channels are in
    carrier: str | None  # the body that moves that space
    scale: Floats  # (3,)
    metres: float


def capture_rigs(context: Context, bodies: list[Object], frames: range) -> list[Rig]:
    """This changes the current frame."""
    context.scene.frame_set(frames.start)
    worlds = [np.array(obj.matrix_world) for obj in bodies]
    carriers = [next((up for up in lineage(obj.parent) if up in bodies), None) for obj in bodies]
    with temporarily((each for obj in bodies for each in obj.constraints), "enabled", False):
        context.view_layer.update()
        spaces = {obj: [_parent_space(obj)] for obj in bodies}
        riders = [obj for obj, up in zip(bodies, carriers, strict=True) if not up]
        riders = [obj for obj in riders if may_move(obj.parent)]
        for frame in frames[1:] if riders else ():
            context.scene.frame_set(frame)
            for obj in riders:
                spaces[obj].append(_parent_space(obj))
    return [
        _rig(obj, world, np.array(spaces[obj]), carrier, metres_per_unit(context))
        for obj, world, carrier in zip(bodies, worlds, carriers, strict=True)
    ]


def take_over(obj: Object, rig: Rig, bake: str) -> None:
    """Silence all else that places the object. Its other animation goes on."""
    originals.replace_action(obj, bake)
    curves = _channels(obj).fcurves
    silenced: dict[str, Any] = {f"{each.path_from_id()}.enabled": False for each in obj.constraints}
    if obj.rigid_body:
        silenced["rigid_body.kinematic"] = True
    for curve in [each for each in curves if each.data_path in (*_TRANSFORM, *silenced)]:
        curves.remove(curve)
    for index, driver in enumerate(obj.animation_data.drivers):
        if driver.data_path in _TRANSFORM:
            silenced[f"animation_data.drivers[{index}].mute"] = True
    # Changing the mode rewrites the rotations, so it goes first and they are all remembered.
    values: dict[str, Any] = {"rotation_mode": "QUATERNION", **_NO_DELTAS, **silenced}
    values |= {name: tuple(getattr(obj, name)) for name in (*KEYED, *_OTHER_ROTATIONS)}
    if not np.allclose(obj.scale, rig.scale, rtol=1e-5, atol=0):
        values["scale"] = tuple(rig.scale)
    values["animation_data.action_blend_type"] = "REPLACE"
    values["animation_data.action_extrapolation"] = "HOLD"
    values["animation_data.action_influence"] = 1.0
    originals.replace(obj, bake, values)


def local_keys(rig: Rig, index: int, moves: dict[str, Floats]) -> Floats:
    """Location and quaternion (7,) on a frame counted from 0, given every body's move on it."""

    def in_units(move: Floats) -> Floats:
        scale = np.array([rig.metres] * 3 + [1.0])
        return np.asarray(move * scale / scale[:, None])

    space = rig.parents[min(index, len(rig.parents) - 1)]
    if rig.carrier:
        space = in_units(moves[rig.carrier]) @ space
    local = np.linalg.solve(space, in_units(moves[rig.name]) @ rig.world)
    return np.concatenate([local[:3, 3], quaternion_of(local[:3, :3] / rig.scale)])


def write_keys(obj: Object, frames: range, keys: Floats) -> None:
    """Replace the baked curves by keys (frames, 7)."""
    # q and −q are one rotation, but the way from one to the other is a full turn.
    turns = np.where((keys[1:, 3:] * keys[:-1, 3:]).sum(axis=1) < 0, -1, 1)
    columns = iter(np.hstack([keys[:, :3], keys[:, 3:] * np.cumprod([1, *turns])[:, None]]).T)
    curves = _channels(obj).fcurves
    for path in KEYED:
        for index in range(len(getattr(obj, path))):
            curve = curves.find(path, index=index) or curves.new(path, index=index)
            points = curve.keyframe_points
            points.clear()
            points.add(len(frames))
            points.foreach_set("co", np.stack([frames, next(columns)], 1).astype("f").ravel())
            points.foreach_set("interpolation", [_LINEAR] * len(frames))
            curve.update()
    obj.update_tag(refresh={"TIME"})


def _channels(obj: Object) -> Any:
    action, slot = obj.animation_data.action, obj.animation_data.action_slot
    if channels := channels_of(obj.animation_data):
        return channels
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True)


def _parent_space(obj: Object) -> Floats:
    """This form serves every kind of parent: object, bone or vertex."""
    if not obj.parent:
        return np.eye(4)
    return np.asarray(np.array(obj.matrix_world) @ np.linalg.pinv(np.array(obj.matrix_basis)))


def _rig(obj: Object, world: Floats, spaces: Floats, carrier: Object | None, metres: float) -> Rig:
    squares = spaces[:, :3, :3].swapaxes(1, 2) @ spaces[:, :3, :3]
    if np.abs(squares / squares[0, 0, 0] - np.eye(3)).max() > _SKEW:
        raise FlotsamError(
            f'Body "{obj.name}" would warp under the uneven or changing scale of its parent; '
            f'apply the scale of "{obj.parent.name}", or clear the parent',
            obj.name_full,
        )
    if not obj.is_editable:
        raise FlotsamError(
            f'Body "{obj.name}" is linked and cannot take keys; make it local', obj.name_full
        )
    local = np.linalg.solve(spaces[0], world)[:3, :3]
    scale = np.copysign(np.linalg.norm(local, axis=0), obj.scale)
    scale[0] *= np.sign(np.linalg.det(local) * scale.prod())
    return Rig(
        obj.name_full, obj.session_uid, world, spaces, carrier and carrier.name_full, scale, metres
    )
