"""The numerical parameters of adhesion to solids."""

# The acceleration of a film towards a solid, in m/s², at a Clinging of 1.
# Calibrated: `test_a_film_clings_to_a_ceiling_only_if_told_to`.
ADHESION = 2 * 9.81
# Adhesion is full at 1 − ρ and at |∇λ| of one over these.
# Calibrated: `test_a_film_clings_to_a_ceiling_only_if_told_to`.
ADHESION_DEFICIT_GAIN, ADHESION_PROXIMITY_GAIN = 10, 3
