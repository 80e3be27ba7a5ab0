"""The numerical parameters of vorticity confinement."""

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
