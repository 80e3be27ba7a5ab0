"""The wait for the first simulated frame of 50,000 particles, beside the peer's dam break."""

import os
import tempfile
from functools import partial
from pathlib import Path

from dam_break import time_peer
from reference import SPACING
from report import table
from scenes import pool, reference_dam, spacing_for
from timing import bake_seconds, medians


def first_ever(scene):
    with tempfile.TemporaryDirectory() as folder:
        return bake_seconds(scene, Path(folder))


def main():
    dam, still = reference_dam(spacing_for(50_000), 2), pool((1.25, 1, 1), 0.32, 0.02, 2)
    os.environ.pop("NUMBA_CACHE_DIR", None)  # It would win over the empty folder.
    bake_seconds(still)  # Compiles.
    compiled = (partial(bake_seconds, scene) for scene in (dam, still))
    seconds = medians(partial(first_ever, dam), *compiled, repeats=3)
    names = ("A dam break, first ever", "A dam break", "A pool, which settles first")
    waits = dict(zip(names, seconds, strict=True))
    peer = time_peer("DFSPH", SPACING).seconds
    rows = ((name, f"{seconds:.1f}", f"{seconds / peer:.3f}") for name, seconds in waits.items())
    table("The first frame", ["scene", "s", f"over the peer's {peer:.0f} s"], rows)
