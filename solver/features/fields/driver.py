"""A scene's force fields on one frame, as a back end takes them."""

from collections.abc import Iterator

import numpy as np

from ...definitions.arrays import Floats
from ...parts import FIELD_FALLOFFS, FIELD_KINDS, FIELD_SHAPES, on_frame
from ...solids.placement import Motion, pose_rows
from ...stepping.driver import Driver
from .formulas import FieldLaw
from .pushing import ForceField, push

_INSTANT = 1e-6  # Seconds. A vortex damps nothing of what liquid gains in so short a time.


class ForceFields(Driver):
    def acceleration(self, points: Floats) -> Floats:
        position = np.array(points, np.float32, order="C")
        gained = np.zeros_like(position)
        for law, pose in self._fields():
            without_drag = ForceField(law._replace(flow=0.0, quadratic_drag=0.0), pose)
            push(without_drag, self.run.units.spacing, _INSTANT, position, gained)
        return gained.astype(float) * (self.run.edited.settings.field_weight / _INSTANT)

    def conditions(self, dt: float, solids: Motion) -> Iterator[ForceField]:
        return self._fields()

    def _fields(self) -> Iterator[ForceField]:
        run = self.run
        for field in run.edited.fields:
            law = FieldLaw(
                FIELD_KINDS.index(field.kind),
                FIELD_SHAPES.index(field.shape),
                FIELD_FALLOFFS.index(field.falloff),
                field.side,
                field.metres,
                *on_frame(field.values, run.frame).tolist(),
            )
            pose = run.units.poses(on_frame(field.poses, run.frame))
            if field.carrier:
                pose = run.solids.bodies.move_of(field.carrier)[0] @ pose
            yield ForceField(law, pose_rows(pose))
