"""Every setting, declared once."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .definitions.arrays import Flags
from .definitions.declarations import Choice, Settings, number, setting

Triple = tuple[float, float, float]

WATER_COLOR = (0.7, 0.88, 0.95)
LAST_FRAME = 1_048_574  # Blender's own limit.
WALLS = tuple(f"use_wall_{sign}_{axis}" for sign in ("neg", "pos") for axis in "xyz")
_NONE = (0.0, 0.0, 0.0)
_WALL = "Close this side. Liquid that leaves by an open one is removed"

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
DEVICES = (
    Choice("CPU", "CPU", "All the processor's cores", 0),
    Choice("GPU", "GPU", "A graphics card, for DFSPH and PBF. Pick it for many particles", 1),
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
DIRECTIONS = tuple(
    Choice(f"{sign}_{axis}", f"{mark}{axis}", f"Along the object's own {mark}{axis}", 2 * k + side)
    for k, axis in enumerate("XYZ")
    for side, (sign, mark) in enumerate((("NEG", "-"), ("POS", "+")))
)
INSIDES = (
    Choice("AUTO", "Auto", "Solid, except where liquid can reach or is placed wholly within", 0),
    Choice("SOLID", "Solid", "No liquid is in it: holes are closed, and a sheet is ground", 1),
    Choice("SHELL", "Shell", "Only its faces count, and liquid may start on both sides", 2),
    Choice("CONTAINER", "Container", "It holds the liquid in it, which is trimmed to fit", 3),
)
GUIDES = (
    Choice("AUTO", "Auto", "Liquid flows along a curve, and fills any other shape", 0),
    Choice("FILL", "Fill", "It draws in as much liquid as it holds, and keeps that", 1),
    Choice("ATTRACT", "Attract", "All the liquid within reach is drawn to its surface", 2),
)
ROPES = (
    Choice("ROPE", "Rope", "It does not stretch", 0),
    Choice("SPRING", "Spring", "It stretches, and pulls back", 1),
)


def _amount(label: str, tooltip: str) -> Any:
    return number(1.0, label, tooltip, 0, 100, slider=(0, 5), stage="whitewater")


def _fill_level() -> Any:
    tooltip = "Start with liquid in it, up to this share of its height"
    return number(0.0, "Fill Level", tooltip, 0, 1)


def _weight(label: str, fields: str) -> Any:
    return number(1.0, label, f"How strongly {fields} act on this body", 0, 1000, slider=(0, 2))


def _density() -> Any:
    tooltip = "The liquid's mass for each cubic metre, in kg"
    return number(1000.0, "Density", tooltip, 100, 20_000, unit="kg/m³", is_of_liquid=True)


def _viscosity() -> Any:
    tooltip = "Thickness of the liquid in Pa·s: water is 0.001, oil 0.1 and honey 10"
    return number(
        0.001,
        "Viscosity",
        tooltip,
        0,
        10_000,
        unit="Pa·s",
        slider=(0, 100),
        is_keyable=True,
        is_of_liquid=True,
    )


def _surface_tension() -> Any:
    tooltip = "In N/m: water is 0.072. It rounds drops, and shows at spacings of a few millimetres"
    return number(
        0.072, "Surface Tension", tooltip, 0, 1000, unit="N/m", slider=(0, 1), is_of_liquid=True
    )


def _color(is_keyable: bool) -> Any:
    tooltip = "A paint's own, or what a clear liquid lets through a depth of its size"
    return number(WATER_COLOR, "Color", tooltip, 0, 1, unit="linear RGB", is_keyable=is_keyable)


@dataclass(frozen=True, kw_only=True)
class DomainSettings(Settings):
    spacing: float = number(
        0.0,
        "Spacing",
        "Distance between particles. Half of it gives eight times the particles. Zero picks one",
        0,
        1e6,
        unit="m",
    )
    method: str = setting("DFSPH", "Method", "How pressure is solved", choices=METHODS)
    time_stepping: str = setting(
        "ADAPTIVE", "Time Steps", "How WCSPH picks its steps", choices=TIME_STEPPINGS
    )
    sound_speed: float = number(
        0.0,
        "Sound Speed",
        "WCSPH's stiffness. Higher compresses less and bakes longer. Zero picks one from the scene",
        0,
        1e6,
        unit="m/s",
    )
    courant: float = number(
        1.2,
        "Step Size",
        "Spacings that sound crosses in one WCSPH step. Lower it if the liquid fizzes",
        0.05,
        3,
        slider=(0.2, 1.6),
    )
    artificial_viscosity: float = number(
        0.02,
        "Damping",
        "WCSPH's artificial viscosity, which quiets jitter and small eddies",
        0,
        0.5,
    )
    iterations: int = number(
        4, "Iterations", "PBF's corrections in each step. More compress less", 1, 100
    )
    vorticity: float = number(
        0.0,
        "Vorticity",
        "Under 1 restores lost swirl, and 1 to 3 raises ever livelier waves, with spray near 2",
        0,
        1e6,
        slider=(0, 4),
        is_live=True,
    )
    wave_height: float = number(
        0.0,
        "Wave Height",
        "Trough to crest of one wall's waves. Zero keeps it still",
        0,
        1e6,
        unit="m",
    )
    wave_period: float = number(1.5, "Period", "Time from crest to crest", 0.01, 1000, unit="s")
    wave_side: str = setting("NEG_X", "Wall", "The wall that makes the waves", choices=SIDES)
    use_absorber: bool = setting(
        True, "Absorb at Far End", "Let the waves die out at the far wall, as if the sea went on"
    )
    density: float = _density()
    viscosity: float = _viscosity()
    surface_tension: float = _surface_tension()
    clinging: float = number(
        0.0, "Clinging", "How strongly the liquid sticks to every solid, the tank included", 0, 2
    )
    field_weight: float = number(1.0, "Force Fields", "How strongly force fields act", 0, 1000)
    use_wall_neg_x: bool = setting(True, "-X", _WALL)
    use_wall_pos_x: bool = setting(True, "+X", _WALL)
    use_wall_neg_y: bool = setting(True, "-Y", _WALL)
    use_wall_pos_y: bool = setting(True, "+Y", _WALL)
    use_wall_neg_z: bool = setting(True, "Floor", _WALL)
    use_wall_pos_z: bool = setting(True, "Lid", _WALL)
    time_scale: float = number(
        1.0,
        "Time Scale",
        "Simulated seconds for each second of animation. Under 1 is slow motion",
        0.001,
        100,
        slider=(0.05, 4),
        is_keyable=True,
    )
    frame_start: int = number(
        1, "Frame Start", "The frame that holds the initial state", -LAST_FRAME, LAST_FRAME
    )
    frame_end: int = number(100, "End", "The last frame to bake", -LAST_FRAME, LAST_FRAME)
    use_surface: bool = setting(
        True, "Surface", "Build a mesh of the liquid for every frame", stage="surface"
    )
    surface_detail: float = number(
        1.5, "Detail", "Vertices for each spacing, in steps of a half", 1, 4, stage="surface"
    )
    surface_smoothing: float = number(
        1.0,
        "Smoothing",
        "Evens out the particles' bumps. Drops and thin sheets keep their shape",
        0,
        10,
        slider=(0, 3),
        stage="surface",
    )
    use_whitewater: bool = setting(
        False, "Whitewater", "Add spray, foam and bubbles to rough liquid", stage="whitewater"
    )
    whitewater_amount: float = _amount("Amount", "How much of it is made")
    whitewater_lifetime: float = number(
        2.0, "Lifetime", "How long foam lasts on average", 0.01, 1000, unit="s", stage="whitewater"
    )
    whitewater_cap: int = number(
        1_000_000, "Most Points", "No frame holds more", 1, 100_000_000, stage="whitewater"
    )
    device: str = setting(
        "CPU",
        "Device",
        "What simulates the liquid. A bake begun on one goes on on the other",
        choices=DEVICES,
        stage="device",
    )
    drop_size: float = number(
        1.0,
        "Drop Size",
        "Scales the drops that lone particles become. Zero leaves them out",
        0,
        4,
        slider=(0, 2),
        stage="surface",
    )
    spray_amount: float = _amount("Spray", "How much spray is made")
    foam_amount: float = _amount("Foam", "How much foam is made, as points and on the surface")
    bubble_amount: float = _amount("Bubbles", "How many bubbles are made")
    color_mixing: float = number(
        0.0,
        "Color Mixing",
        "0 keeps colors apart, 0.2 leaves marbled streaks, and 1 blends them like stirred paint",
        0,
        1,
    )
    use_attributes: bool = setting(
        False,
        "Shader Attributes",
        "Store the liquid's source, its age, and coordinates that make a texture stick to it",
    )
    use_separate_surfaces: bool = setting(
        False,
        "Separate Liquids",
        "Give each liquid a closed mesh and a material of its own",
        stage="surface",
    )
    use_open_sea: bool = setting(
        False, "Open Sea", "Be a patch of deep water: waves and liquid pass its sides and its floor"
    )
    current: Triple = number(
        _NONE, "Current", "The open sea's flow, along the world's X and Y", -100, 100, unit="m/s"
    )
    wake_lifetime: float = number(
        10.0,
        "Wake Lifetime",
        "How long foam's trace takes to fade to a third, on the open sea. Zero leaves none",
        0,
        1000,
        unit="s",
        slider=(0, 60),
        stage="whitewater",
    )
    pre_roll: float = number(
        0.0,
        "Pre-roll",
        "Simulated time before the first frame, with all as it is on that. Later bakes reuse it",
        0,
        3600,
        unit="s",
        slider=(0, 30),
    )
    fill_level: float = _fill_level()
    keep_particles: bool = setting(
        True,
        "Keep Particles",
        "Store the particles, which Remesh, Start from This Frame and their own display need",
        stage="cache",
    )

    @property
    def frames(self) -> range:
        return range(self.frame_start, self.frame_end + 1)

    @property
    def whitewater_amounts(self) -> Triple:
        """The amounts of spray, of foam and of bubbles, each times the overall amount."""
        whole = self.whitewater_amount
        return whole * self.spray_amount, whole * self.foam_amount, whole * self.bubble_amount

    @property
    def open_sides(self) -> Flags:
        """Whether the low and the high side (2, 3) along each axis are open."""
        return ~np.reshape([getattr(self, name) for name in WALLS], (2, 3)) | self.use_open_sea


@dataclass(frozen=True, kw_only=True)
class FluidSettings(Settings):
    use_own_liquid: bool = setting(False, "Own Liquid", "Be another liquid than the domain's")
    density: float = _density()
    viscosity: float = _viscosity()
    surface_tension: float = _surface_tension()
    color: Triple = _color(is_keyable=False)


@dataclass(frozen=True, kw_only=True)
class LiquidSettings(FluidSettings):
    velocity: Triple = number(
        _NONE, "Velocity", "At the start, along the world's axes", -1e4, 1e4, unit="m/s"
    )
    use_carried_velocity: bool = setting(
        False,
        "Start with Container",
        "Add the velocity of its own animation, or else of the solid round it",
    )


@dataclass(frozen=True, kw_only=True)
class OutflowSettings(Settings):
    use_flow: bool = setting(True, "Open", "Let liquid through", is_keyable=True, is_live=True)


@dataclass(frozen=True, kw_only=True)
class InflowSettings(FluidSettings, OutflowSettings):
    color: Triple = _color(is_keyable=True)
    speed: float = number(
        1.0,
        "Speed",
        "How fast the liquid leaves",
        0,
        1e4,
        unit="m/s",
        is_keyable=True,
        is_live=True,
    )
    direction: str = setting(
        "NEG_Z",
        "Direction",
        "The object's axis to pour along. A flat sheet pours along its normal, on this side",
        choices=DIRECTIONS,
    )
    whitewater_amount: float = _amount("Whitewater", "How much of it this inflow's liquid makes")


@dataclass(frozen=True, kw_only=True)
class SolidSettings(Settings):
    friction: float = number(
        0.5, "Friction", "Resistance to sliding on other solids", 0, 10, slider=(0, 1)
    )
    bounce: float = number(0.0, "Bounce", "The share of speed kept in hitting another solid", 0, 1)
    liquid_friction: float = number(
        0.003,
        "Liquid Friction",
        "Drag on liquid that slides past: 0.003 is a smooth plate, and 0.1 a bed of rocks",
        0,
        10,
        slider=(0, 0.5),
    )
    clinging: float = number(
        0.0,
        "Clinging",
        "How strongly liquid sticks. From 1 up, a film hangs on to the underside",
        0,
        2,
    )
    whitewater_amount: float = _amount("Whitewater", "How much of it is made near this solid")
    inside: str = setting("AUTO", "Inside", "Where liquid may start", choices=INSIDES)
    use_collision: bool = setting(
        True, "Present", "Take part. A solid that appears removes the liquid in it", is_keyable=True
    )
    fill_level: float = _fill_level()


@dataclass(frozen=True, kw_only=True)
class BodySettings(SolidSettings):
    density: float = number(
        500.0,
        "Density",
        "Mass for each cubic metre, in kg. Under 1000 floats in water",
        1,
        25_000,
        unit="kg/m³",
        slider=(20, 8000),
    )
    mass: float = number(
        0.0, "Mass", "In kg, in place of the density. Zero weighs the mesh", 0, 1e12, unit="kg"
    )
    centre_offset: Triple = number(
        _NONE,
        "Center of Mass",
        "Moves it from the middle of the volume, along the object's axes, as ballast would",
        -1e6,
        1e6,
        unit="m",
    )
    velocity: Triple = number(
        _NONE, "Velocity", "Added at its release, along the world's axes", -1e4, 1e4, unit="m/s"
    )
    spin: Triple = number(
        _NONE,
        "Spin",
        "Radians a second, added at its release, about the world's axes",
        -1e3,
        1e3,
        unit="rad/s",
    )
    use_release: bool = setting(
        False, "Follow Animation", "Move as animated until the release frame, and then go free"
    )
    release_frame: int = number(
        1, "Release Frame", "The last frame on which it is held", -LAST_FRAME, LAST_FRAME
    )
    thrust: Triple = number(
        _NONE,
        "Thrust",
        "In newtons, along the object's own axes",
        -1e12,
        1e12,
        unit="N",
        is_keyable=True,
    )
    torque: Triple = number(
        _NONE,
        "Torque",
        "In N·m, about the object's own axes",
        -1e12,
        1e12,
        unit="N·m",
        is_keyable=True,
    )
    thrust_offset: Triple = number(
        _NONE,
        "Thrust Point",
        "Where the thrust acts, from the center of mass and along the object's axes",
        -1e6,
        1e6,
        unit="m",
    )
    use_steering: bool = setting(
        False,
        "Steer by Animation",
        "Follow its own animation in heading and along the water. The liquid decides the rest",
    )
    steering_lag: float = number(
        0.25,
        "Lag",
        "How long it takes to answer. More is looser",
        0.01,
        100,
        unit="s",
        slider=(0.05, 2),
    )
    field_weight: float = _weight("All", "force fields")
    force_weight: float = _weight("Force", "Force fields")
    wind_weight: float = _weight("Wind", "Wind fields")
    vortex_weight: float = _weight("Vortex", "Vortex fields")
    turbulence_weight: float = _weight("Turbulence", "Turbulence fields")
    drag_weight: float = _weight("Drag", "Drag fields")
    use_thickening: bool = setting(
        False, "Thicken", "If it is thin, let the liquid meet a thicker copy, which comes up again"
    )

    def weight_of(self, kind: str) -> float:
        """Return how strongly a kind of field acts. In Blender, gravitation is a kind of Force."""
        name = "force" if kind == "GRAVITATION" else kind.lower()
        return float(self.field_weight * getattr(self, f"{name}_weight"))


@dataclass(frozen=True, kw_only=True)
class GuideSettings(Settings):
    kind: str = setting("AUTO", "Type", "What the liquid does", choices=GUIDES)
    strength: float = number(
        1.0,
        "Strength",
        "At 1 it carries the liquid's whole weight, and more holds it tighter. Zero lets go",
        0,
        100,
        slider=(0, 3),
        is_keyable=True,
        is_live=True,
    )
    reach: float = number(0.5, "Reach", "Liquid farther from it is left alone", 1e-6, 1e6, unit="m")
    speed: float = number(
        1.0,
        "Speed",
        "How fast liquid flows along it, or to it. Under zero runs a curve backwards",
        -1e3,
        1e3,
        unit="m/s",
        slider=(-10, 10),
        is_keyable=True,
        is_live=True,
    )


@dataclass(frozen=True, kw_only=True)
class RopeSettings(Settings):
    kind: str = setting("ROPE", "Type", "How it holds once it is taut", choices=ROPES)
    length: float = number(1.0, "Length", "It is slack while its ends are closer", 0, 1e6, unit="m")
    stiffness: float = number(
        1000.0, "Stiffness", "A spring's newtons for each metre of stretch", 0, 1e12, unit="N/m"
    )
    damping: float = number(
        10.0, "Damping", "A spring's newtons for each m/s of stretching", 0, 1e12, unit="N·s/m"
    )
    breaking_force: float = number(
        0.0, "Breaking Force", "In newtons. At zero it never breaks", 0, 1e12, unit="N"
    )
