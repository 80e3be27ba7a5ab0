"""The numerical parameters of the explicit gradient correction."""

# A particle starts to count as flowing at this share of U, and does wholly at twice that.
# Calibrated: `calm`, `kramer`.
FLOWING_SPEED = 0.02
# The correction's strength at rest, where the shear stiffness that is left holds a pool still.
# Calibrated: `calm`.
CORRECTION_AT_REST = 0.75
# Its strength in a flow, and round an immersed body. Calibrated: `sloshing`, `rising_and_sinking`.
CORRECTION_IN_FLOW = 1.05
# Its ramps in ρ and in λ. They turn it off at the surface and in corners, where neighbours are
# missing. Calibrated: `calm`, `archimedes`.
CORRECTION_DENSITY_RAMP, CORRECTION_BOUNDARY_RAMP = (50, -49), (-20, 5)
# A wall's distance is a − b·λ. Derived: a line through λ = 0.15 at half a spacing.
WALL_DISTANCE_FIT = (0.725, 1.5)
# A body is immersed if its contacts cancel to within this share. The flow round it reaches its own
# size away, and at least this far. Calibrated: `rising_and_sinking`.
IMMERSED_SHARE, IMMERSED_MARGIN = 0.1, 4
