"""The liquid and the solids, as a method steps them."""

import math
from typing import NamedTuple

import numpy as np

from .access import load
from .arrays import Floats
from .cells import sort_by_cell
from .compiler import FIXED_POINT, parallel, prange
from .neighbours import NeighbourSearch, Pairs
from .solids.assembly import Solids
from .solids.contacts import Contacts
from .state import Particles
from .units import Units
from .vectors import dot

_LEAST_DEPTH = 4.0


class Neighbourhood(NamedTuple):
    """What every particle has round it at the start of a step."""

    pairs: Pairs
    contacts: Contacts
    density: Floats  # (n,) ρ_i = Σ_j W_ij + Σ_s λ_is; 1 at rest

    def compression(self) -> float:
        """The mean of max(ρ − 1, 0)."""
        return _sum_excess(self.density) / FIXED_POINT / len(self.density)


class World:
    def __init__(self, units: Units, particles: Particles, solids: Solids) -> None:
        self.units, self.particles, self.solids = units, particles, solids
        self._search = NeighbourSearch()
        self.pace = self.measure_pace()

    def heights(self) -> Floats:
        """Each particle's place against gravity."""
        return np.einsum("ia,a->i", self.particles.position[:, :3], self.units.up)

    def measure_pace(self) -> float:
        """The liquid's typical speed: √(g·depth) and the spread of velocities, in quadrature.

        The depth is that of a pool whose particles are as spread in height as these. Pressure makes
        particles vibrate at about this many radians a second, even when nothing flows.
        """
        depth = max(math.sqrt(12) * float(self.heights().std()), _LEAST_DEPTH)
        spread = float(self.particles.velocity[:, :3].var(axis=0, dtype=float).sum())
        return math.sqrt(self.units.weight * depth + spread)

    def top_speed(self) -> float:
        """Of the fastest particle or solid; infinite if any has blown up."""
        return max(_top_speed(self.particles.velocity), self.solids.top_speed())

    def survey(self) -> Neighbourhood:
        """Sort the particles by cell, and find their neighbours, contacts and densities."""
        half, particles = self.units.half_tank, self.particles
        order, cells = sort_by_cell(particles.position, -half, half)
        particles.reorder(order)
        pairs, density = self._search.find(particles.position, cells)
        contacts = self.solids.contacts(particles.position)
        density += contacts.wall[:, 3]
        return Neighbourhood(pairs, contacts, density)


@parallel
def _top_speed(velocity: Floats) -> float:
    top = 0.0
    for i in prange(len(velocity)):
        square = dot(load(velocity, i), load(velocity, i))
        top = max(top, math.inf if math.isnan(square) else square)
    return math.sqrt(top)


@parallel
def _sum_excess(density: Floats) -> int:
    excess = 0
    for i in prange(len(density)):
        excess += int(max(density[i] - 1, 0.0) * FIXED_POINT)
    return excess
