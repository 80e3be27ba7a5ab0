"""Meshing and sweeps on a real Dask scheduler, on loopback."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from distributed import Client, LocalCluster
from flotsam import Cache
from flotsam.bake.store.bakes import create_bake
from flotsam.cli.commands import main
from jobs import busy_scene, content, wait_for, written
from scenes import dam


@pytest.fixture
def run_and_kill_a_worker():
    """Runs a command on two worker processes, and kills one while both are busy."""
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        line = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host=127.0.0.1"]
        line += ["--nthreads=1", "--no-nanny", "--no-dashboard"]
        workers = [subprocess.Popen(line) for _ in range(2)]

        def run(has_begun, *arguments):
            with Client(address, set_as_default=False) as client, ThreadPoolExecutor() as pool:
                client.wait_for_workers(2, timeout=120)
                status = pool.submit(main, [*map(str, arguments), "--scheduler", address])
                wait_for(
                    lambda: status.done() or (has_begun() and all(client.processing().values()))
                )
                assert not status.done()
                workers[0].kill()
                return status.result()

        yield run
        for worker in workers:
            worker.kill()
            worker.wait()


@pytest.mark.long
def test_meshing_survives_a_dead_worker(tmp_path, run_and_kill_a_worker):
    direct = written(tmp_path / "direct", busy_scene(40, surface_detail=3))
    cache = written(tmp_path / "later", busy_scene(40, use_surface=False))
    arguments = "mesh", cache.cache_dir, "--set", "surface_detail=3"
    assert run_and_kill_a_worker(lambda: any(cache.folder.glob("surface-*/*")), *arguments) == 0
    assert content(cache.cache_dir) == content(direct.cache_dir)


def test_a_sweep_survives_a_dead_worker_and_ends_with_a_table(
    tmp_path, run_and_kill_a_worker, capsys
):
    create_bake(tmp_path, dam(frames=30, use_surface=False))
    caches = [Cache(tmp_path / "sweep" / f"vorticity={value}.0") for value in (0, 2)]
    arguments = "sweep", tmp_path, "--set", "vorticity=0,2"
    assert run_and_kill_a_worker(lambda: any(each.frames for each in caches), *arguments) == 0
    table = [line.split()[:2] for line in capsys.readouterr().out.splitlines()]
    assert table == [["vorticity", "Frames"], ["0.0", "30"], ["2.0", "30"]]
    direct = written(tmp_path / "direct", dam(frames=30, use_surface=False, vorticity=2))
    assert content(caches[0].cache_dir) != content(caches[1].cache_dir) == content(direct.cache_dir)


def test_a_sweep_takes_every_value_of_a_repeated_name_in_place_of_keys(tmp_path):
    create_bake(tmp_path, replace(dam(0.08, 3, use_surface=False), time_scales=np.array([1, 2, 1])))
    assert (
        main(["sweep", str(tmp_path), "--workers=1", "--set=time_scale=1", "--set=time_scale=2"])
        == 0
    )
    slow, fast = (Cache(tmp_path / "sweep" / f"time_scale={k}.0").particles(3) for k in (1, 2))
    assert fast.position[:, 0].max() > slow.position[:, 0].max() + 0.05


def test_local_processes_are_the_default(tmp_path):
    cache = written(tmp_path, dam(frames=2, use_surface=False))
    assert main(["mesh", str(tmp_path), "--workers", "1"]) == 0
    assert len(cache.surface(2).triangles)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bake"], "holds no job; bake or export"),
        (["info"], "holds no job; bake or export"),
        (["mesh"], "holds no frames; bake"),
        (["mesh", "--set", "vorticity=1"], "mesh takes one value, for the surface"),
        (["sweep", "--set", "colour=1"], '"colour" is not one of spacing'),
        (["sweep", "--set", "vorticity=much"], 'vorticity takes float, not "much"'),
        (["mesh", "--workers", "0"], '"0" is not a count'),
    ],
)
def test_a_wrong_command_fails_with_a_sentence(tmp_path, capsys, arguments, message):
    with pytest.raises(SystemExit) as ended:
        sys.exit(main([*arguments, str(tmp_path)]))
    assert ended.value.code in (1, 2)
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
