"""Every setting, declared once. Blender's properties, validation and the docs come from here."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from .errors import FlotsamError

LAST_FRAME = 1_048_574  # Blender's own limit.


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


def setting(default: Any, label: str, tooltip: str, **details: Any) -> Any:
    return field(default=default, metadata={"declared": Declaration(label, tooltip, **details)})


@dataclass(frozen=True, kw_only=True)
class Settings:
    @classmethod
    def declarations(cls) -> dict[str, tuple[Any, Declaration]]:
        """Each setting's default and declaration, by name."""
        return {each.name: (each.default, each.metadata["declared"]) for each in fields(cls)}

    def __post_init__(self) -> None:
        for name, (_, declared) in self.declarations().items():
            value = getattr(self, name)
            names = [choice.name for choice in declared.choices]
            if names and value not in names:
                raise FlotsamError(f"{declared.label} is {value!r}; pick one of {', '.join(names)}")
            low, high = declared.low, declared.high
            if low is not None and high is not None and not low <= value <= high:
                raise FlotsamError(
                    f"{declared.label} is {value:g}; set it from {low:g} to {high:g}"
                )


METHODS = (
    Choice("DFSPH", "DFSPH", "Incompressible and the most accurate. Pick it for final bakes", 0),
)


@dataclass(frozen=True, kw_only=True)
class DomainSettings(Settings):
    spacing: float = setting(
        0.0,
        "Spacing",
        "Distance between particles. Half of it gives eight times the particles. Zero picks one",
        unit="m",
        low=0.0,
        high=1e6,
    )
    method: str = setting("DFSPH", "Method", "How pressure is solved", choices=METHODS)
    viscosity: float = setting(
        0.001,
        "Viscosity",
        "Thickness of the liquid in Pa·s: water is 0.001, oil 0.1 and honey 10",
        unit="Pa·s",
        low=0.0,
        high=100.0,
        slider=(0.0, 10.0),
    )
    time_scale: float = setting(
        1.0,
        "Time Scale",
        "Simulated seconds for each second of animation. Under 1 is slow motion",
        low=0.001,
        high=100.0,
        slider=(0.05, 4.0),
    )
    frame_start: int = setting(
        1, "Frame Start", "The frame that holds the initial state", low=-LAST_FRAME, high=LAST_FRAME
    )
    frame_end: int = setting(100, "End", "The last frame to bake", low=-LAST_FRAME, high=LAST_FRAME)
    use_surface: bool = setting(True, "Surface", "Build a mesh of the liquid for every frame")

    @property
    def frames(self) -> range:
        return range(self.frame_start, self.frame_end + 1)


@dataclass(frozen=True, kw_only=True)
class SolidSettings(Settings):
    friction: float = setting(
        0.5, "Friction", "Resistance to sliding on other solids", low=0.0, high=10.0, slider=(0, 1)
    )


@dataclass(frozen=True, kw_only=True)
class BodySettings(SolidSettings):
    density: float = setting(
        500.0,
        "Density",
        "Mass for each cubic metre, in kg. Under 1000 floats in water",
        unit="kg/m³",
        low=1.0,
        high=25_000.0,
        slider=(20.0, 8000.0),
    )
