"""The process that bakes. It reports by appending lines of JSON to a file."""

import gc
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
from .files import unwritable
from .job import load_checkpoint, save_checkpoint
from .rehearsal import Understudy, rehearse
from .store import delete_drafts, publish_bake
from .writer import FrameWriter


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


def bake(folder: Path, count: int, reporter: Reporter) -> None:
    """Complete the first `count` frames, and do nothing again that is there and whole."""
    delete_drafts(folder)
    writer = FrameWriter(folder)
    wanted = writer.scene.settings.frames[:count]
    simulated = writer.cache.whole_frames(wanted)
    for number in simulated:
        if writer.complete(number):
            reporter.finished(number)
    if simulated != wanted:
        state = load_checkpoint(folder)
        simulation = Simulation(
            writer.scene, state if state and int(state["frame"]) in simulated else None
        )
        for number in range(simulation.number, wanted.stop):
            if simulation.number < number:
                simulation.advance()
            if number not in simulated:
                writer.write(simulation.frame())
            save_checkpoint(simulation.state(), folder)
            if number != wanted.start:  # The first frame is no proof that a bake works.
                publish_bake(folder)
            reporter.finished(number)
    publish_bake(folder)


def main(folder: Path, count: int, reports: Path) -> int:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.freeze()  # Or compiling goes through all of Numba's objects again and again.
    if not count:
        rehearse(folder)
        return 0
    reporter = Reporter(reports)
    event.register("numba:compile", reporter)
    event.register("numba:compile", Understudy())
    try:
        bake(folder, count, reporter)
    except FlotsamError as error:
        reporter.say(error=str(error))
    except OSError as error:
        reporter.say(error=str(unwritable(folder.parent, error)))
    except MemoryError:
        reporter.say(error="The bake ran out of memory; raise the spacing, or close other programs")
    else:
        return 0
    return 1


def _end_with_parent() -> None:
    """The parent holds the other end of this pipe and writes nothing, however it ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
