"""Time one second of the reference dam break in Flotsam and in SPlisHSPlasH, in one run."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

from flotsam.solver.numerics.simd.compiler import THREAD_SETTINGS
from flotsam.solver.simulation import Simulation
from reference import SOUND_SPEED, SPACING
from scenes import meshed, reference_dam

sys.path.append(str(Path(__file__).parents[1] / "tools"))
from environments import environment


class Result(NamedTuple):
    particles: int
    steps: int
    compression: float  # the mean over the steps
    seconds: float


def time_flotsam(method: str, spacing: float, is_mesh: bool = True) -> Result:
    scene = reference_dam(spacing, method=method, sound_speed=SOUND_SPEED)
    simulation = Simulation(meshed(scene) if is_mesh else scene)
    stats = [frame.stats for frame in simulation.frames()]
    steps = [int(each["steps"]) for each in stats]
    compression = statistics.fmean([each["compression"] for each in stats], steps)
    seconds = sum(each["solve_s"] for each in stats)
    return Result(len(simulation.frame().id), sum(steps), compression, seconds)


def time_peer(method: str, spacing: float) -> Result:
    python = environment("peer", "pysplishsplash==2.19.0", "numpy")
    with tempfile.TemporaryDirectory() as folder:
        command = [python, Path(__file__).with_name("peer.py"), method, str(spacing), folder]
        own = {name: value for name, value in os.environ.items() if name not in THREAD_SETTINGS}
        subprocess.run(command, check=True, env=own, stdout=subprocess.DEVNULL)
        return Result(*json.loads(Path(folder, "result.json").read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", type=str.upper, choices=["DFSPH", "WCSPH"], default="DFSPH")
    parser.add_argument("--spacing", type=float, default=SPACING)
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many")
    options = parser.parse_args()
    time_flotsam(options.method, 0.1)  # Compiles.
    sides = {
        "Flotsam, with the tank as a mesh": time_flotsam,
        "Flotsam, with the domain's own walls": partial(time_flotsam, is_mesh=False),
        "SPlisHSPlasH": time_peer,
    }
    rounds = [
        [side(options.method, options.spacing) for side in sides.values()]
        for _ in range(options.repeats)
    ]
    results = [
        sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
        for runs in zip(*rounds, strict=True)
    ]
    print("| solver | particles | steps | mean compression | seconds | times as fast |")
    print("|---" * 6 + "|")
    for name, (particles, steps, compression, seconds) in zip(sides, results, strict=True):
        ratio, compressed = results[-1].seconds / seconds, f"{100 * compression:.3f} %"
        print(f"| {name} | {particles:,} | {steps} | {compressed} | {seconds:.1f} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
