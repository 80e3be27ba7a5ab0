"""WCSPH's numerical parameters. The toe is the soft start of its equation of state."""

# The CFL number at the top speed, between two updates of a particle. Calibrated: `stepping`.
WCSPH_CFL = 0.5
# A fixed step's margin for impacts, which raise the sound speed. Calibrated: `stepping`.
WCSPH_FIXED_MARGIN = 1.25
# The Mach number at which a fixed step has failed. Chosen.
WCSPH_MAX_MACH = 2
# All particles are active once in so many steps. Derived: the toe's slowest sound allows four.
SYNC_PERIOD = 4
# Sound speeds in the toe's two stretches, over c. Nearer to 1/4 and 1/2, a lattice resonates.
# Calibrated: `stepping`.
TOE_QUARTER_SPEED, TOE_HALF_SPEED = 0.22, 0.44
# The compression that each stretch takes. Calibrated: `stepping`.
TOE_LENGTHS = (0.008, 0.03)
# Past this density Tait's equation goes on as a line, or sound would outrun the step.
# Calibrated: `squeezing`.
TAIT_MAX_DENSITY = 1.07
# Steps over which a rising density is extrapolated, to wake a particle in time.
# Calibrated: `stepping`.
WCSPH_LOOK_AHEAD = 2.0
# The share of its step rate that a particle on the shortest step keeps. One that switched in time
# with its own oscillation would gain energy. Calibrated: `stepping`.
WCSPH_HYSTERESIS = 0.9
# The share of the system's step rate past which a particle needs every step. Derived: the next
# longer step is twice as long.
WCSPH_EVERY_STEP = 0.5
# The share of a particle's step rate that its neighbours take. Derived: just under a half, so that
# their steps are at most twice its own.
WCSPH_NEIGHBOUR_RATE = 0.49
# The density's cap round an inflow. Derived: 1 + 1/SOUND_SPEED_FACTOR².
WCSPH_INFLOW_DENSITY = 1.01
# The p/ρc² past which pressure rises only by closing in. Calibrated: `squeezing`.
WCSPH_PRESSURE_LIMIT = 0.02
# The bulk viscosity over c. It damps sound and leaves shear alone. Calibrated: `calm`.
WCSPH_BULK_VISCOSITY = 0.15
# The artificial viscosity ν, over α·c. Paper: Monaghan (2005), 1/(2d + 4) in d dimensions.
ARTIFICIAL_VISCOSITY_FACTOR = 0.1
# Symmetric sweeps over the contacts with bodies. Calibrated: `light_and_heavy`.
WCSPH_COUPLING_SWEEPS = 2
# The ν·dt at which one explicit sweep is still stable. Chosen.
MAX_EXPLICIT_VISCOSITY = 0.1
