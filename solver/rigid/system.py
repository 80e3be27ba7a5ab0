"""The order in which the solids' parts are stepped."""

import numpy as np

from ..definitions.arrays import Flags, Floats
from ..definitions.parameters import MAX_PATH, SOLID_CFL
from ..model.particles import State
from ..model.units import Units
from ..numerics.simd.threads import start_threads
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
        self._half_tank, self._rigid = units.half_tank, build_rigid_world(solids, scene, units)
        self.boundaries, self.poses = Boundaries.of(solids, scene.settings.clinging), Poses(solids)
        self.bodies = Bodies(solids, self.poses, self._rigid, units)
        self._steering = Steering(solids, self.poses, units)
        self.interiors = Interiors(solids, self.poses, units)
        self._kinematics = Kinematics(
            solids, self.poses, self._rigid, self.boundaries.bvhs, scene.intervals
        )

    def solid(self, index: int) -> Solid:
        return self._solids[index]

    def drag(self, name: str) -> Dragged:
        """What moves an obstacle from now on."""
        index, solid = next(each for each in enumerate(self._solids) if each[1].name == name)
        self._kinematics.tracks[index] = dragged = Dragged(solid.pose)
        return dragged

    def turning_points(self, frame: int) -> Floats:
        return self._kinematics.turning_points(frame)

    def begin(self, frame: int, shares: Floats) -> None:
        """Set off from one of the `turning_points` after a frame, counted from 0, to the next."""
        if not shares[0]:
            self.bodies.release(frame)
            self._rigid.reach_frame(frame + 1)
        self._kinematics.begin(frame, shares)
        self.poses.refresh()

    def arrive(self, frame: int) -> list[int]:
        """At a frame. Returns the solids that have jumped or appeared, and have no room inside."""
        sudden = self._kinematics.arrive(frame)
        self.poses.refresh()
        return [index for index in sudden if not self._solids[index].is_hollow]

    def inside_solids(self, points: Floats) -> Flags:
        """Which points (n, 3) lie where a solid, as it first stands, has no room for liquid."""
        is_buried = np.zeros(len(points), np.bool_)
        for index, solid in enumerate(self._solids):
            if solid.name and solid.is_present(0) and not solid.is_hollow:
                is_buried |= self.interiors.fills(index, points, 0)
        return is_buried

    def top_speed(self, liquid: Floats) -> float:
        """The surface speed that the step must follow, given the box (2, 3) round the liquid.

        An obstacle that is far from the liquid and the bodies may cross that gap in one step.
        """
        speeds = np.maximum(self.poses.speeds(self._half_tank), self._kinematics.deforming_speeds)
        if not speeds.any():
            return 0.0
        boxes, bodies = self.poses.placement.boxes.reshape(-1, 2, 3), self.boundaries.bodies
        met = np.concatenate([liquid[None], boxes[bodies.start :]])
        low, high = met[:, 0].min(axis=0), met[:, 1].max(axis=0)
        gaps = np.maximum(boxes[:, 0] - high, low - boxes[:, 1]).max(axis=1) - MAX_PATH
        return float((speeds / (1 + gaps.clip(0) / SOLID_CFL)).max())

    def begin_step(self, dt: float) -> Motion:
        """With the velocities that the solids would reach without the liquid."""
        self._kinematics.begin_step(dt)
        motion = self.poses.motion()
        if self.bodies:
            self.bodies.predict(dt, motion)
            self._steering.push(*self._kinematics.time, dt, motion)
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
