"""A bake without its particles, one with a camera, and checkpoints that are not on every frame."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from flotsam import Cache, FlotsamError
from flotsam.bake.formats.layers import DROP, FREE
from flotsam.bake.store.bakes import submit
from flotsam.bake.store.checkpoint import checkpoint_interval, load_checkpoint
from flotsam.bake.store.freeing import free_cache
from flotsam.bake.store.job import save_job
from flotsam.bake.worker import process, resuming
from flotsam.bake.worker.writer import FrameWriter
from flotsam.cli.commands import main
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.scene import Camera
from jobs import bake_here, content
from scenes import column

FRAMES = 16


def flood(frames=FRAMES, **settings):
    return column((3.2, 0.3, 0.9), (0.6, 0.3, 0.6), 0.05, frames, use_whitewater=True, **settings)


def from_above(places, half_width=0.3):
    """An orthographic camera that looks down on the flume, at these places along it by frame."""
    poses = np.tile(np.eye(4), (len(places), 1, 1))
    poses[:, :3, 3] = [(x, 0.15, 5) for x in places]
    projection = np.diag([1 / half_width, 1 / half_width, -0.1, 1])
    return Camera(name="Camera", poses=poses, projections=projection[None], token="above")


def baked(cache_dir, scene):
    submit(cache_dir, scene)
    bake_here(cache_dir)
    return Cache(cache_dir)


def stopped_before(frame, cache_dir, scene, monkeypatch):
    """Bake until the worker fails on a frame, as if it had been killed there."""
    write = FrameWriter.write

    def fail(writer, own, *wait):
        if own.number == frame:
            raise KeyboardInterrupt
        write(writer, own, *wait)

    with monkeypatch.context() as patched:
        patched.setattr(FrameWriter, "write", fail)
        with pytest.raises(KeyboardInterrupt):
            baked(cache_dir, scene)


def shown(cache):
    files, *records = content(cache.cache_dir)
    return {path: data for path, data in files.items() if path.suffix == ".ply"}, records


def archives(cache):
    return sorted(int(path.stem) for path in cache.folder.rglob("*.archive"))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return baked(tmp_path_factory.mktemp("whole"), flood())


def test_without_particles_the_same_is_shown_and_the_archive_goes_as_the_bake_does(whole, tmp_path):
    cache, counts = Cache(tmp_path), []
    reporter = process.Reporter(Path(os.devnull))
    reporter.finished = lambda _: counts.append(len(archives(cache)))
    process.bake(submit(tmp_path, flood(keep_particles=False)), FRAMES, reporter)
    assert shown(cache) == shown(whole)
    assert max(counts) <= 4
    assert len(archives(cache)) <= 2
    assert main(["info", str(tmp_path)]) == 0
    with pytest.raises(FlotsamError, match="turn Keep Particles on and resume"):
        cache.particles(3)
    with pytest.raises(FlotsamError, match="Meshing needs the particles"):
        cache.require_particles("Meshing")
    free_cache(tmp_path)
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("keep_particles", [True, False])
@pytest.mark.parametrize("saved", [(), (5,), (12,)])
def test_a_resume_from_any_earlier_checkpoint_is_exact(
    whole, tmp_path, monkeypatch, keep_particles, saved
):
    def interval(state):
        return 0 if state["frame"] in saved else np.inf

    scene = flood(keep_particles=keep_particles)
    monkeypatch.setattr(resuming, "checkpoint_interval", interval)
    stopped_before(13, tmp_path, scene, monkeypatch)
    state = load_checkpoint(Cache(tmp_path).folder)
    assert ([state["frame"]] if state else []) == list(saved)
    assert shown(baked(tmp_path, scene)) == shown(whole)
    assert load_checkpoint(Cache(tmp_path).folder)["frame"] == FRAMES


def test_a_larger_state_is_saved_more_seldom_but_not_in_proportion():
    small, large = ({"particle_id": np.empty(count, np.uint8)} for count in (10**6, 10**8))
    assert checkpoint_interval(large) == pytest.approx(10 * checkpoint_interval(small))
    assert 1 < checkpoint_interval(small) < 10


def test_a_bake_without_particles_is_lengthened_mended_and_given_them_back(whole, tmp_path):
    baked(tmp_path, flood(11, keep_particles=False))
    cache = baked(tmp_path, flood(keep_particles=False))
    assert shown(cache) == shown(whole)
    (cache.folder / cache.layers["surface"] / "9.ply").unlink()
    assert main(["info", str(tmp_path)]) == 1
    bake_here(tmp_path)
    assert shown(cache) == shown(whole)
    assert len(archives(cache)) <= 5
    submit(tmp_path, flood())
    assert main(["info", str(tmp_path)]) == 0
    bake_here(tmp_path)
    assert content(tmp_path) == content(whole.cache_dir)
    assert cache.keeps_particles


def test_frames_that_were_baked_with_their_particles_keep_them(tmp_path):
    baked(tmp_path, flood(4))
    kept = archives(baked(tmp_path, flood(keep_particles=False)))
    assert kept[:4] == [1, 2, 3, 4]
    assert len(kept) <= 6


def test_a_solver_that_takes_another_course_is_refused_where_no_particles_can_guide_it(tmp_path):
    """A faster flow stands for the frames of another device."""
    cache = baked(tmp_path, flood(5, keep_particles=False, time_scale=2))
    before = shown(cache)
    save_job(flood(5), cache.folder)
    with pytest.raises(FlotsamError, match="Frame 2 comes out otherwise"):
        bake_here(tmp_path)
    assert shown(cache) == before


def test_a_pre_roll_leaves_no_particles_either(tmp_path):
    kept, bare = (
        baked(tmp_path / str(keep), flood(2, pre_roll=0.3, keep_particles=keep))
        for keep in (True, False)
    )
    assert min(archives(kept)) < 0 < min(archives(bare))
    assert shown(bare) == shown(kept)
    (bare.folder / bare.layers["whitewater"] / "1.ply").unlink()
    bake_here(bare.cache_dir)
    assert shown(bare) == shown(kept)
    baked(bare.cache_dir, flood(2, pre_roll=0.3))
    assert archives(bare) == archives(kept)


@pytest.mark.parametrize("places", [[1.5], np.linspace(0.4, 2.8, FRAMES)], ids=["still", "panning"])
def test_a_camera_keeps_all_that_it_sees_and_little_else(whole, tmp_path, places):
    cache = baked(tmp_path, replace(flood(), camera=from_above(places)))
    left_out = 0
    for frame in cache.frames:
        centre = np.take(places, frame - 1, mode="clip")
        full, culled = (each.whitewater(frame) for each in (whole, cache))
        seen, own = (abs(each.position[:, 0] - centre) < 0.3 for each in (full, culled))
        for name in ("position", "velocity", "kind", "life", "size"):
            assert np.array_equal(getattr(full, name)[seen], getattr(culled, name)[own])
        assert abs(culled.position[:, 0] - centre).max(initial=0) < 1
        left_out += len(full.life) - len(culled.life)
        assert Mesh(cache.surface(frame).vertices, cache.surface(frame).triangles).is_closed
    assert left_out > 1000
    counts = []
    for mesh in (whole.surface(FRAMES), cache.surface(FRAMES)):
        gap = abs(mesh.vertices[:, 0] - centre)
        parts = (FREE, gap < 0.3), (DROP, gap < 0.3), (FREE, gap > 1), (DROP, gap > 1.1)
        counts.append([np.count_nonzero((mesh.kind == kind) & where) for kind, where in parts])
    full, culled = counts
    assert culled[:2] == pytest.approx(full[:2], rel=0.15)
    assert culled[2] < 0.4 * full[2]
    assert culled[3] == 0


def test_a_bake_with_a_camera_resumes_and_is_mended_exactly(tmp_path, monkeypatch):
    scene = replace(flood(), camera=from_above([1.5]))
    unbroken = baked(tmp_path / "unbroken", scene)
    stopped_before(11, tmp_path / "cut", scene, monkeypatch)
    cache = baked(tmp_path / "cut", scene)
    assert content(cache.cache_dir) == content(unbroken.cache_dir)
    good = (path := cache.folder / cache.layers["whitewater"] / "12.ply").read_bytes()
    path.unlink()
    bake_here(cache.cache_dir)
    assert path.read_bytes() == good
