"""The simplified shapes that Rapier is given. benchmarks/dropping has the whole sweep."""

import numpy as np
import pytest
from dropping import models
from dropping.drops import drop, dry_scene
from dropping.fit import fit, reach_out_of
from flotsam.solver.geometry.convex.hull import convex_hull
from flotsam.solver.geometry.mesh import Mesh, area_vectors, transform
from flotsam.solver.geometry.rotations import matrix_of, pose_of
from flotsam.solver.geometry.shapes import ball, box, lathe
from flotsam.solver.scene import Body, Obstacle
from flotsam.solver.settings import BodySettings
from flotsam.solver.simulation import Simulation
from scenes import G, body, cuboid, path_of, run

CLOUDS = {
    "ball": lambda random: ball((0, 0, 0), 5, 150).vertices,
    "lattice": lambda random: np.argwhere(np.ones((9, 9, 9))).astype(float),
    "disc": lambda random: lathe([(0, 0), (3, 0), (8, 0)], segments=500).vertices,
    "lens": lambda random: random.normal(size=(3000, 3)) * (6, 6, 0.003),
    "line": lambda random: np.outer(random.random(50), (9, 0, 0)),
    "point": lambda random: np.ones((5, 3)),
}


def raised(mesh, height):
    """With its lowest point at a height."""
    return mesh.transformed(pose_of(np.array((0, 0, height - mesh.bounds[0, 2]))))


@pytest.mark.parametrize("name", CLOUDS)
def test_a_hull_is_closed_convex_and_within_its_tolerance(name):
    random = np.random.default_rng(5)
    for turn in (np.eye(3), *matrix_of(random.normal(size=(3, 4)))):
        points = CLOUDS[name](random) @ turn + (40, 0, -7)
        hull = convex_hull(points, 0.02)
        assert hull.is_closed
        assert len(hull.triangles) == 2 * len(hull.vertices) - 4 < 2500
        offsets = hull.vertices[:, None] - hull.corners[:, 0]
        assert np.einsum("vta,ta->vt", offsets, area_vectors(hull.corners)).max() < 1e-9
        assert reach_out_of(hull, points) < 0.0205


@pytest.mark.parametrize("model", [models.ring, models.cup, models.stool, models.bowl])
def test_a_concave_body_is_fitted_within_the_errors_that_the_docs_give(model):
    pieces, shortfall, bulge = fit(model(1500), 0.02)
    assert 1 < pieces < 256
    assert shortfall < 0.05
    assert bulge < 0.25


@pytest.mark.parametrize(
    ("model", "triangles", "spacing", "support", "seed"),
    [
        (models.crate, 12, 0.1, "floor", 1),
        (models.barrel, 1000, 0.03, "floor", None),
        (models.boat, 20_000, 0.06, "floor", 2),
        (models.scan, 500, 0.06, "floor", 3),
        (models.card, 12, 0.04, "obstacle", None),
        (models.bowl, 3000, 0.05, "obstacle", None),
        (models.stool, 3000, 0.04, "body", 4),
        pytest.param(models.ring, 200_000, 0.02, "floor", 5, marks=pytest.mark.long),
        pytest.param(models.globe, 200_000, 0.1, "body", 6, marks=pytest.mark.long),
        pytest.param(models.rock, 20_000, 0.03, "obstacle", 7, marks=pytest.mark.long),
    ],
)
def test_a_dropped_body_rests_on_its_support(model, triangles, spacing, support, seed):
    rest = drop(model(triangles), spacing, support, seed, support_triangles=10_000)
    assert abs(rest.gap) < 0.25
    assert rest.dip < 0.25


@pytest.mark.parametrize("support", ["floor", "obstacle", "body"])
def test_a_barrel_stands_still_on_its_end(support):
    assert drop(models.barrel(4000), 0.05, support).speed < 0.002


@pytest.mark.parametrize("winding", [1, -1])
def test_a_crate_slides_over_either_side_of_a_dense_sheet_without_tripping(winding):
    corners = np.array([(-0.9, -0.5, 0.2), (0.9, -0.5, 0.2), (0.9, 0.5, 0.2), (-0.9, 0.5, 0.2)])
    sheet = Mesh(corners, np.array([(0, 1, 2), (0, 2, 3)])[:, ::winding])
    start = np.array((-0.5, 0, 0.26))
    crate = Body("Crate", cuboid(start, (0.25, 0.25, 0.12)), BodySettings(velocity=(2.2, 0, 0)))
    scene = dry_scene(0.05, [crate], [Obstacle("Sheet", models.divided(sheet, 4000))], 14)
    slid = path_of(run(scene), start)[-1] - start
    assert slid == pytest.approx((2.2**2 / G, 0, 0), abs=0.02)  # Its friction is 0.5.


def test_a_block_falls_to_the_bottom_of_a_dense_cup_and_a_resume_repeats_that():
    block = cuboid((0, 0, 0.3), 0.08)
    scene = dry_scene(
        0.03, [body(block, 500), body(raised(models.cup(6000), 0), 900, "Cup")], (), 16
    )
    simulation = Simulation(scene)
    frames, states = zip(*((each, simulation.state()) for each in simulation.frames()), strict=True)
    lowest = transform(frames[-1].moves[0], block.vertices)[:, 2].min()
    assert lowest == pytest.approx(0.02, abs=0.25 * 0.03)
    *_, resumed = Simulation(scene, states[4]).frames()
    assert np.array_equal(resumed.moves, frames[-1].moves)


def test_a_body_lies_in_the_sealed_cavity_of_another():
    cavity = box((-0.15, -0.15, 0.06), (0.15, 0.15, 0.34))
    lining = Mesh(cavity.vertices, cavity.triangles[:, ::-1])
    chest = body(Mesh.joined([box((-0.2, -0.2, 0), (0.2, 0.2, 0.4)), lining]), 900, "Chest")
    frames = run(dry_scene(0.04, [body(cuboid((0, 0, 0.2), 0.1), 500), chest], (), 12))
    assert path_of(frames, (0, 0, 0.2))[-1] == pytest.approx((0, 0, 0.11), abs=0.01)
