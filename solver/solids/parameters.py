"""This folder's numerical parameters, in the form that `definitions/parameters.py` describes."""

# Derived: the cubic spline, integrated over a plane through its centre.
KERNEL_PLANE_INTEGRAL = 0.7
# The Poisson disks' least and greatest radius, in spacings. Coarse samples make a curved wall grip.
# Calibrated: `sampling`, `drag`.
SAMPLE_RADII = (1 / 3, 1 / 2)
# The area past which a solid's radius grows, so that a landscape stays cheap. Chosen.
SAMPLE_AREA_IN_RADII = 2e5
# A body's least density, over the liquid's. Derived: about that of air in water.
MIN_BODY_DENSITY = 1e-3
# The winding number in a hole. Derived: it is a half there, 0 outside and 1 inside.
HOLE_WINDING = (0.2, 0.75)
# A hole is damage if it has less than this of its shell's area, and of 3V/A as its radius.
# Derived: the radius of a long pipe's end is 0.67 of that.
SMALL_HOLE_AREA, SMALL_HOLE_RADIUS = 0.025, 0.55
# Of a sheet seen from above: the share that faces one way, and a landscape's of its area. Chosen.
SINGLE_LAYER, GROUND_FLATNESS = 0.7, 0.6
# How far a part that is dragged in Live goes in a frame, at most. Chosen.
MAX_DRAG = 3.0
# The size that a thin body is stretched to, flat enough to float level. Calibrated: `planks`.
THICKENED_BODY = (2.2, 4.0, 4.0)
