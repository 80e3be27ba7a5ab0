"""Bakes on the GPU, and what can go wrong with it."""

import re
import subprocess
import sys
import threading

import numpy as np
import pytest
from flotsam import Cache, FlotsamError
from flotsam.bake.processes import helpers
from flotsam.bake.store.bakes import create_bake
from flotsam.bake.worker import resuming
from flotsam.bake.worker.headless import bake_job
from flotsam.bake.worker.run import Run
from flotsam.bake.worker.writer import FrameWriter
from flotsam.cli.commands import main
from flotsam.solver.devices.gpu.device import adapters, queue
from flotsam.solver.devices.gpu.device.adapters import (
    CHOSEN,
    SOFTWARE,
    choose_adapter,
    list_adapters,
)
from flotsam.solver.devices.gpu.device.capacity import check_capacity
from flotsam.solver.devices.gpu.device.demand import BYTES_A_PARTICLE, Demand
from flotsam.solver.devices.gpu.device.device import open_device
from flotsam.solver.devices.gpu.device.heaps import Heap, heaps_of
from flotsam.solver.devices.gpu.device.queue import REVERSED
from flotsam.solver.simulation import Simulation
from jobs import bake_here, busy_scene, content, wait_for, written
from scenes import dam, reference_dam, spacing_for


def weakest_adapter():
    choose_adapter()  # It says so if there is none.
    return list_adapters()[-1]


@pytest.mark.parametrize("method", ["DFSPH", pytest.param("PBF", marks=pytest.mark.long)])
def test_a_killed_bake_equals_an_unbroken_one_also_backwards(method, tmp_path, monkeypatch):
    scene = busy_scene(14, vorticity=1, surface_tension=2, method=method, device="GPU")
    unbroken, folder = written(tmp_path / "unbroken", scene), create_bake(tmp_path / "cut", scene)
    monkeypatch.setenv("LP_NUM_THREADS", "2")  # The software adapter's workgroups then race.
    for is_reversed in "01":
        monkeypatch.setenv(REVERSED, is_reversed)
        run = Run(folder, scene.settings.frames)
        wait_for(lambda run=run, done=run.done: run.poll() and run.done > done + 2)
        run.worker.kill()
        with pytest.raises(FlotsamError, match="was killed"):
            run.wait()
    bake_here(folder.parent)
    assert content(folder.parent) == content(unbroken.cache_dir)


@pytest.mark.parametrize(("first", "then"), [("CPU", "GPU"), ("GPU", "CPU")])
def test_a_bake_begun_on_one_device_goes_on_on_the_other(first, then, tmp_path, capsys):
    scene = busy_scene(8, device=first, use_surface=False)
    unbroken, folder = written(tmp_path / "unbroken", scene), create_bake(tmp_path / "moved", scene)
    Run(folder, range(1, 6)).wait()
    assert main(["bake", str(folder.parent), "--device", then.lower()]) == 0
    assert main(["info", str(folder.parent)]) == 0
    assert re.search(rf"Device +{then}\nFrames +8 of 8", capsys.readouterr().out)
    before, after = (
        [each.particles(frame).position[:800] for each in (unbroken, Cache(folder.parent))]
        for frame in (5, 6)
    )
    assert np.array_equal(*before)
    assert 0 < np.linalg.norm(after[0] - after[1], axis=1).mean() < 0.05 * scene.spacing


def test_a_lost_device_keeps_the_finished_frames(tmp_path, monkeypatch):
    scene, advance = busy_scene(7, device="GPU"), Simulation.advance
    unbroken, folder = written(tmp_path / "unbroken", scene), create_bake(tmp_path / "lost", scene)

    def advance_and_lose(simulation):
        if simulation.number == 4:
            open_device().handle.destroy()
        advance(simulation)

    with monkeypatch.context() as patch, pytest.raises(FlotsamError, match="finished frames are"):  # noqa: PT012
        patch.setattr(Simulation, "advance", advance_and_lose)
        bake_here(folder.parent)
    assert list(Cache(folder.parent).frames) == [1, 2, 3, 4]
    bake_here(folder.parent)
    assert content(folder.parent) == content(unbroken.cache_dir)


