"""Convex stand-ins for meshes: simplified hulls, and concave shapes cut into such hulls."""
