"""The surface of calm liquid."""

from dataclasses import replace

import numpy as np
import pytest
from flotsam.solver.geometry.mesh import area_vectors
from flotsam.solver.geometry.shapes import ball, lathe
from flotsam.solver.scene import Liquid, Obstacle
from jobs import written
from meshes import mesh_of
from scenes import cuboid, pool


def top_of(mesh):
    """The heights, slopes and areas of the faces that look up."""
    normals = area_vectors(mesh.corners)
    is_top = normals[:, 2] > 0.7 * np.linalg.norm(normals, axis=1)
    heights = mesh.corners[is_top, :, 2].mean(axis=1)
    areas = normals[is_top, 2]
    return heights, np.linalg.norm(normals[is_top, :2], axis=1) / areas, areas


@pytest.mark.parametrize("is_stirred", [False, pytest.param(True, marks=pytest.mark.long)])
def test_a_settled_pool_has_its_volume_a_flat_top_and_no_rim(tmp_path, is_stirred):
    scene = pool(
        (0.63, 0.52, 1), 0.41, 0.04, 16 if is_stirred else 3, use_whitewater=not is_stirred
    )
    if is_stirred:  # It falls in, and has two minutes to calm down.
        water = Liquid("Water", cuboid((0.21, 0.26, 0.3075), (0.42, 0.52, 0.615)))
        scene = replace(scene, liquids=(water,), fps=0.125)
    cache = written(tmp_path, scene)
    mesh, earlier = (mesh_of(cache, frame) for frame in cache.frames[:-3:-1])
    heights, slopes, areas = top_of(mesh)
    volume = mesh.signed_volume / (0.63 * 0.52 * 0.41)
    flatness = np.sqrt(np.cov(heights, aweights=areas)) / 0.04
    print(f"volume {volume:.4f}, flatness {flatness:.3f}, slope {np.sqrt((slopes**2).mean()):.4f}")
    assert mesh.is_closed
    assert volume == pytest.approx(1, abs=0.02)
    assert flatness < 0.05
    assert abs(top_of(earlier)[0].mean() - heights.mean()) < 0.02 * 0.04
    for corner in ((0, 0), (0.63, 0.52)):
        assert np.linalg.norm(mesh.vertices - (*corner, heights.mean()), axis=1).min() < 0.3 * 0.04
    if not is_stirred:
        assert not len(cache.whitewater(3).position)
        assert not cache.surface(3).foam.any()


def test_the_surface_meets_a_thin_cup_and_stays_inside_it(tmp_path):
    cup = lathe(
        [(0, 0.05), (0.201, 0.05), (0.201, 0.6), (0.2, 0.6), (0.2, 0.051), (0, 0.051)],
        (0.3, 0.3, 0),
    )
    water = lathe([(0, 0.051), (0.2, 0.051), (0.2, 0.35), (0, 0.35)], (0.3, 0.3, 0))
    scene = pool((0.6, 0.6, 0.8), 0.1, 0.03, 6, obstacles=[Obstacle("Cup", cup)])
    mesh = mesh_of(written(tmp_path, replace(scene, liquids=(Liquid("Water", water),))), 6)
    radius, z = np.hypot(*(mesh.vertices[:, :2] - 0.3).T), mesh.vertices[:, 2]
    assert radius.max() < 0.2005
    assert z.min() > 0.0505
    assert radius[(z > 0.07) & (z < 0.335)].min() > 0.1995
    assert mesh.signed_volume == pytest.approx(water.signed_volume, rel=0.02)


def test_a_large_drop_is_round_and_keeps_its_volume(tmp_path):
    shape = ball((0.5, 0.5, 0.5), 0.12)
    cache = written(
        tmp_path, replace(pool((1, 1, 1), 1, 0.04, 1), liquids=(Liquid("Drop", shape),))
    )
    mesh = mesh_of(cache, 1)
    radii = np.linalg.norm(mesh.vertices - mesh.vertices.mean(axis=0), axis=1)
    assert radii.std() < 0.05 * radii.mean()
    assert mesh.signed_volume == pytest.approx(len(cache.particles(1).id) * 0.04**3, rel=0.15)


def test_a_sheet_one_particle_thick_has_no_holes(tmp_path):
    sheet = Liquid("Sheet", cuboid((0.5, 0.5, 0.5), (0.6, 0.6, 0.04)))
    mesh = mesh_of(written(tmp_path, replace(pool((1, 1, 1), 1, 0.04, 1), liquids=(sheet,))), 1)
    assert len(mesh.vertices) - len(mesh.triangles) / 2 == 2  # Euler's number of a ball.
    assert mesh.signed_volume == pytest.approx(0.6 * 0.6 * 0.04, rel=0.15)