# Runs a helper's command line. Once a frame is written, the next submission meets a fault.
SABOTEUR = """
import os, runpy, sys
from wgpu.backends.wgpu_native import _api

def submit(queue, commands, real=_api.GPUQueue.submit):
    if os.path.exists({frame!r}):
        {fault}
    real(queue, commands)

_api.GPUQueue.submit = submit
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
FATAL_FAULTS = {
    "the device was lost": "queue._device.destroy()",
    "its driver crashed": "queue._internal = _api.ffi.cast('WGPUQueue', 8)",
}


@pytest.mark.parametrize(
    "cause", ["the device was lost", pytest.param("its driver crashed", marks=pytest.mark.long)]
)
def test_a_worker_that_dies_in_wgpu_names_the_card_and_resumes(cause, tmp_path, monkeypatch):
    scene, start = busy_scene(7, device="GPU", use_surface=False), subprocess.Popen
    unbroken, folder = written(tmp_path / "unbroken", scene), create_bake(tmp_path / "lost", scene)
    script = SABOTEUR.format(
        frame=str(folder / "particles" / "4.archive"), fault=FATAL_FAULTS[cause]
    )

    def start_sabotaged(command, **options):
        return start([*command[:2], "-c", script, *command[2:]], **options)

    with monkeypatch.context() as patch:
        patch.setattr(helpers.subprocess, "Popen", start_sabotaged)
        run = Run(folder, scene.settings.frames)
    with pytest.raises(FlotsamError, match=rf"graphics card stopped working \({cause}\)"):
        run.wait()
    assert run.worker.returncode not in (0, 1)
    assert 3 <= run.done < 7
    bake_here(folder.parent)
    assert content(folder.parent) == content(unbroken.cache_dir)


def test_any_submission_that_the_system_drops_is_noticed(monkeypatch):
    """Metal does that without a word. Each of a frame's first submissions is dropped in turn."""
    scene = busy_scene(3, device="GPU")
    state, queue_type = Simulation(scene).state(), type(open_device().handle.queue)
    submit = queue_type.submit
    for dropped in range(1, 13):
        simulation, sent = Simulation(scene, state), []

        def submit_most(own, commands, sent=sent, dropped=dropped):
            sent.append(commands)
            submit(own, [] if len(sent) == dropped else commands)

        with monkeypatch.context() as patch:
            patch.setattr(queue_type, "submit", submit_most)
            patch.setattr(open_device, "cache_clear", lambda: None)  # It saves compiling again.
            with pytest.raises(FlotsamError, match="dropped some of its work"):
                simulation.advance()


def test_a_wait_that_never_returns_ends_the_bake_and_keeps_its_frames(tmp_path, monkeypatch):
    """wgpu's polling thread sticks, as it does on Metal when the last command buffer is killed."""
    scene, advance = busy_scene(5, device="GPU", use_surface=False), Simulation.advance
    unbroken, folder = written(tmp_path / "unbroken", scene), create_bake(tmp_path / "hung", scene)

    def advance_and_hang(simulation):
        if simulation.number == 3:
            patch.setattr(queue, "patience_for", lambda *_: 1)
            open_device().handle._poller._poll_func = lambda _: threading.Event().wait()
        advance(simulation)

    with monkeypatch.context() as patch:
        patch.setattr(Simulation, "advance", advance_and_hang)
        with pytest.raises(FlotsamError, match="gave no answer for 1 s"):
            bake_here(folder.parent)
    assert list(Cache(folder.parent).frames) == [1, 2, 3]
    bake_here(folder.parent)
    assert content(folder.parent) == content(unbroken.cache_dir)


