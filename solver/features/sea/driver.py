"""Keeping the open sea's patch filled and surrounded, and floating the bodies beyond it."""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats
from ...frame import Frame
from ...geometry.bvh import Interior
from ...model.materials import MASS
from ...model.particles import Particles, State
from ...solids.placement import Motion
from ...stepping.driver import Driver
from .buoyancy import Floating, Water, impulse_on
from .extent import CENTRE
from .grid import WaveGrid, WaveNodes, carry, rest_positions
from .hull import Hull, hull_of
from .lattice import PITCH, sites
from .level import level_changes
from .parameters import SEA_DAMPING, SEA_GHOST_LAYERS, SEA_LEVEL_LAYER, SEA_PHASE_SPAN, SEA_STRAY
from .patch import Patch
from .spectrum import Spectrum
from .water import pool_of

_GHOSTS = SEA_GHOST_LAYERS * np.array([[-1, -1, -1], [1, 1, 0]])
_OUTWARDS = np.array([[-1], [1]])
_LEEWAY = 4  # Cells that the patch may go before the waves' grid is laid anew.


class OpenSea(NamedTuple):
    """The sea as it stands at the step's end. Its boxes (2, 3) are of rest positions."""

    nodes: WaveNodes
    patch: Floats
    kept: Floats  # liquid beside it or under it is removed
    zone: tuple[float, float]  # the relaxation zone's widths
    damping: float  # σ·dt


