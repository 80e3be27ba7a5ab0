"""Hold the solver against theory and tank experiments. Plots go to docs/images.

It fails if a figure of the first method is past its limit, unless expected.py knows of that miss.
"""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
import calm
import directing
import floating
import flows
import liquids
import mixtures
import momentum
import numpy as np
import seas
import walls
from expected import verdict
from experiments import CREDITS
from report import plot, table
from scenes import METHODS

CASES = {
    case.__name__: case
    for part in (floating, momentum, walls, calm, flows, liquids, mixtures, seas, directing)
    for case in part.CASES
} | {case.__name__: case for case in CREDITS}


def compare(experiment, methods, data):
    figures, curves = zip(*(experiment(each, data) for each in methods.values()), strict=True)
    side = round(len(curves[0]) ** 0.5)
    with plot(experiment.__name__, side, side, size=(5, 3)) as panels:
        for axes, lines in zip(np.ravel(panels), zip(*curves, strict=True), strict=True):
            label, time, measured, _ = lines[0]
            axes.plot(time, measured, "k", label=CREDITS[experiment])
            for name, line in zip(methods, lines, strict=True):
                axes.plot(time, line[3], label=name, linewidth=1)
            axes.set(xlabel="s", ylabel=label)
        axes.legend(fontsize="small")
    return figures


def figures_by_method(case, methods, data):
    if case in (*mixtures.CASES, *seas.CASES):  # Only DFSPH has them.
        methods = {name: each for name, each in methods.items() if each["method"] == "DFSPH"}
    if case not in CREDITS:
        return {name: list(case(each)) for name, each in methods.items()}
    if data:
        return dict(zip(methods, compare(case, methods, data), strict=True))
    print(f"{case.__name__} is left out: it needs --data", file=sys.stderr)
    return {}


def cell(figure):
    return f"{figure.value:.3g}" if figure.passes else f"**{figure.value:.3g}**"


def main():
    parser = argparse.ArgumentParser("benchmarks/validation", description=__doc__)
    parser.add_argument("--only", choices=CASES, nargs="+", default=list(CASES))
    parser.add_argument("--methods", choices=METHODS, nargs="+", default=["DFSPH", "WCSPH", "PBF"])
    parser.add_argument("--data", type=Path, help="the folder of tank measurements")
    parser.add_argument("--device", choices=("CPU", "GPU"), default="CPU")
    options = parser.parse_args()
    methods = {name: METHODS[name] | {"device": options.device} for name in options.methods}
    if options.device == "GPU":
        methods = {name: each for name, each in methods.items() if each["method"] != "WCSPH"}
    failures = []

    def rows():
        for name in options.only:
            results = figures_by_method(CASES[name], methods, options.data)
            for figures in zip(*results.values(), strict=True):
                fails, note = verdict(next(iter(results)), name, figures[0])
                failures.extend([name] * fails)
                shown = dict(zip(results, map(cell, figures), strict=True))
                yield figures[0].name, figures[0].limit, *(shown.get(e, "") for e in methods), note

    table("Validation; bold is past the limit", ["case", "limit", *methods, "note"], rows())
    return f"These cases fail: {', '.join(dict.fromkeys(failures))}" if failures else 0


if __name__ == "__main__":
    sys.exit(main())
