"""How a setting is declared. Blender's properties, validation and the docs come from this."""

from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..errors import FlotsamError


class Choice(NamedTuple):
    name: str
    label: str
    tooltip: str
    number: int  # Stored in .blend files: never change or reuse one.


@dataclass(frozen=True)
class Declaration:
    label: str
    tooltip: str
    unit: str = ""
    low: float | None = None
    high: float | None = None
    slider: tuple[float, float] | None = None  # The range that dragging covers.
    choices: tuple[Choice, ...] = ()
    is_keyable: bool = False
    is_live: bool = False  # Live follows an edit of it without starting again.
    is_of_liquid: bool = False  # It describes a liquid, and is unused if no source gives that one.
    # What must run again when it changes: solve, surface or whitewater.
    # For device and cache, nothing must.
    stage: str = "solve"


def setting(default: Any, label: str, tooltip: str, **details: Any) -> Any:
    return field(default=default, metadata={"declared": Declaration(label, tooltip, **details)})


def number(default: Any, label: str, tooltip: str, low: float, high: float, **details: Any) -> Any:
    return setting(default, label, tooltip, low=low, high=high, **details)


@dataclass(frozen=True, kw_only=True)
class Settings:
    @classmethod
    @cache
    def declarations(cls) -> dict[str, tuple[Any, Declaration]]:
        """Return each setting's default and declaration, by name."""
        return {each.name: (each.default, each.metadata["declared"]) for each in fields(cls)}

    @classmethod
    def of_liquid(cls) -> tuple[str, ...]:
        """Return the names of the settings that describe a liquid."""
        return tuple(name for name, (_, each) in cls.declarations().items() if each.is_of_liquid)

    def of_stage(self, *stages: str) -> dict[str, Any]:
        """Return the values that these stages depend on, by name."""
        declared = self.declarations().items()
        return {name: getattr(self, name) for name, (_, each) in declared if each.stage in stages}

    def __post_init__(self) -> None:
        for name, (default, declared) in self.declarations().items():
            value = getattr(self, name)
            names = [choice.name for choice in declared.choices]
            if names and value not in names:
                raise FlotsamError(f"{declared.label} is {value!r}; pick one of {', '.join(names)}")
            if declared.low is not None and declared.high is not None:
                _check_number(declared.label, value, default, declared.low, declared.high)
                if isinstance(default, int):
                    object.__setattr__(self, name, int(value))


def _check_number(label: str, value: Any, default: Any, low: float, high: float) -> None:
    parts = np.array(value, object)
    if parts.shape != np.shape(default) or not all(isinstance(p, Real) for p in parts.flat):
        wanted = f"{len(default)} numbers" if np.ndim(default) else "a number"
        raise FlotsamError(f"{label} is {value!r}; give {wanted}")
    for part in parts.flat:
        if not low <= part <= high:
            raise FlotsamError(f"{label} is {part:g}; set it from {low:g} to {high:g}")
        if isinstance(default, int) and part % 1:
            raise FlotsamError(f"{label} is {part:g}; give a whole number")
