"""Inflows of many pieces, and of thin ones: each part pours at its own rate."""

from dataclasses import replace

import numpy as np
import pytest
from flotsam.solver.geometry.aperture import aperture_of
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.rotations import pose_of, rotation_matrix
from flotsam.solver.geometry.shapes import box, lathe
from flotsam.solver.scene import Inflow, Obstacle
from flotsam.solver.settings import SolidSettings
from flotsam.solver.simulation import Simulation
from scenes import cuboid, pool, run

DOWN, SPACING = np.array([0, 0, -1.0]), 0.02


def disc(radius, centre, tilt=(0, 0, 0)):
    pose = pose_of(np.array(centre, float), rotation_matrix(np.array(tilt, float)))
    return lathe([(0, 0), (radius, 0)], segments=64).transformed(pose)


def weightless(mesh, frames, speed=1.0, **settings):
    """So that each stream keeps to its own line."""
    scene = pool((2, 2, 2), 0.1, SPACING, frames, surface_tension=0, **settings)
    tap = Inflow("Rose", mesh, np.array([speed]))
    return replace(scene, liquids=(), inflows=(tap,), gravity=(0, 0, 0))


@pytest.mark.parametrize("device", ["CPU", "GPU"])
def test_each_piece_pours_its_own_litres_from_its_own_place_and_along_its_own_normal(device):
    random = np.random.default_rng(3)
    radii = SPACING * np.geomspace(0.15, 2.2, 25)
    centres = np.column_stack([0.3 + 0.35 * np.argwhere(np.ones((5, 5))), np.full(25, 1.6)])
    centres += random.uniform(-1, 1, (25, 3)) * (0.02, 0.02, 0.3)
    tilts = random.uniform(-0.08, 0.08, (25, 3))
    mesh = Mesh.joined([*map(disc, radii, centres, tilts)])
    last = run(weightless(mesh, 25, device=device))[-1]
    for radius, centre, tilt in zip(radii, centres, tilts, strict=True):
        normal = rotation_matrix(tilt) @ DOWN
        along = (last.position - centre) @ normal
        aside = np.linalg.norm(last.position - centre - np.outer(along, normal), axis=1)
        is_own = (aside < radius + 2 * SPACING) & (along > -SPACING) & (along < 1.05)
        assert is_own.sum() == pytest.approx(np.pi * radius**2 / SPACING**3, rel=0.02, abs=1)
        assert last.velocity[is_own].mean(axis=0) == pytest.approx(normal, abs=0.01)


@pytest.mark.parametrize("width", [0.15, 0.4, 0.9, 1.3, 1.6, 2.4])
@pytest.mark.parametrize("turn", [0, 0.4])
def test_each_tooth_of_a_comb_pours_for_its_area(width, turn):
    places, width = 0.013 + 0.107 * np.arange(6), width * SPACING
    teeth = [box((x, 0.09, 0), (x + width, 0.5, 0.01)) for x in places]
    pose = pose_of(np.zeros(3), rotation_matrix(np.array([0, 0, turn])))
    comb = Mesh.joined([box((0, 0, 0), (0.6, 0.1, 0.01)), *teeth]).transformed(pose)
    aperture = aperture_of(comb, DOWN)
    points, _, areas, _ = aperture.columns(SPACING)
    x, y, _ = ((points @ aperture.pose[:3, :3].T + aperture.pose[:3, 3]) @ pose[:3, :3]).T
    assert areas.sum() == pytest.approx(aperture.area)
    for place in places:
        is_own = (abs(x - place) < 0.05) & (y > 0.2)
        assert areas[is_own].sum() == pytest.approx(0.3 * width, rel=0.15)


def test_a_thin_frame_pours_all_round():
    sides = [cuboid((0, y, 0), (1, 0.003, 0.01)) for y in (-0.5, 0.5)]
    sides += [cuboid((x, 0, 0), (0.003, 1, 0.01)) for x in (-0.5, 0.5)]
    _, _, areas, _ = aperture_of(Mesh.joined(sides), DOWN).columns(SPACING)
    assert areas.sum() == pytest.approx(4 * 0.003, rel=0.1)
    assert areas.max() < 2.2 * 0.003 * SPACING


def test_loose_faces_are_one_piece_and_nozzles_in_a_row_are_not():
    corners = cuboid((0, 0, 0), 0.2).corners
    loose = corners + np.random.default_rng(0).uniform(-2e-4, 2e-4, corners.shape)
    assert aperture_of(Mesh.of_corners(loose), DOWN).area == pytest.approx(0.04, rel=0.01)
    row = Mesh.joined([cuboid((0, 0, z), 0.2) for z in (0, 0.5, 1)])
    assert aperture_of(row, DOWN).area == pytest.approx(0.12, rel=0.01)


def test_a_resume_goes_on_bit_for_bit():
    scene = weightless(Mesh.joined([disc(0.004 * k, (0.2 * k, 1, 1.5)) for k in range(1, 9)]), 9)
    whole = Simulation(scene)
    for _ in range(4):
        whole.advance()
    resumed = Simulation(scene, whole.state())
    ends = [[*each.frames()][-1] for each in (whole, resumed)]
    assert np.array_equal(ends[0].position, ends[1].position)


@pytest.mark.parametrize("device", ["CPU", pytest.param("GPU", marks=pytest.mark.long)])
def test_nozzles_under_water_raise_the_level_by_their_litres(device):
    places = [(0.12, 0.12, 0.2), (0.36, 0.14, 0.2), (0.13, 0.37, 0.2), (0.35, 0.35, 0.12)]
    mesh = Mesh.joined([*map(disc, (0.07, 0.05, 0.015, 0.06), places)])
    tap = Inflow("Jets", mesh, 0.8 * (np.arange(48) < 30), direction=(0, 0, 1))
    frames = run(replace(pool((0.48, 0.48, 1), 0.36, 0.04, 48, device=device), inflows=(tap,)))
    poured = np.pi * (0.07**2 + 0.05**2 + 0.015**2 + 0.06**2)
    rise = 2 * np.mean([frame.position[:, 2].mean() for frame in frames[-10:]]) - 0.36
    assert rise == pytest.approx(poured / 0.48**2, rel=0.1)


def test_a_nozzle_in_a_sealed_flask_pauses_and_its_twin_outside_pours_on():
    flask = Obstacle("Flask", cuboid((0.2, 0.2, 0.2), 0.24), SolidSettings(inside="SHELL"))
    mesh = Mesh.joined([disc(0.06, (x, 0.2, 0.26)) for x in (0.2, 0.6)])
    scene = pool((0.8, 0.4, 0.6), 0.1, 0.04, 61, obstacles=[flask])
    last = run(replace(scene, liquids=(), inflows=(Inflow("Taps", mesh),)))[-1]
    is_inside = (abs(last.position - 0.2) < 0.12).all(axis=1)
    assert is_inside.sum() == pytest.approx(6**3, rel=0.2)
    assert (~is_inside).sum() == pytest.approx(2.5 * np.pi * 0.06**2 / 0.04**3, rel=0.03)
