"""Starting from a frame of another bake."""
