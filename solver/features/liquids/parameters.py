"""The numerical parameters of unlike liquids, and of the films between them."""

# The least height and the greatest distance over which two trade places on a wall.
# Calibrated: `between_layers`.
DRAINAGE_DROP, DRAINAGE_REACH = 0.3, 1.5
# The slip between the two, over the speed at which one would rise, at which they stop. A current
# would otherwise lose its head to the film under it. Calibrated: `between_layers`, `exchange`.
DRAINAGE_SLIP = 0.5
# The drag on a drop of unit volume, over μ. Derived: 6π times its radius, by Stokes.
DRAINAGE_STOKES = 11.7

# The heaviest over the lightest. Calibrated: `layers`.
MAX_DENSITY_CONTRAST = 10.0
