"""The numerical parameters of rigid bodies and their contacts."""

from ..definitions.parameters import BREAKING_TIME

# The size by which Rapier scales its tolerances, and the overlap that it allows.
# Calibrated: `stack`.
RIGID_LENGTH_UNIT, RIGID_ALLOWED_OVERLAP = 10.0, 0.01
# The frequency in Hz and the damping ratio of contacts, between bodies and with still solids.
# Calibrated: `stack`.
CONTACT_SPRING, STATIC_CONTACT_SPRING = (120.0, 10.0), (240.0, 10.0)
# The least substeps, and the most g·dt² in one.
# Calibrated: `test_a_dry_stack_stands_through_pbfs_long_steps`.
RIGID_MIN_SUBSTEPS, RIGID_MAX_FALL = 4, 7e-4
# The longest substep, in seconds, while a joint can break: short beside BREAKING_TIME. Chosen.
BREAKING_SUBSTEP = BREAKING_TIME / 4
# A motor's gain, in 1/s: so high that only its greatest force limits it. Chosen.
MOTOR_GAIN = 1e6
# How far a deforming obstacle moves before bodies meet its new shape. Chosen.
RESHAPE_DISTANCE = 0.25
# How far a body may start through a side of the tank and still be pushed back in. Chosen.
WALL_OVERLAP = 0.1
# The speed, over √(g·spacing), at which a body that starts deactivated wakes. Chosen.
WAKING_SPEED = 0.01
# In metres, between its bounds and those of a body that moves. Derived: Bullet widens each box by
# its margin of 0.04 and by 0.02.
WAKING_GAP = 0.12
# A liquid with more than this share in a vessel was put there, and does not lie round it. Chosen.
HELD_SHARE = 0.3
