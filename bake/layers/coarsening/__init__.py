"""Giving a surface fewer vertices: `coarsening.py` says how the other files do it."""
