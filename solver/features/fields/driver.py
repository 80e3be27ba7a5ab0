"""A scene's force fields on one frame, as a back end takes them."""

from collections.abc import Iterator

from ...model.description import Description
from ...parts import FIELD_FALLOFFS, FIELD_KINDS, FIELD_SHAPES, on_frame
from ...solids.placement import Motion, pose_rows
from ...stepping.driver import Driver, Run
from .conditions import FieldLaw, ForceField


class ForceFields(Driver):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._fields = run.scene.fields

    def follow(self, edited: Description) -> None:
        self._fields = edited.fields

    def conditions(self, dt: float, solids: Motion) -> Iterator[ForceField]:
        run = self.run
        for field in self._fields:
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


DRIVER = ForceFields
