"""Where unlike liquids meet: what a particle needs to know of its neighbours' liquids.

Every particle has the same volume, and only its mass differs. So the density that the pressure
keeps is a number density, which has no jump at an interface (Solenthaler & Pajarola 2008).
"""

import numpy as np

from ...definitions.arrays import Floats
from ...devices.cpu.step import Step
from ...model.materials import TENSION
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.simd.access import gather, load, load_lanes, store
from ...numerics.simd.compiler import formula, parallel, prange
from ...numerics.simd.matrices import Matrix, outer, plus_identity, scaled
from ...numerics.simd.vectors import (
    WIDTH,
    Vec,
    lane_of,
    length,
    minimum,
    squared,
    total,
    zero_lanes,
    zero_vecs,
)

# The columns after ∇σ.
LEAST_MASS, MEAN_INVERSE_MASS = 3, 4


def find_interfaces(step: Step) -> None:
    """Leave the pressure solve an array (n, 5), which has no rows if all the liquid is alike."""
    found = np.empty((len(step.particles) * step.materials.is_mixed, 5), np.float32)
    if len(found):
        _sum_over_neighbours(step.particles.position, step.near.pairs, step.fluid, found)
    step.scratch["interfaces"] = found


@parallel
def _sum_over_neighbours(position: Floats, pairs: Pairs, fluid: Floats, found: Floats) -> None:
    """Find ∇σ = Σ_j (σ_j − σ_i) ∇W_ij, the least m_j, and the mean of 1/m_j by |∇W_ij|²."""
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i, tension_i = load(position, i), fluid[i, TENSION]
        lightest = zero_lanes() + np.inf
        gradient = zero_vecs()
        norms, weighted = zero_lanes(), zero_lanes()
        for k in row_of(row, i):
            slope_ij = (x_i - gather(position, other, k)[0]) * load_lanes(slope, k)
            fluid_j, tension_j = gather(fluid, other, k)
            inverse_mass_j, mass_j = fluid_j.x, fluid_j.y
            gradient += slope_ij * (tension_j - tension_i)
            lightest = minimum(lightest, mass_j)
            norms += squared(slope_ij)
            weighted += squared(slope_ij) * inverse_mass_j
        least = lane_of(lightest, 0)
        for lane in range(1, WIDTH):
            least = min(least, lane_of(lightest, lane))
        store(found, i, total(gradient))
        found[i, LEAST_MASS] = least
        found[i, MEAN_INVERSE_MASS] = total(weighted) / (total(norms) + 1e-20)


@formula
def tension_stress(gradient: Vec, impulse: float) -> Matrix:
    """Return impulse·|∇σ| (n ⊗ n − I/3) for n along ∇σ, signed as a pressure (Hu & Adams 2006).

    So the tension between two liquids is the difference of their own, which is Antonov's rule.
    """
    size = length(gradient)
    along = plus_identity(outer(gradient, gradient / (size + 1e-20)), -size / 3)
    return scaled(along, impulse)
