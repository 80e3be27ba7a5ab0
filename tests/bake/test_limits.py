"""What a bake is expected to need."""

import os
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from flotsam import FlotsamError
from flotsam.bake.devices.inquiry import check_machine
from flotsam.bake.store import limits
from flotsam.bake.store.bakes import create_bake
from flotsam.bake.store.limits import NoDiskRoom, check_room, memory_to_mesh, needs_of
from flotsam.bake.worker import cluster
from flotsam.bake.worker.headless import bake_job
from flotsam.cli.commands import main
from flotsam.solver.devices.gpu.device.adapters import choose_adapter
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.rotations import pose_of, rotation_matrix
from flotsam.solver.geometry.shapes import ball, box, lathe
from flotsam.solver.model.units import Units
from flotsam.solver.scene import Liquid, Obstacle
from flotsam.solver.settings import SolidSettings
from flotsam.solver.solids.samples import sample_mesh
from flotsam.solver.stepping.filling.fill import fill
from jobs import written
from scenes import body, dam, pool


def needs(scene):
    return needs_of(scene, scene.spacing, len(scene.settings.frames))


def ground(height, side=12, xs=(-0.1, 1.3)):
    """A sheet over the tank of `shore`."""
    x, y = np.meshgrid(np.linspace(*xs, side + 1), np.linspace(-0.1, 0.9, side + 1))
    first = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1, 1)
    triangles = (first + [(0, 1, side + 2), (0, side + 2, side + 1)]).reshape(-1, 3)
    return Mesh(np.stack([x, y, height(x, y)], axis=2).reshape(-1, 3), triangles)


def beach(x, y):
    return 0.6 * x + 0.04 * np.sin(9 * y)


def shore(*meshes, inside="AUTO", spacing=0.04, frames=3):
    settings = SolidSettings(inside=inside)
    solids = [Obstacle(f"Solid {k}", mesh, settings) for k, mesh in enumerate(meshes)]
    return pool((1.2, 0.8, 1), 0.4, spacing, frames, obstacles=solids)


def inverted(mesh):
    return Mesh(mesh.vertices, mesh.triangles[:, ::-1])


def turned(scene):
    """All of it on its side, with its gravity."""
    move = pose_of((5, -2, 1), rotation_matrix(np.array([1.1, 0.4, 0.3])))
    parts = {
        name: [replace(each, mesh=each.mesh.transformed(move)) for each in getattr(scene, name)]
        for name in ("liquids", "obstacles")
    }
    tank = replace(scene.tank, pose=move @ scene.tank.pose)
    return replace(scene, tank=tank, gravity=tuple(move[:3, :3] @ scene.gravity), **parts)


STEP = box((0.3, -0.1, -0.1), (1.3, 0.9, 0.3))
HALF_DRY = {
    "a beach": lambda: shore(ground(beach)),
    "a beach that is upside down": lambda: shore(inverted(ground(beach))),
    "a beach in two tiles": lambda: shore(*(ground(beach, xs=e) for e in ((-1, 0.5), (0.5, 2)))),
    "a beach on its side": lambda: turned(shore(ground(beach))),
    "a solid beach": lambda: shore(ground(beach), inside="SOLID"),
    "a step": lambda: shore(STEP),
    "blocks that overlap": lambda: shore(STEP, inverted(box((0.2, 0.1, 0.1), (1, 0.7, 0.6)))),
    "a boulder": lambda: shore(ball((0.6, 0.4, 0.2), 0.45, 24)),
    "a container": lambda: shore(box((0.1, 0.1, -0.1), (0.9, 0.7, 0.8)), inside="CONTAINER"),
    "a liquid within another": lambda: replace(
        scene := shore(), liquids=(*scene.liquids, Liquid("More", box((0, 0, 0), (1.1, 0.8, 0.4))))
    ),
}
ALL_WET = {
    "a shell": lambda: shore(STEP, inside="SHELL"),
    "a roof": lambda: shore(ground(lambda x, y: 0.7 + 0.1 * x)),
    "a shelf": lambda: shore(ground(lambda x, y: 0.2 + 0 * x, xs=(-0.1, 0.5))),
    "a room": lambda: shore(box((-0.05, -0.05, -0.05), (1.25, 0.85, 0.9))),
    "a bowl": lambda: replace(
        shore(lathe([(0, 0.05), (0.35, 0.05), (0.38, 0.5)], (0.6, 0.4, 0))),
        liquids=(Liquid("Soup", ball((0.6, 0.4, 0.35), 0.25, 24)),),
    ),
}


@pytest.mark.parametrize("name", [*HALF_DRY, *ALL_WET])
def test_liquid_is_counted_only_where_the_solver_puts_it(name):
    scene = (HALF_DRY | ALL_WET)[name]()
    filled = sum(len(particles.position) for particles, _ in fill(scene, Units(scene)))
    assert (filled < 0.65 * scene.particle_estimate) == (name in HALF_DRY)
    assert needs(scene).particles == pytest.approx(filled, rel=0.1)


