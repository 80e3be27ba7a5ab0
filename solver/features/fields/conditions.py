"""What a step is told of the force fields."""

from typing import NamedTuple

from ...definitions.arrays import Floats


class FieldLaw(NamedTuple):
    """A field's law has the `Field`'s form, and then its FIELD_VALUES on one frame, in SI units."""

    kind: int  # in FIELD_KINDS
    shape: int  # in FIELD_SHAPES
    falloff: int  # in FIELD_FALLOFFS
    side: int
    metres: float
    strength: float
    flow: float
    quadratic_drag: float
    size: float
    seed: float
    power: float
    start: float
    end: float
    radial_power: float
    radial_start: float
    radial_end: float


class ForceField(NamedTuple):
    law: FieldLaw
    pose: Floats  # (4, 3)
