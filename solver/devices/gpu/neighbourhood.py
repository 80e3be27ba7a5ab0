"""The neighbour update: the sort, each particle's contacts and neighbours, and its density."""

import math

import numpy as np

from ...definitions.arrays import Floats
from ...definitions.parameters import SUPPORT
from .device.constants import GROUP, ROW_WORDS
from .device.layouts import element_of
from .device.queue import Queue
from .particles import DeviceParticles
from .solids import DeviceSolids
from .sums import clear_counts, clear_status, groups_of, read_status, reserve_partials, scan_counts

Cells = tuple[Floats, int, int, int]

_CELLS_A_PARTICLE, _LEAST_CELLS = 2, 4096  # The longest table.
_R2_SEQUENCE = 1.32471796 ** -np.arange(1, 3)  # Its multiples spread rows evenly through a table.
_CONTACTS_AT_FIRST, _SPILL_AT_FIRST = 1 / 16, 1  # For each particle.
_CONTACTS_GROWTH = 1.2  # Each growth costs a second search.
_FOR_EACH_PARTICLE = ("stresses", "projected", "surroundings", "impulses", "terms")


class Neighbourhood:
    """Runs the search. If the contacts or the pairs run out of room, it makes more and repeats."""

    def __init__(
        self, queue: Queue, particles: DeviceParticles, solids: DeviceSolids, half_tank: Floats
    ) -> None:
        self._queue = queue
        self._particles = particles
        self._solids = solids
        self._half_tank = half_tank
        self.compression = 0.0  # the mean of max(ρ − 1, 0)
        self.couplings = 0  # contacts with free bodies
        self._contacts = 0

    def update(self) -> None:
        """Find the contacts, the neighbours and the densities of the sorted particles."""
        queue = self._queue
        count = len(self._particles)
        while True:
            self._find_contacts("position")
            queue.run("find_neighbours", count, self._cells)
            queue.run("find_total", 1, groups_of(count))
            status = read_status(queue)
            if self._contacts_fit(status) & _reserve_pairs(queue, count, status["spilled"]):
                break
        self.compression = float(status["total"][0]) / count
        queue.clear("bodies", self._solids.count)
        self._list_couplings("position")

    def touch_at(self, points: str) -> None:
        """Replace the contacts by those at the points of a buffer."""
        while True:
            self._find_contacts(points)
            if self._contacts_fit(read_status(self._queue)):
                break
        self._list_couplings(points)

    def sort(self) -> None:
        queue = self._queue
        particles = self._particles
        reserve_room(queue, len(particles))
        cells, keys = _cells_round(particles.extremes().bounds, len(particles))
        clear_counts(queue, keys, particles.stored)
        queue.run("count_particle", particles.stored, cells)
        scan_counts(queue, keys)
        queue.run("file_particle", particles.stored)
        queue.run("sort_particle", particles.stored)
        particles.stored = len(particles)
        queue.run("take_sorted", particles.stored)
        particles.changed()
        self._cells = cells

    def _find_contacts(self, points: str) -> None:
        queue = self._queue
        count = len(self._particles)
        clear_status(queue)
        queue.run("touch_tank", count, self._half_tank, position=points)
        if self._solids.count > 1:
            queue.run("touch_meshes", groups_of(count), count, position=points)

    def _contacts_fit(self, status: np.void) -> bool:
        self._contacts = int(status["contact_count"])
        self.couplings = int(status["coupling_count"])
        if self._contacts * element_of("contacts").itemsize <= self._queue.size("contacts"):
            return True
        self._queue.reserve("contacts", math.ceil(self._contacts * _CONTACTS_GROWTH))
        return False

    def _list_couplings(self, points: str) -> None:
        """List the contacts with free bodies, sorted by body, and find their Jacobians."""
        if not self.couplings:
            return
        queue = self._queue
        count = len(self._particles)
        solids = self._solids.count
        block = max(solids, GROUP)
        blocks = -(-count // block)
        queue.reserve("couplings", self.couplings)
        reserve_partials(queue, groups_of(count) + groups_of(self.couplings))
        clear_counts(queue, solids * blocks, self._contacts)
        queue.run("count_couplings", count, block, blocks)
        scan_counts(queue, solids * blocks)
        queue.run("file_couplings", count)
        queue.run("sort_couplings", count)
        queue.run("find_couplings_of_body", solids, blocks)
        queue.run("find_pressure_jacobians", count, position=points)


def reserve_room(queue: Queue, count: int) -> None:
    """Reserve the buffers that every step of so many particles needs."""
    for name in _FOR_EACH_PARTICLE:
        queue.reserve(name, count)
    queue.reserve("contacts", math.ceil(count * _CONTACTS_AT_FIRST))
    reserve_partials(queue, groups_of(count))
    _reserve_pairs(queue, count, None)


def _reserve_pairs(queue: Queue, count: int, spilled: Floats | None) -> bool:
    """Make room for the rows and what has `spilled`. Returns whether there was room already."""
    before = queue.allocated
    for page, first in enumerate(range(0, count, queue.page)):
        rows = groups_of(min(count - first, queue.page)) * GROUP
        spill = rows * _SPILL_AT_FIRST if spilled is None else int(spilled[page])
        queue.reserve_bytes(f"pairs {page}", 4 * (rows * ROW_WORDS + spill))
    return queue.allocated == before


def _cells_round(bounds: Floats, count: int) -> tuple[Cells, int]:
    """Return the shaders' `Cells` for a box (2, 3), and how many keys they have."""
    corner = (np.floor(bounds[0] / SUPPORT) - 1) * SUPPORT
    nx, ny, nz = ((bounds[1] - corner) / SUPPORT + 2.01).astype(int).tolist()
    longest = _CELLS_A_PARTICLE * count + _LEAST_CELLS
    if nx * ny * nz <= longest:
        return (corner, nx, nx * ny, 0xFFFFFFFF), nx * ny * nz
    length = 1 << longest.bit_length() - 1
    row, sheet = (_R2_SEQUENCE * length).astype(int)
    return (corner, row, sheet, length - 1), length + nx
