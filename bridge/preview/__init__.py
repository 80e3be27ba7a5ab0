"""Seeing a scene before its bake: its size, its set-up, a coarse preview, and Live."""
