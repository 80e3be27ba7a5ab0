"""Spray, foam and bubbles, after Ihmsen, Akinci, Akinci & Teschner 2012.

A frame's points follow from the last frame's, the liquid and its mesh alone, so the cache is their
state. While they are worked on, their positions and velocities are in solver units.
"""
