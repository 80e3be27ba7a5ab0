"""The colour that the liquid under a vertex lets through.

Cycles cannot give a volume a mesh's attributes, so the surface has to carry that colour.
"""

import math

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints, rows_of
from ....solver.features.tracers.pigments import BANDS
from ....solver.geometry.mesh import Mesh
from ....solver.numerics.neighbours.points import PointGrid, key_at, run_beside
from ....solver.numerics.simd.access import load, load_lanes, store
from ....solver.numerics.simd.compiler import parallel, prange, routine, signed
from ....solver.numerics.simd.vectors import WIDTH, Vec, dot, lane_of, length, single, zero_lanes
from ..liquid import FrameLiquid
from .fans import Fans, gradients

_DEPTHS = 6  # The liquid under a vertex is read at so many depths.
_FULL = 25.0  # From this Σ count·(4 − r²)² a place is in the liquid. In the bulk it is about 61.
_PIGMENTS, _COUNT = 3, 7  # A cell's sums have its position, and then these, from these lanes on.


def absorbed(liquid: FrameLiquid, number: int, mesh: Mesh) -> Floats:
    """Return one liquid's pigments (v, 4) along each inward normal, over the size of all."""
    found = np.zeros((len(mesh.vertices), 4), np.float32)
    if len(found):
        whole = liquid.whole
        # Each cell's particles are read as one point, which is eight times as quick.
        summed = np.zeros((len(whole.grid.key) - 1, WIDTH), np.float32)
        _sum_cells(whole.grid, whole.order, liquid.all_pigments, whole.is_of(number), summed)
        summed = summed[summed[:, _COUNT] > 0]
        centres = rows_of(summed[:, :3] / summed[:, _COUNT:])
        order, cells = PointGrid.of(centres, liquid.units.half_tank)
        fans = Fans.of(mesh.triangles, len(found))
        inward = -gradients(mesh.vertices, fans, np.arange(len(found)))
        _sum_along(cells, summed[order], mesh.vertices, inward, math.cbrt(len(whole.order)), found)
    return found


@parallel
def _sum_cells(
    grid: PointGrid, order: Ints, pigments: Floats, is_own: Flags, summed: Floats
) -> None:
    """Sum the positions, the pigments and the count of each cell's own particles."""
    for cell in prange(len(summed)):
        for i in range(grid.start[cell], grid.start[signed(cell) + 1]):
            if is_own[i]:
                store(summed, cell, load(summed, cell) + load(grid.position, i))
                for band in range(BANDS):
                    summed[cell, _PIGMENTS + band] += pigments[order[i], band]
                summed[cell, _COUNT] += 1


@parallel
def _sum_along(
    cells: PointGrid, summed: Floats, starts: Floats, ways: Floats, size: float, found: Floats
) -> None:
    """Write ∫ c(start + s·size·way) ds from 0 to 1, for the pigments c, most finely at first."""
    for i in prange(len(starts)):
        path = load(ways, i) * (size / (length(load(ways, i)) + 1e-20))
        for depth in range(_DEPTHS):
            at = load(starts, i) + path * ((depth + 0.6) / _DEPTHS) ** 2
            _add_at(cells, summed, at, (2 * depth + 1) / _DEPTHS**2, found[i])


@routine
def _add_at(cells: PointGrid, summed: Floats, at: Vec, share: float, found: Floats) -> None:
    """Add a `share` of the mean pigments round a point, which may lie outside the grid.

    That is Σ_j w_j P_j / max(Σ_j w_j n_j, _FULL), over the cells j that hold n_j particles with
    pigments P_j in all. The weight is w = (4 − r²)², with r in spacings.
    """
    key = key_at(cells, at)
    rounded = single(at)
    sums = zero_lanes()
    for run in range(9):
        for j in run_beside(cells, key, run):
            away = rounded - load(cells.position, j)
            left = max(np.float32(4) - dot(away, away), np.float32(0))
            sums += load_lanes(summed, j) * (left * left)
    for band in range(BANDS):
        found[band] += share * lane_of(sums, _PIGMENTS + band) / max(lane_of(sums, _COUNT), _FULL)
