"""Turning a scene into files, in a worker process. Nothing here needs Blender."""
