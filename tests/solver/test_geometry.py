from dataclasses import replace

import numpy as np
import pytest
from flotsam.solver.geometry.bvh import contains
from flotsam.solver.geometry.mass import mass_properties_of
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.rotations import (
    fitted_move,
    matrix_of,
    pose_of,
    quaternion_of,
    rotation_matrix,
)
from flotsam.solver.geometry.sampling import sample_surface
from flotsam.solver.geometry.shapes import ball, box
from flotsam.solver.scene import Body, Liquid, Scene, Tank
from flotsam.solver.settings import BodySettings, DomainSettings
from scenes import run

BOX = box((1, 1, 1), (3, 5, 7))
FLAWED = {
    "clean": BOX,
    "inside out": Mesh(BOX.vertices, BOX.triangles[:, ::-1]),
    "holed": Mesh(BOX.vertices, BOX.triangles[:-1]),
    "overlapping": Mesh.joined([box((1, 1, 1), (3, 5, 5)), box((1, 1, 3), (3, 5, 7))]),
}


@pytest.mark.parametrize("name", FLAWED)
def test_a_box_weighs_as_a_box_however_it_is_modelled(name):
    mass = mass_properties_of(FLAWED[name])
    assert mass.volume == pytest.approx(48, rel=0.02)
    assert mass.centre == pytest.approx((2, 3, 4), abs=0.05)
    assert np.allclose(mass.inertia, np.diag([208, 160, 80]), atol=6)


@pytest.mark.parametrize("name", FLAWED)
def test_inside_is_inside_however_it_is_modelled(name):
    points = np.random.default_rng(2).uniform(0, 8, (2000, 3))
    inside = ((points > (1, 1, 1)) & (points < (3, 5, 7))).all(axis=1)
    assert (contains(FLAWED[name], points) != inside).sum() <= 2


@pytest.mark.parametrize("mesh", [ball((0, 0, 0), 6), box((0, 0, 0), (40, 3, 2))])
def test_samples_keep_apart_and_leave_no_hole(mesh):
    samples = sample_surface(mesh)[0][:, :3]
    apart = np.linalg.norm(samples[:, None] - samples, axis=2) + 9 * np.eye(len(samples))
    assert apart.min() > 0.999
    weights = np.random.default_rng(3).dirichlet((1, 1, 1), 2000 // len(mesh.corners) + 1)
    probes = (weights @ mesh.corners).reshape(-1, 3)
    assert np.linalg.norm(probes[:, None] - samples, axis=2).min(axis=1).max() < 1.3


@pytest.mark.parametrize("direction", [(1, 0, 0), (0, 0, 1), (1, 2, 3), (-2, 1, 0.1)])
def test_a_shifted_line_of_points_is_not_turned_about_itself(direction):
    points = np.outer(np.linspace(0, 3, 8), direction).astype("f4").astype(float)
    shift = np.array([1.5, -2.0, 0.25])
    assert fitted_move(points, points + shift) == pytest.approx(pose_of(shift), abs=1e-5)


def test_rotations_survive_the_trip_through_quaternions():
    for quaternion in [*np.random.default_rng(4).normal(size=(50, 4)), *np.eye(4)]:
        matrix = matrix_of(quaternion / np.linalg.norm(quaternion))
        assert np.allclose(matrix_of(quaternion_of(matrix)), matrix)


def test_a_turned_copy_of_a_hollow_body_falls_and_lands_as_it_does_alone():
    ell = Mesh.joined([box((0, 0, 0), (0.5, 0.15, 0.1)), box((0, 0, 0.1), (0.1, 0.15, 0.4))])
    turned = ell.transformed(
        pose_of(np.array([1.2, 0.5, 0.3]), rotation_matrix(np.array([0.2, 0.1, 1.0])))
    )
    copy = Body("Copy", turned, BodySettings(spin=(1, 2, 0)))
    first = Body("First", ell.transformed(pose_of(np.array([0.1, 0.6, 0.0]))))
    scene = Scene(
        Tank.between((0, 0, 0), (2, 1.5, 1)),
        (Liquid("Drop", box((0, 0, 0), (0.1, 0.1, 0.1))),),
        settings=DomainSettings(spacing=0.05, frame_end=30),
    )
    alone, second = (run(replace(scene, bodies=each)) for each in ((copy,), (first, copy)))
    assert np.allclose(alone[4].moves[-1], second[4].moves[-1], atol=1e-3)
    lowest = [turned.transformed(each[-1].moves[-1]).bounds[0, 2] for each in (alone, second)]
    assert lowest == pytest.approx((0, 0), abs=0.02)
