"""The numerical parameters of the open sea."""

# The least depth and width of a patch. Chosen.
SEA_LEAST_DEPTH, SEA_LEAST_WIDTH = 4, 16
# The height over the length at which a wave breaks. Paper: Michell (1893).
SEA_BREAKING = 0.142
# The shortest wave that the particles are given. The display adds the rest. Chosen.
SEA_SHORTEST_WAVE = 14.0
# The most waves that they are given, and the share of the energy that is enough. Chosen.
SEA_MOST_WAVES, SEA_ENERGY_KEPT = 2000, 0.997
# The greatest RMS slope of them all. Derived: that of a wave that breaks.
SEA_MOST_SLOPE = 0.32
# Nodes along the shortest wave. Chosen.
SEA_NODES_A_WAVE = 6
# The radians of the fastest wave for which those nodes hold. Chosen.
SEA_PHASE_SPAN = 0.6
# Iterations for a rest position. Each cuts the error by the waves' slope. Chosen.
SEA_INVERSIONS = 3
# Layers of ghosts. Derived: they reach as far as the kernel, but for a thousandth of its weight.
SEA_GHOST_LAYERS = 2
# How far liquid may get among the ghosts before it is removed. Chosen.
SEA_STRAY = 1.2
# The relaxation zone's width over the patch's, and its damping at the side over √(g/width).
# Calibrated: `open_sides`.
SEA_ZONE_SHARE, SEA_DAMPING = 0.2, 3.0
# The level is measured this far over and under the surface. Derived: four layers of the lattice.
SEA_LEVEL_LAYER = 3.666
# The level's tolerance, and the share of any further error that is mended while a long wave crosses
# the patch. Calibrated: `sea_level`.
SEA_LEVEL_TOLERANCE, SEA_LEVEL_RATE = 0.04, 1.0
# A body's damping beyond the patch, over √(g·size). Chosen.
SEA_BODY_DAMPING = 0.1
# The most samples of its hull. Chosen.
SEA_BODY_SAMPLES = 2000

# Half the space that its patch can travel in. Derived: float32 is then a thousandth of a spacing.
SEA_HALF_SPACE = 10_000.0
# How far waves may carry the patch, over its size. Obstacles past that are left out. Chosen.
SEA_REACH = 0.25
