"""Whatever stops a bake, it goes on as if nothing had."""

import os
import random
import re
import signal
import sys
import time
from dataclasses import replace

import numpy as np
import psutil
import pytest
from flotsam import Cache, FlotsamError
from flotsam.bake.store.bakes import create_bake, submit
from flotsam.bake.store.job import load_job
from flotsam.bake.store.locking import writing_to
from flotsam.bake.worker.headless import bake_job
from flotsam.bake.worker.run import Run
from flotsam.cli.commands import main
from flotsam.solver.scene import Liquid
from flotsam.solver.simulation import Simulation
from jobs import busy_scene, command, content, wait_for, written
from scenes import METHODS, cuboid, dam

on_posix = pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX signals and limits")


@pytest.mark.parametrize(
    "method", [pytest.param(e, marks=[pytest.mark.long] * (e != "DFSPH")) for e in METHODS]
)
def test_a_bake_killed_at_random_equals_an_unbroken_one(method, tmp_path, monkeypatch, request):
    kills, dice = request.config.getoption("--kills"), random.Random(method)
    scene = busy_scene(5 * kills + 10, use_whitewater=True, vorticity=1, **METHODS[method])
    folder, frames = create_bake(tmp_path / "killed", scene), scene.settings.frames
    unbroken = written(tmp_path / "unbroken", scene)
    pace = np.mean([unbroken.stats(frame)["solve_s"] for frame in frames])
    for kill in range(kills):
        monkeypatch.setenv("NUMBA_NUM_THREADS", str(1 + kill % 2))
        run = Run(folder, frames)
        wait_for(lambda run=run, done=run.done: run.poll() and run.done > done + 1)
        time.sleep(dice.uniform(0, 1.5 * pace))
        run.worker.kill()
        with pytest.raises(FlotsamError, match=r"was killed; see its log, .*worker\.log"):
            run.wait()
    bake_job(folder.parent)
    assert content(folder.parent) == content(unbroken.cache_dir)
    assert sorted(path.name for path in folder.glob("*.*")) == [
        "job.npz",
        "layers.json",
        "state.npz",
    ]


def test_a_frame_counts_if_the_worker_ends_before_reporting_it(tmp_path, monkeypatch):
    scene, cache = busy_scene(500), Cache(tmp_path)
    run = Run(create_bake(tmp_path, scene), scene.settings.frames)
    monkeypatch.setattr(run, "_hear", lambda: None)
    wait_for(lambda: run.poll() and len(cache.frames) > 2)
    run.stop()
    assert list(run.frames) == cache.frames


def test_a_longer_bake_goes_on_and_damage_is_reported_and_mended(tmp_path, capsys):
    unbroken, cache = written(tmp_path / "unbroken", busy_scene(8)), Cache(tmp_path / "cache")
    for frames in (4, 8):
        folder = submit(cache.cache_dir, busy_scene(frames))
        bake_job(cache.cache_dir)
    assert content(cache.cache_dir) == content(unbroken.cache_dir)
    assert main(["info", str(cache.cache_dir)]) == 0
    assert re.search(r"(?s)8 of 8.*Steps.*Compression.*Litres.*Emitted", capsys.readouterr().out)
    os.truncate(folder / "particles" / "5.archive", 300)
    (folder / cache.layers["surface"] / "3.ply").unlink()
    (folder / "state.npz").write_bytes(b"PK")
    assert main(["info", str(cache.cache_dir)]) == 1
    assert "Frame 3 is missing or cut off" in capsys.readouterr().err
    assert main(["bake", str(cache.cache_dir)]) == 0
    assert content(cache.cache_dir) == content(unbroken.cache_dir)


