"""All the solids of a simulation, and the order in which they are stepped."""

import numpy as np

from ..definitions.arrays import Flags, Floats
from ..definitions.parameters import MAX_PATH, SOLID_CFL
from ..geometry.mesh import box_gaps
from ..model.particles import State
from ..model.units import Units
from ..numerics.simd.threads import start_threads
from ..parts import on_frame
from ..scene import Scene
from ..solids.boundaries import Boundaries
from ..solids.listing import Solid, list_solids
from ..solids.placement import Motion
from ..solids.tracks import Dragged
from .bodies import Bodies
from .interiors import Interiors
from .kinematics import Kinematics
from .poses import Poses
from .rapier_world import build_rigid_world
from .steering import Steering


class SolidSystem:
    """A step is `begin_step`, the liquid's impulses, `finish_step`, and `bodies.receive`."""

    def __init__(self, scene: Scene, units: Units) -> None:
        start_threads()  # Weighing and sampling are a simulation's first parallel passes.
        self._solids = solids = list_solids(scene, units)
        self._half_tank = units.half_tank
        self._intervals = scene.intervals
        self._rigid = build_rigid_world(solids, scene, units)
        self.boundaries = Boundaries.of(solids, scene.settings.clinging)
        self.poses = Poses(solids)
        self.bodies = Bodies(solids, self.poses, self._rigid, units)
        self._steering = Steering(solids, self.poses, units)
        self.interiors = Interiors(solids, self.poses, units)
        self._kinematics = Kinematics(solids, self.poses, self._rigid, self.boundaries.bvhs)

    def solid(self, index: int) -> Solid:
        return self._solids[index]

    def drag(self, name: str) -> Dragged:
        """Take an obstacle off its animation, and return the track that Live moves it by."""
        index, solid = next(each for each in enumerate(self._solids) if each[1].name == name)
        self._kinematics.tracks[index] = dragged = Dragged(solid.pose)
        return dragged

    def turning_points(self, frame: int) -> Floats:
        """Return the shares of a frame, from 0 to 1, between which all solids move straight."""
        known = (each.subframes for each in self._solids if each.mesh and each.is_present(frame))
        times = [each.times[each.rows(frame)] - frame for each in known if each]
        return np.unique(np.concatenate([(0, 1), *times]))

    def begin(self, frame: int, shares: Floats) -> None:
        """Begin the part of a frame, counted from 0, between two of its `turning_points`."""
        if not shares[0]:
            self.bodies.release(frame)
            self._rigid.reach_frame(frame + 1)
        self._kinematics.begin(frame, shares, float(on_frame(self._intervals, frame)))
        self.poses.refresh()

    def arrive(self, frame: int) -> list[int]:
        """End a frame. Returns the solids that have jumped or appeared, and have no room inside."""
        sudden = self._kinematics.arrive(frame)
        self.poses.refresh()
        return [index for index in sudden if not self._solids[index].is_hollow]

    def inside_solids(self, points: Floats) -> Flags:
        """Say which points (n, 3) lie where a solid, as it first stands, has no room for liquid."""
        is_buried = np.zeros(len(points), np.bool_)
        for index, solid in enumerate(self._solids):
            if solid.name and solid.is_present(0) and not solid.is_hollow:
                is_buried |= self.interiors.fills(index, points, 0)
        return is_buried

    def top_speed(self, liquid: Floats) -> float:
        """Return the surface speed that the step must follow, given the liquid's box (2, 3).

        An obstacle that is far from the liquid and the bodies may cross that gap in one step.
        """
        deforming = [each.deformer.top_speed if each.deformer else 0.0 for each in self._solids]
        speeds = np.maximum(self.poses.speeds(self._half_tank), deforming)
        if not speeds.any():
            return 0.0
        met = np.concatenate([liquid[None], self.poses.boxes[self.boundaries.bodies.start :]])
        gaps = box_gaps(self.poses.boxes, (met[:, 0].min(0), met[:, 1].max(0))) - MAX_PATH
        return float((speeds / (1 + gaps.clip(0) / SOLID_CFL)).max())

    def begin_step(self, dt: float) -> Motion:
        """Return the solids, with the velocities that they would reach without the liquid."""
        self._kinematics.begin_step(dt)
        motion = self.poses.motion()
        if self.bodies:
            self.bodies.predict(dt, motion)
            self._steering.push(self._kinematics.frame, self._kinematics.seconds, dt, motion)
        return motion

    def finish_step(self, dt: float, motion: Motion) -> Motion:
        """Move the solids under the impulses in `motion`, and return them as they then are."""
        self._kinematics.finish_step(dt)
        if self.bodies:
            self.bodies.step(dt, motion)
        if self.bodies or self._kinematics.tracks:
            self.poses.refresh()
        return self.poses.motion()

    def state(self) -> State:
        arrays = self.poses.arrays() | self.bodies.arrays()
        copies = {name: array.copy() for name, array in arrays.items()}
        copies["mass_share"] = self.poses.mass_share.copy()
        return copies | self._rigid.state() | self._steering.state()

    def restore(self, state: State) -> None:
        """Go back to the end of a frame."""
        for name, array in (self.poses.arrays() | self.bodies.arrays()).items():
            array[:] = state[name]
        self.poses.mass_share[:] = state.get("mass_share", 1)  # It goes with Rapier's masses.
        self._rigid.restore(state)
        self._steering.restore(state)
        self.poses.refresh()
