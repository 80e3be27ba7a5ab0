"""What the surface, the whitewater and a thick liquid add to a bake."""

from functools import partial

from report import table
from scenes import reference_dam
from timing import bake_seconds, medians

HONEY = {"viscosity": 10, "density": 1400}
PAIRS = {
    "The surface, reference dam break": (
        reference_dam(use_surface=False),
        reference_dam(use_surface=True),
    ),
    "Whitewater, on top of that": (reference_dam(), reference_dam(use_whitewater=True)),
    "Honey, the same at a tenth of the size and a spacing of 4 mm": (
        reference_dam(0.04, size=0.1),
        reference_dam(0.04, size=0.1, **HONEY),
    ),
}


def row(name):
    plain, more = medians(*(partial(bake_seconds, scene) for scene in PAIRS[name]))
    return name, f"{plain:.1f}", f"{more:.1f}", f"{more / plain:.2f}"


def main():
    bake_seconds(reference_dam(0.1, size=0.01, frames=3, use_whitewater=True, **HONEY))  # Compiles.
    table("Extras", ["what", "s without", "s with", "ratio"], map(row, PAIRS))
