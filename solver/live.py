"""A simulation whose scene is changed as it runs."""

from dataclasses import replace
from typing import Any

import numpy as np

from .definitions.arguments import arguments_of
from .definitions.arrays import Floats
from .geometry.mesh import transform
from .model.description import Description
from .model.units import Units
from .scene import Scene
from .simulation import Simulation
from .solids.tracks import Dragged

# By a scene's group and a part's name, new values for its arrays of one row, or a `move` (4, 4)
# from its first place. The group "scene" has the scene's own arrays, and its settings.
Edits = dict[str, dict[str, Any]]

FRAMES = 100_000
_TANKS_ACROSS = 3  # An obstacle that is larger is sampled only so far round the tank.


class LiveSimulation(Simulation):
    """A simulation of a scene in which nothing is animated. It runs from frame 0 to `FRAMES`."""

    def __init__(self, scene: Scene) -> None:
        settings = replace(
            scene.settings, frame_start=0, frame_end=FRAMES, pre_roll=0.0, spacing=scene.spacing
        )
        lasting = {
            name: value
            for feature in scene.features.values()
            for name, value in feature.for_live(scene, FRAMES).items()
        }
        super().__init__(replace(scene, settings=settings, **lasting))
        self._dragged: dict[object, tuple[Dragged, float]] = {}  # by part, with its radius

    def advance_with(self, edits: Edits) -> None:
        """Go on to the next frame. `edits` has at least all that differs from the start."""
        scene = self.scene
        own = edits.get("scene", {})
        declared = scene.settings.declarations()
        followed = {name: own[name] for name in own.keys() & declared if declared[name][1].is_live}
        changed = _live_rows(scene, own)
        changed["settings"] = replace(scene.settings, **followed)
        if scene.has_own_fluids:  # Whether the liquids are alike is settled at the start.
            changed.pop("viscosities", None)
        if scene.open_boundary:  # It must lie level.
            changed.pop("gravities", None)
        for group in scene.groups():
            changed[group] = []
            for part in getattr(scene, group):
                values = edits.get(group, {}).get(part.name, {})
                if "move" in values or part in self._dragged:
                    self._drag(part, np.array(values.get("move", np.eye(4))))
                rows = _live_rows(part, values)
                changed[group].append(replace(part, **rows) if rows else part)
        # The edits are within their settings' ranges, so the copy needs none of a scene's checks.
        arguments = {name: getattr(scene, name) for name in arguments_of(Description)}
        self.stepper.units.scene = Description(**arguments | changed)  # It is the run's `edited`.
        self.advance()

    def _drag(self, part: Any, move: Floats) -> None:
        stepper = self.stepper
        units = self.stepper.units
        if part not in self._dragged:
            if np.abs(move - np.eye(4)).max() < 1e-6:
                return
            mount = stepper.mounts.get(part)
            track = mount.drag() if mount else stepper.solids.drag(part.name)
            points = transform(units.from_world, part.mesh.vertices).clip(*units.reach)
            radius = np.linalg.norm(points - track.poses[0, :3, 3], axis=1).max()
            self._dragged[part] = track, float(radius)
        track, radius = self._dragged[part]
        track.head_for(units.from_world @ move @ units.to_world, self.scene.intervals[0], radius)

    def _units(self) -> Units:
        """Widen the reach, since any obstacle may yet be dragged into the tank."""
        units = super()._units()
        size = self.scene.tank.size
        boxes = [np.outer((-0.5, 0.5), size) * _TANKS_ACROSS / units.spacing]
        for mesh in (each.mesh for each in self.scene.obstacles):
            if np.ptp(mesh.bounds, axis=0).max() < _TANKS_ACROSS * size.max():
                boxes.append(units.mesh(mesh).bounds)
        units.reach = np.stack([np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))])
        return units


def _live_rows(owner: object, values: dict[str, Any]) -> dict[str, Any]:
    """Return those of the values that Live follows in a scene or a part, as arrays of one row."""
    names = (name for name, each in arguments_of(owner).items() if each.is_live)
    return {name: np.array([values[name]], float) for name in names if name in values}
