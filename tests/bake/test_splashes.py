"""The surface and the whitewater of violent scenes. benchmarks/layers.py has them at full size."""

from dataclasses import replace
from itertools import pairwise

import meshes
import numpy as np
import pytest
import splashes
from flotsam.bake.store.bakes import rewrite_job
from flotsam.bake.store.changes import restyled
from flotsam.bake.store.job import load_job
from flotsam.solver.geometry.bvh import contains
from flotsam.solver.geometry.shapes import lathe
from flotsam.solver.scene import Inflow, Tank
from jobs import bake_here, written
from scenes import dam, pool

SPRAY, FOAM, BUBBLE = range(3)
SCENES = {
    "pillar": lambda: splashes.pillar(2, 32, use_whitewater=True),
    "flood": lambda: splashes.flood(2.2, 56, use_whitewater=True),
    "wine": lambda: splashes.wine(2, 10),
}


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    found = {}

    def bake(name):
        if name not in found:
            scene = SCENES[name]()
            found[name] = scene, written(tmp_path_factory.mktemp(name), scene)
        return found[name]

    return bake


def counts(cache, frame):
    return np.bincount(cache.whitewater(frame).kind, minlength=3)


def remeshed(cache, scene, amounts=None, **settings):
    rewrite_job(cache.folder, restyled(scene, replace(scene.settings, **settings), amounts))
    bake_here(cache.cache_dir)
    return cache


@pytest.mark.parametrize("name", SCENES)
def test_every_frame_is_closed_and_has_no_face_on_a_wall_that_looks_inwards(baked, name):
    scene, cache = baked(name)
    for frame in cache.frames:
        mesh = meshes.mesh_of(cache, frame)
        assert meshes.is_manifold(mesh)
        assert not meshes.inward_faces(mesh, meshes.walls_of(scene, cache, frame), scene.spacing)


def test_a_splash_has_its_volume_and_drops_of_many_sizes(baked):
    scene, cache = baked("pillar")
    every = [meshes.mesh_of(cache, frame) for frame in cache.frames]
    widths = np.concatenate([meshes.drop_widths(mesh, scene.spacing) for mesh in every])
    assert len(widths) > 1000
    assert np.median(widths) < 0.8
    assert meshes.commonest_share(widths) < 0.3
    for mesh in every:
        assert 1000 * mesh.signed_volume == pytest.approx(cache.stats(1)["litres"], rel=0.03)


def test_a_spill_that_is_thinner_than_its_particles_gains_little_volume(tmp_path):
    scene = replace(dam(0.04, 14, time_scale=2), tank=Tank.between((0, 0, 0), (3, 2, 1)))
    cache = written(tmp_path, scene)
    litres = 1000 * meshes.mesh_of(cache, 14).signed_volume
    assert litres == pytest.approx(cache.stats(14)["litres"], rel=0.1)


def test_wine_touches_its_glass_and_stays_within_the_wall(baked):
    scene, cache = baked("wine")
    for frame in (2, 10):
        mesh = meshes.mesh_of(cache, frame)
        assert meshes.gap_share(mesh, splashes.LINING, scene.spacing) < 0.01
        _, place, outward = meshes.nearest_on(splashes.LINING, mesh.vertices, 0.003)
        assert ((mesh.vertices - place) * outward).sum(axis=1).max() < 0.0005


def test_a_stream_of_honey_has_no_ribs(tmp_path):
    mesh = meshes.mesh_of(written(tmp_path, splashes.honey(frames=9, radius=0.005)), 9)
    assert meshes.ripple(meshes.stream_radii(mesh, np.linspace(0.01, 0.11, 200))) < 0.03


@pytest.mark.parametrize(("name", "running"), [("pillar", 10), ("flood", 22)])
def test_foam_rides_on_the_mesh_and_whitens_a_floods_front(baked, name, running):
    scene, cache = baked(name)
    for frame in cache.frames[7::12]:
        seen, count = meshes.foam_seen(cache, frame)
        points = cache.whitewater(frame)
        foam = points.position[points.kind == FOAM]
        gaps = meshes.nearest_on(meshes.mesh_of(cache, frame), foam, 0.1 * scene.spacing)[0]
        assert seen >= 0.95 * count > 0
        assert np.isfinite(gaps).mean() > 0.99
    surface = cache.surface(running)
    assert meshes.front_foam(cache, running, scene.spacing) > 0.7
    assert surface.foam[surface.vertices[:, 0] < 0.1 * scene.tank.size[0]].max() < 0.05
    assert 0 <= surface.foam.min() <= surface.foam.max() <= 1


