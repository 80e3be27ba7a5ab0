"""The liquid's mesh: `building.py` says how the other files make it."""
