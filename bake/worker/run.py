"""Starting a worker and following it, without ever waiting on it."""

import json
import os
import shutil
import statistics
import tempfile
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ...solver.errors import FlotsamError
from ..cache import open_bake
from ..formats.files import opened
from ..processes.crashes import explain_crash
from ..processes.helpers import start_helper
from ..store.inheritance import inherited_frames

POLL_SECONDS = 0.1
_FRAMES_TIMED = 12


class Run:
    """A worker that completes some frames of a bake. The caller holds the cache's lock."""

    def __init__(self, folder: Path, wanted: range, kernel_dir: Path | None = None) -> None:
        self.folder = folder
        self.wanted = wanted
        self.stage = "Preparing"
        self.frames = wanted[:0]  # These are ready. Only the worker reads their checksums.
        self._find_frames()
        self._durations: deque[float] = deque(maxlen=_FRAMES_TIMED)
        self._error: str | None = None
        self.has_crashed = False
        self._scratch = Path(tempfile.mkdtemp(prefix="flotsam-"))
        self._log = self._scratch / "worker.log"
        self._reports = self._scratch / "reports.jsonl"
        self._reports.touch()
        self._read = 0
        arguments = os.path.abspath(folder), len(wanted), str(self._reports)
        with self._log.open("wb") as log:
            self.worker = start_helper("worker.process", arguments, log, log, kernel_dir)

    @property
    def done(self) -> int:
        return len(self.frames)

    @property
    def share(self) -> float:
        return self.done / len(self.wanted)

    @property
    def seconds_left(self) -> float | None:
        left = len(self.wanted) - self.done
        return left * statistics.fmean(self._durations) if self._durations else None

    def poll(self) -> bool:
        """Take in the worker's news, and say whether it still runs. Raises if it failed."""
        status = self.worker.poll()
        self._hear()
        if status is None:
            return True
        self.has_crashed = status != 0 and not self._error
        self._close(keep_log=self.has_crashed)
        if self.has_crashed:
            unknown = f'The solver crashed or was killed; see its log, "{self._log}", and resume'
            raise FlotsamError(explain_crash(self._log) or unknown)
        if self._error:
            raise FlotsamError(self._error)
        return False

    def wait(self, on_progress: Callable[["Run"], None] = lambda _: None) -> None:
        try:
            while self.poll():
                on_progress(self)
                time.sleep(POLL_SECONDS)
            on_progress(self)
        finally:
            self.stop()

    def stop(self) -> None:
        """End the worker, and keep the frames that are ready."""
        if self.worker.returncode is None:
            self.worker.kill()
            self.worker.wait()
            self._hear()
            self._close(keep_log=False)

    def _hear(self) -> None:
        with opened(self._reports) as file:
            file.seek(self._read)
            *lines, _unfinished = file.read().split(b"\n")
        for line in lines:
            self._read += len(line) + 1
            news = json.loads(line)
            self.stage = news.get("stage", self.stage)
            self._error = news.get("error", self._error)
            if "frame" in news and news["frame"] not in self.frames:
                self.frames = range(self.wanted.start, news["frame"] + 1)
            if "seconds" in news and news["frame"] != self.wanted.start:
                self._durations.append(news["seconds"])  # The first frame's include the set-up.

    def _find_frames(self) -> None:
        cache = open_bake(self.folder)
        inherited = inherited_frames(self.folder, self.wanted.start)
        layers = cache.layers.values()
        if cache.whole_frames(inherited, *layers, by_length=True) != inherited:
            return  # The worker completes those first.
        found = cache.whole_frames(self.wanted[self.done :], *layers, by_length=True)
        self.frames = self.wanted[: self.done + len(found)]

    def _close(self, keep_log: bool) -> None:
        if not keep_log:
            shutil.rmtree(self._scratch, ignore_errors=True)
        with suppress(FlotsamError):  # A cache that cannot be read has nothing more to show.
            self._find_frames()  # The worker may have ended between a frame and its report.
