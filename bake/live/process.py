"""The process that simulates Live, or shows a set-up. It runs until it is killed."""

import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np
from numba.core import event

from ...solver.errors import FlotsamError
from ...solver.live import FRAMES, LiveSimulation
from ..formats.files import read_json, replacing
from ..store.job import load_job
from .link import ORDERS, PICTURE
from .set_up import picture_of

_IDLE_SECONDS = 0.03


class Worker(event.Listener):
    """Follows the orders. It also listens to Numba, to tell the artist when it is compiling."""

    def __init__(self, folder: Path, is_live: bool) -> None:
        self._folder = folder
        self._is_live = is_live
        self._scene = 0
        self._simulation: LiveSimulation | None = None
        self._due = 0.0
        self._is_compiling = False

    def work(self) -> None:
        """Simulate one frame. It first waits until that is due, so that it has the latest edits."""
        time.sleep(max(self._due - time.perf_counter(), 0) if self._simulation else _IDLE_SECONDS)
        orders = read_json(self._folder / ORDERS)
        started = time.perf_counter()
        try:
            if orders["scene"] != self._scene:
                self._begin(orders["scene"])
            elif self._simulation and self._simulation.number < FRAMES:
                self._simulation.advance_with(orders["edits"])
            if simulation := self._simulation:
                # A late frame is made up for, but only one.
                self._due = max(self._due + 1 / simulation.scene.fps, started)
                self._show(simulation, orders["serial"], started)
        except FlotsamError as error:
            self._simulation = None
            self._publish(remark=str(error))

    def on_start(self, _: event.Event) -> None:
        if not self._is_compiling:
            self._publish(remark="Compiling (first use only)")
            self._is_compiling = True

    def on_end(self, _: event.Event) -> None:
        pass

    def _begin(self, number: int) -> None:
        self._scene = number
        self._simulation = None
        scene = load_job(self._folder / str(number))
        shutil.rmtree(self._folder / str(number), ignore_errors=True)
        if self._is_live:
            self._simulation = LiveSimulation(scene)
        else:
            self._publish(**picture_of(scene))

    def _show(self, simulation: LiveSimulation, serial: int, started: float) -> None:
        frame = simulation.frame()
        shown = {name: getattr(frame, name) for name in ("number", "id", "position", "moves")}
        shown |= {} if frame.color is None else {"color": frame.color}
        speed = np.linalg.norm(frame.velocity, axis=1)
        self._publish(**shown, speed=speed, serial=serial, seconds=time.perf_counter() - started)

    def _publish(self, **picture: Any) -> None:
        self._is_compiling = False
        arrays = {name: np.asarray(e) for name, e in dict(picture, scene=self._scene).items()}
        # One record is read ten times as fast as an archive.
        layout = [(name, each.dtype, each.shape) for name, each in arrays.items()]
        with replacing(self._folder / PICTURE) as file:
            np.save(file, np.array(tuple(arrays.values()), np.dtype(layout, align=True)))


def main(folder: str, is_live: bool) -> None:
    event.register("numba:compile", worker := Worker(Path(folder), is_live))
    while True:
        worker.work()
