"""Guides, as grids of velocities that a back end draws the liquid to."""