class Sea(Driver):
    """Ghosts stand round the patch for the length of each step.

    As the patch moves, the ghosts ahead of it become liquid, and the liquid behind it is removed.
    So its centre is all that a resume needs.
    """

    _ghost_sites: Floats | None  # They are found when a step first needs them.

    def locate(self) -> None:
        run = self.run
        self._spectrum = Spectrum(run.scene, run.units)
        self._patch = Patch(run, self._spectrum)
        self._source = pool_of(run.scene) or 0
        self._density = float(run.units.materials.table[self._source, MASS])
        self._hulls: dict[int, Hull] = {}  # of the bodies that have needed one
        self.begin_frame()
        lattice = sites(self._patch.cells)
        probes = self._carried(lattice[:: max(len(lattice) // 4001, 1) | 1])[0]
        name = run.scene.liquids[self._source].name
        self._access = run.solids.interiors.access(name, probes, self._is_under_water)

    def fill(self) -> dict[int, Particles]:
        """Fill the patch, but for the room that the solids and the other liquids take."""
        run = self.run
        liquids = list(run.scene.liquids)
        if liquids.pop(self._source).is_in_start:
            return {self._source: Particles.joined([])}
        sea = self._particles(self._with_room(sites(self._patch.cells)), self._source)
        for liquid in (each for each in liquids if not each.is_in_start):
            is_taken = Interior(run.units.mesh(liquid.mesh)).contains(sea.position[:, :3])
            if liquid.is_fill and liquid.name != run.scene.tank.name:
                is_taken &= run.solids.interiors.held_by(liquid.name, sea.position[:, :3])
            sea = sea.take(np.flatnonzero(~is_taken))
        return {self._source: sea}

    def begin_frame(self) -> None:
        fastest = np.abs(self._spectrum.frequencies(self.run.frame)).max(initial=1e-9)
        self._grid_life = min(self.run.interval, SEA_PHASE_SPAN / fastest)  # in seconds
        self._is_forced = self._spectrum.is_forced(self.run.frame)
        self._lay_grid()

    def conditions(self, dt: float, solids: Motion) -> list[OpenSea]:
        """Push the bodies that reach beyond the patch, and move the patch to the step's end."""
        run = self.run
        patch = self._patch
        if run.seconds + dt / 2 > self._grid_end:
            self._lay_grid()
        self._nodes = self._grid.at(run.seconds, dt / 2)
        self._push_bodies(dt, solids)
        self._earlier_cells = patch.cells
        patch.follow(dt)
        box = patch.box(dt)
        zone = patch.extent.zone
        has_come_in = (patch.cells - self._earlier_cells) * _OUTWARDS < 0
        kept = box + SEA_STRAY * _OUTWARDS * ~has_come_in
        damping = SEA_DAMPING * math.sqrt(run.units.gravity.g / zone.min()) * dt
        nodes = self._grid.at(run.seconds + dt, -dt / 2)
        return [OpenSea(nodes, box, kept, (zone[0], zone[1]), damping)]

    def ghosts(self) -> Particles:
        if self._ghost_sites is None:
            cells = self._earlier_cells
            self._ghost_sites = self._with_room(sites(cells + _GHOSTS, cells))
        return self._particles(self._ghost_sites, self.run.units.materials.ghost)

    def finish_step(self, dt: float) -> None:
        """Add the liquid that the patch has come to."""
        cells = self._patch.cells
        if (cells == self._earlier_cells).all():
            return
        if (np.abs(cells - self._grid_cells) > _LEEWAY).any():
            self._lay_grid()
        self._nodes = self._grid.at(self.run.seconds)
        self._ghost_sites = None
        self._add(sites(cells, self._earlier_cells))

    def end_frame(self) -> None:
        """Hold the level, by removing or adding particles in the relaxation zone."""
        patch = self._patch
        position = self.run.backend.read().position
        box = patch.box()
        self._nodes = self._grid.at(self.run.seconds)
        near = np.flatnonzero(patch.extent.into_zone(box - _OUTWARDS * self._swing, position))
        deepest = -math.ceil(SEA_LEVEL_LAYER / PITCH[2])
        top = sites(patch.cells.clip((-np.inf, -np.inf, deepest)).astype(int))
        wanted = self._with_room(top[patch.extent.into_zone(box, patch.origin() + top) > 0])
        gone, new = level_changes(patch, rest_positions(self._nodes, position[near]), wanted)
        self.run.remove(near[gone])
        self._add(new)

    def stats(self) -> dict[str, float]:
        centre = (self._patch.centre + self._patch.origin()[:2]) * self.run.units.spacing
        return dict(zip(CENTRE, centre.tolist(), strict=True))

    def adopt(self, frame: Frame, index: int) -> None:
        centre = np.array([frame.stats[name] for name in CENTRE]) / self.run.units.spacing
        self._patch.centre = centre - self._spectrum.drift(index, 0.0)[:2]

    def state(self) -> State:
        return {"patch_centre": self._patch.centre.copy()}

    def restore(self, state: State) -> None:
        self._patch.centre = state["patch_centre"].copy()
        self.run.frame = int(state["frame"]) - self.run.scene.settings.frame_start
        self.run.seconds = 0.0

    def _lay_grid(self) -> None:
        self._grid_cells = self._patch.cells
        self._grid_end = self.run.seconds + self._grid_life
        margins = (_GHOSTS + _LEEWAY * _OUTWARDS * (1, 1, 0)) * PITCH
        self._grid = self._grid_round(self._patch.box() + margins)
        self._nodes = self._grid.at(self.run.seconds)
        self._swing = 1 + float(np.abs(self._nodes.motion.reshape(-1, 8)[:, :3]).max())
        self._ghost_sites = None
        self._body_grids: dict[int, WaveGrid] = {}

    def _grid_round(self, box: Floats) -> WaveGrid:
        box = box + self._spectrum.current * self._grid_life / 2
        return WaveGrid(self._spectrum, box, self.run.frame, self._grid_end - self._grid_life / 2)

    def _is_under_water(self, points: Floats) -> Flags:
        return rest_positions(self._nodes, points)[:, 2] < self._spectrum.level

    def _carried(self, lattice: Floats) -> tuple[Floats, Floats]:
        """Return the positions and the velocities that the waves give to sites (n, 3)."""
        return carry(self._nodes, self._patch.origin() + lattice)

    def _with_room(self, lattice: Floats) -> Floats:
        """Return those of the sites (n, 3) at which the solids now leave room."""
        solids = self.run.solids
        points = self._carried(lattice)[0]
        is_barred = solids.interiors.out_of_reach(self._access, points, self.run.frame)[0]
        is_barred |= solids.interiors.inside_hulls(points, solids.boundaries.bodies)
        return lattice[~is_barred]

    def _particles(self, lattice: Floats, source: int) -> Particles:
        new = Particles.at(*self._carried(lattice))
        new.pressure[:] = self._density * self.run.units.gravity.g * (-lattice[:, 2]).clip(0)
        new.source[:] = source
        return new

    def _add(self, lattice: Floats) -> None:
        if new := self._particles(self._with_room(lattice), self._source):
            self.run.add(new)

    def _push_bodies(self, dt: float, motion: Motion) -> None:
        solids = self.run.solids
        patch = self._patch.box()
        impulse = np.zeros_like(motion.impulse)
        for index in (each for each in solids.boundaries.bodies if motion.inverse_mass[each]):
            box = motion.boxes[2 * index : 2 * index + 2] + _OUTWARDS * self._swing
            is_inside = (box[0] > patch[0]).all() and (box[1, :2] < patch[1, :2]).all()
            if self._is_forced or not is_inside:
                if index not in self._hulls:
                    self._hulls[index] = hull_of(solids.solid(index))
                nodes = self._nodes_round(index, box, motion)
                gravity = self.run.units.gravity.g
                water = Water(nodes, patch, gravity, self._density, self._is_forced)
                body = Floating.of(index, motion, solids.poses.velocity)
                impulse[index] = impulse_on(self._hulls[index], body, water, dt)
        motion.take(impulse)

    def _nodes_round(self, index: int, box: Floats, motion: Motion) -> WaveNodes:
        if index not in self._body_grids:
            box = box + _OUTWARDS * np.abs(motion.velocity[index, :3]) * self._grid_life
            box[0, 2] = max(box[0, 2], self._spectrum.level - self._patch.extent.size.max())
            self._body_grids[index] = self._grid_round(box)
        return self._body_grids[index].at(self.run.seconds)
