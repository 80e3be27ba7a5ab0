"""The neighbour update: each particle's neighbours, its contacts with solids, and its density."""

from typing import NamedTuple

from ...definitions.arrays import Flags, Floats, Ints
from ...model.particles import Particles
from ...numerics.neighbours.cells import Cells, sort_by_cell
from ...numerics.neighbours.search import NeighbourSearch, Pairs
from ...numerics.simd.compiler import FIXED_POINT, parallel, prange
from ...solids.boundaries import Boundaries
from ...solids.placement import Motion
from .boundaries.contacts import Contacts, ContactSearch, boundary_share
from .boundaries.partitions import drop_parted_pairs, inactive_behind
from .sorting import reorder


class Neighbourhood(NamedTuple):
    """What every active particle has round it at the start of a step. The others get nothing."""

    pairs: Pairs
    contacts: Contacts
    density: Floats  # (n,) ρ_i = Σ_j W_ij + Σ_s λ_is; 1 at rest
    cells: Cells
    compression: float  # the mean of max(ρ − 1, 0)


class NeighbourUpdater:
    def __init__(self, boundaries: Boundaries, half_tank: Floats) -> None:
        self._half_tank = half_tank
        self._search = NeighbourSearch()
        self.contact_search = ContactSearch(boundaries, half_tank)
        self._cells: Cells
        self._sorted_ids: Ints | None = None

    def sort(self, particles: Particles, may_keep_cells: bool = False) -> None:
        """Sort by cell. The last step's cells can miss only pairs whose weight is next to 0."""
        # Adding or removing particles replaces `id`.
        if not (may_keep_cells and self._sorted_ids is particles.id):
            order, self._cells = sort_by_cell(particles.position, -self._half_tank, self._half_tank)
            reorder(particles, order)
            self._sorted_ids = particles.id

    def update(
        self, position: Floats, active: Flags, solids: Motion, touching: Flags | None = None
    ) -> Neighbourhood:
        """Search round the positions (n, 4) last sorted. The pairs last until the next call.

        Only those that are `touching` get contacts, if that is given.
        """
        pairs, density = self._search.find(position, self._cells, active)
        touching = active if touching is None else touching
        contacts = self.contact_search.find(position, solids, touching)
        if len(solids.boxes) > 2:
            drop_parted_pairs(position, contacts, contacts, pairs, density)
            if not active.all():
                behind = inactive_behind(position, contacts, pairs, active)
                theirs = self.contact_search.find(position, solids, behind)
                drop_parted_pairs(position, contacts, theirs, pairs, density)
        compression = _add_boundary_density(contacts.total, density) / FIXED_POINT / len(density)
        return Neighbourhood(pairs, contacts, density, self._cells, compression)

    def release(self) -> None:
        """Give back the pairs' memory, and drop the cells, which a resumed bake would lack."""
        self._search.release()
        self._sorted_ids = None


@parallel
def _add_boundary_density(boundary: Floats, density: Floats) -> int:
    """Add `Contacts.total`'s λ to the densities. Returns Σ_i max(ρ_i − 1, 0), in fixed point."""
    excess = 0
    for i in prange(len(density)):
        density[i] += boundary_share(boundary, i)
        excess += int(max(density[i] - 1, 0.0) * FIXED_POINT)
    return excess
