"""Spray, foam and bubbles, after Ihmsen, Akinci, Akinci & Teschner 2012.

A frame's points follow from the last frame's, the liquid and its mesh alone, so the cache is their
state.
"""

SPRAY, FOAM, BUBBLE = range(3)
WAKE = 3  # Only an open sea has these, and they are no points of this package's.