def test_many_small_solids_are_counted_as_finely_as_they_are_sampled():
    balls = [body(ball((0.5 + k, 0.5, 0.5), 0.4), 500, str(k)) for k in range(100)]
    needs = needs_of(pool((100, 1, 1), 0.1, 0.05, bodies=balls), 0.05, 1)
    samples = 100 * len(sample_mesh(ball((0, 0, 0), 8)))
    assert samples < needs.samples < 2 * samples


def heaving():
    """A sea bed of 20,000 triangles, whose shapes take most of the disk."""
    scene = shore(ground(beach, 100), spacing=0.1, frames=40)
    (bed,) = scene.obstacles
    rise = 0.01 * np.sin(np.arange(40) / 5)[:, None, None] * bed.mesh.vertices * (0, 0, 1)
    return replace(scene, obstacles=(replace(bed, shapes=rise.astype(np.float32)),))


BAKED = {
    "a dam break": lambda: dam(0.04, 30, use_whitewater=True),
    "dense ground": lambda: shore(ground(beach, 310), spacing=0.08),
    "a bed that heaves": heaving,
}


@pytest.mark.skipif(sys.platform != "linux", reason="It reads a process's peak from /proc")
@pytest.mark.parametrize(
    "name", [pytest.param(e, marks=[pytest.mark.long] * (e != "a dam break")) for e in BAKED]
)
def test_a_bake_takes_about_the_memory_and_the_disk_that_were_expected(name, tmp_path):
    scene, peaks, stages = BAKED[name](), [], set()

    def watch(run):
        stages.add(run.stage)
        if run.worker.returncode is None:
            status = Path(f"/proc/{run.worker.pid}/status").read_text()
            peaks.extend(1024 * int(each) for each in re.findall(r"VmHWM:\s*(\d+)", status))

    for attempt in ("first", "second"):  # Compiling takes memory that no later bake does.
        peaks.clear()
        create_bake(cache_dir := tmp_path / attempt, scene)
        bake_job(cache_dir, on_progress=watch)
        if "Compiling" not in stages:
            break
    disk = sum(each.stat().st_size for each in cache_dir.rglob("*") if each.is_file())
    assert 1 / 1.5 < needs(scene).memory / max(peaks) < 1.5
    assert 1 / 1.5 < needs(scene).disk / disk < 1.5


def test_a_resume_needs_room_only_for_the_frames_that_are_left(tmp_path, monkeypatch):
    scene, usage = pool((1, 1, 1), 0.5, 0.02, 100), shutil.disk_usage(tmp_path)
    whole = needs(scene).disk
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=whole / 2))
    with pytest.raises(NoDiskRoom, match="free; raise its spacing") as refusal:
        check_room(scene, tmp_path)
    assert refusal.value.lacking == pytest.approx(whole / 2)
    check_room(scene, tmp_path, stored=51)


def test_memory_that_is_short_is_refused_with_a_cure_that_works(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "_CONTAINER_LIMIT", limit := tmp_path / "memory.max")
    limit.write_text("350000000")
    with pytest.raises(FlotsamError, match=r"of memory.*fewer faces") as refusal:
        check_room(shore(ground(beach, 310)), tmp_path)
    assert not isinstance(refusal.value, NoDiskRoom)
    with pytest.raises(FlotsamError, match=r"of memory.*raise its spacing") as refusal:
        check_room(shore(spacing=0.005), tmp_path)
    check_room(shore(spacing=float(str(refusal.value).split()[-2])), tmp_path)


def test_a_card_that_shares_the_memory_counts_against_it(tmp_path, monkeypatch):
    if choose_adapter().kind == "discrete":
        pytest.skip("This card has memory of its own")
    scene = pool((1, 1, 1), 0.5, 0.01, 2, device="GPU")
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")
    monkeypatch.setattr(limits, "_CONTAINER_LIMIT", limit := tmp_path / "memory.max")
    limit.write_text(str(round(needs(scene).memory + 400 * 500_000)))
    check_room(scene, tmp_path)
    with pytest.raises(FlotsamError, match="of memory, and there is"):
        check_machine(scene, tmp_path)


@pytest.mark.parametrize(("room", "processes"), [(0.5, 1), (4, 2), (100, 3)])
def test_mesh_starts_only_the_processes_that_the_memory_holds(
    tmp_path, monkeypatch, room, processes
):
    """The machine has 64 cores and `room` times one mesher's memory. There are three tasks."""
    scene, started = dam(0.1, 12, use_surface=False), []
    written(tmp_path, scene)
    free = psutil.virtual_memory()._replace(available=room * memory_to_mesh(scene, 100))

    def note_and_stop(scheduler, count):
        started.append(count)
        raise FlotsamError("Stopped")

    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: free)
    monkeypatch.setattr(cluster, "_client", note_and_stop)
    main(["mesh", str(tmp_path)])
    assert started == [processes]
