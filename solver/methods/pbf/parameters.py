"""PBF's numerical parameters."""

# The CFL number at the top speed. Calibrated: `test_pbf_flings_no_particle_out_of_a_dam_break`.
PBF_CFL = 2.0
# That of a solid, which must not reach a particle before it is felt. Calibrated: `squeezing`.
PBF_SOLID_CFL = 0.5
# That at the wave speed. Calibrated: `preview`, `calm`.
PBF_WAVE_CFL = 0.9
# The same with implicit viscosity, in which a pool oscillates at longer steps. Calibrated: `film`.
PBF_VISCOUS_CFL = 0.4
# The warm-start factor. From a half up, a pool oscillates. Calibrated: `calm`.
PBF_WARM_START = 0.4
# ξ, which regularises the multiplier's divisor. Calibrated: `calm`, `preview`.
PBF_CONSTRAINT_FORCE_MIXING = 0.15
# The over-relaxation ω of each constraint. Calibrated: `preview`.
PBF_OVER_RELAXATION = 1.3
# Poly6 counts disordered particles lower than a lattice of the same volume. Calibrated: `calm`.
PBF_REST_DENSITY = 0.995
# Derived: a flat wall's share of Poly6's density at rest, over its share of the cubic spline's.
PBF_BOUNDARY_SCALE = 63 / 330 / 0.15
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
# The artificial pressure k, over the square of the greater of U and the wave speed.
# Calibrated: `test_pbf_does_not_explode_under_a_fast_slab`.
PBF_ARTIFICIAL_PRESSURE = 0.5
# The artificial pressure's reference. Derived: h² − Δq², for Δq = 0.2h.
PBF_ARTIFICIAL_REFERENCE = 3.84
# XSPH's least rate, over U. Calibrated: `calm`.
XSPH_RATE = 0.05
# The viscosity ν that XSPH gives at a rate of 1. Derived: Σ r² W / 6 on the lattice, for Poly6.
XSPH_VISCOSITY = 0.19
# The GPU's first ω and β. Calibrated: `calm`, `archimedes`.
PBF_JACOBI_START = (0.6, 0.6)
# Its sweeps for one iteration. Calibrated: `calm`, `archimedes`.
PBF_JACOBI_SWEEPS = 2
