"""A simulation whose scene is changed as it runs."""

import math
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from .definitions.arrays import Floats
from .geometry.mesh import transform
from .model.units import Units
from .scene import Ocean, Scene
from .simulation import Simulation
from .solids.tracks import Dragged

# By a scene's group and a part's name, new values for its arrays of one row, or a `move` (4, 4)
# from its first place. The group "scene" has the scene's own arrays, and the `vorticity`.
Edits = dict[str, dict[str, Any]]

FRAMES = 100_000
_TANKS_ACROSS = 3  # An obstacle that is larger is sampled only so far round the tank.


class LiveSimulation(Simulation):
    """Of a scene in which nothing is animated. It has `FRAMES` frames, from 0."""

    def __init__(self, scene: Scene) -> None:
        settings = replace(
            scene.settings, frame_start=0, frame_end=FRAMES, pre_roll=0.0, spacing=scene.spacing
        )
        editable: dict[str, Any] = {}
        if not scene.has_own_fluids:  # Whether liquids are alike is settled at the start.
            editable["viscosities"] = np.array([settings.viscosity])
        if not settings.use_open_sea:
            editable["gravities"] = np.array([scene.gravity], float)
        if scene.ocean:
            editable["ocean"] = _running(scene.ocean, scene)
        super().__init__(replace(deepcopy(scene), settings=settings, **editable))
        self._dragged: dict[tuple[str, int], tuple[Dragged, float]] = {}

    def advance_with(self, edits: Edits) -> None:
        """`edits` has all that differs from the start, and may have more."""
        scene, stepper, own = self.scene, self.stepper, dict(edits.get("scene", {}))
        if (vorticity := own.pop("vorticity", None)) not in (None, stepper.settings.vorticity):
            stepper.settings = replace(stepper.settings, vorticity=vorticity)
        _set_rows(scene, own)
        for group in ("obstacles", "inflows", "outflows", "fields", "guides"):
            for index, part in enumerate(getattr(scene, group)):
                values = dict(edits.get(group, {}).get(part.name, {}))
                self._drag(group, index, np.array(values.pop("move", np.eye(4))))
                _set_rows(part, values)
        self.advance()

    def _drag(self, group: str, index: int, move: Floats) -> None:
        units = self.stepper.units
        if (group, index) not in self._dragged:
            if np.abs(move - np.eye(4)).max() < 1e-6:
                return
            track, mesh = self._track(group, index), getattr(self.scene, group)[index].mesh
            points = transform(units.from_world, mesh.vertices).clip(*units.reach)
            radius = np.linalg.norm(points - track.poses[0, :3, 3], axis=1).max()
            self._dragged[group, index] = track, float(radius)
        track, radius = self._dragged[group, index]
        track.head_for(units.from_world @ move @ units.to_world, self.scene.intervals[0], radius)

    def _track(self, group: str, index: int) -> Dragged:
        stepper = self.stepper
        if group == "obstacles":
            return stepper.solids.drag(self.scene.obstacles[index].name)
        if group == "outflows":
            return stepper.outflows.tracks[index].drag()
        return (stepper.guides if group == "guides" else stepper.inflows.emitters)[
            index
        ].track.drag()

    def _units(self) -> Units:
        """Any obstacle may yet be dragged into the tank."""
        units, size = super()._units(), self.scene.tank.size
        boxes = [np.outer((-0.5, 0.5), size) * _TANKS_ACROSS / units.spacing]
        for mesh in (each.mesh for each in self.scene.obstacles):
            if np.ptp(mesh.bounds, axis=0).max() < _TANKS_ACROSS * size.max():
                boxes.append(units.mesh(mesh).bounds)
        units.reach = np.stack([np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))])
        return units


def _running(ocean: Ocean, scene: Scene) -> Ocean:
    """At the tempo of real water, which its own clock has only if it is not scaled."""
    if not len(ocean.waves):
        return replace(ocean, times=None)
    kx, ky, frequency, *_ = ocean.waves[ocean.waves[:, 3].argmax()]
    rate = math.sqrt(math.hypot(*scene.gravity) * math.hypot(kx, ky)) / (abs(frequency) or 1)
    now = 0.0 if ocean.times is None else ocean.times[0]
    return replace(ocean, times=now + rate * scene.intervals[0] * np.arange(FRAMES + 1))


def _set_rows(owner: object, rows: dict[str, Any]) -> None:
    for name, row in rows.items():
        if (array := getattr(owner, name)) is not None:
            array[0] = row
