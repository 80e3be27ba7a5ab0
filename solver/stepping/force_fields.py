"""A scene's force fields on one frame, as a back end takes them."""

from ..backend.conditions import FieldForm, ForceField
from ..model.units import Units
from ..parts import FIELD_FALLOFFS, FIELD_KINDS, FIELD_SHAPES, Field, on_frame
from ..solids.placement import frame_of


def sample_field(field: Field, units: Units, frame: int) -> ForceField:
    """On a frame counted from 0."""
    form = FieldForm(
        FIELD_KINDS.index(field.kind),
        FIELD_SHAPES.index(field.shape),
        FIELD_FALLOFFS.index(field.falloff),
        field.side,
        field.metres,
    )
    pose = units.poses(on_frame(field.poses, frame))
    return ForceField(form, frame_of(pose), on_frame(field.values, frame))
