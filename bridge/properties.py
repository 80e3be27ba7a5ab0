"""`Object.flotsam`. The solver's declarations become properties here."""

from typing import Any, TypeVar

import bpy
from bpy import props

from ..solver.settings import BodySettings, Declaration, DomainSettings, Settings, SolidSettings
from .playback import show_color

Declared = TypeVar("Declared", bound=Settings)

# .blend files store the numbers: never change or reuse one. 3 and 4 are kept for flows.
ROLES = (
    ("NONE", "None", "Take no part", 0),
    ("DOMAIN", "Domain", "The tank: a closed box that holds the liquid and the settings", 1),
    ("LIQUID", "Liquid", "A shape that starts full of liquid", 2),
    ("OBSTACLE", "Obstacle", "A solid, still or animated, that nothing can push", 5),
    ("BODY", "Body", "A solid that the liquid moves, and that moves the liquid", 6),
)
_SEA_STATES = (0.0, 1.25, 2.5)  # Vorticities.
_UNITS = {"m": "LENGTH", "m/s": "VELOCITY", "s": "TIME_ABSOLUTE"}
# Blender 4.5 is the first to ask for this before it accepts a // path.
_RELATIVE: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"}


def _property(default: Any, declared: Declaration) -> Any:
    common: dict[str, Any] = {
        "name": declared.label,
        "description": declared.tooltip,
        "default": default,
        "options": set(),
    }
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
    return props.FloatProperty(unit=unit, precision=1 if default >= 100 else 3, **common)


def _group(name: str, kind: type[Settings] = Settings, **extra: Any) -> Any:
    declared = {field: _property(*both) for field, both in kind.declarations().items()}
    return type(name, (bpy.types.PropertyGroup,), {"__annotations__": declared | extra})


def read_settings(kind: type[Declared], group: Any, metres: float) -> Declared:
    """A group's values in SI units, when one Blender unit is `metres` long."""
    values = {}
    for name, (default, declared) in kind.declarations().items():
        values[name] = getattr(group, name)
        if isinstance(default, float):
            # Blender stores float32, so the 0.02 that was typed reads back as 0.0199999996.
            scale = metres if declared.unit in ("m", "m/s") else 1.0
            values[name] = float(f"{values[name] * scale:.6g}")
    return kind(**values)


def _role_changed(group: Any, context: bpy.types.Context) -> None:
    """A tank is drawn as wires, to show what it holds, and starts with the scene's frames."""
    obj = group.id_data
    if group.role == "DOMAIN":
        obj.display_type = "WIRE"
        for name in ("frame_start", "frame_end"):
            if not group.domain.is_property_set(name):
                setattr(group.domain, name, getattr(context.scene, name))
    elif group.role in ("OBSTACLE", "BODY") and obj.display_type == "WIRE":
        obj.display_type = "TEXTURED"


def _get_sea_state(group: Any) -> int:
    return [*_SEA_STATES, group.vorticity].index(group.vorticity)


def _set_sea_state(group: Any, index: int) -> None:
    group.vorticity = [*_SEA_STATES, group.vorticity][index]


_DOMAIN = _group(
    "FlotsamDomain",
    DomainSettings,
    sea_state=props.EnumProperty(
        name="Preset",
        description="A ready value for the vorticity",
        items=(
            ("CALM", "Calm", "The liquid comes to rest", 0),
            ("CHOPPY", "Choppy", "Lively ripples and eddies", 1),
            ("ROUGH", "Rough", "Breaking crests and spray", 2),
            ("CUSTOM", "Custom", "Any other vorticity", 3),
        ),
        get=_get_sea_state,
        set=_set_sea_state,
        options=set(),
    ),
    cache_dir=props.StringProperty(
        name="Cache Folder",
        description="Where the bake is stored. Leave it empty for a new folder beside the .blend",
        subtype="DIR_PATH",
        options=_RELATIVE,
    ),
    surface_object=props.PointerProperty(
        type=bpy.types.Object, name="Surface", description="The object that plays the surface"
    ),
    particles_object=props.PointerProperty(
        type=bpy.types.Object, name="Particles", description="The object that plays the particles"
    ),
    particle_color=props.EnumProperty(
        name="Color",
        description="What the particles' color shows",
        items=(
            ("SPEED", "Speed", "Blue is still, and white is fast", 0),
            ("STEP", "Step Size", "With individual steps, blue is long and white is short", 1),
        ),
        update=lambda group, _: show_color(group.id_data),
        options=set(),
    ),
    bake_folder=props.StringProperty(description="Where the bake was written", options={"HIDDEN"}),
    baked_frames=props.IntVectorProperty(
        size=2, description="The first and last frame that are ready", options={"HIDDEN"}
    ),
)
_OBSTACLE = _group("FlotsamObstacle", SolidSettings)
_BODY = _group("FlotsamBody", BodySettings)
_ORIGINAL = _group(
    "FlotsamOriginal",
    bake=props.StringProperty(description="The bake that changed this object"),
    replaced=props.StringProperty(description="The replaced values by data path, as JSON"),
    is_keyed=props.BoolProperty(description="Whether the object plays a baked action"),
    action=props.PointerProperty(type=bpy.types.Action),
    slot=props.StringProperty(),
    had_animation=props.BoolProperty(),
)
_OBJECT = _group(
    "FlotsamObject",
    role=props.EnumProperty(
        name="Role",
        description="The part that this object plays in the liquid simulation",
        items=ROLES,
        update=_role_changed,
        options=set(),
    ),
    domain=props.PointerProperty(type=_DOMAIN),
    obstacle=props.PointerProperty(type=_OBSTACLE),
    body=props.PointerProperty(type=_BODY),
    original=props.PointerProperty(type=_ORIGINAL, options={"HIDDEN"}),
)
_CLASSES = (_DOMAIN, _OBSTACLE, _BODY, _ORIGINAL, _OBJECT)


def register() -> None:
    for group in _CLASSES:
        bpy.utils.register_class(group)
    bpy.types.Object.flotsam = props.PointerProperty(type=_OBJECT)  # type: ignore[attr-defined]


def unregister() -> None:
    del bpy.types.Object.flotsam  # type: ignore[attr-defined]
    for group in reversed(_CLASSES):
        bpy.utils.unregister_class(group)
