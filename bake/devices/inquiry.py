"""Asking about the graphics card. A helper process does it, so no driver loads into Blender."""

import json
import subprocess
import tempfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...solver.errors import DeviceError
from ...solver.scene import Scene
from ..processes.helpers import start_helper
from ..store.limits import check_room

_PATIENCE = 60  # Seconds.
_CRASHED = "The graphics driver crashed or hung; update it, or set the Device to CPU"


class Found(NamedTuple):
    name: str  # of the adapter that a bake takes
    fault: str  # a sentence, if it cannot


class Inquiry:
    """Whether there is a card, and whether it has room for so many particles of a spacing."""

    def __init__(self, particles: int = 0, spacing: float = 1.0) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="flotsam-")
        self._answer, quiet = Path(self._folder.name, "answer.json"), subprocess.DEVNULL
        self._helper = start_helper(
            "devices.probe", [str(self._answer), particles, spacing], quiet, quiet
        )

    @property
    def is_answered(self) -> bool:
        return self._helper.poll() is not None

    def finish(self, seconds: float = _PATIENCE) -> Found:
        """Call it once."""
        with self._folder:
            with suppress(subprocess.TimeoutExpired):
                self._helper.wait(seconds)
            self._helper.kill()
            self._helper.wait()
            with suppress(OSError, ValueError):
                return Found(*json.loads(self._answer.read_bytes()))
        return Found("", _CRASHED)


def check_machine(scene: Scene, cache_dir: Path, stored: int = 0) -> None:
    """Refuse a scene that this machine cannot bake, with `stored` frames on its disk already."""
    check_room(scene, cache_dir, stored)
    if scene.settings.device == "GPU":
        _check_card(scene.particle_estimate, scene.spacing, scene.tank.name)


@lru_cache(maxsize=1)  # A bake is checked on its first frame, and again on all.
def _check_card(particles: int, spacing: float, domain: str) -> None:
    if fault := Inquiry(particles, spacing).finish().fault:
        raise DeviceError(fault, domain)


def report_devices(kernel_dir: Path | None) -> None:
    """Print what `flotsam devices` shows."""
    with start_helper(
        "devices.self_test", [], subprocess.PIPE, subprocess.STDOUT, kernel_dir
    ) as helper:
        try:
            for line in helper.stdout or ():
                print(line.decode(errors="replace").rstrip(), flush=True)
        except KeyboardInterrupt:
            helper.kill()
            raise
    if helper.returncode:
        raise DeviceError(
            "The GPU cannot be used; set the Device to CPU, and report the lines above"
        )
