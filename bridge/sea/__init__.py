"""An open sea in Blender: its ocean, what it follows, and its quick set-up."""
