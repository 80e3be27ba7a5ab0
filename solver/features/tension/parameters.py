"""The numerical parameters of surface tension."""

# The colour field's divisor, Σ (1 − r²/h²)², which the bulk lies a little above.
# Calibrated: `drops`.
COLOUR_SUM = 7.45
# A solid's share of the colour field, over its share of the density. Calibrated: `drops`.
COLOUR_BOUNDARY_SCALE = 1.7
# The most deficit in the colour field that counts. More flings lone particles back. Chosen.
MAX_COLOUR_DEFICIT = 0.35
# The length of the normal that disorder alone gives in the bulk. Calibrated: `drops`.
NORMAL_NOISE = 0.1
# What keeps the curvature's divisor from 0. Chosen.
CURVATURE_REGULARISER = 0.02
# One over the normal's length, summed across a surface; and cohesion's strength.
# Calibrated: `drops`.
CURVATURE_GAIN, COHESION = 2.2, 0.3
