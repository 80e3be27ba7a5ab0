"""The numerical parameters of the wave maker and its absorber."""

# The most of the tank that the absorber takes.
# Calibrated: `test_the_wave_maker_gives_its_height_and_period`.
ABSORBER_MAX_SHARE = 0.35
# Its damping at the wall, over ω. Calibrated: `test_the_wave_maker_gives_its_height_and_period`.
ABSORBER_DAMPING = 2.0

# The share that the piston adds to linear theory's stroke, times the wavelength; and the most.
# Without it, waves are 5 % low at 100 spacings long, and 11 % from 50 down.
# Calibrated: `travelling_wave`.
PISTON_SHORTFALL, MAX_PISTON_SHORTFALL = 5.0, 0.1
