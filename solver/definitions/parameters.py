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

# In pascals: the most suction. Paper: the standard atmosphere.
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
# The most of a tank that inflows are expected to fill, given a way out. Chosen.
DRAINED_SHARE = 0.3
# An unset sound speed, over the speeds to expect. Derived: compression is the Mach number squared,
# so this gives 1 %.
SOUND_SPEED_FACTOR = 10

# ---- The time step: CFL numbers are spacings covered in a step

# At the top speed. Calibrated: `kleefsman`, `thin_walls`.
DFSPH_CFL = 0.6
# Of a lone drop. Derived: as PBF's, which collision detection allows for.
DFSPH_DROP_CFL = 2.0
# The densities of a lone drop, and from which the first holds. Calibrated: `kleefsman`.
DROP_DENSITIES = (0.4, 0.8)
# At U. Calibrated: `calm`.
DFSPH_WAVE_CFL = 0.5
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
# Of the solids, in DFSPH and while there is no liquid. Calibrated: `stack`.
SOLID_CFL = 0.4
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
# The density solve's mean residual. Calibrated: `test_the_density_solve_converges_on_a_crowd`.
DENSITY_TOLERANCE = 1e-3
# ω, of the divergence solve and of the density solve. Calibrated: `calm`, `kleefsman`.
DIVERGENCE_RELAXATION, DENSITY_RELAXATION = 1.35, 0.6
# The density solve's warm-start factor. Calibrated: `calm`.
DENSITY_WARM_START = 0.6
# β: the share of the density error that the divergence solve takes in a step, and the most error
# that counts. Calibrated: `sloshing`.
DENSITY_FEEDBACK, MAX_DENSITY_FEEDBACK_ERROR = 0.15, 0.01
# The CFL number at U below which that share shrinks with the step. Chosen.
DFSPH_SHORT_STEP = 0.05
# The lack of density from which liquid has gaps, and closes them freely. Calibrated: `sloshing`.
VOID_DEFICIT = 0.03
# The density that the air stands for, over |2 Σ∇W + b|². Derived: the top layer of a lattice lacks
# 0.15, and has a sum of 1.
SURFACE_DENSITY_GAIN = 0.15
# The density solve's greatest multiplier and displacement, within which the kernel's gradient
# holds. Calibrated: `squeezing`, `deep_pools`.
MAX_DENSITY_IMPULSE, MAX_DENSITY_DISPLACEMENT = 0.12, 0.3
# The 1/tr M⁻¹ from which the kernel correction is whole, and liquid can pull. It is 0.33 in the
# bulk, 0.23 at a surface and 0.15 along an edge. Calibrated: `standing_wave`, `stream`.
CORRECTION_FULL_MOMENT = 0.12
# The |B − I| at a solid from which the correction fades, to none at twice that.
# Calibrated: `standing_wave`, `kramer`, `orifice`.
MAX_WALL_CORRECTION = 1.0
# The compression from which it fades at walls and obstacles, to none at twice that.
# Calibrated: `test_a_dam_break_stays_in_its_tank_and_gains_no_energy`.
WALL_CORRECTION_CROWDING = 0.005
# The RMS velocities, over U, between which the correction sets in at walls; and how long their
# peak counts, in U/g. Calibrated: `standing_wave`, `coming_to_rest`, `light_and_heavy`.
WALL_CORRECTION_SPEEDS, WALL_CORRECTION_MEMORY = (0.012, 0.023), 10.0
# What keeps M from being singular. Chosen.
MOMENT_REGULARISER = 1e-3
# The damping κ over U: in a smooth flow, and what pure jitter adds.
# Calibrated: `calm`, `coming_to_rest`, `drag`.
DAMPING_IN_FLOW, DAMPING_OF_JITTER = 0.01, 0.45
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
# A step that is this many times the last scales its pressure down. Chosen.
PBF_STEP_GROWTH = 4.0
# The most old compression that a step undoes, for each spacing covered at the greater of U and
# the wave speed. Calibrated: `test_pbf_does_not_explode_under_a_fast_slab`.
PBF_DECOMPRESSION = 0.25
# The spacings covered below which a step undoes only that share of any compression.
# Calibrated: `test_frozen_time_thaws_without_a_blast`.
PBF_SHORT_STEP = 0.25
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

# ---- The GPU's pressure solves, by Jacobi's iteration with momentum

