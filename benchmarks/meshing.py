"""Measure the CPU time of meshing and writing: `meshing.py --frames DIR [SCENE]...`.

Each scene is simulated once, and its frames are kept in DIR, so two commits can mesh the same ones.
"""

import argparse
import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import scenes
from flotsam.bake.store.bakes import create_bake
from flotsam.bake.worker.writer import FrameWriter
from flotsam.solver.frame import Frame
from flotsam.solver.simulation import Simulation
from report import table

_DAM, _POOL = (6, 12, 18, 24), (2, 3, 4)  # The frames that are timed.
SCENES = {
    "dam90k": (scenes.reference_dam(0.02, 24), _DAM),
    "dam720k": (scenes.reference_dam(0.01, 24), _DAM),
    "pool62k": (scenes.pool((1.6, 1.0, 0.6), 0.32, 0.02, 4), _POOL),
    "pool500k": (scenes.pool((1.6, 1.0, 0.6), 0.32, 0.01, 4), _POOL),
}
_REPEATS = 3


def simulate(folder, name):
    """Keep all of a scene's frames, unless its last is there already."""
    scene, timed = SCENES[name]
    if not (folder / f"{name}_{timed[-1]}.npz").exists():
        for frame in Simulation(scene).frames():
            arrays = {each: getattr(frame, each) for each in ("id", "position", "velocity")}
            np.savez(folder / f"{name}_{frame.number}.npz", stats=json.dumps(frame.stats), **arrays)


def kept_frame(folder, name, number):
    with np.load(folder / f"{name}_{number}.npz") as kept:
        arrays = kept["id"], kept["position"], kept["velocity"]
        return Frame(number, *arrays, np.zeros((0, 4, 4)), json.loads(kept["stats"].item()))


def seconds_to_write(scene, frames):
    """Write the frames into a new bake, and return the CPU seconds of each by its number."""
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        writer = FrameWriter(create_bake(Path(scratch), scene))
        for frame in frames:
            started = time.process_time()
            writer.write(frame)
            seconds[frame.number] = time.process_time() - started
    return seconds


def row(folder, name, has_whitewater):
    """Time a scene's frames, each at its best, since the first run also loads the kernels."""
    simulate(folder, name)
    scene, timed = SCENES[name]
    scene = replace(scene, settings=replace(scene.settings, use_whitewater=has_whitewater))
    # Whitewater goes on from the frame before, so it needs them all.
    numbers = range(1, timed[-1] + 1) if has_whitewater else timed
    runs = [
        seconds_to_write(scene, (kept_frame(folder, name, each) for each in numbers))
        for _ in range(1 if has_whitewater else _REPEATS)
    ]
    best = [min(run[number] for run in runs) for number in timed]
    by_frame = ", ".join(f"{each:.3f}" for each in best)
    return name, f"{len(kept_frame(folder, name, 1).id):,}", f"{np.mean(best):.3f}", by_frame


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=", ".join(SCENES))
    parser.add_argument("--frames", type=Path, required=True, metavar="DIR")
    parser.add_argument("--whitewater", action="store_true")
    arguments = parser.parse_args()
    arguments.frames.mkdir(parents=True, exist_ok=True)
    names = arguments.scenes or SCENES
    rows = (row(arguments.frames, name, arguments.whitewater) for name in names)
    table("Meshing and writing", ["scene", "particles", "CPU s a frame", "by frame"], rows)


if __name__ == "__main__":
    main()
