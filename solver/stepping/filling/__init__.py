"""The first particles: filled shapes, settled pools, and an earlier bake's frame."""
