"""The part of the open sea that has particles: its ghosts, and how it travels."""

import math

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...errors import FlotsamError
from ...frame import Frame
from ...geometry.bvh import Interior
from ...geometry.mesh import transform
from ...model.materials import MASS
from ...model.particles import Particles, State
from ...parts import on_frame
from ...solids.placement import Motion
from ...stepping.driver import Driver
from .buoyancy import Floating, Water, impulse_on
from .conditions import OpenSea, WaveNodes
from .extent import CENTRE, Extent
from .grid import WaveGrid, carry, rest_positions
from .hull import Hull, hull_of
from .lattice import PITCH, sites
from .level import column_tops, level_error
from .parameters import (
    SEA_DAMPING,
    SEA_GHOST_LAYERS,
    SEA_LEVEL_LAYER,
    SEA_LEVEL_RATE,
    SEA_PHASE_SPAN,
    SEA_STRAY,
)
from .spectrum import Spectrum
from .water import pool_of

_GHOSTS = SEA_GHOST_LAYERS * np.array([[-1, -1, -1], [1, 1, 0]])
_OUTWARDS = np.array([[-1], [1]])
_LEEWAY = 4  # Cells that the patch may go before the waves' grid is laid anew.


class Patch(Driver):
    """Ghosts stand round the patch for the length of each step.

    The patch is a box of the lattice's cells, and moves a cell at a time. Ahead of it ghosts become
    liquid, and behind it liquid is removed. So its centre is all that a resume needs.
    """

    def locate(self) -> None:
        scene, units, solids = self.run.scene, self.run.units, self.run.solids
        self._scene, self._units, self._solids = scene, units, solids
        self._spectrum, self._extent = Spectrum(scene, units), Extent(scene, units)
        self._source = pool_of(scene) or 0
        self._density = float(units.materials.table[self._source, MASS])
        self._hulls: dict[int, Hull] = {}  # of the bodies that have needed one
        names = [body.name for body in scene.bodies]
        self._followed = scene.followed and solids.boundaries.bodies[names.index(scene.followed)]
        self._first_place = self._place(0, 0.0)
        self._centre = np.zeros(2)  # in the lattice
        if scene.start and scene.start.patch:
            begun = transform(units.from_world, np.array(scene.start.patch))[:2]
            self._first_place -= begun
            self._centre = begun - self._spectrum.drift(0, 0.0)[:2]
        elif scene.start:
            self._centre = -self._spectrum.drift(0, 0.0)[:2]
        self._ghost_sites: Floats | None = None
        self.begin_frame()
        rest = self._origin + sites(self._cells)
        probes = carry(self._nodes, rest[:: max(len(rest) // 4001, 1) | 1])[0]
        name = scene.liquids[self._source].name
        self._access = solids.interiors.access(name, probes, self._is_under_water)

    def fill(self) -> dict[int, Particles]:
        """The sea at the start, less the solids and the other liquids."""
        liquids = list(self._scene.liquids)
        if liquids.pop(self._source).is_in_start:
            return {self._source: Particles.joined([])}
        sea = self._particles(self._wet(sites(self._cells)), self._source)
        for liquid in (each for each in liquids if not each.is_in_start):
            is_taken = Interior(self._units.mesh(liquid.mesh)).contains(sea.position[:, :3])
            if liquid.is_fill and liquid.name != self._scene.tank.name:
                is_taken &= self._solids.interiors.held_by(liquid.name, sea.position[:, :3])
            sea = sea.take(np.flatnonzero(~is_taken))
        return {self._source: sea}

    def begin_frame(self) -> None:
        self._frame = frame = self.run.frame
        self._seconds = self.run.seconds
        fastest = np.abs(self._spectrum.frequencies(frame)).max(initial=1e-9)
        self._span = min(float(on_frame(self._scene.intervals, frame)), SEA_PHASE_SPAN / fastest)
        self._is_forced = self._spectrum.is_forced(frame)
        self._lay_grid()

    def conditions(self, dt: float, solids: Motion) -> list[OpenSea]:
        """Also make the ghosts, and give the bodies beyond the patch their impulses."""
        if self._seconds + dt / 2 > self._grid_end:
            self._lay_grid()
        self._nodes = self._grid.at(self._seconds, dt / 2)
        if self._ghost_sites is None:
            self._ghost_sites = self._wet(sites(self._cells + _GHOSTS, self._cells))
        self._ghosts = self._particles(self._ghost_sites, self._units.materials.ghost)
        self._push_bodies(dt, solids)
        self._earlier = self._cells
        self._seconds += dt
        self._follow()
        cells, box = self._cells, self._box
        has_come_in = (cells - self._earlier) * _OUTWARDS < 0
        kept = box + SEA_STRAY * _OUTWARDS * ~has_come_in
        zone = self._extent.zone
        damping = SEA_DAMPING * math.sqrt(self._units.gravity.g / zone.min()) * dt
        return [OpenSea(self._grid.at(self._seconds, -dt / 2), box, kept, zone, damping)]

    def ghosts(self) -> Particles:
        return self._ghosts

    def finish_step(self, dt: float) -> None:
        """Add the liquid that the patch has come to."""
        if (self._cells == self._earlier).all():
            return
        if (np.abs(self._cells - self._grid_cells) > _LEEWAY).any():
            self._lay_grid()
        self._nodes, self._ghost_sites = self._grid.at(self._seconds), None
        self._add(sites(self._cells, self._earlier))

    def end_frame(self) -> None:
        """Hold the level, by removing or adding particles in the relaxation zone."""
        particles, steps = self.run.backend.read(), self.run.steps
        self._nodes, box, extent = self._grid.at(self._seconds), self._box, self._extent
        near = np.flatnonzero(extent.into_zone(box + self._swing * -_OUTWARDS, particles.position))
        rest = rest_positions(self._nodes, particles.position[near])
        shares, heights = extent.into_zone(box, rest), rest[:, 2] - box[1, 2]
        top = self._cells.clip((-np.inf, -np.inf, -math.ceil(SEA_LEVEL_LAYER / PITCH[2])))
        wanted = sites(top.astype(int))
        wanted = self._wet(wanted[extent.into_zone(box, self._origin + wanted) > 0])
        wanted_shares = extent.into_zone(box, self._origin + wanted)
        error = level_error(heights, shares, wanted[:, 2], wanted_shares)
        rate = (
            SEA_LEVEL_RATE
            * math.sqrt(self._units.gravity.g * extent.size[2])
            / extent.size[:2].max()
        )
        random, seconds = np.random.default_rng(steps), on_frame(self._scene.intervals, self._frame)
        count = int(abs(error) * extent.size[:2].prod() * min(rate * seconds, 1) + random.random())
        rows = np.flatnonzero((shares > 0.5) & (shares < 0.9) & (np.abs(heights) < SEA_LEVEL_LAYER))
        tops = rows[column_tops(rest[rows], random)]
        count = min(count, len(tops) // 4)
        gone, under = (tops[::-1][:count], tops[:0]) if error > 0 else (tops[:0], tops[:count])
        new = rest[under] - self._origin + (0.5, 0.3, PITCH[2])
        self.run.remove(near[gone])
        self._add(new)

    def stats(self) -> dict[str, float]:
        centre = (self._centre + self._origin[:2]) * self._units.spacing
        return dict(zip(CENTRE, centre.tolist(), strict=True))

    def adopt(self, frame: Frame, index: int) -> None:
        centre = np.array([frame.stats[name] for name in CENTRE]) / self._units.spacing
        self._centre = centre - self._spectrum.drift(index, 0.0)[:2]

    def state(self) -> State:
        return {"patch_centre": self._centre.copy()}

    def restore(self, state: State) -> None:
        self._centre = state["patch_centre"].copy()
        self._frame, self._seconds = int(state["frame"]) - self._scene.settings.frame_start, 0.0

    @property
    def _cells(self) -> Ints:
        return self._extent.cells(self._centre)

    @property
    def _origin(self) -> Floats:
        """The lattice's."""
        return self._spectrum.drift(self._frame, self._seconds) + (0, 0, self._spectrum.level)

    @property
    def _box(self) -> Floats:
        return np.asarray(self._origin + self._cells * PITCH)

    def _place(self, frame: int, seconds: float) -> Floats:
        """(2,) of what it follows."""
        if self._followed:
            return self._solids.poses.centre[self._followed, :2].copy()
        if (route := self._scene.route) is None:
            return np.zeros(2)
        now, later = (self._units.vector(on_frame(route, frame + k))[:2] for k in (0, 1))
        return np.asarray(now + (later - now) * seconds / on_frame(self._scene.intervals, frame))

    def _follow(self) -> None:
        """A body may go to and fro with the waves, and leave the patch where it is."""
        place = self._place(self._frame, self._seconds) - self._first_place
        play = min(1 + 2 * self._spectrum.rms_height, self._extent.zone.min()) * bool(
            self._followed
        )
        aim = place - self._origin[:2]
        if np.isfinite(aim).all():
            self._centre = self._centre.clip(aim - play, aim + play)
        if np.abs(self._box).max() > 0.98 * self._units.half_tank[0]:
            name, far = self._scene.tank.name, np.abs(place).max() * self._units.spacing
            fault = f"has gone {far:,.0f} m, which is as far as its spacing allows"
            raise FlotsamError(f'Domain "{name}" {fault}; raise that, or shorten the shot', name)

    def _lay_grid(self) -> None:
        self._grid_cells, self._grid_end = self._cells, self._seconds + self._span
        box = self._box + (_GHOSTS + _LEEWAY * _OUTWARDS * (1, 1, 0)) * PITCH
        self._grid, self._ghost_sites = self._grid_round(box), None
        self._nodes, self._body_grids = self._grid.at(self._seconds), dict[int, WaveGrid]()
        self._swing = 1 + float(np.abs(self._nodes.motion.reshape(-1, 8)[:, :3]).max())

    def _grid_round(self, box: Floats) -> WaveGrid:
        box = box + self._spectrum.current * self._span / 2
        return WaveGrid(self._spectrum, box, self._frame, self._grid_end - self._span / 2)

    def _is_under_water(self, points: Floats) -> Flags:
        return np.asarray(rest_positions(self._nodes, points)[:, 2] < self._spectrum.level)

    def _wet(self, lattice: Floats) -> Floats:
        """Those of the sites (n, 3) at which the solids now leave room."""
        interiors, points = self._solids.interiors, carry(self._nodes, self._origin + lattice)[0]
        is_dry = interiors.out_of_reach(self._access, points, self._frame)[0]
        return lattice[~(is_dry | interiors.inside_hulls(points, self._solids.boundaries.bodies))]

    def _particles(self, lattice: Floats, source: int) -> Particles:
        new = Particles.at(*carry(self._nodes, self._origin + lattice))
        new.pressure[:] = self._density * self._units.gravity.g * (-lattice[:, 2]).clip(0)
        new.source[:] = source
        return new

    def _add(self, lattice: Floats) -> None:
        if new := self._particles(self._wet(lattice), self._source):
            self.run.add(new)

    def _push_bodies(self, dt: float, motion: Motion) -> None:
        impulse, patch = np.zeros_like(motion.impulse), self._box
        for index in (each for each in self._solids.boundaries.bodies if motion.inverse_mass[each]):
            box = motion.boxes[2 * index : 2 * index + 2]
            box = box + _OUTWARDS * self._swing
            is_inside = (box[0] > patch[0]).all() and (box[1, :2] < patch[1, :2]).all()
            if self._is_forced or not is_inside:
                if index not in self._hulls:
                    self._hulls[index] = hull_of(self._solids.solid(index))
                nodes = self._nodes_round(index, box, motion)
                water = Water(nodes, patch, self._units.gravity.g, self._density, self._is_forced)
                body = Floating.of(index, motion, self._solids.poses.velocity)
                impulse[index] = impulse_on(self._hulls[index], body, water, dt)
        motion.take(impulse)

    def _nodes_round(self, index: int, box: Floats, motion: Motion) -> WaveNodes:
        if index not in self._body_grids:
            box = box + _OUTWARDS * np.abs(motion.velocity[index, :3]) * self._span
            box[0, 2] = max(box[0, 2], self._spectrum.level - self._extent.size.max())
            self._body_grids[index] = self._grid_round(box)
        return self._body_grids[index].at(self._seconds)


DRIVER = Patch
