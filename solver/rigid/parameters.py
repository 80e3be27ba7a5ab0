"""The numerical parameters of rigid bodies. Those of Rapier's world and shapes are with them."""

# A motor's gain, in 1/s: so high that only its greatest force limits it. Chosen.
MOTOR_GAIN = 1e6
# How far a deforming obstacle moves before bodies meet its new shape. Chosen.
RESHAPE_DISTANCE = 0.25
# The speed, over √(g·spacing), at which a body that starts deactivated wakes. Chosen.
WAKING_SPEED = 0.01
# In metres, between its bounds and those of a body that moves. Derived: Bullet widens each box by
# its margin of 0.04 and by 0.02.
WAKING_GAP = 0.12
# A liquid with more than this share in a vessel was put there, and does not lie round it. Chosen.
HELD_SHARE = 0.3
