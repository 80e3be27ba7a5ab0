"""Bodies beyond an open sea's patch: beside it, under it and partly in it."""

from dataclasses import replace

import hulls
import numpy as np
import pytest
import seas
from flotsam.solver.features.sea.hull import hull_of
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.rotations import moved
from flotsam.solver.geometry.shapes import ball, box, lathe
from flotsam.solver.model.units import Units
from flotsam.solver.solids.listing import list_solids
from scenes import body, cuboid, path_of, run

LEVEL = 0.5
TURN = moved(np.eye(4), np.array([0, 0, 0, 0.3, 0.5, 0.7]))
TUB = [(0, 0), (0.4, 0), (0.4, 0.4), (0.37, 0.4), (0.37, 0.03), (0, 0.03)]


def flat_sea(frames, *bodies, **settings):
    named = tuple(replace(each, name=f"Body {k}") for k, each in enumerate(bodies))
    return seas.patch((18, 18), frames, settings, depth=5, ocean=seas.calm(LEVEL), bodies=named)


def turns_of(frames, index=0):
    """The angle by which a body has turned, in degrees, on each frame."""
    traces = np.array([np.trace(each.moves[index][:3, :3]) for each in frames])
    return np.degrees(np.arccos(((traces - 1) / 2).clip(-1, 1)))


def hollow_ball():
    inner = ball((0, 0, 0), 0.3, 16)
    return Mesh.joined([ball((0, 0, 0), 0.4, 16), Mesh(inner.vertices, inner.triangles[:, ::-1])])


CONE = lathe([(0, 0), (0.3, 0), (0, 0.7)], segments=200).transformed(TURN)
CROSS = Mesh.joined([cuboid((0, 0, 0), (1.2, 0.3, 0.2)), cuboid((0, 0, 0), (0.3, 1.2, 0.2))])


@pytest.mark.parametrize(
    ("mesh", "volume", "tolerance"),
    [
        (CONE, CONE.signed_volume, 1e-3),
        (hulls.with_flipped_faces(cuboid((0, 0, 0), (9, 4, 0.02))), 0.72, 1e-4),
        (cuboid((0, 0, 0), 0.03).transformed(TURN), 0.03**3, 1e-4),
        (lathe(TUB), lathe(TUB).signed_volume, 1e-3),
        (hollow_ball(), ball((0, 0, 0), 0.4, 16).signed_volume, 1e-3),
        (CROSS, (2 * 1.2 * 0.3 - 0.09) * 0.2, 0.02),
    ],
    ids=["slivers", "a flipped slab", "a pebble", "a flooded tub", "a hollow ball", "a cross"],
)
def test_a_sunken_body_has_archimedes_buoyancy_and_no_torque(mesh, volume, tolerance):
    scene = flat_sea(1, body(mesh, 2000))
    hull, volume = hull_of(list_solids(scene, Units(scene))[-1]), volume / seas.SPACING**3
    for up in np.eye(3):
        load = (hull.nodes @ up) @ (hull.outside + hull.inside)
        assert load[:3] / volume == pytest.approx(up, abs=tolerance)
        assert np.abs(load[3:]).max() < 10 * tolerance * volume  # An arm, in spacings.


@pytest.mark.parametrize("device", ["CPU", pytest.param("GPU", marks=pytest.mark.long)])
def test_bodies_beside_and_under_the_patch_do_not_turn(device):
    pontoon = body(box((5, 5, 0.35), (6.3, 5.7, 0.6)), 600)
    slick = body(lathe([(0, 0.41), (0.6, 0.41), (0.6, 0.51), (0, 0.51)], (-4, 2, 0)), 900)
    anchor = body(cuboid((0.9, 0.9, -60), (0.5, 0.3, 0.2)), 7800)
    cross = body(hulls.shifted(CROSS, 0, -5, LEVEL), 500)
    frames = run(flat_sea(24, pontoon, slick, anchor, cross, device=device))
    for index in range(4):
        assert turns_of(frames, index).max() < 0.5
        assert np.abs(frames[-1].moves[index][2, :2]).max() < 0.01
    assert np.abs(frames[-1].moves[0][:3, 3]).max() < 0.001


def test_a_heeled_floe_beyond_the_patch_rights_itself():
    heel = moved(np.eye(4), np.array([0, 0, 0, 0.15, 0.1, 0]))
    floe = hulls.shifted(cuboid((0, 0, 0), (1.4, 0.9, 0.3)).transformed(heel), 6, 0, LEVEL - 0.1)
    last = run(flat_sea(72, body(floe, 850)))[-1]
    assert (last.moves[0] @ heel)[2, 2] > np.cos(np.radians(1))


def test_a_light_board_that_is_dropped_beyond_the_patch_settles():
    centre = (6, 0, LEVEL + 0.2)
    heights = path_of(run(flat_sea(30, body(cuboid(centre, (1.2, 0.6, 0.04)), 20))), centre)[:, 2]
    assert heights[8:].max() < LEVEL + 0.1
    assert heights[-1] == pytest.approx(LEVEL + 0.02, abs=0.01)


def test_an_open_tub_floats_dry_and_sinks_once_it_is_under():
    afloat, sunken = (body(lathe(TUB, at), 2000) for at in ((5, 0, 0.29), (8, 0, -3)))
    moves = run(flat_sea(24, afloat, sunken))[-1].moves
    assert abs(moves[0][2, 3]) < 0.1
    assert moves[1][2, 3] < -0.5


@pytest.mark.parametrize("centre", [(1.8, 0.9), (0.9, 0.1), (0, 1.8)])
def test_a_raft_astride_the_patchs_side_stays_level(centre):
    centre = (*centre, LEVEL + 0.03)
    frames = run(flat_sea(36, body(cuboid(centre, (1, 0.8, 0.3)), 400)))
    assert min(each.moves[0][2, 2] for each in frames) > np.cos(np.radians(3))
    assert np.abs(path_of(frames, centre) - centre).max() < seas.SPACING
