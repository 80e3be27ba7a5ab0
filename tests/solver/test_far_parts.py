"""What never comes near a tank leaves its liquid alone, to the last bit."""

from dataclasses import replace

import numpy as np
import pytest
from flotsam.solver.geometry.rotations import pose_of
from flotsam.solver.scene import Guide, Obstacle, Subframes
from scenes import cuboid, pool, run

FRAMES = 4


def far_parts(gap):
    """Fast things, so many metres past the tank's end."""
    block, times = cuboid((0.7 + gap, 0.2, 0.2), 0.2), np.arange(FRAMES)
    poses = np.array([pose_of(np.array([0, 0, 3.0 * (k % 2)])) for k in times])
    shapes = np.tile(poses[:, None, :3, 3], (1, len(block.vertices), 1))
    line = [(0.6 + gap, 0.2, 0.1), (0.9 + gap, 0.2, 0.3)]
    bend = Subframes(np.array([0.3]), shapes[1:2] / 2)
    return {
        "a curve": {"guides": (Guide.along("Jet", line, reach=0.3, speeds=np.array([30.0])),)},
        "a flying shape": {"guides": (Guide("Box", block, reach=0.3, poses=poses),)},
        "a hammer": {"obstacles": (Obstacle("Hammer", block, poses=poses),)},
        "a flag": {"obstacles": (Obstacle("Flag", block, shapes=shapes, subframes=bend),)},
    }


@pytest.mark.parametrize("method", ["DFSPH", "WCSPH"])
def test_fast_things_beside_a_tank_change_nothing_in_it(method):
    scene = pool((0.6, 0.4, 0.5), 0.2, 0.05, FRAMES, method=method)
    alone = run(scene)[-1]
    for name, parts in far_parts(gap=8 if method == "WCSPH" else 5).items():
        beside = run(replace(scene, **parts))[-1]
        assert beside.stats["steps"] == alone.stats["steps"], name
        assert np.array_equal(beside.position, alone.position), name


def test_a_guide_that_reaches_into_the_tank_sets_its_steps():
    scene = pool((0.6, 0.4, 0.5), 0.2, 0.05, 2)
    near, far = (run(replace(scene, **far_parts(gap)["a curve"]))[-1] for gap in (0.25, 0.5))
    assert near.stats["steps"] > 5 * far.stats["steps"]
