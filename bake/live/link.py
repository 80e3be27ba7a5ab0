"""Starting the live worker and talking to it, without ever waiting on it.

Each side replaces one file in a temporary folder, so only the newest word counts.
"""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ...solver.errors import FlotsamError
from ...solver.scene import Scene
from ..formats.files import write_json
from ..processes.crashes import explain_crash
from ..processes.helpers import start_helper
from ..store.job import save_job

ORDERS, PICTURE = "orders.json", "picture.npy"
# A picture has arrays by name, in world space and SI units. Beside the number of its `scene`, it
# has a `remark`, or a live frame, or the `position`, `samples` and `arcs` of a set-up.
Picture = dict[str, Any]


class Link:
    def __init__(self, is_live: bool, kernel_dir: Path | None = None) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="flotsam-"))
        self.scene = self.serial = 0  # These count the scenes and the edits that were sent.
        self._edits: dict[str, Any] = {}
        self._order()
        with (self._folder / "worker.log").open("wb") as log:
            arguments = str(self._folder), is_live
            self.worker = start_helper("live.process", arguments, log, log, kernel_dir)

    def begin(self, scene: Scene) -> None:
        """Make the worker drop its scene and begin this one."""
        (folder := self._folder / str(self.scene + 1)).mkdir()
        save_job(scene, folder)
        self.scene += 1
        self._edits = {}
        self._order()

    def edit(self, edits: dict[str, Any]) -> None:
        """Send `solver.live.Edits`. Each frame has the `serial` of the last that it has heard."""
        if edits != self._edits:
            self.serial += 1
            self._edits = edits
            self._order()

    def take(self) -> Picture | None:
        """Return the newest picture of the present scene, unless it has been taken already."""
        if self.worker.poll() is not None:
            log = self._folder / "worker.log"
            print(log.read_text(encoding="utf-8", errors="replace"))
            unknown = "The solver crashed or was killed; see the console, and start again"
            raise FlotsamError(explain_crash(log) or unknown)
        taken = self._folder / "taken.npy"
        with suppress(OSError):  # There is none, or a scanner holds it until the next look.
            os.replace(self._folder / PICTURE, taken)
            if (record := np.load(taken))["scene"] == self.scene:
                return {name: record[name] for name in record.dtype.names}
        return None

    def close(self) -> None:
        self.worker.kill()
        self.worker.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _order(self) -> None:
        orders = {"scene": self.scene, "serial": self.serial, "edits": self._edits}
        write_json(self._folder / ORDERS, orders)
