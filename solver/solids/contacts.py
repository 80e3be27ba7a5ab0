"""What each particle feels of the solids.

Forces between a particle and a sample act along the line between them, so all of a solid's samples
sum to one contact: a density λ and its gradient. The pressure sweeps never visit a sample.
"""

from typing import NamedTuple

import numpy as np

from ..access import load, store
from ..arrays import Floats, Ints
from ..compiler import helper, parallel, prange, serial, signed
from ..smoothing import layer
from ..vectors import Vec, single, vec
from .placement import BLOCK, TANK, Placement, box_round, list_nearby, overlaps, to_local, turned
from .samples import REACH, Samples, boundary_density


class Contacts(NamedTuple):
    touched: Ints  # (n,) how many solids each particle feels
    solid: Ints  # (n, slots)
    gradient: Floats  # (n·slots, 4) ∇λ, which points into the solid, and λ
    wall: Floats  # (n, 4) the sum of each particle's gradients


class ContactSearch:
    """Remembers how many solids one particle has touched at once, and makes room for that many."""

    def __init__(self, samples: Samples, half_tank: Floats) -> None:
        self._samples, self._half_tank, self._slots = samples, half_tank, 1

    def find(self, position: Floats, placement: Placement) -> Contacts:
        count = len(position)
        while True:
            contacts = Contacts(
                np.empty(count, np.int32),
                np.empty((count, self._slots), np.int32),
                np.empty((count * self._slots, 4), np.float32),
                np.empty((count, 4), np.float32),
            )
            most = _find(position, self._half_tank, self._samples, placement, contacts)
            if most <= self._slots:
                return contacts
            self._slots = most


@helper
def _wall_pair(x: float, half: float) -> tuple[float, float]:
    """The share of the kernel that two facing walls leave to liquid, and the walls' dλ/dx."""
    below, below_slope = layer(2 * (half + x))
    above, above_slope = layer(2 * (half - x))
    return 1 - below - above, 2 * (below_slope - above_slope)


@helper
def _tank_density(point: Vec, half: Vec) -> tuple[float, Vec]:
    """The sum over endlessly fine samples on the tank's walls, so that a tank's size is free.

    λ = 1 − Π (1 − λ_axis), which counts the space behind an edge or a corner once.
    """
    x, dx = _wall_pair(point.x, half.x)
    y, dy = _wall_pair(point.y, half.y)
    z, dz = _wall_pair(point.z, half.z)
    return 1 - x * y * z, vec(dx * y * z, x * dy * z, x * y * dz)


@helper
def _record(contacts: Contacts, i: int, solid: int, density: float, gradient: Vec) -> None:
    slots, slot = contacts.solid.shape[1], contacts.touched[i]
    contacts.touched[i] += 1
    store(contacts.wall, i, load(contacts.wall, i) + gradient)
    contacts.wall[i, 3] += density
    if slot < slots:
        contacts.solid[i, slot] = solid
        store(contacts.gradient, i * slots + slot, gradient)
        contacts.gradient[i * slots + slot, 3] = density


@parallel
def _find(
    position: Floats, half_tank: Floats, samples: Samples, placement: Placement, contacts: Contacts
) -> int:
    most = 0
    for block in prange((len(position) + BLOCK - 1) // BLOCK):
        first = signed(block) * BLOCK
        most = max(most, _find_block(first, position, half_tank, samples, placement, contacts))
    return most


@serial
def _find_block(
    first: int,
    position: Floats,
    half_tank: Floats,
    samples: Samples,
    placement: Placement,
    contacts: Contacts,
) -> int:
    frames, boxes = placement
    last, half = min(first + BLOCK, len(position)), vec(half_tank[0], half_tank[1], half_tank[2])
    low, high = box_round(position, first, last)
    nearby = np.empty(len(boxes) // 2, np.int64)
    solids, most = list_nearby(boxes, low - REACH, high + REACH, nearby), 0
    for i in range(first, last):
        x_i = load(position, i)
        contacts.touched[i] = 0
        contacts.wall[i] = 0
        if min(half.x - abs(x_i.x), half.y - abs(x_i.y), half.z - abs(x_i.z)) < REACH:
            density, gradient = _tank_density(x_i, half)
            _record(contacts, i, TANK, density, gradient)
        for each in range(solids):
            solid = nearby[each]
            if overlaps(boxes, solid, x_i - REACH, x_i + REACH):
                local = single(to_local(frames, solid, x_i))
                density, local_gradient = boundary_density(samples, solid, local)
                if density > 0:
                    _record(contacts, i, solid, density, turned(frames, solid, local_gradient))
        most = max(most, contacts.touched[i])
    return most
