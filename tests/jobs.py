"""Jobs that need no Blender, and ways to bake and compare them."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from flotsam import Cache
from flotsam.bake.store.bakes import create_bake, latest_bake
from flotsam.bake.store.job import load_job
from flotsam.bake.worker import process
from flotsam.bake.worker.writer import FrameWriter
from flotsam.solver.geometry.shapes import ball, lathe
from flotsam.solver.scene import Inflow, Outflow
from flotsam.solver.simulation import Simulation
from scenes import body, cuboid, dam


def busy_scene(frames=12, **settings):
    """A dam break with two bodies, an inflow and a drain."""
    bodies = [body(cuboid((0.7, 0.2, 0.1), 0.2), 400), body(ball((1, 0.2, 0.4), 0.1, 12), 700, "B")]
    tap = Inflow("Tap", lathe([(0, 0), (0.08, 0)], (1.3, 0.2, 0.6)))
    drain = Outflow("Drain", cuboid((1.55, 0.1, 0), 0.1))
    return replace(dam(0.05, frames, bodies, **settings), inflows=(tap,), outflows=(drain,))


def written(cache_dir, scene):
    """Baked in this process, which saves a worker's start."""
    Simulation(scene).run(FrameWriter(create_bake(cache_dir, scene)))
    return Cache(cache_dir)


def bake_here(cache_dir):
    """The worker's own work on the newest job, without the second that a process takes to start."""
    folder = latest_bake(cache_dir)
    process.bake(folder, len(load_job(folder).settings.frames), process.Reporter(Path(os.devnull)))


def content(cache_dir):
    """All that a bake holds, but for its timings."""
    cache = Cache(cache_dir)
    stored = (path for path in cache.folder.glob("*/*") if path.suffix in (".ply", ".archive"))
    files = {path.relative_to(cache.folder): path.read_bytes() for path in stored}
    moves = [np.array([*cache.moves(frame).values()]).tobytes() for frame in cache.frames]
    return files, moves, [cache.stats(frame) | {"solve_s": 0} for frame in cache.frames]


def command(*arguments, prelude=""):
    """`flotsam`, in a process that cannot import Blender."""
    script = f"import sys; sys.modules['bpy'] = None; {prelude or 'pass'}; import flotsam.__main__"
    line = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)
