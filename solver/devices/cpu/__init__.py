"""The CPU back end, in Numba: all that touches the particles within a step."""
