"""The process that bakes. It reports by appending lines of JSON to a file."""

import json
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

from numba.core import event

from ..solver.errors import FlotsamError
from ..solver.simulation import Simulation
from .job import load_job
from .store import unwritable, write_frame
from .surface import build_surface


class Reporter(event.Listener):
    """Also hears Numba compile, so that the wait has a name and stays out of the time left."""

    def __init__(self, path: Path) -> None:
        self._path, self._compiling, self._stage = path, 0, ""
        self._started = self._paused = time.perf_counter()

    def say(self, **news: Any) -> None:
        with self._path.open("a", encoding="utf-8") as file:
            print(json.dumps(news), file=file)

    def finished(self, frame: int) -> None:
        now = time.perf_counter()
        self.say(frame=frame, seconds=now - self._started, stage="Baking")
        self._started, self._stage = now, "Baking"

    def on_start(self, _: event.Event) -> None:
        if not self._compiling:
            self._paused = time.perf_counter()
        self._compiling += 1
        if self._stage != "Compiling":
            self._stage = "Compiling"
            self.say(stage=self._stage)

    def on_end(self, _: event.Event) -> None:
        self._compiling -= 1
        if not self._compiling:
            self._started += time.perf_counter() - self._paused


def bake(folder: Path, reporter: Reporter) -> None:
    scene = load_job(folder)
    for frame in Simulation(scene).frames():
        surface = build_surface(frame, scene) if scene.settings.use_surface else None
        try:
            write_frame(folder, frame, surface, (body.name for body in scene.bodies))
        except OSError as error:
            raise unwritable(folder.parent, error) from None
        reporter.finished(frame.number)


def main(folder: Path, reports: Path) -> int:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    reporter = Reporter(reports)
    event.register("numba:compile", reporter)
    try:
        bake(folder, reporter)
    except FlotsamError as error:
        reporter.say(error=str(error))
        return 1
    return 0


def _end_with_parent() -> None:
    """The parent holds the other end of this pipe and writes nothing, however it ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
