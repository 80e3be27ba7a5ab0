"""Damage is found, only what is damaged is made again, and a checkpoint outlives its version."""

import errno
import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from flotsam import Cache, FlotsamError
from flotsam.bake.store.bakes import create_bake, delete_bake, publish_bake, submit
from flotsam.bake.store.checkpoint import VERSION
from flotsam.bake.store.freeing import free_cache
from flotsam.bake.store.job import save_job
from flotsam.bake.store.locking import writing_to
from flotsam.cli.commands import main
from flotsam.solver.model.particles import Particles, array
from jobs import bake_here, busy_scene, content, written
from scenes import dam


def baked(cache_dir, frames=6, **settings):
    submit(cache_dir, busy_scene(frames, **settings))
    bake_here(cache_dir)
    return Cache(cache_dir)


@pytest.fixture
def cache(tmp_path):
    return baked(tmp_path / "cache")


def identities(cache):
    """A file that is written again is another one, whatever it holds."""
    return {
        path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in cache.folder.glob("*/*")
    }


def rewrite_checkpoint(cache, **arrays):
    with np.load(path := cache.folder / "state.npz") as stored:
        changed = dict(stored) | arrays
    np.savez(path, **{name: each for name, each in changed.items() if each is not None})


def zeroed(path):
    data = path.read_bytes()
    path.write_bytes(data[:400] + bytes(len(data) - 400))


def one_digit_off(path):
    path.write_bytes(path.read_bytes().replace(b"1", b"2", 1))


def one_bit_off(path):
    data = path.read_bytes()
    path.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))


def another_frame(path):
    shutil.copy(path.with_stem("2"), path)


@pytest.mark.parametrize("spoil", [zeroed, one_digit_off, one_bit_off, another_frame])
@pytest.mark.parametrize("pattern", ["particles/3.archive", "surface-*/3.ply", "frames/3.json"])
def test_a_damaged_file_is_found_and_it_alone_is_made_again(cache, pattern, spoil, capsys):
    good, before, (path,) = content(cache.cache_dir), identities(cache), cache.folder.glob(pattern)
    checkpoint = (cache.folder / "state.npz").read_bytes()
    spoil(path)
    assert main(["info", str(cache.cache_dir)]) == 1
    assert "Frame 3 is" in capsys.readouterr().err
    bake_here(cache.cache_dir)
    assert content(cache.cache_dir) == good
    assert [each for each, now in identities(cache).items() if now != before[each]] == [path]
    assert (cache.folder / "state.npz").read_bytes() == checkpoint


@pytest.mark.parametrize("name", ["3.drops.ply", "3.light.ply"])
def test_a_missing_file_beside_the_surface_is_found_and_made_again(cache, name, capsys):
    good = content(cache.cache_dir)
    (cache.folder / cache.layers["surface"] / name).unlink()
    assert main(["info", str(cache.cache_dir)]) == 1
    assert "Frame 3 is missing" in capsys.readouterr().err
    bake_here(cache.cache_dir)
    assert content(cache.cache_dir) == good


def test_another_solver_goes_on_from_the_stored_frames_and_leaves_them_alone(cache, tmp_path):
    """Frames of a faster flow stand for those of a version that took another course."""
    other = baked(tmp_path / "other", 8, time_scale=2)
    for name in ("frames/7.json", "frames/8.json", "particles/3.archive", "state.npz"):
        (other.folder / name).unlink()
    save_job(busy_scene(8), other.folder)
    before = identities(other)
    bake_here(other.cache_dir)
    rewritten = (path for path, now in identities(other).items() if now != before.get(path))
    assert {path.name.partition(".")[0] for path in rewritten} == {"3", "7", "8"}
    sixth, seventh = other.particles(6), other.particles(7)
    _, earlier, later = np.intersect1d(sixth.id, seventh.id, return_indices=True)
    foreseen = sixth.position[earlier] + sixth.velocity[earlier] / 24
    assert np.linalg.norm(seventh.position[later] - foreseen, axis=1).mean() < 0.02
    assert len(set(seventh.id)) == len(seventh.id) == other.stats(7)["particles"]
    places = [
        (each.moves(f)["Body"] @ (0.7, 0.2, 0.1, 1))[0]
        for each, f in ((cache, 6), (other, 6), (other, 7))
    ]
    assert places[0] + 0.1 < places[1] < places[2] < places[1] + 0.2


def test_a_checkpoint_from_before_a_new_particle_array_is_used(cache, monkeypatch):
    unbroken = baked(cache.cache_dir.with_name("unbroken"), 8)

    @dataclass
    class Later(Particles):
        age: np.ndarray = array(np.float64)

    for module in ("devices.cpu.backend", "features.inflows.driver", "stepping.stepper"):
        monkeypatch.setattr(f"flotsam.solver.{module}.Particles", Later)
    monkeypatch.setattr("flotsam.solver.stepping.stepper.fill", None)  # It must not start again.
    rewrite_checkpoint(cache, version=None, bake=None, particle_gone=np.zeros(3))
    assert content(baked(cache.cache_dir, 8).cache_dir) == content(unbroken.cache_dir)
    with np.load(cache.folder / "state.npz") as arrays:
        assert len(arrays["particle_age"]) == len(arrays["particle_id"])
        assert (arrays["version"], arrays["bake"]) == (VERSION, cache.folder.name)


