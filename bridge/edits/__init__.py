"""Telling whether the artist has edited what a bake reads, without playing a frame."""
