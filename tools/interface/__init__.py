"""What check_interface.py needs: a Blender with a window, and the steps that run in it."""
