"""The solver's declarations as Blender properties, and their values back in SI units."""

from typing import Any, TypeVar

import bpy
from bpy import props

from ...solver.definitions.declarations import Declaration, Settings

Declared = TypeVar("Declared", bound=Settings)

_UNITS = {"m": "LENGTH", "m/s": "VELOCITY", "s": "TIME_ABSOLUTE"}


def group(name: str, kind: type[Settings] = Settings, update: Any = None, **extra: Any) -> Any:
    """Make a property group with a property for each of a kind's settings."""
    declared = {key: _property(*both, update) for key, both in kind.declarations().items()}
    annotations = {key: overridable(each) for key, each in (declared | extra).items()}
    return type(name, (bpy.types.PropertyGroup,), {"__annotations__": annotations})


def overridable(declared: Any) -> Any:
    """Make a property overridable, or a library override would forget its value on saving."""
    if "get" in declared.keywords:  # It stores nothing.
        return declared
    return declared.function(**declared.keywords, override={"LIBRARY_OVERRIDABLE"})


def read_settings(kind: type[Declared], owner: Any, metres: float) -> Declared:
    """Read a group's values in SI units, when one Blender unit is `metres` long."""
    values = {}
    for name, (default, declared) in kind.declarations().items():
        value = getattr(owner, name)
        scale = metres if declared.unit in ("m", "m/s") else 1.0
        if isinstance(default, tuple):
            value = tuple(as_typed(part * scale) for part in value)
        elif isinstance(default, float):
            value = as_typed(value * scale)
        values[name] = value
    return kind(**values)


def as_typed(value: float) -> float:
    """Round Blender's float32 to what was typed, as 0.02 reads back as 0.0199999996."""
    return float(f"{value:.6g}")


def _property(default: Any, declared: Declaration, update: Any) -> Any:
    common: dict[str, Any] = {
        "name": declared.label,
        "description": declared.tooltip,
        "default": default,
        "options": {"ANIMATABLE"} if declared.is_keyable else set(),
    }
    common |= {"update": update} if update else {}
    if declared.choices:
        items: Any = [tuple(each) for each in declared.choices]
        return props.EnumProperty(items=items, **common)
    if isinstance(default, bool):
        return props.BoolProperty(**common)
    soft_min, soft_max = declared.slider or (declared.low, declared.high)
    common |= {"min": declared.low, "max": declared.high}
    common |= {"soft_min": soft_min, "soft_max": soft_max}
    if isinstance(default, int):
        return props.IntProperty(**common)
    unit: Any = _UNITS.get(declared.unit, "NONE")
    if isinstance(default, tuple):
        subtype: Any = "COLOR" if declared.unit == "linear RGB" else "XYZ"
        return props.FloatVectorProperty(unit=unit, subtype=subtype, **common)
    return props.FloatProperty(unit=unit, precision=1 if default >= 100 else 3, **common)
