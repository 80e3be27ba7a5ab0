"""The numerical parameters of the mixing of colours."""

# Pigment's diffusivity at a Color Mixing of 1, over the liquid's size: shares of the RMS velocity,
# and of √(g·size). Chosen.
MIXING_IN_FLOW, MIXING_AT_REST = 0.4, 0.01
