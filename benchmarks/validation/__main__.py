"""Hold the solver against theory and tank experiments. Plots go to docs/images."""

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


def main():
    parser = argparse.ArgumentParser("benchmarks/validation", description=__doc__)
    parser.add_argument("--only", choices=CASES, nargs="+", default=list(CASES))
    parser.add_argument("--methods", choices=METHODS, nargs="+", default=["DFSPH", "WCSPH", "PBF"])
    parser.add_argument("--data", type=Path, help="the folder of tank measurements")
    parser.add_argument("--device", choices=("CPU", "GPU"), default="CPU")
    options, missed = parser.parse_args(), []
    methods = {name: METHODS[name] | {"device": options.device} for name in options.methods}
    if options.device == "GPU":
        methods = {name: each for name, each in methods.items() if each["method"] != "WCSPH"}

    def rows():
        for case in map(CASES.get, options.only):
            if case in (*mixtures.CASES, *seas.CASES):  # Only DFSPH has them.
                results = [
                    list(case(each)) for each in methods.values() if each["method"] == "DFSPH"
                ]
            elif case not in CREDITS:
                results = [list(case(each)) for each in methods.values()]
            elif not options.data:
                print(f"{case.__name__} is left out: it needs --data", file=sys.stderr)
                continue
            else:
                results = compare(case, methods, options.data)
            for figures in zip(*results, strict=True):
                missed.append(not figures[0].passes)
                values = (("{:.3g}" if f.passes else "**{:.3g}**").format(f.value) for f in figures)
                yield [figures[0].name, figures[0].limit, *values]

    table("Validation; bold is past the limit", ["case", "limit", *methods], rows())
    return any(missed)


sys.exit(main())
