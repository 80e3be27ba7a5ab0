"""Surface tension."""
