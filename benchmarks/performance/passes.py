"""Where the reference dam break's time goes, and how much of it runs on one core."""

from collections import Counter

import numpy as np
from flotsam.solver.simulation import Simulation
from report import table
from scenes import reference_dam, run
from timing import REPEATS, kernels, profiled

LISTED = 0.02  # Passes with a smaller share are summed.


def shares():
    """Return the share of the time taken by each pass that runs on all cores."""
    simulation = Simulation(reference_dam())
    total, passes = profiled(lambda: [simulation.advance() for _ in range(24)])
    shared = {name for name, each in kernels().items() if "parallel" in each.targetoptions}
    return Counter({name: passes[name][1] / total for name in shared & passes.keys()})


def main():
    run(reference_dam(0.1))  # Compiles.
    middle = sorted((shares() for _ in range(REPEATS)), key=Counter.total)[REPEATS // 2]
    rows = [(f"`{name}`", share) for name, share in middle.most_common() if share > LISTED]
    rows.append(("other parallel passes", np.sum([s for s in middle.values() if s <= LISTED])))
    rows.append(("serial: Python, NumPy and one-core passes", 1 - middle.total()))
    table("Time by pass", ["pass", "share"], ((name, f"{share:.1%}") for name, share in rows))
