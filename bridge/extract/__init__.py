"""Turning Blender's data into a `Scene`."""