# DFSPH's ω, and its first β. Calibrated: `calm`, `deep_pools`.
JACOBI_RELAXATION, JACOBI_MOMENTUM = 0.45, 0.6
# The depth past which the volume's error outweighs the mean error. Calibrated: `deep_pools`.
JACOBI_VOLUME_DEPTH = 20.0
# The density solve's shares of those. Calibrated: `test_the_density_solve_converges_on_a_crowd`.
JACOBI_DENSITY_SHARE, JACOBI_DENSITY_MOMENTUM = 1.0, 0.5
# PBF's ω and first β, and the sweeps for one iteration. Calibrated: `calm`, `archimedes`.
PBF_JACOBI_RELAXATION, PBF_JACOBI_MOMENTUM, PBF_JACOBI_SWEEPS = 0.6, 0.6, 2
# An error this many times the least so far shows that ω is too high; and the share kept. Chosen.
JACOBI_DIVERGED, JACOBI_RETREAT = 2.0, 0.6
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
# The ν·dt at which one explicit sweep is still stable. Chosen.
MAX_EXPLICIT_VISCOSITY = 0.1
# Of conjugate gradients' first residual, in which jitter outweighs the flow. Calibrated: `film`.
VISCOSITY_TOLERANCE = 0.005
# Chosen.
VISCOSITY_MAX_ITERATIONS = 200

# ---- The explicit kernel gradient correction of WCSPH and PBF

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

# ---- Several liquids

# The heaviest over the lightest. Calibrated: `layers`.
MAX_DENSITY_CONTRAST = 10.0
# The least height and the greatest distance over which two trade places on a wall.
# Calibrated: `between_layers`.
DRAINAGE_DROP, DRAINAGE_REACH = 0.3, 1.5
# The slip between the two, over the speed at which one would rise, at which they stop. A current
# would otherwise lose its head to the film under it. Calibrated: `between_layers`, `exchange`.
DRAINAGE_SLIP = 0.5
# The drag on a drop of unit volume, over μ. Derived: 6π times its radius, by Stokes.
DRAINAGE_STOKES = 11.7
# Pigment's diffusivity at a Color Mixing of 1, over the liquid's size: shares of the RMS velocity,
# and of √(g·size). Chosen.
MIXING_IN_FLOW, MIXING_AT_REST = 0.4, 0.01
# That g, in m/s², so that colours mix without gravity too. Chosen.
STANDARD_GRAVITY = 9.81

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

# The share that the piston adds to linear theory's stroke, times the wavelength; and the most.
# Without it, waves are 5 % low at 100 spacings long, and 11 % from 50 down.
# Calibrated: `travelling_wave`.
PISTON_SHORTFALL, MAX_PISTON_SHORTFALL = 5.0, 0.1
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

# The Poisson disks' least and greatest radius, in spacings. Coarse samples make a curved wall grip.
# Calibrated: `sampling`, `drag`.
SAMPLE_RADII = (1 / 3, 1 / 2)
# The area past which a solid's radius grows, so that a landscape stays cheap. Chosen.
SAMPLE_AREA_IN_RADII = 2e5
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
# How far past its edges a face counts in float32, and that over its distance from the origin.
# Derived: some ten times the rounding of a position in a large tank, and of the face's corners.
FACE_MARGIN = (1e-3, 1e-6)
# Pushes after which a particle counts as pinched. Chosen.
COLLISION_ITERATIONS = 6
# The longest path that cannot cross a surface between two points that no sample reaches. Derived:
# a surface lies within a disk's radius of its samples, so each end is half a spacing from it.
CLEAR_PATH = 0.8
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
# How far a body may reach out of the convex hulls that other solids meet; and the least and the
# most of that, as shares of its size. Chosen.
HULL_SHORTFALL, HULL_SHORTFALL_SHARES = 0.05, (1e-4, 2e-3)
# How far those hulls may reach out of the body; and the most of that, as a share of its size.
# Chosen.
HULL_BULGE, HULL_BULGE_SHARE = 0.2, 0.02
# The most hulls into which a concave body is cut. Chosen.
MAX_HULLS = 256
# The seconds for which a joint bears twice its breaking force, which decides what jerk it survives.
# Derived: Bullet's threshold is an impulse in one substep, and it takes 240 a second by default.
BREAKING_TIME = 1 / 240
# The longest substep, in seconds, while a joint can break: short beside BREAKING_TIME. Chosen.
BREAKING_SUBSTEP = BREAKING_TIME / 4
# A motor's gain, in 1/s: so high that only its greatest force limits it. Chosen.
MOTOR_GAIN = 1e6
# How far a deforming obstacle moves before bodies meet its new shape. Chosen.
RESHAPE_DISTANCE = 0.25

# How far a body may start through a side of the tank and still be pushed back in. Chosen.
WALL_OVERLAP = 0.1
# The speed, over √(g·spacing), at which a body that starts deactivated wakes. Chosen.
WAKING_SPEED = 0.01
# In metres, between its bounds and those of a body that moves. Derived: Bullet widens each box by
# its margin of 0.04 and by 0.02.
WAKING_GAP = 0.12

# ---- What is solid

