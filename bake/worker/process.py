"""The process that bakes. It reports by appending lines of JSON to a file."""

import json
import threading
import time
from functools import partial
from pathlib import Path
from typing import Any

from numba.core import event

from ...solver.errors import FlotsamError
from ..cache import WITHOUT_PARTICLES, open_bake
from ..formats.files import patiently, unwritable
from ..store.bakes import finish_bake, is_finished, publish_bake
from ..store.checkpoint import PRE_ROLL
from ..store.deleting import delete_drafts
from ..store.inheritance import inherited_spans
from ..store.job import load_job
from ..timing import note_bake, work_of
from .overlap import Overlap
from .resuming import FrameSimulator
from .warm_up import WarmUpStarter
from .writer import FrameWriter


class Reporter(event.Listener):
    """Writes the reports. It listens to Numba, to name the wait and keep it out of the timing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stage = ""
        self._compiling = 0  # how many compilations are under way
        self._started = self._paused = time.perf_counter()
        self._lock = threading.RLock()
        self.seconds = 0.0  # that the finished frames took

    def say(self, **news: Any) -> None:
        with self._lock, patiently(lambda: self._path.open("a", encoding="utf-8")) as file:
            print(json.dumps(news), file=file)

    def finished(self, frame: int) -> None:
        """Report a frame. The writer's thread calls this, perhaps while the solver's compiles."""
        with self._lock:
            now = time.perf_counter()
            self.say(frame=frame, seconds=now - self._started, stage="Baking")
            self.seconds += now - self._started
            self._started = self._paused = now
            self._stage = "Baking"

    def pre_rolled(self, share: float) -> None:
        self._enter(f"Pre-roll, {share:.0%}")

    def _enter(self, stage: str) -> None:
        if stage != self._stage:
            self._stage = stage
            self.say(stage=stage)

    def found_whole(self, frame: int) -> None:
        self.say(frame=frame)
        self._started = time.perf_counter()

    def on_start(self, _: event.Event) -> None:
        if not self._compiling:
            self._paused = time.perf_counter()
        self._compiling += 1
        self._enter("Compiling")

    def on_end(self, _: event.Event) -> None:
        self._compiling -= 1
        with self._lock:
            if not self._compiling:
                self._started += time.perf_counter() - self._paused


def bake(folder: Path, count: int, reporter: Reporter) -> None:
    """Complete the first `count` frames, and do nothing again that is there and whole."""
    delete_drafts(folder)
    writer = FrameWriter(folder)
    wanted = writer.scene.settings.frames[:count]
    is_unfinished = not is_finished(folder)

    def announce(number: int) -> None:
        if number != wanted.start:  # The first frame is no proof that a bake works.
            publish_bake(folder)
        reporter.finished(number)

    with Overlap() as overlap:
        for span in inherited_spans(folder, writer.scene):
            reporter.say(stage="Frames before the start")
            _complete_inherited(FrameWriter(folder, span.job), span.frames, overlap)
        simulator = FrameSimulator(writer, overlap, reporter.pre_rolled)
        for number in wanted:
            if writer.needs_simulating(number):
                simulator.write(number, partial(announce, number), is_last=number == wanted[-1])
                continue
            overlap.wait()
            (reporter.finished if writer.complete(number) else reporter.found_whole)(number)
    cache = writer.cache
    if writer.keeps_particles and not cache.keeps_particles and cache.has_all_particles:
        patiently((folder / WITHOUT_PARTICLES).unlink)
    (finish_bake if is_unfinished else publish_bake)(folder)


def _complete_inherited(writer: FrameWriter, frames: range, overlap: Overlap) -> None:
    simulator = FrameSimulator(writer, overlap, lambda _: None, use_checkpoints=False)
    for number in frames:
        if writer.needs_simulating(number):
            simulator.write(number, lambda: None)
            overlap.wait()
        else:
            writer.complete(number)


def main(bake_folder: str, count: int, reports: str) -> int:
    folder = Path(bake_folder)
    reporter = Reporter(Path(reports))
    event.register("numba:compile", reporter)
    event.register("numba:compile", WarmUpStarter(folder))
    try:
        stored = open_bake(folder).frames
        has_pre_roll = (folder / PRE_ROLL).exists()
        bake(folder, count, reporter)
        scene = load_job(folder)
        if not any(frame in scene.settings.frames for frame in stored):
            note_bake(work_of(scene, not has_pre_roll), scene.settings.device, reporter.seconds)
    except FlotsamError as error:
        reporter.say(error=str(error))
    except OSError as error:
        reporter.say(error=str(unwritable(folder.parent, error)))
    except MemoryError:
        reporter.say(error="The bake ran out of memory; raise the spacing, or close other programs")
    else:
        return 0
    return 1
