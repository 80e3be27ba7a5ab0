"""How far out of a camera's sight the liquid is."""

import numpy as np
import pytest
from flotsam.bake.formats.layers import WAKE, Surface, Whitewater
from flotsam.bake.layers.sight import Sight
from flotsam.solver.geometry.rotations import rotation_matrix
from flotsam.solver.scene import Camera

UP, SPACING = np.array([0.0, 0, 1]), 0.02


def mesh_at(vertices):
    vertices = np.array(vertices, np.float32)
    zeros = np.zeros(len(vertices))
    return Surface(vertices, np.empty((0, 3), int), 0 * vertices, zeros, kind=zeros.astype(int))


def sight(degrees_down=0.0, pixels=1000):
    """From 1 m above a pool, along +Y, with a picture that is half as wide as it is far."""
    pose = np.eye(4)
    pose[:3, :3] = rotation_matrix(np.radians([90 - degrees_down, 0, 0]))
    pose[2, 3] = 1
    projection = np.array([[4, 0, 0, 0], [0, 4, 0, 0], [0, 0, -1, -0.2], [0, 0, -1, 0]], float)
    camera = Camera(name="Camera", poses=pose[None], projections=projection[None], pixels=pixels)
    return Sight(camera, 0, mesh_at([(0, 0, 0)]), UP, SPACING)


@pytest.mark.parametrize("pixels", [500, 4000])
def test_the_detail_that_may_be_lost_in_view_is_a_pixel(pixels):
    distances = np.array([5, 10, 40])
    blur = sight(pixels=pixels).blur(mesh_at([(0, each, 0) for each in distances]))
    assert blur * SPACING == pytest.approx(distances / 2 / pixels, rel=1e-4)


def test_detail_fades_steadily_beyond_a_margin_and_is_gone_behind_the_camera():
    across = np.linspace(0, 6, 601)
    blur = sight().blur(mesh_at([(x, 10, 0) for x in across]))
    assert blur[across < 2.8].max() == pytest.approx(blur[0])
    assert np.diff(blur).min() >= 0
    assert np.diff(blur).max() < 0.2
    assert blur[-1] == sight().blur(mesh_at([(0, -3, 0)]))[0] == 8


def test_spray_above_the_picture_is_kept_if_the_water_mirrors_it():
    position = np.array([(0, 3, 0.9), (0, 3, 6), (9, 3, 0), (9, 3, 0)], np.float32)
    ones = np.ones(4)
    points = Whitewater(position, 0 * position, np.array([0, 0, 1, WAKE]), ones, ones)
    kept = sight(degrees_down=35).whitewater(points)
    assert kept.position.tolist() == position[[0, 3]].tolist()
    assert kept.life.tolist() == [1, 1]


def test_whitewater_shrinks_to_nothing_before_it_is_left_out():
    position = np.array([(x, 10, 0) for x in np.linspace(0, 6, 601)])
    ones = np.ones(len(position))
    kept = sight().whitewater(Whitewater(position, 0 * position, 0 * ones, ones, ones))
    shown = np.append(np.minimum(4 * kept.life, 1), 0)  # As the nodes scale a point.
    assert len(shown) < 400
    assert np.abs(np.diff(shown)).max() < 0.03
