"""The particle solver. It knows neither Blender nor files.

The modules here are its public face, in SI units. Its folders work in solver units, which
`model/units.py` defines. `settings`, `parts` and `scene` need only NumPy.
"""
