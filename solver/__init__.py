"""The particle solver. It knows neither Blender nor files.

`settings` and `scene` are in SI units and need only NumPy. The rest works in solver units, which
`units` defines.
"""
