"""The reference dam break, in metres."""

TANK = (3.2, 1.0, 1.6)
WATER = (1.2, 1.0, 0.6)
SPACING = 0.02
SOUND_SPEED = 35.0  # m/s, for WCSPH
