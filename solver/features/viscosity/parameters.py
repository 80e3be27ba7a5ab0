"""The numerical parameters of implicit viscosity."""

# Of conjugate gradients' first residual, in which jitter outweighs the flow. Calibrated: `film`.
VISCOSITY_TOLERANCE = 0.005
# Chosen.
VISCOSITY_MAX_ITERATIONS = 200
