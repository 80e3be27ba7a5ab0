"""Liquids that differ in density, viscosity or tension: their interfaces, and films between."""
