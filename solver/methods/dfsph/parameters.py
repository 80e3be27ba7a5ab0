"""DFSPH's numerical parameters."""

# The CFL number at U. Calibrated: `calm`.
DFSPH_WAVE_CFL = 0.5
# The divergence solve's mean change of density in a step. Calibrated: `sloshing`, `archimedes`.
DFSPH_TOLERANCE = 7e-4
# The residual makes a still pool's volume oscillate. So the tolerance shrinks with the RMS
# velocity, from this share of U down, and this share of it is left at rest. Calibrated: `calm`.
DFSPH_FLOWING, DFSPH_MIN_TOLERANCE_SHARE = 0.15, 0.12
# The density solve's greatest multiplier and displacement, within which the kernel's gradient
# holds. Calibrated: `squeezing`, `deep_pools`.
MAX_DENSITY_IMPULSE, MAX_DENSITY_DISPLACEMENT = 0.12, 0.3
# Gauss-Seidel sweeps in a step. Chosen.
DFSPH_MIN_SWEEPS, DFSPH_MAX_SWEEPS = 2, 200
# The density solve's mean residual. Calibrated: `test_the_density_solve_converges_on_a_crowd`.
DENSITY_TOLERANCE = 1e-3
# The relaxation ω of the divergence solve and the density solve. Calibrated: `calm`, `kleefsman`.
DIVERGENCE_RELAXATION, DENSITY_RELAXATION = 1.35, 0.6
# The density solve's warm-start factor. Calibrated: `calm`.
DENSITY_WARM_START = 0.6
# β: the share of the density error that the divergence solve takes in a step, and the most error
# that counts. Calibrated: `sloshing`.
DENSITY_FEEDBACK, MAX_DENSITY_FEEDBACK_ERROR = 0.15, 0.01
# The CFL number at U below which that share shrinks with the step. Chosen.
DFSPH_SHORT_STEP = 0.05
# The density that the air stands for, over |2 Σ∇W + b|². Derived: the top layer of a lattice lacks
# 0.15, and has a sum of 1.
SURFACE_DENSITY_GAIN = 0.15
# The 1/tr M⁻¹ from which the kernel correction is whole, and liquid can pull. It is 0.33 in the
# bulk, 0.23 at a surface and 0.15 along an edge. Calibrated: `standing_wave`, `stream`.
CORRECTION_FULL_MOMENT = 0.12
# The |B − I| at a solid from which the correction fades, to none at twice that.
# Calibrated: `standing_wave`, `kramer`, `orifice`.
MAX_WALL_CORRECTION = 1.0
# The compression from which it fades at walls and obstacles, to none at twice that.
# Calibrated: `test_a_dam_break_stays_in_its_tank_and_gains_no_energy`.
WALL_CORRECTION_CROWDING = 0.005
# The RMS velocities, over U, between which the correction sets in at walls.
# Calibrated: `standing_wave`, `coming_to_rest`, `light_and_heavy`.
WALL_CORRECTION_SPEEDS = (0.012, 0.023)
# How long their peak counts, in U/g.
# Calibrated: `standing_wave`, `coming_to_rest`, `light_and_heavy`.
WALL_CORRECTION_MEMORY = 10.0
# What keeps M from being singular. Chosen.
MOMENT_REGULARISER = 1e-3
# The damping κ over U: in a smooth flow, and what pure jitter adds.
# Calibrated: `calm`, `coming_to_rest`, `drag`.
DAMPING_IN_FLOW, DAMPING_OF_JITTER = 0.01, 0.45
# The floor of 1/α, for a particle with no neighbours. Chosen.
MIN_INVERSE_ALPHA = 0.1
# The GPU's relaxation ω, and its first momentum β. Calibrated: `calm`, `deep_pools`.
JACOBI_RELAXATION, JACOBI_MOMENTUM = 0.45, 0.6
# The density solve's shares of those. Calibrated: `test_the_density_solve_converges_on_a_crowd`.
JACOBI_DENSITY_SHARE, JACOBI_DENSITY_MOMENTUM = 1.0, 0.5
