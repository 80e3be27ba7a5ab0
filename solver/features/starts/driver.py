"""The particles of a scene's `start`, at the scene's spacing and among its solids."""

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...definitions.parameters import SKIN
from ...geometry.mesh import transform
from ...model.particles import Particles
from ...model.units import Units
from ...parts import Start
from ...rigid.system import SolidSystem
from ...scene import Scene
from ...stepping.driver import Driver, Relax
from ...stepping.filling.fill import spread_points
from ..tracers.driver import Tracers

_CELL = 2.0  # Spacings. Particles are thinned out evenly among such cells.


class Starting(Driver):
    def first_particles(self, filled: Particles, relax: Relax) -> Particles:
        """Put the start's particles first. If they are all that there are, they keep their ids."""
        run, start = self.run, self.run.scene.start
        assert start
        earlier = _inherited(run.scene, start, run.units, run.solids, filled, relax)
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


DRIVER = Starting


def _inherited(
    scene: Scene,
    start: Start,
    units: Units,
    solids: SolidSystem,
    filled: Particles,
    relaxed: Relax,
) -> Particles:
    """Those that the tank, the solids and newly `filled` liquid leave room for.

    Each one's id is its row in the start, and they rise.
    """
    position, rows = transform(units.from_world, start.position), np.arange(len(start.position))
    is_kept = (np.abs(position) <= units.half_tank).all(axis=1) & ~solids.inside_solids(position)
    if len(filled):
        is_kept &= ~np.isin(_cells(position, 1.0), _cells(filled.position[:, :3], 1.0))
    position, rows, ratio = position[is_kept], rows[is_kept], start.spacing / units.spacing
    is_resampled = len(rows) and abs(ratio - 1) > 1e-4
    if is_resampled:
        position, parents = _resampled(position, ratio, units, solids)
        rows = rows[parents]
    particles = Particles.at(position, np.zeros_like(position))
    if is_resampled:
        particles = relaxed(particles)
        particles = Particles.at(particles.position[np.argsort(particles.id), :3], 0 * position)
    particles.id[:], particles.velocity[:, :3] = (
        rows,
        start.velocity[rows] @ units.from_world[:3, :3].T,
    )
    if start.source is not None:
        particles.source[:] = start.source[rows].clip(0, len(scene.sources) - 1)
    return particles


def _resampled(
    position: Floats, ratio: float, units: Units, solids: SolidSystem
) -> tuple[Floats, Ints]:
    """ratio³ points for each, within the cube that it stands for; and each one's parent.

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
    room = solids.interiors.distance_to(position, ratio, 0)[parents] - SKIN / 2
    offsets *= (room / (np.linalg.norm(offsets, axis=1) + 1e-9)).clip(0.1, 1)[:, None]
    return (position[parents] + offsets).clip(
        SKIN - units.half_tank, units.half_tank - SKIN
    ), parents


def _cells(position: Floats, size: float) -> Ints:
    """The key of each one's cell. A tank is under 2¹⁶ spacings across."""
    return np.asarray((np.floor(position / size).astype(np.int64) + 2**15) @ (2**32, 2**16, 1))
