"""Outflows and the tank's open sides, which take liquid away."""
