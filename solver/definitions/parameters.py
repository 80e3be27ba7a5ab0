"""The solver's numerical parameters, for every back end. They are plain numbers, or pairs.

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

# h. The kernels' formulas are written for this value, so it cannot change alone.
# Paper: Monaghan (1992), with a smoothing length of one spacing.
SUPPORT = 2.0
# Of a boundary sample, which acts through W(2r). Derived: h/2.
BOUNDARY_SUPPORT = SUPPORT / 2
# Derived: the cubic spline, integrated over a plane through its centre.
KERNEL_PLANE_INTEGRAL = 0.7
# Poly6's divisor. Derived: Σ (h² − r²)³ on the lattice, which then has the rest density.
POLY6_SUM = 330.0
# Spiky's divisor. Derived: −Σ x² g on the lattice, so that a linear pressure has its true gradient.
SPIKY_SUM = 4.2726

# ---- The scene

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
# The most of a tank that inflows are expected to fill, given a way out. Chosen.
DRAINED_SHARE = 0.3
# An unset sound speed, over the speeds to expect. Derived: compression is the Mach number squared,
# so this gives 1 %.
SOUND_SPEED_FACTOR = 10

# ---- The time step: CFL numbers are spacings covered in a step

# At the top speed. Calibrated: `kleefsman`, `thin_walls`.
DFSPH_CFL = 0.5
# At U. Calibrated: `calm`.
DFSPH_WAVE_CFL = 0.4
# At the top speed, between two updates of a particle. Calibrated: `stepping`.
WCSPH_CFL = 0.5
# A fixed step's margin for impacts, which raise the sound speed. Calibrated: `stepping`.
WCSPH_FIXED_MARGIN = 1.25
# The Mach number at which a fixed step has failed. Chosen.
WCSPH_MAX_MACH = 2
# At the top speed. Calibrated: `test_pbf_flings_no_particle_out_of_a_dam_break`.
PBF_CFL = 2.0
# Of a solid, which must not reach a particle before that has felt it. Calibrated: `squeezing`.
PBF_SOLID_CFL = 0.5
# At the wave speed. Calibrated: `preview`, `calm`.
PBF_WAVE_CFL = 0.9
# The same with implicit viscosity, in which a pool oscillates at longer steps. Calibrated: `film`.
PBF_VISCOUS_CFL = 0.4
# Of the solids, while there is no liquid. Calibrated: `stack`.
DRY_CFL = 0.4
# A frame that would need more steps has diverged. Chosen.
MAX_STEPS_A_FRAME = 200_000
# Times the steps, at each try of a frame that diverges. Chosen.
RETRY_REFINEMENTS = (1.0, 2.0, 4.0)

# ---- DFSPH

# The divergence solve's mean change of density in a step. Calibrated: `sloshing`, `archimedes`.
DFSPH_TOLERANCE = 7e-4
# The residual makes a still pool's volume oscillate. So the tolerance shrinks with the RMS
# velocity, from this share of U down. Calibrated: `calm`.
DFSPH_FLOWING = 0.15
# The share of the tolerance that is left at rest. Calibrated: `calm`.
DFSPH_MIN_TOLERANCE_SHARE = 0.12
# Gauss-Seidel sweeps in a step. Chosen.
DFSPH_MIN_SWEEPS, DFSPH_MAX_SWEEPS = 2, 200
# ω, of the divergence solve and of the density solve. Calibrated: `calm`, `kleefsman`.
DIVERGENCE_RELAXATION, DENSITY_RELAXATION = 1.35, 0.5
# The density solve's warm-start factor. Calibrated: `calm`.
DENSITY_WARM_START = 0.6
# β: the share of the density error that the divergence solve takes, since the density solve
# corrects only local errors; and the most error that counts. Calibrated: `sloshing`.
DENSITY_FEEDBACK, MAX_DENSITY_FEEDBACK_ERROR = 0.3, 0.01
# Density is restored to this much above rest, so that still liquid has no gaps to fall into.
# Calibrated: `calm`.
DENSITY_MARGIN = 4e-4
# The density solve's greatest multiplier and displacement, within which the kernel's gradient
# holds. Calibrated: `squeezing`.
MAX_DENSITY_IMPULSE, MAX_DENSITY_DISPLACEMENT = 0.04, 0.3
# The most tolerances that one particle's error counts as, so that the sum fits an integer. Chosen.
MAX_COUNTED_ERROR = 1e3
# The floor of 1/α, for a particle with no neighbours. Chosen.
MIN_INVERSE_ALPHA = 0.1

# ---- WCSPH. The toe is the soft start of the equation of state, with individual steps.

# All particles are active once in so many steps. Derived: the toe's slowest sound allows four.
SYNC_PERIOD = 4
# Sound speeds in the toe's two stretches, over c. Nearer to 1/4 and 1/2, a lattice resonates.
# Calibrated: `stepping`.
TOE_QUARTER_SPEED, TOE_HALF_SPEED = 0.22, 0.44
# The compression that each stretch takes. Calibrated: `stepping`.
TOE_QUARTER_LENGTH, TOE_HALF_LENGTH = 0.008, 0.03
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
# Times c and a spacing. It damps sound and leaves shear alone. Calibrated: `calm`.
WCSPH_BULK_VISCOSITY = 0.15
# ν over α·c. Paper: Monaghan (2005), 1/(2d + 4) in d dimensions.
ARTIFICIAL_VISCOSITY_FACTOR = 0.1
# Symmetric sweeps over the contacts with bodies. Calibrated: `light_and_heavy`.
WCSPH_COUPLING_SWEEPS = 2

# ---- PBF

# ξ, which regularises the multiplier's divisor. Calibrated: `calm`, `preview`.
PBF_CONSTRAINT_FORCE_MIXING = 0.15
# ω. Calibrated: `preview`.
PBF_OVER_RELAXATION = 1.3
# Poly6 counts disordered particles lower than a lattice of the same volume. Calibrated: `calm`.
PBF_REST_DENSITY = 0.995
# Derived: a flat wall's share of Poly6's density at rest, over its share of the cubic spline's.
PBF_BOUNDARY_SCALE = 63 / 330 / 0.15
# The warm-start factor. From a half up, a pool oscillates. Calibrated: `calm`.
PBF_WARM_START = 0.4
# The most old compression that a step undoes, for each spacing covered at the greater of U and
# the wave speed. Calibrated: `test_pbf_does_not_explode_under_a_fast_slab`.
PBF_DECOMPRESSION = 0.25
# The furthest ahead that solids are evaluated. Calibrated: `thin_walls`.
PBF_MAX_PROBE = 0.3
# The slip in a step past which a pair is damped, as one that outruns its neighbours is pushed on by
# them all. Calibrated: `test_pbf_flings_no_particle_out_of_a_dam_break`.
PBF_FREE_SLIP = 0.5
# k, over the square of that same speed.
# Calibrated: `test_pbf_does_not_explode_under_a_fast_slab`.
PBF_ARTIFICIAL_PRESSURE = 0.5
# The artificial pressure's reference. Derived: h² − Δq², for Δq = 0.2h.
PBF_ARTIFICIAL_REFERENCE = 3.84
# XSPH's least rate, over U. Calibrated: `calm`.
XSPH_RATE = 0.05
# ν at a rate of 1. Derived: Σ r² W / 6 on the lattice, for Poly6.
XSPH_VISCOSITY = 0.19

# ---- Viscosity and the kernel gradient correction

# The Laplacian's factor 2(d + 2), and what keeps its divisor from 0. Paper: Monaghan (2005).
LAPLACIAN_FACTOR, LAPLACIAN_REGULARISER = 10.0, 0.01
# Pair forces act between centres, and sheared layers have few pairs that cross at a slant. So the
# Laplacian gives 0.71 of the shear stress on a lattice, and about 0.8 in a flow.
# Calibrated: `film`.
SHEAR_GAIN = 1.25
# The ν·dt above which viscosity is implicit. Derived: half of MAX_EXPLICIT_VISCOSITY.
IMPLICIT_VISCOSITY_THRESHOLD = 0.05
# The ν·dt and the κ·dt at which one explicit sweep is still stable. Chosen.
MAX_EXPLICIT_VISCOSITY, MAX_HYPERVISCOSITY = 0.1, 0.006
# Of conjugate gradients' first residual, in which jitter outweighs the flow. Calibrated: `film`.
VISCOSITY_TOLERANCE = 0.005
# Chosen.
VISCOSITY_MAX_ITERATIONS = 200
# DFSPH's least ν, over U, and its κ, over U. Calibrated: `calm`, `sloshing`.
MIN_VISCOSITY, HYPERVISCOSITY = 0.003, 0.012
# The share of κ that flowing liquid is spared. Calibrated: `kleefsman`, `kramer`.
HYPERVISCOSITY_RELIEF = 0.75
# The relief's ramp in the density: a thin stream keeps all of κ.
# Calibrated: `test_a_falling_stream_does_not_part_into_plates`.
HYPERVISCOSITY_RELIEF_RAMP = (10, -7)
# A particle starts to count as flowing at this share of U, and does wholly at twice that.
# Calibrated: `calm`, `kramer`.
FLOWING_SPEED = 0.02
# The correction's strength at rest, where the shear stiffness that is left holds a pool still.
# Calibrated: `calm`.
GRADIENT_CORRECTION_AT_REST = 0.75
# Its strength in a flow, and round an immersed body. Calibrated: `sloshing`, `rising_and_sinking`.
GRADIENT_CORRECTION_IN_FLOW = 1.05
# Its ramps in ρ and in λ. They turn it off at the surface and in corners, where neighbours are
# missing. Calibrated: `calm`, `archimedes`.
GRADIENT_CORRECTION_DENSITY_RAMP, GRADIENT_CORRECTION_BOUNDARY_RAMP = (50, -49), (-20, 5)
# A wall's distance is a − b·λ. Derived: a line through λ = 0.15 at half a spacing.
WALL_DISTANCE_FIT = (0.725, 1.5)
# A body is immersed if its contacts cancel to within this share. The flow round it reaches its own
# size away, and at least this far. Calibrated: `rising_and_sinking`.
IMMERSED_SHARE, IMMERSED_MARGIN = 0.1, 4

# ---- Surface tension and adhesion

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
# In m/s², on a film, at a Clinging of 1.
# Calibrated: `test_a_film_clings_to_a_ceiling_only_if_told_to`.
ADHESION = 2 * 9.81
# Adhesion is full at 1 − ρ and at |∇λ| of one over these.
# Calibrated: `test_a_film_clings_to_a_ceiling_only_if_told_to`.
ADHESION_DEFICIT_GAIN, ADHESION_PROXIMITY_GAIN = 10, 3

# ---- Vorticity confinement

# Its grid's cells in the depth, and the finest cell. Calibrated: `vorticity`.
CONFINEMENT_CELLS_DEEP, CONFINEMENT_MIN_CELL = 3.0, 2.0
# Cells that a long wave crosses between two applications. Calibrated: `vorticity`.
CONFINEMENT_CFL = 0.3
# The part that restores lost swirl, and the Froude number that ends it. Calibrated: `vorticity`.
CONFINEMENT_RESTORING, CONFINEMENT_MAX_FROUDE = 0.12, 2.0
# The same for the part that raises a sea, for each unit of the setting. Calibrated: `vorticity`.
CONFINEMENT_SEA, CONFINEMENT_SEA_FROUDE = 1.0, 0.36
# The setting at which the sea levels off. Paper: Zhu et al., whose solver diverges past it.
CONFINEMENT_SATURATION = 4.0

# ---- Waves and fields

# The most of the tank that the absorber takes, and its damping at the wall over ω.
# Calibrated: `test_the_wave_maker_gives_its_height_and_period`.
ABSORBER_MAX_SHARE, ABSORBER_DAMPING = 0.35, 2.0
# The shear waves that a turbulence field sums. Chosen.
TURBULENCE_MODES = 8
# Their first wave number and its increment, and the angle from one's direction to the next. Chosen.
TURBULENCE_WAVE_NUMBERS, TURBULENCE_ANGLE = (3, 0.4), 2.4
# The multiples of that angle which give each its polarisation and its phase. Chosen.
TURBULENCE_POLARISATION, TURBULENCE_PHASE = 5, 7

# ---- Boundary sampling, with lengths in disk radii

# The Poisson disks' radius, in spacings. Calibrated: `sampling`.
SAMPLE_RADIUS = 0.5
# Tries round each sample, and their distance. Calibrated: `sampling`.
SAMPLE_TRIES, SAMPLE_GROWTH = 30, 1.085
# The pitch of the seeds on a face. Calibrated: `sampling`.
SAMPLE_SEED_PITCH = 0.4
# Relaxations, and a move over the relative error in density. Calibrated: `sampling`.
SAMPLE_RELAXATIONS, SAMPLE_RELAXATION_RATE = 10, 1.5
# Derived: under a half, so that two moves cannot bring together samples that were not neighbours.
SAMPLE_MAX_MOVE = 0.45

# ---- Continuous collision detection

# The distance that particles keep from a surface. It pinches a lone one out before its pressure
# could carry a body. Calibrated: `light_and_heavy`, `thin_walls`.
SKIN = 0.38
# The share of the skin within which a particle is pushed out, so that one push is enough. Chosen.
SKIN_THRESHOLD = 0.98
# Pushes after which a particle counts as pinched. Chosen.
COLLISION_ITERATIONS = 6
# Derived: twice the greatest CFL number.
MAX_PATH = 2 * PBF_CFL
# Places that a pinched particle tries, on a spiral. Its radius is a·k·(1 + k²/b) at try k. Chosen.
ESCAPE_TRIES, ESCAPE_SPIRAL = 400, (0.05, 2e4)

# ---- Gap pressure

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

# ---- Rigid bodies

# Over the liquid's density. Derived: about that of air in water.
MIN_BODY_DENSITY = 1e-3
# The size by which Rapier scales its tolerances, and the overlap that it allows.
# Calibrated: `stack`.
RIGID_LENGTH_UNIT, RIGID_ALLOWED_OVERLAP = 10.0, 0.01
# The frequency in Hz and the damping ratio of contacts, between bodies and with still solids.
# Calibrated: `stack`.
CONTACT_SPRING, STATIC_CONTACT_SPRING = (120.0, 10.0), (240.0, 10.0)
# The least substeps, and the most g·dt² in one.
# Calibrated: `test_a_dry_stack_stands_through_pbfs_long_steps`.
RIGID_MIN_SUBSTEPS, RIGID_MAX_FALL = 4, 7e-4
# A body whose convex hull is more than this times its volume is decomposed. Chosen.
CONVEX_VOLUME_RATIO = 1.03
# A motor's gain, in 1/s: so high that only its greatest force limits it. Chosen.
MOTOR_GAIN = 1e6
# How far a deforming obstacle moves before bodies meet its new shape. Chosen.
RESHAPE_DISTANCE = 0.25

# ---- Inflows and outflows

# How far ahead of an inflow the liquid is held to its speed.
# Calibrated: `test_an_inflow_raises_the_level_by_its_litres_also_under_water`.
NOZZLE_FRONT = 1.3
# The stretch behind it in which liquid is kept from flowing in.
# Calibrated: `test_an_inflow_raises_the_level_by_its_litres_also_under_water`.
NOZZLE_BACK, NOZZLE_END = -0.4, -0.9
# New particles' random offset. A perfect lattice would stack up where it lands. Chosen.
EMISSION_JITTER = 0.03
# The share of the tank's room at which inflows pause.
# Calibrated: `test_an_inflow_stops_when_the_tank_is_full`.
FULL_TANK = 0.97
# The most of the tank that solids count as taking, since they may overlap. Chosen.
MAX_SOLID_SHARE = 0.9
# An outflow's reach. Derived: DFSPH and WCSPH carry no particle through twice this in a step.
OUTFLOW_REACH = 0.7

# ---- Settling

# A particle below this density, and this far under the top, is on a free side. Chosen.
POOL_SURFACE_DENSITY, POOL_TOP_LAYER = 0.9, 1.5
# The most particles on a pool's free sides, over those in its top layer. Chosen.
POOL_MAX_FREE_SHARE = 0.02
# The thickness of a pool's bottom layer, and the least solids that it touches on average. Chosen.
POOL_BOTTOM_LAYER, POOL_MIN_SUPPORT = 0.5, 0.5
# Steps, and the share of velocity that the last one damps. Calibrated: `calm`.
SETTLING_STEPS, SETTLING_DAMPING = 320, 0.1
# The random velocity, over U, that breaks the lattice up; and the top layer that it spares.
# Calibrated: `calm`.
SETTLING_NOISE, SETTLING_TOP_LAYER = 0.7, 2
# The tolerance tightens once the cube of the share of steps left is under this. Calibrated: `calm`.
SETTLING_STRICT_SHARE = 0.15
# One in so many particles may be dropped or doubled, and how far off a double starts. Chosen.
SETTLING_EDIT_PITCH, SETTLING_DOUBLE_OFFSET = 8, 0.4
# The damping of WCSPH's and PBF's first compression, over a wave's crossing. Calibrated: `calm`.
SAG_DAMPING = 20.0
