"""Starting a worker and following it, without ever waiting on it."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import deque
from contextlib import suppress
from pathlib import Path

from ..solver.errors import FlotsamError
from ..solver.scene import Scene
from .store import create_bake, delete_bake, publish_bake

_FRAMES_TIMED = 12


class Run:
    """One bake. It replaces the cache's earlier bake only once its first frame is there."""

    def __init__(self, scene: Scene, cache_dir: Path, kernel_dir: Path | None = None) -> None:
        self.scene, self.cache_dir, self.stage = scene, cache_dir, "Preparing"
        self.done = 0  # frames
        self._new_folders = [
            each for each in (cache_dir, *cache_dir.parents) if not os.path.lexists(each)
        ]
        self.folder = create_bake(cache_dir, scene)
        self._durations: deque[float] = deque(maxlen=_FRAMES_TIMED)
        self._error: str | None = None
        self._scratch = Path(tempfile.mkdtemp(prefix="flotsam-"))
        self._log, self._reports = self._scratch / "worker.log", self._scratch / "reports.jsonl"
        self._reports.touch()
        self._read = 0
        self._worker = self._start(kernel_dir)

    @property
    def frames(self) -> range:
        """The frames that are ready."""
        return self.scene.settings.frames[: self.done]

    @property
    def share(self) -> float:
        return self.done / len(self.scene.settings.frames)

    @property
    def seconds_left(self) -> float | None:
        left = len(self.scene.settings.frames) - self.done
        return left * statistics.fmean(self._durations) if self._durations else None

    def poll(self) -> bool:
        """Take in the worker's news, and say whether it still runs. Raises if it failed."""
        status = self._worker.poll()
        self._hear()
        if status is None:
            return True
        crashed = status != 0 and not self._error
        self._close(keep_log=crashed)
        if crashed:
            raise FlotsamError(f'The solver crashed; its log, "{self._log}", may say why')
        if self._error:
            raise FlotsamError(self._error)
        return False

    def stop(self) -> None:
        """End the worker, and keep the frames that are ready."""
        if self._worker.returncode is None:
            self._worker.kill()
            self._worker.wait()
            self._hear()
            self._close(keep_log=False)

    def _start(self, kernel_dir: Path | None) -> subprocess.Popen[bytes]:
        settings = {"OPENBLAS_NUM_THREADS": "1"}  # The solver leaves BLAS nothing to share out.
        if kernel_dir:
            settings["NUMBA_CACHE_DIR"] = str(kernel_dir)
        script = Path(__file__).with_name("launch.py")
        paths = [
            os.path.abspath(str(each)) for each in (script, self.folder, self._reports, *sys.path)
        ]
        with self._log.open("wb") as log:
            return subprocess.Popen(
                [sys.executable, "-I", *paths],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=settings | dict(os.environ),
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def _hear(self) -> None:
        *lines, _unfinished = self._reports.read_bytes()[self._read :].split(b"\n")
        for line in lines:
            self._read += len(line) + 1
            news = json.loads(line)
            self.stage = news.get("stage", self.stage)
            self._error = news.get("error", self._error)
            if "frame" in news:
                if self.done:
                    self._durations.append(news["seconds"])
                else:
                    publish_bake(self.folder)
                self.done += 1

    def _close(self, keep_log: bool) -> None:
        self._worker.communicate()
        if not keep_log:
            shutil.rmtree(self._scratch)
        if not self.done:
            delete_bake(self.folder)
            with suppress(OSError):
                for folder in self._new_folders:
                    folder.rmdir()
