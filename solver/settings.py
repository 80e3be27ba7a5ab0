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
    Choice(
        "WCSPH",
        "WCSPH",
        "Slightly compressible, in many small steps. Pick it for violent, finely broken splashes",
        1,
    ),
    Choice("PBF", "PBF", "Position based: quick, and a little soft. Pick it for previews", 2),
)
TIME_STEPPINGS = (
    Choice(
        "FIXED", "Fixed", "One step for the whole bake. Pick it to compare runs step by step", 0
    ),
    Choice("ADAPTIVE", "Adaptive", "All take the step that the most hurried particle needs", 1),
    Choice(
        "INDIVIDUAL",
        "Individual",
        "Liquid under little pressure is softer and skips steps. Pick it for speed in shallows",
        2,
    ),
)
SIDES = (
    Choice("NEG_X", "-X", "Waves run along the domain's X axis", 0),
    Choice("POS_X", "+X", "Waves run against the domain's X axis", 1),
    Choice("NEG_Y", "-Y", "Waves run along the domain's Y axis", 2),
    Choice("POS_Y", "+Y", "Waves run against the domain's Y axis", 3),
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
    time_stepping: str = setting(
        "ADAPTIVE", "Time Steps", "How WCSPH picks its steps", choices=TIME_STEPPINGS
    )
    sound_speed: float = setting(
        0.0,
        "Sound Speed",
        "WCSPH's stiffness. Higher compresses less and bakes longer. Zero picks one from the scene",
        unit="m/s",
        low=0.0,
        high=1e6,
    )
    courant: float = setting(
        1.2,
        "Step Size",
        "Spacings that sound crosses in one WCSPH step. Lower it if the liquid fizzes",
        low=0.05,
        high=3.0,
        slider=(0.2, 1.6),
    )
    artificial_viscosity: float = setting(
        0.02,
        "Damping",
        "WCSPH's artificial viscosity, which quiets jitter and also small eddies",
        low=0.0,
        high=0.5,
    )
    iterations: int = setting(
        4, "Iterations", "PBF's corrections in each step. More compress less", low=1, high=100
    )
    vorticity: float = setting(
        0.0,
        "Vorticity",
        "Under 1 restores lost swirl, and 1 to 3 raises ever livelier waves, with spray near 2",
        low=0.0,
        high=1e6,
        slider=(0.0, 4.0),
    )
    wave_height: float = setting(
        0.0,
        "Wave Height",
        "Trough to crest of the waves that one wall makes. Zero keeps the wall still",
        unit="m",
        low=0.0,
        high=1e6,
    )
    wave_period: float = setting(
        1.5, "Period", "Time from one crest to the next", unit="s", low=0.01, high=1000.0
    )
    wave_side: str = setting("NEG_X", "Wall", "The wall that makes the waves", choices=SIDES)
    use_absorber: bool = setting(
        True, "Absorb at Far End", "Let the waves die out at the far wall, as if the sea went on"
    )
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
    def has_individual_steps(self) -> bool:
        return (self.method, self.time_stepping) == ("WCSPH", "INDIVIDUAL")

    @property
    def frames(self) -> range:
        return range(self.frame_start, self.frame_end + 1)


@dataclass(frozen=True, kw_only=True)
class SolidSettings(Settings):
    friction: float = setting(
        0.5, "Friction", "Resistance to sliding on other solids", low=0.0, high=10.0, slider=(0, 1)
    )
    liquid_friction: float = setting(
        0.003,
        "Liquid Friction",
        "Drag on liquid that slides past: 0.003 is a smooth plate, and 0.1 a bed of rocks",
        low=0.0,
        high=10.0,
        slider=(0.0, 0.5),
    )
    clinging: float = setting(
        0.0,
        "Clinging",
        "How strongly liquid sticks. From 1 up, a film hangs on to the underside",
        low=0.0,
        high=2.0,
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
