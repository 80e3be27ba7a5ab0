"""JIT warm-up: compiling the mesher in a second process, as Numba compiles on one core.

The worker is then still compiling the solver, and finds the mesher on disk when it gets to it.
"""

import gc
import subprocess
from pathlib import Path

import numba
import numpy as np
from numba.core import event

from ...solver.geometry.mesh import transform
from ..layers.colliders import Colliders
from ..layers.liquid import FrameLiquid
from ..layers.surface.building import build_surface
from ..layers.whitewater.advancing import advance_whitewater
from ..layers.whitewater.sources import Solids
from ..processes.helpers import end_with_parent, start_helper
from ..store.job import load_job


class WarmUpStarter(event.Listener):
    """At the first compiling, starts this module's `main` for a bake."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = None

    def on_start(self, _: event.Event) -> None:
        if not self._process and numba.config.NUMBA_NUM_THREADS > 1:
            quiet = subprocess.DEVNULL
            self._process = start_helper("worker.warm_up", [str(self._folder)], quiet, quiet)

    def on_end(self, _: event.Event) -> None:
        pass


def main(folder: str) -> None:
    """Make the layers of a small block of liquid among the job's solids, and write nothing."""
    end_with_parent()
    gc.freeze()
    scene = load_job(Path(folder))
    if scene.settings.use_surface or scene.settings.use_whitewater:
        colliders, block = Colliders(scene), np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T
        position = transform(colliders.units.to_world, block).astype(np.float32)
        liquid = FrameLiquid(
            np.arange(len(block)), position, np.zeros_like(position), colliders.units
        )
        unmoved = np.tile(np.eye(4), (len(scene.bodies), 1, 1))
        solids, points = colliders.on_frame(0, unmoved), None
        mesh = build_surface(liquid, solids, scene.settings)
        around, amounts = Solids(solids, solids, colliders.whitewater_amounts), np.ones(len(block))
        for index in range(2 * scene.settings.use_whitewater):
            points, _ = advance_whitewater(points, liquid, mesh, amounts, around, scene, index)
