"""An inflow's Whitewater amount is for its own liquid, and not for the sea that passes by."""

from dataclasses import replace

import numpy as np
import pytest
import seas
from flotsam.bake.layers.whitewater.inflows import InflowAmounts
from flotsam.bake.store.bakes import rewrite_job
from flotsam.bake.store.changes import restyled
from flotsam.solver.geometry.shapes import box, lathe
from flotsam.solver.scene import Inflow, Obstacle
from jobs import bake_here, written

FRAMES = 20


@pytest.fixture(scope="module")
def voyage(tmp_path_factory):
    """A patch that travels past a post, and past a spout which dribbles beside its way."""
    spout = Inflow("Spout", lathe([(0, 0), (0.12, 0)], (2.2, 0.35, 0.8)), np.array([0.6]))
    post = Obstacle("Post", box((1.9, 0.9, 0), (2.2, 1.2, 1.2)))
    route = np.outer(np.arange(FRAMES), (0.05, 0, 0))
    settings = {"use_whitewater": True, "current": (-2, 0, 0)}
    parts = {"inflows": (spout,), "obstacles": (post,), "route": route}
    scene = seas.patch((24, 18), FRAMES, settings, depth=5, **parts)
    return scene, written(tmp_path_factory.mktemp("voyage"), scene)


def test_a_spouts_amount_leaves_the_seas_whitewater_alone(voyage):
    (scene, cache), counts = voyage, []
    for amount in (1, 0):
        rewrite_job(cache.folder, restyled(scene, scene.settings, {"Spout": amount}))
        bake_here(cache.cache_dir)
        points = cache.whitewater(FRAMES)
        counts.append(((points.kind < 3) & (points.position[:, 1] > 0.7)).sum())
    assert counts[0] > 50
    assert counts[1] == pytest.approx(counts[0], rel=0.25)


def test_the_guess_for_frames_without_sources_finds_the_spouts_particles(voyage):
    scene, cache = voyage
    scene = replace(scene, inflows=(replace(scene.inflows[0], whitewater_amount=5),))
    points = cache.particles(FRAMES)
    is_poured = InflowAmounts(scene, cache).of(points.id, FRAMES - 1) == 5
    assert is_poured.any()
    assert np.array_equal(is_poured, points.source == len(scene.liquids))
