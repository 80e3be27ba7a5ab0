"""What the surface, the whitewater, a thick liquid and a second one add to a bake."""

from dataclasses import replace
from functools import partial

from flotsam.solver.geometry.shapes import box
from flotsam.solver.scene import Fluid, Liquid
from reference import WATER
from report import table
from scenes import reference_dam
from timing import bake_seconds, medians

HONEY = {"viscosity": 10, "density": 1400}


def under_oil(scene):
    """Turn the upper half of a scene's water into oil."""
    oil = Fluid(915, [0.08], 0.032, [(0.85, 0.68, 0.08)])
    upper = Liquid("Oil", box((0, 0, WATER[2] / 2), WATER), fluid=oil)
    return replace(scene, liquids=(*scene.liquids, upper))


PAIRS = {
    "The surface, reference dam break": (
        reference_dam(use_surface=False),
        reference_dam(use_surface=True),
    ),
    "Whitewater, on top of that": (reference_dam(), reference_dam(use_whitewater=True)),
    "A second liquid, with colours that mix": (
        reference_dam(),
        under_oil(reference_dam(color_mixing=0.3)),
    ),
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
    bake_seconds(under_oil(reference_dam(0.1, frames=3, color_mixing=0.3)))
    table("Extras", ["what", "s without", "s with", "ratio"], map(row, PAIRS))
