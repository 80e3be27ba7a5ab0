"""Turning a body's moves in the world into the values of its keys, and of its target's."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ...solver.definitions.arrays import Floats
from ...solver.errors import FlotsamError
from ...solver.parts import on_frame
from ..data.motion import may_move
from ..data.objects import Context, Object, lineage, metres_per_unit, require_editable
from ..data.recording import played
from .animation import curves_on

Pose = dict[str, Any]  # The values of an object's properties, by name.

_SKEW = 2e-3
_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


@dataclass(frozen=True, eq=False)
class Rig:
    """A body as the artist placed it, in Blender units."""

    name: str
    uid: int
    world: Floats  # (4, 4) on the first frame
    parents: Floats  # (frames or 1, 4, 4) the space that its channels are in
    carrier: str | None  # the body that moves that space
    # (frames or 1, 3) what cancels the changes in its size that do not come from its own scale
    rescale: Floats
    rotation_mode: str
    first: Pose  # its keyed properties on the first frame
    delta_location: Floats  # (3,)
    to_rotation: tuple[Floats, Floats]  # (3, 3) factors that leave a local matrix's rotation
    metres: float

    @property
    def target_paths(self) -> list[str]:
        return ["location", "rotation_quaternion", *["scale"] * (len(self.rescale) > 1)]

    def poses(
        self, index: int, moves: dict[str, Floats], before: tuple[Pose, Pose] | None
    ) -> tuple[Pose, Pose]:
        """Return the body's and its target's poses on a frame, with rotations nearest `before`."""
        units = np.array([self.metres] * 3 + [1.0])
        world = moves[self.name] * units / units[:, None] @ self.world
        space = on_frame(self.parents, index)
        if self.carrier:
            space = moves[self.carrier] * units / units[:, None] @ space
        local = np.linalg.pinv(space) @ world
        own, target = before or (self.first, {})
        pose: Pose = {"location": local[:3, 3] - self.delta_location}
        for path in own.keys() - pose.keys():
            turn = self.to_rotation[0] @ local[:3, :3] @ self.to_rotation[1]
            pose[path] = _rotation(turn, self.rotation_mode, own[path])
        last = target.get("rotation_quaternion", (1, 0, 0, 0))
        return pose, {
            "location": world[:3, 3],
            "rotation_quaternion": _rotation(world[:3, :3] / _size(world), "QUATERNION", last),
            "scale": on_frame(self.rescale, index),
        }


def capture_rigs(context: Context, bodies: list[Object], frames: range) -> list[Rig]:
    """Read how each body is placed. This changes the current frame."""
    context.scene.frame_set(frames.start)
    samples = {obj: [_sample(obj)] for obj in bodies}
    for obj in bodies:
        _check(obj)
    if followed := [obj for obj in bodies if _may_be_carried(obj)]:
        for _ in played(context, frames[1:]):
            for obj in followed:
                samples[obj].append(_sample(obj))
        context.scene.frame_set(frames.start)
    return [_rig(obj, samples[obj], bodies, metres_per_unit(context)) for obj in bodies]


def rotation_path(obj: Object) -> str:
    return _ROTATIONS.get(obj.rotation_mode, "rotation_euler")


def _may_be_carried(obj: Object) -> bool:
    is_constrained = any(each.enabled for each in obj.constraints)
    return may_move(obj) and bool(obj.parent or is_constrained or curves_on(obj, "delta_scale"))


def _sample(obj: Object) -> tuple[Floats, Floats, Floats]:
    """Return its world matrix, its scale, and the space that any kind of parent gives it."""
    world = np.array(obj.matrix_world)
    space = world @ np.linalg.pinv(np.array(obj.matrix_basis)) if obj.parent else np.eye(4)
    return world, np.array(obj.scale), space


def _check(obj: Object) -> None:
    require_editable(obj, "Body")
    world = np.array(obj.matrix_world)
    if not _is_even(world[None, :3, :3] / _size(world)):
        cure = "disable the constraint that gives it"
        if obj.parent:
            cure = f'apply the scale of "{obj.parent.name}", or clear the parent'
        fault = f'Body "{obj.name}" would warp under the uneven scale that skews it'
        raise FlotsamError(f"{fault}; {cure}", obj.name_full)


def _rig(obj: Object, samples: list[Any], bodies: list[Object], metres: float) -> Rig:
    carrier = next((each for each in lineage(obj.parent) if each in bodies), None)
    worlds, scales, spaces = map(np.array, zip(*samples, strict=True))
    with np.errstate(all="ignore"):
        rescale = _size(worlds[0]) * scales / scales[0] / np.array([*map(_size, worlds)])
    rescale[~np.isfinite(rescale)] = 1
    mode, path = obj.rotation_mode, rotation_path(obj)
    first = {"location": tuple(obj.location)}
    if _is_even(spaces[:, :3, :3]):  # In an uneven space, turning it would change its size.
        first[path] = tuple(getattr(obj, path))
    stretch = np.diag(scales[0] * obj.delta_scale)
    unturn = stretch @ np.linalg.pinv(np.array(obj.matrix_basis)[:3, :3])
    return Rig(
        name=obj.name_full,
        uid=obj.session_uid,
        world=worlds[0],
        parents=spaces[:1] if carrier else spaces,
        carrier=carrier and carrier.name_full,
        rescale=rescale[:1] if np.allclose(rescale, 1, rtol=1e-5) else rescale,
        rotation_mode=mode,
        first=first,
        delta_location=np.array(obj.delta_location),
        to_rotation=(_matrix(getattr(obj, path), mode) @ unturn, np.linalg.pinv(stretch)),
        metres=metres,
    )


def _size(matrix: Floats) -> Floats:
    """Return the scale as Blender's constraints see it: negative on all axes if it is mirrored."""
    return np.copysign(np.linalg.norm(matrix[:3, :3], axis=0), np.linalg.det(matrix[:3, :3]))


def _is_even(matrices: Floats) -> bool:
    """Tell whether all of the matrices (n, 3, 3) keep angles."""
    squares = matrices.swapaxes(1, 2) @ matrices
    sizes = squares[:, :1, :1]
    return bool((np.abs(squares - sizes * np.eye(3)) <= _SKEW * sizes).all())


def _matrix(values: Any, mode: str) -> Floats:
    if mode == "AXIS_ANGLE":
        return np.array(Quaternion(values[1:], values[0]).to_matrix())
    turn = Quaternion(values).normalized() if mode == "QUATERNION" else Euler(values, mode)
    return np.array(turn.to_matrix())


def _rotation(matrix: Floats, mode: Any, near: Any) -> tuple[float, ...]:
    turn: Any = Matrix(matrix.tolist()).to_quaternion()
    if mode == "AXIS_ANGLE":
        return (turn.angle, *turn.axis)
    if mode == "QUATERNION":  # q and −q are one rotation, but a full turn apart as keys.
        return tuple(-turn if np.dot(turn, near) < 0 else turn)
    return tuple(turn.to_euler(mode, Euler(near, mode)))
