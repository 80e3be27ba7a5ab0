"""Weakly compressible SPH, which runs on the CPU alone."""
