"""Whether an object can move, and where it is."""

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.geometry.rotations import axes_of, pose_of
from .objects import Object, lineage

_TIMELESS = {
    *("BEVEL", "DECIMATE", "EDGE_SPLIT", "MULTIRES", "REMESH", "SOLIDIFY", "SUBSURF"),
    *("TRIANGULATE", "WEIGHTED_NORMAL", "WELD", "COLLISION"),
}


def may_move(obj: Object) -> bool:
    """Return False only if nothing could move or deform it. Still scenes are then never played."""
    return any(
        each.animation_data or each.constraints or each.rigid_body or may_deform(each)
        for each in lineage(obj)
    )


def may_deform(obj: Object) -> bool:
    return bool(
        obj.is_instancer
        or any(each.type not in _TIMELESS for each in obj.modifiers)
        or (obj.modifiers and obj.animation_data)
        or (obj.parent and obj.parent_type in ("ARMATURE", "LATTICE"))
        or getattr(obj.data, "shape_keys", None)
        or getattr(obj.data, "animation_data", None)
    )


def pose_in_metres(obj: Object, metres: float) -> Floats:
    """Return an object's origin and the axes of its rotation, however its scale mirrors it."""
    matrix = np.array(obj.matrix_world)
    upright = matrix[:3, :3] * np.where(np.array(obj.scale) < 0, -1, 1)
    upright[:, 0] *= -1 if np.linalg.det(np.nan_to_num(upright)) < 0 else 1
    return pose_of(matrix[:3, 3] * metres, axes_of(upright))


class Riding:
    """This gives an object's poses as if the body that carries it had stayed where it began."""

    def __init__(self, carrier: Object | None, metres: float) -> None:
        self._carrier = carrier
        self._metres = metres
        self._first = pose_in_metres(carrier, metres) if carrier else np.eye(4)

    def relative(self, pose: Floats) -> Floats:
        now = pose_in_metres(self._carrier, self._metres) if self._carrier else self._first
        return pose if np.array_equal(now, self._first) else self._first @ np.linalg.inv(now) @ pose
