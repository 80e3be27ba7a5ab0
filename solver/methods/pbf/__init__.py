"""Position based fluids, the quickest method."""
