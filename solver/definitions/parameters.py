"""The numerical parameters that several folders share. Each folder has a file for its own.

Lengths are in spacings, and densities in the rest density. U is the liquid's characteristic speed,
and h the kernel's support. A ramp (a, b) is a·x + b, clamped between 0 and 1.

Each comment ends by saying where the value comes from:

- Derived: it follows from the kernel, the lattice or another parameter.
- Paper: it is the source's own.
- Calibrated: it was set by trial, and answers to the cases that are named. Each is a function of
  benchmarks/validation, an experiment of benchmarks/papers, or a test. Run them after a change.
- Chosen: it is a guard or a round value that no case pins down.

What affects only speed, such as a block's size, stays with its pass.
"""

# ---- The kernel

# The support h. The kernels' formulas are written for this value, so it cannot change alone.
# Paper: Monaghan (1992), with a smoothing length of one spacing.
SUPPORT = 2.0
# The support of a boundary sample, which acts through W(2r). Derived: h/2.
BOUNDARY_SUPPORT = SUPPORT / 2
# Faces count as one wall from this cosine up. Derived: between a 45° crease's and a 60° one's.
WALL_COSINE = 0.6
# In a hollow corner, each wall's samples stand this far off the other on average. Derived: they are
# as far as the particle, which keeps SKIN; on a convex edge, they are at 0 or behind.
CORNER_CLEARANCE = 0.2
# A wall is flat up to this variance of its normals, and whole up to this mean offset along it from
# its samples, over their Ψ, with which the offset's noise grows. Past twice either, it is not.
# Calibrated: `coming_to_rest`, `standing_wave`.
FLAT_NORMAL_VARIANCE, RIM_OFFSET = 1e-5, 0.05
# What a convex wall's distance gains in T, over the offset less the height (0.17/R on a ball); and
# the most. Potential flow round a ball asks for about 4. Calibrated: `kramer`, `drag`.
CONVEX_DISTANCE_GAIN, MAX_CONVEX_DISTANCE = 4.0, 0.25
# Two particles are parted if their contacts oppose by this cosine, and each is this far towards
# the other's wall. Calibrated: `test_a_pool_stays_still_round_rims_and_edges`.
PARTITION_COSINE, PARTITION_DEPTH = 0.9, 0.5
# Poly6's divisor. Derived: Σ (h² − r²)³ on the lattice, which then has the rest density.
POLY6_SUM = 330.0
# Spiky's divisor. Derived: −Σ x² g on the lattice, so that a linear pressure has its true gradient.
SPIKY_SUM = 4.2726

# ---- The scene

# The most suction, in pascals. Paper: the standard atmosphere.
ATMOSPHERE = 101_325.0
# How far out an open side's wall stands. It is past h, so no particle reaches it. Chosen.
OPEN_SIDE_MARGIN = 3.0
# Surface tension on a particle, over its weight, below which it is left out. Water's is, at
# spacings above 12 mm. Chosen.
MIN_TENSION = 0.05
# The least depth that the characteristic speed is found from. Chosen.
MIN_DEPTH = 4.0
# The width of the columns in which depth is measured. Chosen.
DEPTH_COLUMN = 2.0
# What an unset spacing aims at, unless the tank is then more spacings across. Chosen.
PREVIEW_PARTICLES, PREVIEW_SPACINGS_ACROSS = 30_000, 250
# An unset sound speed, over the speeds to expect. Derived: compression is the Mach number squared,
# so this gives 1 %.
SOUND_SPEED_FACTOR = 10

# ---- The time step: CFL numbers are spacings covered in a step

# The CFL number of a particle among others. Calibrated: `kleefsman`, `thin_walls`.
BULK_CFL = 0.6
# That of a lone drop. Derived: it is PBF's, the greatest of any method, which collisions allow for.
DROP_CFL = 2.0
# The density of a lone drop, and that from which BULK_CFL holds. Calibrated: `kleefsman`.
DROP_DENSITIES = (0.4, 0.8)
# The CFL number of the solids, in DFSPH and while there is no liquid. Calibrated: `stack`.
SOLID_CFL = 0.4
# A frame that would need more steps has diverged. Chosen.
MAX_STEPS_A_FRAME = 200_000
# A frame that diverges is tried again with this many times the steps. Chosen.
RETRY_REFINEMENTS = (1.0, 2.0, 4.0)

# ---- The GPU's pressure solves, by Jacobi's iteration with momentum

# The error in a body's response to the liquid, over U, and the most of Newton's steps. Chosen.
COUPLING_TOLERANCE, COUPLING_MAX_ITERATIONS = 1e-4, 10

# ---- Viscosity

# The Laplacian's factor 2(d + 2), and what keeps its divisor from 0. Paper: Monaghan (2005).
LAPLACIAN_FACTOR, LAPLACIAN_REGULARISER = 10.0, 0.01
# Pair forces act between centres, and sheared layers have few pairs that cross at a slant. So the
# Laplacian gives 0.71 of the shear stress on a lattice, and about 0.8 in a flow.
# Calibrated: `film`.
SHEAR_GAIN = 1.25
# The ν·dt above which viscosity is implicit. Derived: half of MAX_EXPLICIT_VISCOSITY.
IMPLICIT_VISCOSITY_THRESHOLD = 0.05

# ---- Gravity

# In m/s². Guides and the mixing of colours scale by it, so they work without gravity too. Chosen.
STANDARD_GRAVITY = 9.81

# ---- Continuous collision detection

# The distance that particles keep from a surface. It pinches a lone one out before its pressure
# could carry a body. Calibrated: `light_and_heavy`, `thin_walls`.
SKIN = 0.38
# The share of the skin within which a particle is pushed out, so that one push is enough. Chosen.
SKIN_THRESHOLD = 0.98
# How far past its edges a face counts in float32, and that over its distance from the origin.
# Derived: some ten times the rounding of a position in a large tank, and of the face's corners.
FACE_MARGIN = (1e-3, 1e-6)
# Pushes after which a particle counts as pinched. Chosen.
COLLISION_ITERATIONS = 6
# The longest path that cannot cross a surface between two points that no sample reaches. Derived:
# a surface lies within a disk's radius of its samples, so each end is half a spacing from it.
CLEAR_PATH = 0.8
# The longest path of a particle in one step. Derived: twice the greatest CFL number.
MAX_PATH = 2 * DROP_CFL
# Places that a pinched particle tries, on a spiral. Its radius is a·k·(1 + k²/b) at try k. Chosen.
ESCAPE_TRIES, ESCAPE_SPIRAL = 400, (0.05, 2e4)

# ---- Rigid bodies

# The seconds for which a joint bears twice its breaking force, which decides what jerk it survives.
# Derived: Bullet's threshold is an impulse in one substep, and it takes 240 a second by default.
BREAKING_TIME = 1 / 240

# ---- What is solid

# Rims that are this close are one seam. Chosen.
SEAM_GAP = 0.05
# The room that a particle needs to pass through a hole. Derived: a little more than its skin.
HOLE_CLEARANCE = 0.4
# The share of a liquid that ground lies over or under, and the least that is over it. Chosen.
GROUND_COVER, GROUND_MIN_WET = 0.9, 0.005

# ---- Settling

# The share of its box that a container is expected to hold. Chosen.
FILLED_SHARE = 0.65
