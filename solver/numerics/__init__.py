"""Numerical tools that know nothing of scenes: vector types, threads, and the neighbour search."""
