"""A worker's peak memory and time: in a large domain, and with two million particles. Linux."""

import re
from functools import partial
from pathlib import Path

import numpy as np
from reference import TANK
from report import table
from scenes import reference_dam, spacing_for
from timing import bake_seconds, medians

MANY = 2_000_000


def cost(scene):
    """Return a bake's seconds, and the most bytes that its worker held, Python's included."""
    peaks = []

    def watch(run):
        if run.worker.returncode is None:
            status = Path(f"/proc/{run.worker.pid}/status").read_text()
            peaks.extend(map(int, re.findall(r"VmHWM:\s*(\d+)", status)))

    return bake_seconds(scene, on_progress=watch), 1024 * max(peaks)


def main():
    bake_seconds(reference_dam(0.1))  # Compiles.
    # Half a second, in which the water flows alike in both tanks.
    tanks = (TANK, np.multiply(TANK, (10, 1, 10)))
    scenes = (reference_dam(frames=13, tank=tank, use_surface=False) for tank in tanks)
    costs = medians(*(partial(cost, each) for each in scenes))
    rows = [(n, f"{s:.1f}", f"{b / 1e6:.0f}") for n, (s, b) in zip((1, 100), costs, strict=True)]
    rows.append(("ratio", *(f"{each:.2f}" for each in costs[1] / costs[0])))
    table("A large domain", ["volume", "s", "MB"], rows)

    rows = []
    for use_surface in (False, True):
        seconds, peak = cost(reference_dam(spacing_for(MANY), 3, use_surface=use_surface))
        rows.append(("on" if use_surface else "off", f"{seconds:.0f}", f"{peak / MANY:.0f}"))
    table("Two million particles, three frames", ["surface", "s", "bytes a particle"], rows)
