"""A scene's force fields on one frame, as a back end takes them."""

from ..backend.conditions import FieldForm, ForceField
from ..model.units import Units
from ..parts import FIELD_FALLOFFS, FIELD_KINDS, FIELD_SHAPES, Field, on_frame
from ..rigid.bodies import Bodies
from ..solids.placement import frame_of


def sample_field(field: Field, units: Units, frame: int, bodies: Bodies) -> ForceField:
    """On a frame counted from 0, with the bodies as they now stand."""
    form = FieldForm(
        FIELD_KINDS.index(field.kind),
        FIELD_SHAPES.index(field.shape),
        FIELD_FALLOFFS.index(field.falloff),
        field.side,
        field.metres,
    )
    pose = units.poses(on_frame(field.poses, frame))
    if field.carrier:
        pose = bodies.move_of(field.carrier)[0] @ pose
    return ForceField(form, frame_of(pose), on_frame(field.values, frame))
