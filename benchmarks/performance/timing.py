"""What the performance benchmarks share."""

import cProfile
import pstats
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from flotsam.bake.store.bakes import create_bake
from flotsam.bake.worker.headless import bake_job
from numba.core.dispatcher import Dispatcher

REPEATS = 7


def medians(*measures, repeats=REPEATS):
    """Measure each in turn, many times, so that a machine's changing pace touches all alike."""
    return np.median([[measure() for measure in measures] for _ in range(repeats)], axis=0)


def kernels():
    """Return the passes that have run, by name."""
    modules = [module for name, module in sys.modules.items() if name.startswith("flotsam.")]
    return {
        f"{each.py_func.__module__.split('.')[-1]}.{each.__name__.strip('_')}": each
        for module in modules
        for each in vars(module).values()
        if isinstance(each, Dispatcher) and each.signatures
    }


def profiled(work):
    """Return the seconds that `work` takes, and the calls and seconds of each pass in it."""
    profile, started = cProfile.Profile(subcalls=False, builtins=False), time.perf_counter()
    profile.runcall(work)
    seconds, entries = time.perf_counter() - started, pstats.Stats(profile).stats
    found = {name: entries.get(cProfile.label(k.__code__)) for name, k in kernels().items()}
    return seconds, {name: (entry[0], entry[2]) for name, entry in found.items() if entry}


def bake_seconds(scene, kernel_dir=None, on_progress=lambda _: None):
    """Time a whole bake by a worker, from its start to its last file."""
    with tempfile.TemporaryDirectory() as folder:
        create_bake(Path(folder), scene)
        started = time.perf_counter()
        bake_job(Path(folder), kernel_dir, on_progress)
        return time.perf_counter() - started
