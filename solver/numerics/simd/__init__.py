"""Numba's side of things: compiler options, threads and eight-lane vector types. No physics."""
