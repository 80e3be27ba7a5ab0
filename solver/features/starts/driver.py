"""The particles of a scene's `start`, at the scene's spacing and among its solids."""

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...definitions.parameters import SKIN
from ...geometry.mesh import transform
from ...model.particles import Particles
from ...parts import Start
from ...stepping.driver import Driver, Relax, Run
from ...stepping.filling.fill import spread_points
from ..tracers.driver import Tracers

_CELL = 2.0  # Spacings. Particles are thinned out evenly among such cells.


class Starting(Driver):
    def first_particles(self, filled: Particles, relax: Relax) -> Particles:
        """Put the start's particles first. If they are all that there are, they keep their ids."""
        run = self.run
        start = run.scene.start
        assert start
        earlier = _inherited(run, start, filled, relax)
        rows = earlier.id
        particles = Particles.joined([earlier, filled])
        is_whole = np.array_equal(rows, np.arange(len(start.position))) and not len(filled)
        if is_whole and start.id is not None:
            particles.id[:] = start.id
            run.removed = max(start.removed, int(start.id.max(initial=0)) + 1 - len(rows))
        run.steps = start.steps
        if tracers := run.driver(Tracers):
            tracers.inherit(start, rows)
        return particles


def _inherited(run: Run, start: Start, filled: Particles, relax: Relax) -> Particles:
    """Return the start's particles that the tank, the solids and `filled` liquid leave room for.

    Each one's id is its row in the start, and the ids rise.
    """
    units = run.units
    position = transform(units.from_world, start.position)
    is_kept = (np.abs(position) <= units.half_tank).all(axis=1)
    is_kept &= ~run.solids.inside_solids(position)
    if len(filled):
        is_kept &= ~np.isin(_cells(position, 1.0), _cells(filled.position[:, :3], 1.0))
    rows = np.flatnonzero(is_kept)
    position = position[rows]
    ratio = start.spacing / units.spacing
    if len(rows) and abs(ratio - 1) > 1e-4:
        position, parents = _resampled(run, position, ratio)
        rows = rows[parents]
        relaxed = relax(Particles.at(position, np.zeros_like(position)))
        position = relaxed.position[np.argsort(relaxed.id), :3]
    particles = Particles.at(position, units.vectors(start.velocity[rows]))
    particles.id[:] = rows
    if start.source is not None:
        particles.source[:] = start.source[rows].clip(0, len(run.scene.sources) - 1)
    return particles


def _resampled(run: Run, position: Floats, ratio: float) -> tuple[Floats, Ints]:
    """Put ratio³ points in the cube that each particle stands for, and give each point's parent.

    No point is farther from its parent than that is from a solid, so none crosses a thin wall.
    """
    order = np.argsort(_cells(position, _CELL), kind="stable")
    counts = np.zeros(len(position), int)
    counts[order] = np.diff(np.rint(np.arange(len(position) + 1) * ratio**3).astype(int))
    parents = np.repeat(np.arange(len(position)), counts)
    if ratio < 1:
        return position[parents], parents
    half = (ratio - 0.5) / 2
    offsets = spread_points(np.array([[-half] * 3, [half] * 3]), len(parents))
    room = run.solids.interiors.distance_to(position, ratio, 0)[parents] - SKIN / 2
    offsets *= (room / (np.linalg.norm(offsets, axis=1) + 1e-9)).clip(0.1, 1)[:, None]
    inside = run.units.half_tank - SKIN
    return (position[parents] + offsets).clip(-inside, inside), parents


def _cells(position: Floats, size: float) -> Ints:
    """Return the key of each point's cell. A tank is under 2¹⁶ spacings across."""
    return (np.floor(position / size).astype(np.int64) + 2**15) @ (2**32, 2**16, 1)