def test_another_bakes_checkpoint_is_not_used(cache, tmp_path):
    shutil.copy(baked(tmp_path / "other", viscosity=5).folder / "state.npz", cache.folder)
    assert content(baked(cache.cache_dir, 8).cache_dir) == content(
        baked(tmp_path / "whole", 8).cache_dir
    )


def test_a_newer_checkpoint_is_refused_and_kept(cache):
    rewrite_checkpoint(cache, version=VERSION + 1)
    with pytest.raises(FlotsamError, match="A newer Flotsam began the bake"):
        baked(cache.cache_dir, 8)
    assert cache.frames == [1, 2, 3, 4, 5, 6]


def test_odd_json_in_any_file_gets_a_sentence_or_is_mended(cache, capsys):
    odd = [
        "{}",
        "[]",
        "null",
        "7",
        '{"stats": 1, "moves": []}',
        '{"format": "1"}',
        "[{}]",
        "[" * 10**5,
    ]
    for name in ("flotsam.json", "*/layers.json", "*/frames/2.json"):
        (path,) = cache.cache_dir.glob(name)
        good = path.read_bytes()
        for text in odd:
            path.write_text(text)
            is_valid = (name, text) == ("*/layers.json", "[]")
            assert main(["info", str(cache.cache_dir)]) == 1 - is_valid
            assert capsys.readouterr().err.startswith("flotsam: ") != is_valid
        path.write_bytes(good)
    (cache.folder / "layers.json").write_text("7")
    assert main(["bake", str(cache.cache_dir)]) == 0
    assert len(cache.surface(6).vertices)
    (cache.folder / "users.json").write_text(json.dumps({"a.blend": {}}))
    assert main(["free", str(cache.cache_dir)]) == 1
    assert "other files may play this bake" in capsys.readouterr().err


def test_a_file_that_cannot_be_opened_is_not_taken_for_damaged(cache):
    (path := cache.folder / "particles" / "2.archive").unlink()
    path.symlink_to(path)
    with pytest.raises(FlotsamError, match=r'Cannot read ".*2\.archive"'):
        bake_here(cache.cache_dir)


@pytest.mark.parametrize("linked", [".", "particles"])
def test_freeing_follows_no_link(cache, tmp_path, linked, capsys):
    link = Path(shutil.move(cache.folder / linked, tmp_path / "mine"))
    files = sorted(link.rglob("*"))
    (cache.folder / linked).symlink_to(link)
    assert main(["free", str(cache.cache_dir)]) == 1
    assert "stays, because it is a link" in capsys.readouterr().err
    assert (sorted(link.rglob("*")), cache.frames) == (files, [])


def test_an_old_bake_that_cannot_be_deleted_stops_nothing_and_goes_later(cache):
    (stuck := cache.folder / "particles" / "9.ply").mkdir()  # No system unlinks a folder.
    assert baked(cache.cache_dir, viscosity=5).frames == [1, 2, 3, 4, 5, 6]
    assert stuck.exists()
    stuck.rmdir()
    stuck.touch()
    assert main(["free", str(cache.cache_dir)]) == 0
    assert not list(cache.cache_dir.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="It needs flock")
def test_only_a_lock_that_is_held_means_another_bake(tmp_path, monkeypatch):
    (tmp_path / "flotsam.lock").write_text("left by a crash")
    with writing_to(tmp_path), pytest.raises(FlotsamError, match="Another bake is writing"):
        writing_to(tmp_path).__enter__()

    def flock(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", flock)  # As on a share with no lock service.
    with pytest.raises(FlotsamError, match=r"Cannot write to .*\(no locks available\)"):
        writing_to(tmp_path).__enter__()


def test_a_kill_at_any_moment_of_replacing_a_bake_leaves_nothing_that_free_misses(
    tmp_path, monkeypatch
):
    cache_dir, scene, copies = tmp_path / "cache", dam(0.12, frames=1), []
    written(cache_dir, scene)

    def after_a_copy(change):
        def changed(*arguments, **options):
            copies.append(shutil.copytree(cache_dir, tmp_path / str(len(copies))))
            return change(*arguments, **options)

        return changed

    with monkeypatch.context() as patched:
        for name in ("unlink", "rmdir", "replace", "open"):
            patched.setattr(Path, name, after_a_copy(getattr(Path, name)))
        publish_bake(folder := create_bake(cache_dir, scene))
        delete_bake(folder)
    assert len(copies) > 20
    for copy in copies:
        if os.listdir(copy):
            free_cache(copy)
        assert not os.listdir(copy)
