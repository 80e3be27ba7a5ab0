"""The liquid's friction on solids, and its adhesion to them."""
