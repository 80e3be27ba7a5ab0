"""Whether a part can ever act on a tank. Each answer is False only if it is sure not to."""

import numpy as np

from ..definitions.arrays import Floats
from ..geometry.mesh import box_corners
from ..parts import Obstacle, Tank


def comes_near(tank: Tank, points: Floats, poses: Floats | None, margin: float) -> bool:
    """Whether the box round points (n, 3) comes within a margin of the tank, on or between frames.

    The points are where they stand on the first of the `poses` (frames, 4, 4). All is in metres.
    """
    moves = np.eye(4)[None] if poses is None else poses @ np.linalg.pinv(np.nan_to_num(poses[0]))
    into_tank = np.linalg.inv(tank.pose) @ moves
    first = points @ tank.pose[:3, :3]  # The box is taken along the tank's axes.
    corners = box_corners(first.min(axis=0), first.max(axis=0)) @ tank.pose[:3, :3].T
    local = corners @ into_tank[:, :3, :3].swapaxes(1, 2) + into_tank[:, None, :3, 3]
    swept = np.concatenate([local, np.concatenate([local[1:], local[-1:]])], axis=1)
    half = tank.size / 2 + margin
    is_apart = (swept.min(axis=1) > half) | (swept.max(axis=1) < -half)
    return not is_apart.any(axis=1).all()


def obstacle_may_act(obstacle: Obstacle, tank: Tank, margin: float) -> bool:
    points = obstacle.mesh.vertices
    if (shapes := obstacle.shapes) is not None:
        motions = [shapes, *([obstacle.subframes.values] if obstacle.subframes else [])]
        extremes = (pick(each, axis=0) for each in motions for pick in (np.min, np.max))
        low_and_high = np.concatenate([points + each for each in extremes])
        points = box_corners(low_and_high.min(axis=0), low_and_high.max(axis=0))
    return comes_near(tank, points, obstacle.poses, margin)