@on_posix
def test_a_write_that_finds_no_room_stops_the_bake_and_loses_nothing(tmp_path):
    scene = busy_scene(20, use_surface=False)
    unbroken = written(tmp_path / "unbroken", scene)
    folder = create_bake(tmp_path / "cache", scene)
    Run(folder, range(1, 4)).wait()
    room = (unbroken.folder / "particles" / "6.archive").stat().st_size  # Later ones are larger.
    limit = f"import resource as r; r.setrlimit(r.RLIMIT_FSIZE, ({room}, {room}))"
    process = command("bake", folder.parent, prelude=limit)
    assert "pick another cache folder, or make room" in process.communicate()[0][-400:]
    assert process.returncode == 1
    assert 3 < len(Cache(folder.parent).frames) < 20
    bake_job(folder.parent)
    assert content(folder.parent) == content(unbroken.cache_dir)


@on_posix
@pytest.mark.parametrize(("blow", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_the_worker_ends_with_its_parent_and_a_second_writer_is_refused(tmp_path, blow, status):
    create_bake(tmp_path, dam(0.08, 100_000, use_surface=False))
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    process = command("bake", tmp_path, prelude=heed)
    wait_for(lambda: len(Cache(tmp_path).frames) > 2)
    with pytest.raises(FlotsamError, match="Another bake is writing to"):
        bake_job(tmp_path)
    (worker,) = psutil.Process(process.pid).children()
    process.send_signal(getattr(signal, blow))
    process.communicate()
    assert process.returncode == status
    wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, 20)
    with writing_to(tmp_path):
        assert len(Cache(tmp_path).particles(3).id)


def test_a_farm_may_turn_progress_bars_off(tmp_path, monkeypatch):
    monkeypatch.setenv("TQDM_DISABLE", "1")
    create_bake(tmp_path, dam(0.08, 3))
    process = command("bake", tmp_path)
    assert "%" not in process.communicate()[0]
    assert (process.returncode, Cache(tmp_path).frames) == (0, [1, 2, 3])


def test_an_unstable_rebake_names_its_frame_and_leaves_the_last_bake(tmp_path):
    before = content(written(tmp_path, dam(frames=2)).cache_dir)
    bullet = Liquid("Bullet", cuboid((0.3, 0.2, 0.3), 0.2), (100, 0, 0))
    scene = dam(method="WCSPH", time_stepping="FIXED", sound_speed=5)
    submit(tmp_path, replace(scene, liquids=(bullet,)))
    with pytest.raises(FlotsamError, match="too fast to follow after frame 1; lower the step size"):
        bake_job(tmp_path)
    assert content(tmp_path) == before


def test_a_frame_that_blows_up_is_tried_again_in_shorter_steps():
    simulation = Simulation(dam(frames=12, method="WCSPH", time_stepping="FIXED", courant=2.6))
    steps = [frame.stats["steps"] for frame in simulation.frames()]
    assert max(steps) >= 2 * steps[1] - 1


@pytest.mark.long
def test_a_thousand_frames_with_an_inflow_and_a_drain_take_flat_memory(tmp_path):
    scene = replace(busy_scene(1000), bodies=(), liquids=())
    scene = replace(
        scene, outflows=(replace(scene.outflows[0], mesh=cuboid((1.3, 0.2, 0), (0.6, 0.6, 0.1))),)
    )
    run, memory = Run(create_bake(tmp_path, scene), scene.settings.frames), {}
    while run.poll() and run.done < 970:
        memory[run.done] = psutil.Process(run.worker.pid).memory_info().rss
        time.sleep(0.01)
    run.wait()
    early, late = (
        [size for done, size in memory.items() if low < done < low + 200] for low in (100, 770)
    )
    print(f"{np.median(early) / 1e6:.1f} MB, then {np.median(late) / 1e6:.1f} MB")
    assert np.median(late) - np.median(early) < 4e6
    assert Cache(tmp_path).stats(1000)["removed"] > 5000


def test_a_cache_holds_no_pickle_and_runs_none(tmp_path):
    folder = create_bake(tmp_path, busy_scene(2))
    bake_job(tmp_path)
    for path in folder.glob("*.npz"):
        with np.load(path, allow_pickle=False) as arrays:
            assert all(each.dtype != object for each in arrays.values())
    np.savez(folder / "job.npz", scene=np.array([print], object))
    with pytest.raises(FlotsamError, match="holds no readable job"):
        load_job(folder)
