"""Where liquid comes from: the inflows' nozzles, and the particles that they emit."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats
from ...definitions.parameters import SKIN
from ...geometry.mesh import transform
from ...model.containers import is_hollow
from ...model.particles import Particles, State
from ...parts import Body, Obstacle
from ...scene import Scene
from ...solids.placement import Motion, pose_rows
from ...stepping.driver import Driver, Run
from ...stepping.filling.fill import inside_solid_error
from .crowding import Crowd, is_full
from .emitters import Emitter
from .parameters import BLOCKED_GROWTH, COAT_ROOM, EMISSION_JITTER, FULL_TANK, MAX_SOLID_SHARE


class Nozzle(NamedTuple):
    """An open inflow, as it stands at the step's start. It pours along its Z."""

    pose: Floats  # (4, 3) with its origin at the mask's low corner
    velocity: Floats  # (1, 6) its own
    mask: Flags  # (x, y) a square of pixels that covers `size`
    size: Floats  # (2,)
    speed: float


class Inflows(Driver):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        units = run.units
        self._interiors = run.solids.interiors
        self.emitters = [Emitter(each, run) for each in run.scene.inflows]
        for each in self.emitters:
            barred, culprit = self._interiors.out_of_reach(each.access, each.mouth, 0)
            if barred.all():
                raise inside_solid_error("Inflow", each.inflow.name, culprit)
        room = np.ptp(units.inside, axis=0).prod() - _solid_volume(run.scene) / units.spacing**3
        self._capacity = FULL_TANK * room
        self._travel = np.array([each.first_travel for each in self.emitters])  # in their pitches
        self._emitted_at_search = 0  # when air was last looked for

    def begin_frame(self) -> None:
        """Pause the openings whose liquid has no room left, as in a sealed flask."""
        run = self.run
        self._emitted_at_search = run.emitted
        for each in self.emitters if run.scene.obstacles or run.scene.bodies else ():
            each.is_paused[:] = False
            if each.speed(run.frame) and not each.is_coat:
                self._search_for_air(each)

    def top_speed(self) -> float:
        frame, seconds = self.run.frame, self.run.seconds
        moves = (np.linalg.norm(each.mount.velocity(frame, seconds)[:3]) for each in self.emitters)
        return float(max(each.speed(frame) for each in self.emitters) + max(moves))

    def conditions(self, dt: float, solids: Motion) -> Iterator[Nozzle]:
        for each in self.emitters:
            if (speed := self._speed(each)) and not each.is_coat:
                pose = each.mount.pose(self.run.frame, self.run.seconds)
                velocity = each.mount.velocity(self.run.frame, self.run.seconds)
                for local, size, mask in each.planes():
                    swept = np.cross(velocity[3:], pose[:3, :3] @ local[:3, 3])
                    own = np.append(velocity[:3] + swept, velocity[3:])
                    yield Nozzle(pose_rows(pose @ local), own[None], mask, size, speed)

    def finish_step(self, dt: float) -> None:
        """Add the particles that have come out in the step."""
        run = self.run
        if run.emitted - self._emitted_at_search > BLOCKED_GROWTH * len(run.backend):
            self.begin_frame()  # The liquid has grown enough to have filled a flask since.
        for index, each in enumerate(self.emitters):
            speed = self._speed(each)
            before = self._travel[index]
            self._travel[index] += speed * dt / each.pitch
            local, directions = each.poured_between(before, self._travel[index])
            if len(local):
                new = self._particles(each, local, speed * directions)
                new.source[:] = len(run.scene.liquids) + index
                run.emitted += len(new)
                run.add(new)

    def state(self) -> State:
        return {"travel": self._travel.copy()}

    def restore(self, state: State) -> None:
        self._travel[:] = state["travel"]

    def _search_for_air(self, emitter: Emitter) -> None:
        """Pause the openings that find no air.

        Openings that see each other pour into one space, so one search serves them all.
        """
        frame = self.run.frame
        mouth = emitter.mouth_at(emitter.mount.pose(frame, self.run.seconds))
        rows = np.flatnonzero((np.abs(mouth) < self.run.units.half_tank).all(axis=1))
        rows = rows[~self._interiors.out_of_reach(emitter.access, mouth[rows], frame)[0]]
        _, first, counts = np.unique(emitter.openings[rows], return_index=True, return_counts=True)
        rows = rows[first + counts // 2]  # The middle column of each opening.
        position = self.run.backend.read().position
        while len(rows):
            start = mouth[rows[0]]
            is_hidden = np.zeros(len(rows), np.bool_)
            if len(others := mouth[rows[1:]]):
                is_hidden[1:] = self._interiors.meet_solids(others, start - others, frame)[0]
            in_sight = emitter.openings[rows[~is_hidden]]
            emitter.is_paused[in_sight] = is_full(self.run, start, position)
            rows = rows[is_hidden]

    def _speed(self, emitter: Emitter) -> float:
        has_room = len(self.run.backend) < self._capacity and not emitter.is_paused.all()
        return emitter.speed(self.run.frame) if has_room else 0.0

    def _particles(self, emitter: Emitter, local: Floats, flow: Floats) -> Particles:
        """Make the particles that have room, of points and velocities (n, 3) along its own axes."""
        run = self.run
        pose = emitter.mount.pose(run.frame, run.seconds)
        moving = emitter.mount.velocity(run.frame, run.seconds)
        points = transform(pose, local)
        low, high = run.units.inside
        is_kept = ((points > low - SKIN) & (points < high + SKIN)).all(axis=1)
        if emitter.is_coat:  # It only makes up what has run off.
            box = np.stack([points.min(axis=0), points.max(axis=0)])
            crowd = Crowd(run.backend.read().position, box, run.units.half_tank)
            is_kept &= ~crowd.is_taken(points, COAT_ROOM)
        points = points[is_kept]
        flow = flow[is_kept] @ pose[:3, :3].T
        random = np.random.default_rng(run.next_id)
        points += random.uniform(-EMISSION_JITTER, EMISSION_JITTER, points.shape)
        points = points.clip(low + SKIN, high - SKIN)
        velocity = flow + moving[:3] + np.cross(moving[3:], points - pose[:3, 3])
        is_free = ~self._interiors.out_of_reach(emitter.access, points, run.frame)[0]
        return Particles.at(points[is_free], velocity[is_free])


def _solid_volume(scene: Scene) -> float:
    solids: tuple[Obstacle | Body, ...] = (*scene.obstacles, *scene.bodies)
    meshes = (each.mesh for each in solids if each.is_present.all() and not is_hollow(each, scene))
    closed = (scene.tank.volume_of(mesh) for mesh in meshes if mesh.is_closed)
    return min(sum(closed), MAX_SOLID_SHARE * float(scene.tank.size.prod()))
