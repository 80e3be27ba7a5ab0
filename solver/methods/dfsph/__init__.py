"""Divergence-free SPH, the default method."""
