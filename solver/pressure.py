"""The pressure projection that keeps the liquid from compressing.

Pressure impulses q ≥ 0 change a field u, of velocities or of displacements, by

    Δu_i = −Σ_j (q_i + q_j) ∇W_ij − q_i ∇λ_i,

until the compression that it causes, plus a source, is nowhere positive:

    Σ_j (u_i − u_j)·∇W_ij + u_i·∇λ_i + source_i ≤ 0.

The two operators are each other's transpose, so this is a convex problem. It is solved by Jacobi
iterations with Nesterov's momentum.
"""

import math
from typing import NamedTuple

import numpy as np

from .access import gather, load, load_lanes, store
from .arrays import Floats
from .compiler import FIXED_POINT, parallel, prange
from .neighbours import Pairs, row_of
from .solids.coupling import Links, let_bodies_answer
from .vectors import dot, no_lanes, no_vecs, total
from .world import Neighbourhood

_RELAXATION = 0.5


class Goal(NamedTuple):
    """When a solve stops."""

    tolerance: float  # on the mean error, in the units of the source
    least: int  # iterations
    most: int
    cap: float = math.inf  # on q


class Projection:
    """The operators for one arrangement of particles."""

    def __init__(self, position: Floats, near: Neighbourhood) -> None:
        self._position, self._pairs, self._wall = position, near.pairs, near.contacts.wall
        self._gain = np.empty(len(position), np.float32)
        _find_gains(position, near.pairs, self._wall, _RELAXATION, self._gain)
        self.iterations = 0

    def solve(
        self, field: Floats, source: Floats, impulse: Floats, goal: Goal, links: Links | None = None
    ) -> Floats:
        """The projected `field` (n, 4). `impulse` (n,) holds a first guess, and then the answer.

        Bodies yield through their `links`; without them, all solids are immovable.
        """
        position, pairs, wall, gain = self._position, self._pairs, self._wall, self._gain
        result, wish = np.empty_like(field), np.empty_like(impulse)
        set_fourth_lane(position, impulse)
        run, last_error = 0, math.inf
        for iteration in range(1, goal.most + 1):
            push(position, pairs, wall, field, result)
            _find_wishes(position, pairs, wall, result, source, gain, wish)
            if links is not None and len(links.particle):
                let_bodies_answer(links, position, gain, wish)
            momentum, scale = run / (run + 3), 1 / goal.tolerance
            error = _extrapolate(wish, gain, momentum, scale, goal.cap, impulse, position)
            self.iterations += 1
            if error <= FIXED_POINT * len(impulse) and iteration >= goal.least:
                break
            # Momentum that has carried past the answer starts again from nothing.
            run, last_error = run + 1 if error < last_error else 0, error
        set_fourth_lane(position, impulse)
        push(position, pairs, wall, field, result)
        return result


@parallel
def set_fourth_lane(rows: Floats, values: Floats) -> None:
    for i in prange(len(rows)):
        rows[i, 3] = values[i]


@parallel
def _find_gains(position: Floats, pairs: Pairs, wall: Floats, rate: float, gain: Floats) -> None:
    """ω / (|Σ_j ∇W_ij + ∇λ_i|² + Σ_j |∇W_ij|²): DFSPH's factor α (Bender & Koschier 2015)."""
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i, gradients, squares = load(position, i), no_vecs(), no_lanes()
        for k in row_of(row, i):
            gradient = (x_i - gather(position, other, k)[0]) * load_lanes(slope, k)
            gradients += gradient
            squares += dot(gradient, gradient)
        own = total(gradients) + load(wall, i)
        gain[i] = rate / max(dot(own, own) + total(squares), 0.1)


@parallel
def push(position: Floats, pairs: Pairs, wall: Floats, field: Floats, result: Floats) -> None:
    """result = field + Δu, for the impulses q in the fourth lane of `position`."""
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i, q_i, pushes = load(position, i), position[i, 3], no_vecs()
        for k in row_of(row, i):
            x_j, q_j = gather(position, other, k)
            pushes += (x_i - x_j) * ((q_i + q_j) * load_lanes(slope, k))
        store(result, i, load(field, i) - total(pushes) - load(wall, i) * q_i)


@parallel
def _find_wishes(
    position: Floats,
    pairs: Pairs,
    wall: Floats,
    field: Floats,
    source: Floats,
    gain: Floats,
    wish: Floats,
) -> None:
    """One Jacobi step, not yet kept from going negative: q_i + gain_i · (compression + source)."""
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i, u_i, closing = load(position, i), load(field, i), no_lanes()
        for k in row_of(row, i):
            x_ij, u_ij = x_i - gather(position, other, k)[0], u_i - gather(field, other, k)[0]
            closing += dot(x_ij, u_ij) * load_lanes(slope, k)
        excess = total(closing) + dot(u_i, load(wall, i)) + source[i]
        wish[i] = position[i, 3] + gain[i] * excess


@parallel
def _extrapolate(
    wish: Floats,
    gain: Floats,
    momentum: float,
    scale: float,
    cap: float,
    impulse: Floats,
    position: Floats,
) -> int:
    """Take the step, set the next guess ahead of it, and sum the errors times `scale`."""
    error, zero, most = 0, np.float32(0), np.float32(cap)
    ahead, weight = np.float32(momentum), np.float32(scale)
    for i in prange(len(wish)):
        q = min(max(wish[i], zero), most)
        error += int(min(abs(q - position[i, 3]) * weight / gain[i], 1e3) * FIXED_POINT)
        position[i, 3] = min(max(q + ahead * (q - impulse[i]), zero), most)
        impulse[i] = q
    return error
