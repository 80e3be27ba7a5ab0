"""The whitewater that a pre-roll or a start brings to the first frame."""

from dataclasses import replace

import numpy as np
import pytest
from flotsam import Cache
from flotsam.bake.formats.layers import WAKE
from flotsam.bake.store.bakes import create_bake, rewrite_job
from flotsam.bake.store.checkpoint import PRE_ROLL
from flotsam.bake.store.freeing import free_cache
from flotsam.bake.store.pre_rolls import pre_roll_cache
from flotsam.bake.store.starts import moment_of, started
from flotsam.bake.worker.writer import FrameWriter
from flotsam.solver.geometry.shapes import lathe
from flotsam.solver.scene import Fluid, Inflow, Liquid, Obstacle
from jobs import bake_here, content
from scenes import body, cuboid, dam, pool


def having(scene, **settings):
    return replace(scene, settings=replace(scene.settings, **settings))


def baked(cache_dir, scene):
    create_bake(cache_dir, scene)
    bake_here(cache_dir)
    return Cache(cache_dir)


def breaking(frames, **settings):
    """A dam break that throws a crate against the far wall."""
    crate = body(cuboid((0.9, 0.2, 0.1), 0.2), 400)
    return dam(0.05, frames, [crate], **{"use_whitewater": True} | settings)


def from_frame(scene, cache, frame, **settings):
    later = having(scene, frame_start=frame, frame_end=frame + 1, **settings)
    return started(later, moment_of(scene, cache, frame))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return baked(tmp_path_factory.mktemp("whole"), breaking(20))


@pytest.fixture(scope="module")
def rolled(tmp_path_factory):
    return baked(tmp_path_factory.mktemp("rolled"), breaking(2, pre_roll=0.75))


def test_a_pre_roll_arrives_with_the_whitewater_of_the_frames_before(whole, rolled):
    own, same = rolled.whitewater(1), whole.whitewater(19)
    assert len(same.kind) > 200
    assert np.array_equal(own.position, same.position)
    # Each keeps the vertices that its own `rest` coordinates need, and those start anew on frame 1.
    first, later = (
        dict(zip(map(bytes, mesh.vertices), mesh.foam, strict=True))
        for mesh in (rolled.surface(1), whole.surface(19))
    )
    shared = first.keys() & later.keys()
    assert len(shared) > 0.8 * len(later)
    assert any(first[each] for each in shared)
    assert all(first[each] == later[each] for each in shared)


def test_a_farm_gives_a_pre_roll_whitewater_that_was_off_in_the_bake(tmp_path, rolled):
    folder = baked(tmp_path, breaking(2, pre_roll=0.75, use_whitewater=False)).folder
    rewrite_job(folder, breaking(2, pre_roll=0.75))
    FrameWriter(folder).prepare(1)
    for frame in (1, 2):
        FrameWriter(folder).complete(frame)
    assert np.array_equal(Cache(tmp_path).whitewater(2).position, rolled.whitewater(2).position)


