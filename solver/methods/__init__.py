"""The ways to solve for pressure."""
