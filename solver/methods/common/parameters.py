"""The numerical parameters of the iterations that DFSPH and PBF share."""

# The lack of density from which liquid has gaps, and closes them freely. Calibrated: `sloshing`.
VOID_DEFICIT = 0.03
# The most tolerances that one particle's error counts as, so that the sum fits an integer. Chosen.
MAX_COUNTED_ERROR = 1e3
# The depth past which the volume's error outweighs the mean error. Calibrated: `deep_pools`.
JACOBI_VOLUME_DEPTH = 20.0
# An error this many times the least so far shows that ω is too high; and the share kept. Chosen.
JACOBI_DIVERGED, JACOBI_RETREAT = 2.0, 0.6
