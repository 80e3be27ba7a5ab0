"""This folder's numerical parameters, in the form that `definitions/parameters.py` describes."""

# A particle below this density, and this far under the top, is on a free side. Chosen.
POOL_SURFACE_DENSITY, POOL_TOP_LAYER = 0.9, 1.5
# The most particles on a pool's free sides, over those in its top layer. Chosen.
POOL_MAX_FREE_SHARE = 0.02
# The thickness of a pool's bottom layer, and the least solids that it touches on average. Chosen.
POOL_BOTTOM_LAYER, POOL_MIN_SUPPORT = 0.5, 0.5
# Steps, and the share of velocity that the last one damps. Calibrated: `calm`.
SETTLING_STEPS, SETTLING_DAMPING = 320, 0.1
# The random velocity that breaks the lattice up, over √(g·depth); and the top layer that it spares.
# Calibrated: `calm`.
SETTLING_NOISE, SETTLING_TOP_LAYER = 0.7, 2
# The tolerance tightens once the cube of the share of steps left is under this. Calibrated: `calm`.
SETTLING_STRICT_SHARE = 0.15
# One in so many particles may be dropped or doubled, and how far off a double starts. Chosen.
SETTLING_EDIT_PITCH, SETTLING_DOUBLE_OFFSET = 8, 0.4
# The damping of WCSPH's and PBF's first compression, over a wave's crossing. Calibrated: `calm`.
SAG_DAMPING = 20.0
# The steps that even out resampled liquid, and their CFL number at U. Chosen.
RELAXING_STEPS, RELAXING_CFL = 20, 0.1
