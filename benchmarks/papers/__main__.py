"""Repeat the experiments of the two papers. Tables are printed, and plots go to docs/images."""

import argparse
import importlib
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
EXPERIMENTS = ("sampling", "stepping", "vorticity", "preview", "front")

if __name__ == "__main__":
    parser = argparse.ArgumentParser("benchmarks/papers", description=__doc__)
    parser.add_argument("--only", choices=EXPERIMENTS, action="append")
    parser.add_argument("--data", type=Path, help="the folder of tank measurements, for the front")
    options = parser.parse_args()
    for name in options.only or EXPERIMENTS:
        experiment = importlib.import_module(name)
        if name != "front":
            experiment.main()
        elif options.data:
            experiment.main(options.data)
        else:
            print("\nThe front is left out: it needs --data.")
