"""The liquid and the solids, as a method steps them."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..backend.interface import UnstableError
from ..definitions.arrays import Flags, Floats, Ints
from ..model.particles import Particles
from ..model.units import Units
from ..neighbours.cells import Cells, sort_by_cell
from ..neighbours.search import NeighbourSearch, Pairs
from ..rigid.system import Solids
from ..settings import DomainSettings
from ..simd.access import load, store
from ..simd.compiler import FIXED_POINT, parallel, prange, serial
from ..simd.vectors import dot, double, length, vec
from ..stepping.inflows import Flows
from .boundaries.contacts import Contacts
from .boundaries.coupling import Motion

BEAT = 4  # Steps. Once in so many, every particle is active.
_LIVELY = 0.15  # Of the pace.
_LEAST_DEPTH = 4.0
_COLUMN = 2.0
_MOST_STEPS_A_FRAME = 200_000


class Neighbourhood(NamedTuple):
    """What every particle has round it at the start of a step."""

    pairs: Pairs
    contacts: Contacts
    density: Floats  # (n,) ρ_i = Σ_j W_ij + Σ_s λ_is; 1 at rest
    cells: Cells
    active: Flags  # (n,)
    compression: float  # the mean of max(ρ − 1, 0)


class World:
    def __init__(
        self, settings: DomainSettings, units: Units, particles: Particles, solids: Solids
    ) -> None:
        self.settings, self.units, self.particles, self.solids = settings, units, particles, solids
        self.ticks = 0  # steps taken
        self.caution = 1.0  # times the steps that seem needed
        self.flows: Flows | None = None
        self.search = NeighbourSearch()
        self.take_stock()

    def take_stock(self) -> None:
        """Measure what changes slowly enough to be known once a frame."""
        self._sorted: tuple[Ints, Cells] | None = None  # A resumed bake has none either.
        self.depth, height, self.flow = _LEAST_DEPTH, _LEAST_DEPTH, 0.0
        if len(self.particles):
            axes = np.linalg.svd(self.units.up[None])[2]
            depth, spread, self.flow = _measure(
                self.particles.position, self.particles.velocity, axes
            )
            # The height is that of a pool whose particles are as spread as these.
            self.depth, height = max(depth, _LEAST_DEPTH), max(math.sqrt(12) * spread, _LEAST_DEPTH)
        # The liquid's typical speed: that of waves, of ripples and of its flow, in quadrature.
        # Pressure makes particles vibrate at about this many radians a second.
        self.pace = math.sqrt(self.units.weight * height + self.ripple_speed**2 + self.flow**2)

    @property
    def ripple_speed(self) -> float:
        """That of capillary waves one spacing long."""
        return math.sqrt(2 * math.pi * self.units.tension)

    @property
    def liveliness(self) -> float:
        """From 0 for still liquid to 1 for a flow that hides small tremors."""
        return min(self.flow / (_LIVELY * self.pace + 1e-9), 1.0)

    def heights(self) -> Floats:
        """Each particle's place against gravity."""
        return np.einsum("ia,a->i", self.particles.position[:, :3], self.units.up)

    def top_speed(self) -> float:
        """Of the fastest particle or solid; infinite if any has blown up."""
        poured = self.flows.top_speed if self.flows else 0.0
        return max(_top_speed(self.particles.velocity), self.solids.top_speed(), poured)

    def step_within(self, seconds: float, rate: float) -> float:
        """The longest step that divides `seconds` evenly, at `rate` steps a second or more."""
        if not seconds * rate <= _MOST_STEPS_A_FRAME:
            raise UnstableError
        return seconds / max(math.ceil(seconds * rate * self.caution), 1)

    def survey(
        self, choose: Callable[[], Flags] | None = None, is_glance: bool = False
    ) -> Neighbourhood:
        """Sort the particles by cell, and find their neighbours, contacts and densities.

        `choose` is called after sorting, and says which are active. The others get nothing.
        A glance, for a step on which few are, keeps the last step's cells. It can miss a pair that
        came within the support in that one step, whose weight is still next to nothing.
        """
        half, particles = self.units.half_tank, self.particles
        if not (is_glance and self._sorted and self._sorted[0] is particles.id):
            order, cells = sort_by_cell(particles.position, -half, half)
            particles.reorder(order)
            self._sorted = particles.id, cells  # Adding or removing particles replaces `id`.
        cells = self._sorted[1]
        active = choose() if choose else np.ones(len(particles), np.bool_)
        pairs, density = self.search.find(particles.position, cells, active)
        contacts = self.solids.contacts(particles.position, active)
        excess = _add_walls(contacts.wall, density) / FIXED_POINT / len(density)
        if self.ticks % BEAT == 0:
            self.solids.seep(pairs, contacts, particles.position, particles.pressure)
        return Neighbourhood(pairs, contacts, density, cells, active, excess)

    def move(self, dt: float, motion: Motion, shift: Floats, longest: float = 0.0) -> None:
        """End a step: move the solids, and the particles by v·dt and up to `longest` of `shift`.

        `shift` (n, 4) becomes the new array of positions.
        """
        particles = self.particles
        if self.flows:
            self.flows.steer(particles, dt)
        _advect(particles.position, particles.velocity, dt, shift, longest)
        self.solids.finish_step(dt, motion, particles.position, shift, particles.velocity)
        particles.position = shift
        self.ticks += 1


@serial
def _measure(position: Floats, velocity: Floats, axes: Floats) -> tuple[float, float, float]:
    """The liquid's thickness round the average particle; the RMS spread of heights; of velocities.

    `axes` (3, 3) has the vertical first. Spray adds no thickness. Columns are counted in a table
    that wraps round, in which few meet, as there are far fewer of them than particles.
    """
    count = len(position)
    columns, stacked, height, heights = np.zeros(4 * count + 1, np.int32), 0, 0.0, 0.0
    drift, speeds = vec(0.0, 0.0, 0.0), 0.0
    for i in range(count):
        x_i, v_i = double(load(position, i)), double(load(velocity, i))
        a, b = dot(x_i, load(axes, 1)) / _COLUMN, dot(x_i, load(axes, 2)) / _COLUMN
        column = (math.floor(a) * 1_000_003 + math.floor(b)) % len(columns)
        stacked += 2 * columns[column] + 1
        columns[column] += 1
        z = dot(x_i, load(axes, 0))
        height, heights, drift, speeds = (
            height + z,
            heights + z * z,
            drift + v_i,
            speeds + dot(v_i, v_i),
        )
    spread = math.sqrt(max(heights / count - (height / count) ** 2, 0.0))
    flow = math.sqrt(max(speeds / count - dot(drift, drift) / count**2, 0.0))
    return stacked / count / _COLUMN**2, spread, flow


@parallel
def _advect(position: Floats, velocity: Floats, dt: float, shift: Floats, longest: float) -> None:
    for i in prange(len(position)):
        end = load(position, i) + load(velocity, i) * dt
        if longest:
            end += load(shift, i) * (longest / max(length(load(shift, i)), longest))
        store(shift, i, end)


@parallel
def _top_speed(velocity: Floats) -> float:
    top = 0.0
    for i in prange(len(velocity)):
        square = dot(load(velocity, i), load(velocity, i))
        top = max(top, math.inf if math.isnan(square) else square)
    return math.sqrt(top)


@parallel
def _add_walls(wall: Floats, density: Floats) -> int:
    """Returns Σ_i max(ρ_i − 1, 0), in fixed point."""
    excess = 0
    for i in prange(len(density)):
        density[i] += wall[i, 3]
        excess += int(max(density[i] - 1, 0.0) * FIXED_POINT)
    return excess
