"""PBF's speed beside DFSPH's, on the sea of 12,000 particles."""

from report import table
from scenes import run, run_side_by_side, sea, solve_seconds

METHODS = ("PBF", "DFSPH")


def row(vorticity):
    runs = run_side_by_side(sea(vorticity, method=method) for method in METHODS)
    pbf, dfsph = ((len(frames) - 1) / 24 / solve_seconds(frames) for frames in runs)
    return vorticity, f"{pbf:.2f}", f"{dfsph:.2f}", f"{pbf / dfsph:.2f}"


def main():
    for method in METHODS:
        run(sea(1, spacing=0.2, method=method))  # Compiles.
    table("Simulated seconds in a second", ["vorticity", *METHODS, "ratio"], map(row, (0, 1, 2)))
