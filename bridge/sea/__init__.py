"""An open sea in Blender: reading its ocean, joining its patch to that, and its quick set-up."""
