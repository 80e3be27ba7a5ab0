"""The ways to solve for pressure. Each advances by one step that divides `seconds` evenly."""

from . import dfsph, pbf, wcsph

STEPS = {"DFSPH": dfsph.step, "WCSPH": wcsph.step, "PBF": pbf.step}
