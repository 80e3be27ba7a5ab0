"""Inflows, which pour new liquid in."""
