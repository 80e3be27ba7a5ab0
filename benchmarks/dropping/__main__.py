"""Drop bodies of 12 to 200,000 triangles. Each must rest within a quarter of a spacing."""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
import numpy as np
from dropping.drops import drop
from dropping.fit import fit
from dropping.models import MODELS
from report import table

LIMIT = 0.25
TRIANGLES, SPACINGS = (12, 1_000, 20_000, 200_000), (0.1, 0.05, 0.025, 0.0125)
SUPPORT_TRIANGLES = 50_000


def drops_of(model, random):
    """Drop it on the floor at each mesh density, once upright, and then on other supports."""
    spacings, seeds = random.permutation(SPACINGS), [None, *random.integers(1 << 30, size=3)]
    for triangles, spacing, seed in zip(
        TRIANGLES, spacings, random.permutation(seeds), strict=True
    ):
        yield "floor", drop(model(triangles), spacing, "floor", seed)
    for support in ("obstacle", "body"):
        spacing, seed = random.choice(SPACINGS[:3]), random.choice(seeds)
        yield support, drop(model(5_000), spacing, support, seed, SUPPORT_TRIANGLES)


def main():
    parser = argparse.ArgumentParser("benchmarks/dropping", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    names = [each.__name__ for each in MODELS]
    parser.add_argument("--only", choices=names, nargs="+", default=names)
    options, missed = parser.parse_args(), []

    def row(number, model):
        landings = list(drops_of(model, np.random.default_rng([options.seed, number])))
        gaps = [
            max((landing.gap for each, landing in landings if each == support), key=abs)
            for support in ("floor", "obstacle", "body")
        ]
        missed.extend([model.__name__] * (not np.abs(gaps).max() <= LIMIT))
        dip = max(landing.dip for _, landing in landings)
        pieces, *errors = fit(model(20_000), 0.025)
        return model.__name__, *(f"{each:.3f}" for each in (*gaps, dip, *errors)), pieces

    chosen = [each for each in enumerate(MODELS) if each[1].__name__ in options.only]
    header = ["body", "floor", "obstacle", "body", "deepest dip", "shortfall", "bulge", "pieces"]
    table("Worst gaps at rest, and the fit, in spacings", header, (row(*each) for each in chosen))
    sys.exit(f"Beyond {LIMIT} spacings: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
