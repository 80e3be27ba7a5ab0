"""The `flotsam` command. Only the commands that need Blender load it."""
