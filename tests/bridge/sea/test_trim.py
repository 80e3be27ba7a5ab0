"""Flotsam Sea floats hulls of many kinds on the parts that are meant to float them."""

from dataclasses import replace

import bpy
import hulls
import numpy as np
import pytest
from flotsam.bridge.sea.trim import trim_of
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.shapes import box, hull
from flotsam.solver.simulation import Simulation
from props import extracted

# Each with the height at which its floats end.
DECKS = {
    hulls.houseboat: 0.7,
    hulls.bridged_catamaran: 0.6,
    hulls.platform: 2.0,
    hulls.twin_keeled_yacht: 1.2,
    hulls.trimaran: 0.9,
    hulls.log_raft: 0.3,
    hulls.yacht: 1.2,
    hulls.open_punt: 0.5,
}


def add(name, mesh):
    data = bpy.data.meshes.new(name)
    data.from_pydata(mesh.vertices.tolist(), [], mesh.triangles.tolist())
    bpy.context.collection.objects.link(obj := bpy.data.objects.new(name, data))
    return obj


@pytest.mark.parametrize("make", DECKS)
def test_the_waterline_is_on_the_floats(make):
    assert 0.25 < trim_of(make()).waterline / DECKS[make] < 0.55


@pytest.mark.parametrize("size", [0.01, 300])
def test_a_thin_raft_under_a_tall_mast_displaces_what_its_draft_says(size):
    raft = Mesh.joined([box((0, -1, 0), (3, 1, 0.04)), hulls.mast(0, 12, 1.5)])
    trim = trim_of(Mesh(size * (raft.vertices + 50), raft.triangles))
    assert trim.draft == pytest.approx(0.016 * size, rel=0.02)
    assert trim.volume == pytest.approx(6 * 0.016 * size**3, rel=0.02)
    assert trim.centre / size - 50 == pytest.approx([1.5, 0, 0.008], abs=1e-3)


def test_a_mast_and_a_cabin_do_not_change_the_trim():
    bare = hull(6, 2.4, 0.8)
    fitted = Mesh.joined([bare, box((-1, -0.5, 0.7), (1, 0.5, 2.5)), hulls.mast(0.7, 9)])
    assert trim_of(fitted).volume == pytest.approx(trim_of(bare).volume, rel=0.06)


@pytest.mark.usefixtures("blender")
def test_floats_that_are_a_decks_obstacle_children_carry_it():
    deck = add("Deck", box((-2, -1.5, 1), (2, 1.5, 1.1)))
    for y in (-1.2, 1.2):
        child = add("Float", box((-2.5, y - 0.25, 0), (2.5, y + 0.25, 0.5)))
        child.parent, child.flotsam.role = deck, "OBSTACLE"
    deck.select_set(True)
    bpy.ops.flotsam.quick_sea()
    assert deck.flotsam.body.mass == pytest.approx(0.4 * 2500, rel=0.05)


@pytest.mark.long
@pytest.mark.parametrize("make", [hulls.houseboat, hulls.log_raft, hulls.open_punt])
def test_it_floats_there_upright(blender, make):
    add("Hull", make()).select_set(True)
    blender.scene.frame_end = 36
    bpy.ops.flotsam.quick_sea()
    blender.object.flotsam.domain.ocean_object.modifiers[0].wave_scale *= 0.25
    scene = extracted()
    coarse = replace(scene.settings, spacing=1.8 * scene.spacing)
    moves = np.array(
        [each.moves[0] for each in Simulation(replace(scene, settings=coarse)).frames()]
    )
    assert np.abs(moves[:, 2, 3]).max() < 0.3 * DECKS[make]
    assert moves[:, 2, 2].min() > np.cos(0.1)
