"""Whether a part can ever act on a tank. Each answer is False only if it is sure not to."""

import numpy as np

from ..geometry.mesh import box_corners
from ..parts import Obstacle, Tank


def obstacle_may_act(obstacle: Obstacle, tank: Tank, margin: float) -> bool:
    points = obstacle.mesh.vertices
    if (shapes := obstacle.shapes) is not None:
        motions = [shapes, *([obstacle.subframes.values] if obstacle.subframes else [])]
        extremes = (pick(each, axis=0) for each in motions for pick in (np.min, np.max))
        low_and_high = np.concatenate([points + each for each in extremes])
        points = box_corners(low_and_high.min(axis=0), low_and_high.max(axis=0))
    return tank.comes_near(points, obstacle.poses, margin)
