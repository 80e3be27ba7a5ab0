"""Sampling how objects move, by playing the frames."""

from typing import Any

import numpy as np

from ..solver.arrays import Floats
from ..solver.errors import FlotsamError
from ..solver.geometry.rotations import axes_of, pose_of
from .objects import Context, Object, lineage, metres_per_unit

_RIGID = 2e-3  # How far, for its size, a shape may stray from rigid motion.


def may_move(obj: Object) -> bool:
    """False only if nothing could move or deform it, so that still scenes are never played."""
    return any(
        each.animation_data
        or each.constraints
        or each.modifiers
        or each.rigid_body
        or getattr(each.data, "shape_keys", None)
        or getattr(each.data, "animation_data", None)
        for each in lineage(obj)
    )


def obstacle_poses(
    context: Context, obstacles: list[Object], frames: range
) -> dict[Object, Floats]:
    """Rigid poses (frames, 4, 4), in metres, of the obstacles that move."""
    for obj in obstacles:
        if body := next((each for each in lineage(obj) if each.flotsam.role == "BODY"), None):
            raise FlotsamError(
                f'Obstacle "{obj.name}" is a child of the body "{body.name}"; '
                "join it to the body, or clear its parent"
            )
    samples: dict[Object, list[tuple[Floats, Floats]]] = {
        obj: [] for obj in obstacles if may_move(obj)
    }
    for frame in frames if samples else ():
        context.scene.frame_set(frame)
        for obj, track in samples.items():
            track.append(_pose_and_box(obj.evaluated_get(context.evaluated_depsgraph_get())))
            first, box = track[0][1], track[-1][1]
            if np.abs(box - first).max() > _RIGID * np.ptp(first, axis=0).max():
                raise FlotsamError(
                    f'Obstacle "{obj.name}" changes its size or shape on frame {frame}; '
                    "animate only its location and rotation"
                )
    poses = {obj: np.array([pose for pose, _ in track]) for obj, track in samples.items()}
    for each in poses.values():
        each[:, :3, 3] *= metres_per_unit(context)
    return {obj: each for obj, each in poses.items() if (each != each[:1]).any()}


def _pose_and_box(evaluated: Any) -> tuple[Floats, Floats]:
    """An object's origin and axes, and its bounds' corners as they lie along those."""
    matrix = np.array(evaluated.matrix_world)
    axes = axes_of(matrix)
    return pose_of(matrix[:3, 3], axes), np.array(evaluated.bound_box) @ matrix[:3, :3].T @ axes
