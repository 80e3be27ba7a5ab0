"""Turning Blender's data into a `Scene`, and fingerprinting what that depends on."""
