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


def main():
    dam, still = reference_dam(spacing_for(50_000), 2), pool((1.25, 1, 1), 0.32, 0.02, 2)
    os.environ.pop("NUMBA_CACHE_DIR", None)  # It would win over the empty folder.
    with tempfile.TemporaryDirectory() as folder:
        waits = {"A dam break, first ever": bake_seconds(dam, Path(folder))}
        bake_seconds(still, Path(folder))
        cached = medians(*(partial(bake_seconds, each, Path(folder)) for each in (dam, still)))
    waits |= zip(("A dam break", "A pool, which settles first"), cached, strict=True)
    peer = time_peer("DFSPH", SPACING).seconds
    rows = ((name, f"{seconds:.1f}", f"{seconds / peer:.3f}") for name, seconds in waits.items())
    table("The first frame", ["scene", "s", f"over the peer's {peer:.0f} s"], rows)
