"""The numerical parameters of inflows."""

# How far ahead of an inflow the liquid is held to its speed.
# Calibrated: `test_an_inflow_raises_the_level_by_its_litres_also_under_water`.
NOZZLE_FRONT = 1.3
# The stretch behind it in which liquid is kept from flowing in.
# Calibrated: `test_an_inflow_raises_the_level_by_its_litres_also_under_water`.
NOZZLE_BACK, NOZZLE_END = -0.4, -0.9
# New particles' random offset. A perfect lattice would stack up where it lands. Chosen.
EMISSION_JITTER = 0.03
# The share of the tank's room at which inflows pause.
# Calibrated: `test_an_inflow_stops_when_the_tank_is_full`.
FULL_TANK = 0.97
# The most of the tank that solids count as taking, since they may overlap. Chosen.
MAX_SOLID_SHARE = 0.9
# Air is a place this far from every particle, and from every wall.
# Calibrated: `test_a_tap_in_a_sealed_flask_pauses`.
AIR_RADIUS, AIR_CLEARANCE = 1.15, 0.5
# The density at which an inflow gives up on a body that seals it in. Below the second, a place is
# at a wall, and is left out of that. Chosen.
BLOCKED_DENSITY, BULK_DENSITY = 1.03, 0.97
# The share by which the liquid may grow before air is looked for again. Chosen.
BLOCKED_GROWTH = 0.02
# An inflow coats the solids that fill this share of it, if so much of its surface is clear. Chosen.
WRAPPED_SHARE, WRAPPING_SHARE = 0.5, 0.6
# A coat's least pitch, its gap to the solid, and the room that a new particle in it needs.
# Derived: disks that far apart cover about a square spacing each.
COAT_PITCH, COAT_GAP, COAT_ROOM = 0.85, 0.5, 0.95

# The most of a tank that inflows are expected to fill, given a way out. Chosen.
DRAINED_SHARE = 0.3
