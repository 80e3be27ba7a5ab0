"""Asking about the graphics card. A helper process does it, so no driver loads into Blender."""

import json
import subprocess
import tempfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...solver.definitions.requirements import check_solver_packages
from ...solver.devices.gpu.device.demand import Demand
from ...solver.errors import DeviceError
from ...solver.scene import Scene
from ..processes.crashes import refusal_in
from ..processes.helpers import start_helper
from ..store.limits import check_room, needs_of

_PATIENCE = 60  # Seconds.
_CRASHED = 'The graphics driver gave no answer; see "flotsam devices", or set the Device to CPU'


class Found(NamedTuple):
    name: str  # of the adapter that a bake takes
    fault: str  # a sentence, if it cannot
    is_shared: bool = False  # whether its memory is the machine's


class Inquiry:
    """Asks whether there is a card, and whether it has room for a `Demand` with these values."""

    def __init__(self, **demand: float) -> None:
        # Windows cannot delete the log while a scanner, or a process of the driver's, holds it.
        self._folder = tempfile.TemporaryDirectory(prefix="flotsam-", ignore_cleanup_errors=True)
        self._answer = Path(self._folder.name, "answer.json")
        self._log = Path(self._folder.name, "probe.log")
        with self._log.open("wb") as log:
            self._helper = start_helper("devices.probe", [str(self._answer), demand], log, log)

    @property
    def is_answered(self) -> bool:
        return self._helper.poll() is not None

    def finish(self, seconds: float = _PATIENCE) -> Found:
        """Wait for the answer and clean up. It can be called only once."""
        with self._folder:
            with suppress(subprocess.TimeoutExpired):
                self._helper.wait(seconds)
            self._helper.kill()
            self._helper.wait()
            with suppress(OSError, ValueError):
                return Found(*json.loads(self._answer.read_bytes()))
            return Found("", refusal_in(self._log) or _CRASHED)


def check_machine(scene: Scene, cache_dir: Path, stored: int = 0) -> None:
    """Refuse a scene that this machine cannot bake, with `stored` frames on its disk already."""
    check_solver_packages()
    if scene.settings.device == "GPU":
        # The card's trial takes memory, which must not be more than the machine can share.
        is_shared = _check_card(scene.tank.name, Demand()).is_shared
        check_room(scene, cache_dir, stored, is_shared)
        _check_card(scene.tank.name, needs_of(scene, scene.spacing, 0).card)
    else:
        check_room(scene, cache_dir, stored)


@lru_cache(maxsize=2)  # A bake is checked on its first frame, and again on all.
def _check_card(domain: str, demand: Demand) -> Found:
    if (found := Inquiry(**demand._asdict()).finish()).fault:
        raise DeviceError(found.fault, domain)
    return found


def report_devices(kernel_dir: Path | None) -> None:
    """Print what `flotsam devices` shows."""
    streams = subprocess.PIPE, subprocess.STDOUT
    with start_helper("devices.self_test", [], *streams, kernel_dir) as helper:
        try:
            for line in helper.stdout or ():
                print(line.decode(errors="replace").rstrip(), flush=True)
        except KeyboardInterrupt:
            helper.kill()
            raise
    if helper.returncode:
        cure = "set the Device to CPU, and report the lines above"
        raise DeviceError(f"The GPU cannot be used; {cure}")
