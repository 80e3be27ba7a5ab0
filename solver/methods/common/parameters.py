"""This folder's numerical parameters, in the form that `definitions/parameters.py` describes."""

# The depth past which the volume's error outweighs the mean error. Calibrated: `deep_pools`.
JACOBI_VOLUME_DEPTH = 20.0
# An error this many times the least so far shows that ω is too high; and the share kept. Chosen.
JACOBI_DIVERGED, JACOBI_RETREAT = 2.0, 0.6
