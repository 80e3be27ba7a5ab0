"""The numerical parameters of implicit viscosity."""

# The share of the first residual that is left. Jitter outweighs the flow in it. Calibrated: `film`.
VISCOSITY_TOLERANCE = 0.005
# The most steps of conjugate gradients. Chosen.
VISCOSITY_MAX_ITERATIONS = 200
