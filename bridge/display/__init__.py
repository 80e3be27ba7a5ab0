"""What shows the liquid: the playback objects, their Geometry Nodes and their materials."""
