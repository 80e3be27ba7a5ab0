"""The numerical parameters of force fields."""

# The shear waves that a turbulence field sums. Chosen.
TURBULENCE_MODES = 8
# Their first wave number and its increment, and the angle from one's direction to the next. Chosen.
TURBULENCE_WAVE_NUMBERS, TURBULENCE_ANGLE = (3, 0.4), 2.4
# The multiples of that angle which give each its polarisation and its phase. Chosen.
TURBULENCE_POLARISATION, TURBULENCE_PHASE = 5, 7
