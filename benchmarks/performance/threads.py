"""The reference dam break on OpenMP's threads, and where Numba has only its workqueue."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from reference import SPACING
from timing import medians

SCRIPT = """
import sys, numba
from dam_break import time_flotsam
time_flotsam("DFSPH", 0.1)  # Compiles.
assert numba.threading_layer() == sys.argv[1]
print(time_flotsam("DFSPH", float(sys.argv[2])).seconds)
"""


def seconds(layer, spacing):
    """A process keeps its threading layer, so each run has its own."""
    command = [sys.executable, "-c", SCRIPT, layer, str(spacing)]
    settings = os.environ | {"NUMBA_THREADING_LAYER": layer}
    return float(subprocess.check_output(command, env=settings, cwd=Path(__file__).parents[1]))


def main():
    print("| spacing | OpenMP, s | workqueue, s | ratio |\n|---|---|---|---|")
    for spacing in (SPACING, 2 * SPACING):
        omp, queue = medians(*(partial(seconds, each, spacing) for each in ("omp", "workqueue")))
        print(f"| {spacing} m | {omp:.2f} | {queue:.2f} | {queue / omp:.2f} |")
