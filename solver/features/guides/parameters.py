"""The numerical parameters of guides."""

# With V = |speed| + √(g·size): the rate at which a guide draws velocities, over V/size, and the
# speed of its pull, over V. Calibrated: `helix`, `letters`.
GUIDE_RATE, GUIDE_PULL = 3.0, 0.5
# The share of its reach from which it fades. Chosen.
GUIDE_FADING = 0.7
# The share of a shape that may stay empty, so that a full one draws no drops. Chosen.
GUIDE_SLACK = 0.01
# The most nodes of its grid, and of the one that is made anew on each frame. Chosen.
GUIDE_NODES, GUIDE_DRAWING_NODES = 1_000_000, 40_000
