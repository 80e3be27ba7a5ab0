"""Vorticity confinement, which keeps swirls alive."""
