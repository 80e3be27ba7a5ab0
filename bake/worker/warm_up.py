"""Numba compiles on one core, so a second process compiles the mesher for a bake.

The worker is then still compiling the solver, and finds the mesher on disk when it gets to it.
"""

import subprocess
from pathlib import Path

import numba
import numpy as np
from numba.core import event

from ...solver.frame import Frame
from ...solver.geometry.mesh import transform
from ..formats.layers import DERIVED
from ..layers.making import LayerMaker
from ..layers.showing import shown_surface
from ..processes.helpers import start_helper
from ..store.job import load_job


class WarmUpStarter(event.Listener):
    """Starts this module's `main` for a bake, when Numba first compiles."""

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
    scene = load_job(Path(folder))
    if any(layer.when(scene) for layer in DERIVED):
        maker = LayerMaker(scene)
        block = np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T
        position = transform(maker.units.to_world, block).astype(np.float32)
        unmoved = np.tile(np.eye(4), (len(scene.bodies), 1, 1))
        ids = np.arange(len(block), dtype=np.uint32)
        first = Frame(scene.settings.frame_start, ids, position, 0 * position, unmoved, {})
        frame = maker.placed(first)
        mesh = maker.surface(frame)
        shown_surface(mesh, scene.spacing, None, len(block))
        if scene.settings.use_whitewater:
            points, _ = maker.first_whitewater(frame, mesh, None)
            maker.next_whitewater(frame._replace(number=1), mesh, points, unmoved)
