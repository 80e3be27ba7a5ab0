"""Compiling the mesher in a second process, because Numba compiles on one core.

The worker is then still compiling the solver, and finds the mesher on disk when it gets to it.
"""

import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
from numba.core import event

from ...solver.geometry.mesh import transform
from ..layers.colliders import Scenery
from ..layers.liquid import Flow
from ..layers.surface import build_surface
from ..store.job import load_job
from .run import PARENT


class Understudy(event.Listener):
    """At the first compiling, starts this worker's command again, for no frames."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def on_start(self, _: event.Event) -> None:
        if not self._process and numba.config.NUMBA_NUM_THREADS > 1:
            command, quiet = list(sys.orig_argv), subprocess.DEVNULL
            command[1 - len(sys.argv)] = "0"
            settings = os.environ | {PARENT: str(os.getpid())}
            self._process = subprocess.Popen(
                command, stdin=quiet, stdout=quiet, stderr=quiet, env=settings
            )

    def on_end(self, _: event.Event) -> None:
        pass


def rehearse(folder: Path) -> None:
    """Mesh a small block of liquid among the job's solids, and write nothing."""
    scene = load_job(folder)
    if scene.settings.use_surface:
        scenery, block = Scenery(scene), np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T
        position = transform(scenery.units.to_world, block).astype(np.float32)
        flow = Flow(position, np.zeros_like(position), scenery.units)
        unmoved = np.tile(np.eye(4), (len(scene.bodies), 1, 1))
        build_surface(flow, scenery.on_frame(0, unmoved), scene.settings)
