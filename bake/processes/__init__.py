"""The processes that Flotsam starts beside Blender or the command line."""
