"""The numerical parameters of the pressure in gaps."""

from ..wcsph.parameters import SYNC_PERIOD

# The widths between which the particles take over. Calibrated: `lifting_off`.
GAP_THIN, GAP_WIDE = 0.9, 1.3
# How far touching solids may lie inside each other. Chosen.
GAP_OVERLAP = 0.25
# The cosine from which two surfaces face each other. Derived: 45°.
GAP_FACING = 0.7
# The least particles along a wet rim. Chosen.
GAP_MIN_RIM = 6
# The weight of a particle that is wedged between two solids, in the pressure at a rim. Chosen.
GAP_WEDGED_WEIGHT = 1e-6
# Steps between updates. Derived: an update needs all particles active.
GAP_PERIOD = SYNC_PERIOD
# The share of the change that an update takes, as pressure at a rim is noisy.
# Calibrated: `lifting_off`.
GAP_RELAXATION = 0.25
# The force on the area by a particle, over its pressure.
# Calibrated: `test_a_box_a_little_denser_than_water_lies_still_on_the_floor`.
GAP_PRESSURE_SCALE = 0.94
