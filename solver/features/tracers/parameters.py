"""This folder's numerical parameters, in the form that `definitions/parameters.py` describes."""

# Pigment's diffusivity at a Color Mixing of 1, over the liquid's size: shares of the RMS velocity,
# and of √(g·size). Chosen.
MIXING_IN_FLOW, MIXING_AT_REST = 0.4, 0.01
