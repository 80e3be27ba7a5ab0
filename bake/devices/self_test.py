"""The helper behind `flotsam devices`: the adapters, a self-test, and a benchmark."""

import os
import platform
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import wgpu

from ...solver.devices.gpu.device.adapters import list_adapters
from ...solver.devices.gpu.device.device import open_device
from ...solver.devices.gpu.device.queue import REVERSED
from ...solver.errors import FlotsamError
from ...solver.frame import Frame
from ...solver.geometry.shapes import box
from ...solver.scene import Body, Liquid, Scene, Tank
from ...solver.settings import BodySettings, DomainSettings
from ...solver.simulation import Simulation

_SIZES = (10_000, 100_000, 1_000_000)
_PATIENCE = 0.04  # Seconds for a step, past which the next size is left out.
_SIDE = 0.5  # The water is a cube, and the crate a smaller one.
_CRATE_DENSITY = 500


def main() -> int:
    print(f"{platform.platform()}, Python {platform.python_version()}, wgpu {wgpu.__version__}")
    for each in list_adapters():
        binding = f"binds {each.largest_binding >> 20} MiB"
        print(f"Adapter: {each.name}; {each.kind}, {each.api}, {each.driver}, {binding}")
    try:
        print(f"In use: {open_device().adapter.name}")
        failures = 0
        for method in ("DFSPH", "PBF"):
            for name, value, limit in _checks(method):
                verdict = "passed" if value <= limit else "FAILED"
                print(f"{method}, {name}: {value:.2g}, of {limit:g} allowed: {verdict}")
                failures += verdict != "passed"
        _benchmark()
    except FlotsamError as error:
        print(error)
        return 1
    return min(failures, 1)


def _dam_break(particles: int, method: str = "DFSPH") -> Scene:
    spacing = _SIDE / round(particles ** (1 / 3))
    return Scene(
        Tank.between((0, 0, 0), (3 * _SIDE, _SIDE, 2 * _SIDE)),
        (Liquid("Water", box((0, 0, 0), (_SIDE,) * 3)),),
        settings=DomainSettings(spacing=spacing, method=method, frame_end=9, device="GPU"),
    )


def _checks(method: str) -> Iterator[tuple[str, float, float]]:
    """Yield each check's name, the error that it measures, and its limit."""
    mesh = box((0.6, 0.1, 0.1), (0.9, 0.4, 0.4))
    crate = Body("Crate", mesh, BodySettings(density=_CRATE_DENSITY))
    dam = replace(_dam_break(1000, method), bodies=(crate,))
    frames = list(Simulation(dam).frames())
    inside = ((frames[-1].position > 0) & (frames[-1].position < dam.tank.size)).all(axis=1)
    yield "particles lost", len(frames[0].id) - inside.sum(), 0
    yield "compression, %", 100 * frames[-1].stats["compression"], 0.5 if method == "DFSPH" else 5
    os.environ[REVERSED] = "1"
    *_, backwards = Simulation(dam).frames()
    del os.environ[REVERSED]
    yield "changed by the workgroups' order", (backwards.position != frames[-1].position).sum(), 0
    blob = Liquid("Blob", box((0.25, 0.1, 0.1), (0.55, 0.4, 0.4)), (1, 0, 0))
    tank = Tank.between((-2, -2, -2), (2, 2, 2))
    weightless = replace(dam, tank=tank, liquids=(blob,), gravity=(0, 0, 0))
    first, *_, before, last = Simulation(weightless).frames()
    travel = (last.moves[0] - before.moves[0]) @ (0.75, 0.25, 0.25, 1)
    carried = _CRATE_DENSITY * mesh.signed_volume * travel[0] * dam.fps
    kept = (_momentum(last) + carried) / _momentum(first)
    yield "momentum lost in striking a crate, %", 100 * abs(kept - 1), 1


def _momentum(frame: Frame) -> float:
    """Return the momentum along x of a frame of water, in kg·m/s."""
    return float(np.mean(frame.velocity[:, 0]) * frame.stats["litres"])


def _benchmark() -> None:
    for particles in _SIZES:
        simulation = Simulation(_dam_break(particles))
        simulation.advance()
        started = time.perf_counter()
        simulation.advance()
        seconds = time.perf_counter() - started
        stats = simulation.frame().stats
        step = seconds / stats["steps"]
        sweeps = f"{stats['iterations']:.1f} sweeps"
        print(f"DFSPH, {stats['particles']:,} particles: {1000 * step:.1f} ms a step, {sweeps}")
        if step > _PATIENCE:
            return
