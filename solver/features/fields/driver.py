"""A scene's force fields on one frame, as a back end takes them."""

from collections.abc import Iterator
from typing import NamedTuple

from ...definitions.arrays import Floats
from ...parts import FIELD_FALLOFFS, FIELD_KINDS, FIELD_SHAPES, on_frame
from ...solids.placement import Motion, pose_rows
from ...stepping.driver import Driver
from .formulas import FieldLaw


class ForceField(NamedTuple):
    law: FieldLaw
    pose: Floats  # (4, 3)


class ForceFields(Driver):
    def conditions(self, dt: float, solids: Motion) -> Iterator[ForceField]:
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
