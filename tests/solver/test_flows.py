"""Inflows, outflows and open sides."""

from dataclasses import replace

import numpy as np
import pytest
from flotsam.solver.geometry.aperture import aperture_of
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.rotations import pose_of, rotation_matrix
from flotsam.solver.geometry.shapes import ball, lathe
from flotsam.solver.scene import Inflow, Outflow
from scenes import METHODS, cuboid, dam, pool, run

DISC = lathe([(0, 0), (0.1, 0)], (0.3, 0.3, 0.5))
TILT = pose_of(np.zeros(3), rotation_matrix(np.array([0.3, 0.5, 0.2])))


@pytest.mark.parametrize(
    ("mesh", "area"),
    [
        (DISC, np.pi * 0.01),
        (DISC.transformed(TILT), np.pi * 0.01),
        (ball((0, 0, 0), 0.1), np.pi * 0.01),
        (Mesh.joined([cuboid((0, 0, 0), 0.2), cuboid((0.1, 0, 0.1), 0.2)]), 0.06),
        (Mesh.joined([cuboid((0, 0, 0), 0.2), cuboid((0.1, 0, 1), 0.2)]), 0.08),
        (lathe([(0.05, 0), (0.1, 0)]), np.pi * 0.0075),
    ],
)
def test_an_inflow_pours_through_its_outline(mesh, area):
    aperture = aperture_of(mesh, np.array([0, 0, -1.0]))
    assert aperture.area == pytest.approx(area, rel=0.01)
    assert aperture.pose[2, 2] < 0
    assert len(aperture.columns(0.02).points) == pytest.approx(area / 0.02**2, rel=0.1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("depth", [0.1, 0.7])
def test_an_inflow_raises_the_level_by_its_litres_also_under_water(depth, method):
    speeds = np.where(np.arange(60) < 36, 1.0, 0)
    scene = pool((0.6, 0.6, 1.2), depth, 0.05, 60, **METHODS[method])
    frames = run(replace(scene, inflows=(Inflow("Tap", DISC, speeds),)))
    poured = np.pi * 0.01 * 1.5
    delivered = frames[-1].stats["emitted"] * 0.05**3 / poured
    print(f"{delivered:.3f} of the stated litres")
    assert delivered == pytest.approx(1, abs=0.03)
    assert len(np.unique(frames[-1].id)) == len(frames[0].id) + frames[-1].stats["emitted"]
    volume = 2 * 0.36 * np.mean([frame.position[:, 2].mean() for frame in frames[-12:]])
    assert volume == pytest.approx(len(frames[-1].id) * 0.05**3, rel=0.05)
    assert max(np.abs(frame.velocity).max() for frame in frames) < 6


def test_a_tap_and_a_drain_keep_a_steady_count_from_a_dry_start():
    drain = Outflow("Drain", lathe([(0, 0), (0.15, 0)], (0.3, 0.3, 0)))
    scene = pool((0.6, 0.6, 0.8), 0.1, 0.05, 200)
    frames = run(replace(scene, liquids=(), inflows=(Inflow("Tap", DISC),), outflows=(drain,)))
    counts, last = [len(frame.id) for frame in frames], frames[-1].stats
    assert counts[0] == 0 < counts[5]
    assert counts[-1] == last["emitted"] - last["removed"] < 1.3 * counts[100] < last["removed"]


def test_an_inflow_stops_when_the_tank_is_full():
    scene = pool((0.6, 0.6, 0.6), 0.5, 0.05, 60)
    last = run(replace(scene, inflows=(Inflow("Tap", DISC),)))[-1]
    assert 200 < last.stats["litres"] < 216
    assert last.stats["compression"] < 0.01


def test_liquid_leaves_by_an_open_side_and_is_counted():
    frames = run(dam(frames=36, use_wall_pos_x=False))
    assert frames[-1].stats["removed"] == len(frames[0].id) - len(frames[-1].id) > 500
    assert np.allclose(frames[0].position, run(dam(frames=1))[0].position, atol=1e-5)
    assert max(frame.position[:, 0].max() for frame in frames) < 1.601


def test_a_falling_stream_does_not_part_into_plates():
    tap = Inflow("Tap", lathe([(0, 0), (0.1, 0)], (0.3, 0.3, 1.9)))
    scene = replace(pool((0.6, 0.6, 2), 0.1, 0.03, 13), liquids=(), inflows=(tap,))
    heights = np.sort(run(scene)[-1].position[:, 2])
    assert np.ptp(heights) > 1
    assert np.diff(heights[len(heights) // 10 :]).max() < 0.03