def test_a_pre_roll_that_is_used_again_or_mended_keeps_its_whitewater(tmp_path):
    cache = baked(tmp_path, scene := breaking(2, pre_roll=0.5))
    before = content(tmp_path)
    assert len(cache.whitewater(1).kind)
    assert (create_bake(tmp_path, scene) / PRE_ROLL).exists()
    bake_here(tmp_path)
    assert content(tmp_path) == before
    (cache.folder / "particles" / "1.archive").unlink()
    (cache.folder / cache.layers["whitewater"] / "1.ply").unlink()
    bake_here(tmp_path)
    assert content(tmp_path) == before
    (pre_roll_cache(cache.folder, scene).folder / "particles" / "-1.archive").write_bytes(b"ply")
    baked(tmp_path, scene)
    assert content(tmp_path) == before
    free_cache(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_taps_liquid_keeps_its_amount_through_a_pre_roll(tmp_path):
    counts = []
    for amount in (1.0, 0.0):
        nozzle = lathe([(0, 0), (0.1, 0)], (0.3, 0.2, 0.7))
        tap = Inflow("Tap", nozzle, np.array([2.0]), whitewater_amount=amount)
        scene = pool((0.6, 0.4, 0.8), 0.1, 0.05, 2, pre_roll=0.3, use_whitewater=True)
        taps = tap, replace(tap, name="Shut", speeds=np.zeros(1), whitewater_amount=1.0)
        cache = baked(tmp_path / str(amount), replace(scene, liquids=(), inflows=taps))
        counts.append(len(cache.whitewater(2).kind))
    assert counts[0] > 50
    assert counts[1] == 0


def test_liquids_that_swap_their_names_do_not_share_a_pre_roll(tmp_path):
    oil = Liquid("A", cuboid((0.15, 0.2, 0.1), 0.2), fluid=Fluid(800))
    water = Liquid("B", cuboid((0.45, 0.2, 0.1), 0.2))
    scene = pool((0.6, 0.4, 0.4), 0.1, 0.05, 2, pre_roll=0.05, use_surface=False)
    baked(tmp_path, replace(scene, liquids=(oil, water)))
    swapped = replace(water, name="A"), replace(oil, name="B")
    points = baked(tmp_path, replace(scene, liquids=swapped)).particles(1)
    assert points.position[points.source == 1, 0].max() < 0.3


def test_a_start_goes_on_with_its_frames_whitewater(tmp_path, whole):
    cache = baked(tmp_path, from_frame(breaking(20), whole, 19))
    own, same = cache.whitewater(19), whole.whitewater(19)
    assert np.allclose(own.position, same.position, atol=1e-5)
    assert np.array_equal(own.kind, same.kind)
    assert len(cache.whitewater(20).kind) == pytest.approx(len(whole.whitewater(20).kind), rel=0.15)


def test_a_starts_surface_is_as_white_as_its_frames(tmp_path, whole):
    """The splash is chaotic, so this takes the mean of all the frames in which it rises."""
    shares = []
    for frame in range(14, 20):
        cache = baked(tmp_path / str(frame), from_frame(breaking(20), whole, frame))
        shares.append(cache.surface(frame).foam.mean() / whole.surface(frame).foam.mean())
    assert np.mean(shares) == pytest.approx(1, rel=0.05)


@pytest.mark.parametrize(
    ("settings", "share"),
    [({"spacing": 0.035}, (0.05 / 0.035) ** 2), ({"whitewater_amount": 0.5}, 0.5)],
    ids=["finer", "halved"],
)
def test_a_starts_whitewater_follows_the_settings(tmp_path, whole, settings, share):
    points = baked(tmp_path, from_frame(breaking(20), whole, 19, **settings)).whitewater(19)
    assert len(points.kind) == pytest.approx(share * len(whole.whitewater(19).kind), rel=0.15)


@pytest.mark.long
def test_a_sea_keeps_its_wake_through_a_pre_roll_and_a_start(tmp_path):
    def white_area(cache, frame):
        points = cache.whitewater(frame)
        return (points.foam * points.size**2)[points.kind == WAKE].sum()

    pier = Obstacle("Pier", cuboid((0.6, 0.5, 0.3), (0.2, 0.2, 0.8)))
    sea = {"use_open_sea": True, "current": (2.0, 0, 0), "use_whitewater": True}
    scene = pool((1.4, 1, 0.7), 0.3, 0.05, 13, obstacles=[pier], **sea)
    wanted = white_area(whole := baked(tmp_path / "whole", scene), 13)
    assert wanted > 0
    rolled = baked(tmp_path / "rolled", having(scene, pre_roll=0.5, frame_end=2))
    assert white_area(rolled, 1) == pytest.approx(wanted, rel=0.01)
    for spacing in (0.05, 0.04):
        again = baked(tmp_path / str(spacing), from_frame(scene, whole, 13, spacing=spacing))
        assert white_area(again, 13) == pytest.approx(wanted, rel=0.25)
