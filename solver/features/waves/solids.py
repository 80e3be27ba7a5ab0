"""The wave maker, as one of the solids."""

import math

import numpy as np

from ...definitions.arrays import Floats
from ...geometry.mesh import Mesh, box_corners
from ...geometry.rotations import pose_of
from ...model.units import Units
from ...parts import on_frame
from ...scene import Scene
from ...solids.listing import Solid
from ...solids.tracks import Track
from .theory import Waves, waves_of


class Piston(Track):
    """The wave maker: a sheet that leaves one wall by S/2·(1 − cos ωt)."""

    def __init__(self, waves: Waves, size: Floats, units: Units, clock: Floats) -> None:
        super().__init__(np.eye(4)[None], np.ones(1))
        self._frequency = waves.frequency
        self._clock = clock
        stroke = waves.piston_stroke(units.spacing, size) / units.spacing
        self._amplitude = np.eye(3)[waves.axis] * waves.heading * stroke / 2
        corners = box_corners(-units.half_tank - 2, units.half_tank + 2)
        corners = corners[corners[:, waves.axis] * waves.heading < 0]
        corners[:, waves.axis] += 2 * waves.heading
        self.mesh = Mesh(corners, np.array([(0, 1, 3), (0, 3, 2)]))

    def velocity(self, frame: int, seconds: float) -> Floats:
        speed = self._frequency * math.sin(self._phase(frame, seconds))
        return np.append(self._amplitude * speed, np.zeros(3))

    def pose(self, frame: int, seconds: float) -> Floats:
        return pose_of(self._amplitude * (1 - math.cos(self._phase(frame, seconds))))

    def _phase(self, frame: int, seconds: float) -> float:
        return self._frequency * (float(on_frame(self._clock, frame)) + seconds)


def solids_of(scene: Scene, units: Units) -> list[Solid]:
    if not (waves := waves_of(scene)):
        return []
    piston = Piston(waves, scene.tank.size, units, scene.clock)
    return [Solid(mesh=piston.mesh, pose=piston.pose(0, 0.0), track=piston)]
