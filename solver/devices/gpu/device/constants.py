"""The numbers that the shaders share with the host, besides the solver's parameters."""

GROUP = 128  # Lanes in a workgroup.
MAX_PAGES = 64
ROW_WORDS = 42  # The room for a particle's row of neighbours. A longer row spills.
SCAN_BLOCK = 128
SUM_PARTS = 2.0**24  # A sum in fixed point divides a unit into this many parts.
GAP_SUMS, HIT_SUMS, NODE_SUMS, SURFACE_SUMS = 16, 7, 4, 4  # The sums that each of these has.
TOO_FAST = 1e30  # Stands for infinity, which fast math does not keep.
SAMPLE_CELL = 2.0  # Twice a sample's reach.
HASH_X, HASH_Y, HASH_Z, HASH_SOLID = 73_856_093, 19_349_663, 83_492_791, 2_654_435_761