# Rims that are this close are one seam. Chosen.
SEAM_GAP = 0.05
# The room that a particle needs to pass through a hole. Derived: a little more than its skin.
HOLE_CLEARANCE = 0.4
# The winding number in a hole. Derived: it is a half there, 0 outside and 1 inside.
HOLE_WINDING = (0.2, 0.75)
# A hole is damage if it has less than this of its shell's area, and of 3V/A as its radius.
# Derived: the radius of a long pipe's end is 0.67 of that.
SMALL_HOLE_AREA, SMALL_HOLE_RADIUS = 0.025, 0.55
# A liquid with more than this share in a vessel was put there, and does not lie round it. Chosen.
HELD_SHARE = 0.3
# Of a sheet seen from above: the share that faces one way, and a landscape's of its area. Chosen.
SINGLE_LAYER, GROUND_FLATNESS = 0.7, 0.6
# The share of a liquid that ground lies over or under, and the least that is over it. Chosen.
GROUND_COVER, GROUND_MIN_WET = 0.9, 0.005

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
# Air is a place this far from every particle, and from every wall.
# Calibrated: `test_a_tap_in_a_sealed_flask_pauses`.
AIR_RADIUS, AIR_CLEARANCE = 1.15, 0.5
# The density at which an inflow gives up on a body that seals it in. Below the second, a place is
# at a wall, and is left out of that. Chosen.
BLOCKED_DENSITY, BULK_DENSITY = 1.03, 0.97
# The share by which the liquid may grow before air is looked for again. Chosen.
BLOCKED_GROWTH = 0.02
# An inflow coats the solids that fill this share of it, if so much of its surface is clear. Chosen.
WRAPPED_SHARE, WRAPPING_SHARE = 0.5, 0.6
# A coat's least pitch, its gap to the solid, and the room that a new particle in it needs.
# Derived: disks that far apart cover about a square spacing each.
COAT_PITCH, COAT_GAP, COAT_ROOM = 0.85, 0.5, 0.95
# An outflow's least reach. Derived: it takes the particles that rest on it.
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
# How far a part that is dragged in Live goes in a frame, at most. Chosen.
MAX_DRAG = 3.0
# The share of its box that a container is expected to hold. Chosen.
FILLED_SHARE = 0.65
# The size that a thin body is stretched to, flat enough to float level. Calibrated: `planks`.
THICKENED_BODY = (2.2, 4.0, 4.0)

# ---- Guides

# With V = |speed| + √(g·size): the rate at which a guide draws velocities, over V/size, and the
# speed of its pull, over V. Calibrated: `helix`, `letters`.
GUIDE_RATE, GUIDE_PULL = 3.0, 0.5
# The share of its reach from which it fades. Chosen.
GUIDE_FADING = 0.7
# The share of a shape that may stay empty, so that a full one draws no drops. Chosen.
GUIDE_SLACK = 0.01
# The most nodes of its grid, and of the one that is made anew on each frame. Chosen.
GUIDE_NODES, GUIDE_DRAWING_NODES = 1_000_000, 40_000

# ---- The open sea

# Half the space that its patch can travel in. Derived: float32 is then a thousandth of a spacing.
SEA_HALF_SPACE = 10_000.0
# How far waves may carry the patch, over its size. Obstacles past that are left out. Chosen.
SEA_REACH = 0.25
# The least depth and width of a patch. Chosen.
SEA_LEAST_DEPTH, SEA_LEAST_WIDTH = 4, 16
# The height over the length at which a wave breaks. Paper: Michell (1893).
SEA_BREAKING = 0.142
# The shortest wave that the particles are given, the most waves, and the share of their energy
# that is enough. The display adds the rest. Chosen.
SEA_SHORTEST_WAVE, SEA_MOST_WAVES, SEA_ENERGY_KEPT = 14.0, 2000, 0.997
# The greatest RMS slope of them all. Derived: that of a wave that breaks.
SEA_MOST_SLOPE = 0.32
# Nodes along the shortest wave, and the radians of the fastest for which they hold. Chosen.
SEA_NODES_A_WAVE, SEA_PHASE_SPAN = 6, 0.6
# Iterations for a rest position. Each cuts the error by the waves' slope. Chosen.
SEA_INVERSIONS = 3
# Layers of ghosts. Derived: they reach as far as the kernel, but for a thousandth of its weight.
SEA_GHOST_LAYERS = 2
# How far liquid may get among the ghosts before it is removed. Chosen.
SEA_STRAY = 1.2
# The relaxation zone's width over the patch's, and its damping at the side over √(g/width).
# Calibrated: `open_sides`.
SEA_ZONE_SHARE, SEA_DAMPING = 0.2, 3.0
# The level is measured this far over and under the surface. Derived: four layers of the lattice.
SEA_LEVEL_LAYER = 3.666
# The error in it that is let be, and the share of the rest that is mended while a long wave crosses
# the patch. Calibrated: `sea_level`.
SEA_LEVEL_TOLERANCE, SEA_LEVEL_RATE = 0.04, 1.0
# Beyond the patch: a body's damping over √(g·size), and its most samples. Chosen.
SEA_BODY_DAMPING, SEA_BODY_SAMPLES = 0.1, 2000
