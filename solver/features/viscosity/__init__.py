"""Implicit viscosity, for thick liquids."""
