"""What the stages of one step share."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ...definitions.arrays import Flags, Floats
from ...model.particles import Particles, State
from ...solids.boundaries import Boundaries
from ..interface import Conditions, MoveSolids
from ..step import BaseStep
from .boundaries.coupling import BodyContacts, find_body_contacts
from .neighbourhood import Neighbourhood, NeighbourUpdater


class Step(BaseStep):
    near: Neighbourhood  # from the neighbour update on, if there is liquid

    def __init__(
        self,
        conditions: Conditions,
        particles: Particles,
        boundaries: Boundaries,
        neighbours: NeighbourUpdater,
        memory: State,
        move_solids: MoveSolids,
    ) -> None:
        super().__init__(conditions, boundaries, memory, move_solids)
        self.particles = particles
        self.neighbours = neighbours
        self.active = np.ones(len(particles), np.bool_)
        self.elapsed: Floats | float = self.dt  # seconds since the active ones last were; or (n,)
        self.displacement: Floats | None = None  # (n, 4) for the advection to add to v·dt
        self.scratch: dict[str, Any] = {}  # from one stage to a later one

    @property
    def interval(self) -> float:
        """The seconds for which a force acts that needs all particles active; 0 if not now."""
        return self.conditions.every(self.method.sync_period(self.dt))

    @cached_property
    def fluid(self) -> Floats:
        """Each sorted particle's row (n, 4) of `Materials.table`, or one row if all are alike."""
        table = self.units.materials.table
        return table.take(self.particles.source, axis=0) if self.units.materials.is_mixed else table

    @cached_property
    def is_ghost(self) -> Flags:
        """Which sorted particles (n,) are ghosts. Those meet no solid, and have no constraint."""
        return self.particles.source == self.units.materials.ghost

    @cached_property
    def bodies(self) -> BodyContacts:
        """The contacts with free bodies, at the step's start."""
        return find_body_contacts(self.particles.position, self.near.contacts, self.solids)

    @cached_property
    def is_coupled(self) -> Flags:
        """Which particles (n,) have a contact with a free body."""
        is_coupled = np.zeros(len(self.particles), np.bool_)
        is_coupled[self.bodies.particle] = True
        return is_coupled


Stage = Callable[[Step], None]


def borrows_lane(**uses: str) -> Callable[[Stage], Stage]:
    """Declare whose fourth lane a stage overwrites, and with what.

    A neighbour's row then brings that value along, in one load. No stage may read what another
    left there. A test holds every stage to both rules.
    """

    def declare(stage: Stage) -> Stage:
        vars(stage)["borrowed_lanes"] = uses
        return stage

    return declare