def test_the_budget_is_that_of_the_cards_largest_heap(monkeypatch):
    """These are the heaps of an RX 5700 XT without Resizable BAR, while 6 GiB are in use."""
    heaps = [Heap(True, 1900 << 20), Heap(False, 8000 << 20), Heap(True, 40 << 20)]
    card = choose_adapter()._replace(kind="discrete", api="Vulkan", largest_binding=1 << 31)
    with monkeypatch.context() as patch:
        patch.setattr(adapters, "heaps_of", lambda *_: heaps)
        assert 1700 << 20 < card.memory_budget() < 1900 << 20
        assert card._replace(kind="integrated").memory_budget() > 7000 << 20
        heaps[0] = Heap(True, 100 << 20)
        with pytest.raises(FlotsamError, match=r"room for 199,\d+ particles"):
            check_capacity(card, Demand(0.01, (110 << 20) // BYTES_A_PARTICLE))


def test_vulkan_tells_the_heaps_of_each_adapter():
    choose_adapter()
    for info in (each.handle.info for each in list_adapters() if each.api == "Vulkan"):
        heaps = heaps_of(info["vendor_id"], info["device_id"])
        assert 1 << 28 < max(each.budget for each in heaps if each.is_on_card) < 1 << 42
    assert heaps_of(0xFFFF, 0xFFFF) == []


def test_liquid_that_outgrows_the_budget_ends_the_bake_with_the_cure(monkeypatch):
    simulation = Simulation(busy_scene(12, device="GPU"))
    simulation.advance()
    monkeypatch.setattr(
        open_device(), "budget", simulation.stepper.backend.resident.queue.allocated
    )
    with pytest.raises(FlotsamError, match="ran out of memory; close other programs"):
        list(simulation.frames())


def refusal(tmp_path, scene):
    create_bake(tmp_path, scene)
    with pytest.raises(FlotsamError) as caught:
        bake_job(tmp_path)
    assert not list(tmp_path.glob("*/frames"))
    return str(caught.value)


def test_without_a_card_a_bake_is_refused(tmp_path, monkeypatch):
    """The software adapter is none, and nor is OpenGL's."""
    monkeypatch.delenv(SOFTWARE)
    assert {each.api for each in list_adapters()} <= {"Vulkan", "Metal"}
    if {each.kind for each in list_adapters()} != {"software"}:
        monkeypatch.setenv(CHOSEN, "none of these")
    assert refusal(tmp_path, dam(0.041, device="GPU")).startswith("No graphics card")


def test_a_card_is_chosen_by_a_part_of_its_name(monkeypatch):
    name = weakest_adapter().name
    monkeypatch.setenv(CHOSEN, name[2:].upper())
    assert choose_adapter().name == name
    monkeypatch.setenv(CHOSEN, "Voodoo")
    with pytest.raises(FlotsamError, match=f'named "Voodoo"; set {CHOSEN} to one of .*{name[:5]}'):
        choose_adapter()


def test_a_scene_too_large_to_bind_is_refused_with_a_spacing_that_fits(tmp_path, monkeypatch):
    monkeypatch.setenv(CHOSEN, weakest_adapter().name)  # The software adapter.
    said = refusal(tmp_path, reference_dam(spacing_for(3e6), 2, device="GPU"))
    found = re.search(r"room for ([\d,]+) particles.* raise the spacing to (\S+) m", said)
    room = int(found[1].replace(",", ""))
    assert 0.7 * room < reference_dam(float(found[2])).particle_estimate <= room


@pytest.mark.skipif(sys.platform != "linux", reason="It limits a process's memory")
def test_too_little_memory_is_found_beforehand():
    script = f"""
import os, resource, psutil
os.environ["{CHOSEN}"] = {weakest_adapter().name!r}
from flotsam.solver.devices.gpu.device.adapters import choose_adapter
from flotsam.solver.devices.gpu.device.capacity import Demand, check_capacity
adapter = choose_adapter()
check_capacity(adapter, Demand(0.01, 1000))
room = psutil.Process().memory_info().vms + (700 << 20)
resource.setrlimit(resource.RLIMIT_AS, (room, room))
check_capacity(adapter, Demand(0.01, 2_500_000))
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert re.search(r"room for [\d,]+ particles, and the scene has 2,500,000; ", ended.stderr)


@pytest.mark.long
def test_the_devices_command_names_tests_and_times_the_adapter(capsys):
    assert main(["devices"]) == 0
    said = capsys.readouterr().out
    assert f"In use: {choose_adapter().name}" in said
    assert said.count("passed") == 8
    assert re.search(r"particles: [\d.]+ ms a step", said)


@pytest.mark.parametrize("device", ["CPU", "GPU"])
def test_a_frame_is_written_while_the_next_is_simulated(device, tmp_path, monkeypatch):
    """Each write waits for the next frame's solve to end, which it can only if they overlap."""
    scene, solved = busy_scene(4, device=device), threading.Semaphore(0)
    unbroken = written(tmp_path / "unbroken", scene)
    advance, write = Simulation.advance, FrameWriter.write

    def write_late(writer, frame, *wait):
        assert frame.number == 4 or solved.acquire(timeout=60)
        write(writer, frame, *wait)

    monkeypatch.setattr(Simulation, "advance", lambda each: (advance(each), solved.release()))
    monkeypatch.setattr(FrameWriter, "write", write_late)
    bake_here(create_bake(tmp_path / "cache", scene).parent)
    assert content(tmp_path / "cache") == content(unbroken.cache_dir)


def test_frames_that_are_written_at_once_still_end_in_order(tmp_path, monkeypatch):
    """The second frame is held up until the fourth is on its way, and then cannot be written."""
    scene = busy_scene(7, use_whitewater=True)
    unbroken, folder = written(tmp_path / "unbroken", scene), create_bake(tmp_path / "cache", scene)
    write, failures = FrameWriter.write, [OSError("No room")]

    def write_late(writer, frame, *wait):
        if frame.number == 2:
            wait_for(lambda: (folder / "particles" / "4.archive").exists(), 60)
            if failures:
                raise failures.pop()
        write(writer, frame, *wait)

    monkeypatch.setattr(resuming, "writers_for", lambda *_: 3)
    monkeypatch.setattr(FrameWriter, "write", write_late)
    with pytest.raises(OSError, match="No room"):
        bake_here(folder.parent)
    assert list(Cache(folder.parent).frames) == [1]
    (folder / "particles" / "4.archive").unlink()
    bake_here(folder.parent)
    assert content(folder.parent) == content(unbroken.cache_dir)
