"""The process behind Live and Show Setup, which writes no cache, and Blender's link to it."""