def test_whitewater_keeps_out_of_solids_and_bubbles_make_the_liquid_milky(baked):
    scene, cache = baked("pillar")
    points, surface = cache.whitewater(32), cache.surface(32)
    assert counts(cache, 32).min() > 100
    every = np.concatenate([cache.whitewater(frame).position for frame in cache.frames])
    assert not contains(scene.obstacles[0].mesh, every.astype(float)).any()
    assert ((every > 0) & (every < scene.tank.size)).all()
    is_wet = contains(meshes.mesh_of(cache, 32), points.position.astype(float))
    assert is_wet[points.kind == BUBBLE].mean() > 0.9
    assert is_wet[points.kind == SPRAY].mean() < 0.1
    is_upstream = surface.vertices[:, 0] < 0.3
    calm = np.quantile(surface.aeration[is_upstream], 0.9)  # A drop may land there.
    assert surface.aeration[~is_upstream].mean() > 0.05 > calm
    late = (cache.surface(frame) for frame in range(28, 33))
    assert np.median([each.aeration[each.vertices[:, 0] < 0.3].max() for each in late]) < 0.05


def test_foams_texture_travels_with_the_liquid_and_never_jumps(baked):
    scene, cache = baked("flood")
    every, renewed = [cache.surface(frame) for frame in range(20, 45)], 0
    for before, after in pairwise(every):
        is_fast = (after.kind == 0) & (np.linalg.norm(after.velocity, axis=1) > 3)
        step = after.velocity[is_fast] / scene.fps
        came_from = after.vertices[is_fast] - step
        gaps = np.linalg.norm(came_from[::20, None] - before.vertices[None], axis=2)
        slid = after.rest[is_fast][::20] - before.rest[gaps.argmin(axis=1)]
        assert np.abs(slid[:, 4]).max() < 0.17
        for columns, share in (((0, 1), 1 - after.rest[0, 4]), ((2, 3), after.rest[0, 4])):
            slip = np.median(np.linalg.norm(slid[:, columns], axis=1))
            is_new = slip > 10 * scene.spacing
            renewed += is_new
            assert share < 0.17 if is_new else slip < 0.4 * np.linalg.norm(step, axis=1).mean()
    assert renewed >= 1


def test_each_amount_does_its_part(tmp_path):
    scene = splashes.pillar(3, 16, use_whitewater=True)
    plain = counts(cache := written(tmp_path, scene), 16)

    def share(amounts=None, **settings):
        return counts(remeshed(cache, scene, amounts, **settings), 16) / plain

    assert share(whitewater_amount=3).sum() == pytest.approx(9, rel=0.15)
    assert share(whitewater_lifetime=0.03).max() < 0.5
    remeshed(cache, scene, whitewater_cap=200)
    assert 180 < max(counts(cache, frame).sum() for frame in cache.frames) <= 200 < plain.sum()
    assert share(spray_amount=0)[SPRAY] == 0
    assert share(bubble_amount=0)[BUBBLE] == 0
    clear = cache.surface(16)
    assert clear.aeration[clear.kind == 0].max() == 0 < clear.foam.max()
    assert share(foam_amount=0)[FOAM] == cache.surface(16).foam.max() == 0
    assert share({"Pillar": 0}).mean() < 0.9 < 1.5 < share({"Pillar": 5}).mean()


def test_an_inflow_says_how_much_its_own_liquid_makes(tmp_path):
    taps = [
        Inflow(name, lathe([(0, 0), (0.07, 0)], (x, 0.25, 0.5)), np.array([3.0]))
        for name, x in (("Plain", 0.3), ("Aerated", 1.3))
    ]
    scene = pool((1.6, 0.5, 0.6), 0.2, 0.04, 7, use_whitewater=True)
    cache = written(tmp_path, scene := replace(scene, inflows=tuple(taps)))

    def sides():
        return np.bincount(cache.whitewater(7).position[:, 0] > 0.8)

    plain = sides()
    remeshed(cache, scene, {"Aerated": 6})
    assert load_job(cache.folder).inflows[1].whitewater_amount == 6
    assert sides()[0] == pytest.approx(plain[0], rel=0.2)
    assert sides()[1] > 1.5 * plain[1]
