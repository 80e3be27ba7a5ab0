"""Flotsam's Blender properties, and their presets."""
