"""What a step is told of the force fields."""

from typing import NamedTuple

from ...definitions.arrays import Floats


class FieldForm(NamedTuple):
    kind: int  # in FIELD_KINDS
    shape: int  # in FIELD_SHAPES
    falloff: int  # in FIELD_FALLOFFS
    side: int
    metres: float


class ForceField(NamedTuple):
    form: FieldForm
    frames: Floats  # (4, 3)
    values: Floats  # FIELD_VALUES, in SI units
