"""The first particles: shapes that are filled with a lattice, and pools that are settled."""
