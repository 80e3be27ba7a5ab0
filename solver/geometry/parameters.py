"""This folder's numerical parameters, in the form that `definitions/parameters.py` describes."""

# Tries round each sample, and their distance. Calibrated: `sampling`.
SAMPLE_TRIES, SAMPLE_GROWTH = 30, 1.085
# The pitch of the seeds on a face. Calibrated: `sampling`.
SAMPLE_SEED_PITCH = 0.4
# Relaxations, and a move over the relative error in density. Calibrated: `sampling`.
SAMPLE_RELAXATIONS, SAMPLE_RELAXATION_RATE = 10, 1.5
# Derived: under a half, so that two moves cannot bring together samples that were not neighbours.
SAMPLE_MAX_MOVE = 0.45
