"""Blender's force fields, on liquid and on bodies."""
