"""The properties under `Object.flotsam`: a role, each role's settings, and what a bake stores."""

from collections import ChainMap
from typing import Any

import bpy
from bpy import props

from ...solver import settings
from ...solver.definitions.declarations import Settings
from ..data.objects import with_role
from ..display import playback
from ..display.players import WHITEWATER_KINDS
from ..display.ropes import draw_rope
from ..display.shading.materials import LOOKS
from . import presets
from .declared import group, overridable

# .blend files store the numbers: never change or reuse one.
ROLES = (
    ("NONE", "None", "Take no part", 0),
    ("DOMAIN", "Domain", "The tank: a box that holds the liquid and the settings", 1),
    ("LIQUID", "Liquid", "A shape that starts full of liquid", 2),
    ("INFLOW", "Inflow", "Pours liquid through its outline, like a tap", 3),
    ("OUTFLOW", "Outflow", "Removes the liquid that touches it, like a drain", 4),
    ("OBSTACLE", "Obstacle", "A solid, still or animated, that nothing can push", 5),
    ("BODY", "Body", "A solid that the liquid moves, and that moves the liquid", 6),
    ("ROPE", "Rope", "A rope or a spring, from this object's origin to another's", 7),
    ("GUIDE", "Guide", "A curve that liquid flows along, or a shape that it fills or clings to", 8),
)
_ROLE_TOOLTIP = "The part that this object plays in the liquid simulation"
SETTINGS: dict[str, Any] = {
    "DOMAIN": settings.DomainSettings,
    "LIQUID": settings.LiquidSettings,
    "INFLOW": settings.InflowSettings,
    "OUTFLOW": settings.OutflowSettings,
    "OBSTACLE": settings.SolidSettings,
    "BODY": settings.BodySettings,
    "ROPE": settings.RopeSettings,
    "GUIDE": settings.GuideSettings,
}
preview_dirs: dict[int, str] = {}  # by the domain's `session_uid`
# Blender 4.5 is the first to ask for this before it accepts a // path.
_RELATIVE: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"}
_TEXT = props.StringProperty


def _role_changed(owner: Any, context: bpy.types.Context) -> None:
    """Suit an object to its role. A tank gets the scene's frames, and wires to show its inside."""
    obj = owner.id_data
    if owner.role == "DOMAIN":
        obj.display_type = "WIRE"
        for name in ("frame_start", "frame_end"):
            if not owner.domain.is_property_set(name):
                setattr(owner.domain, name, getattr(context.scene, name))
    elif owner.role == "GUIDE" and any(obj.dimensions) and not owner.guide.is_property_set("reach"):
        owner.guide.reach = max(obj.dimensions) * (0.15 if obj.type == "CURVE" else 1)
    elif owner.role in ("OBSTACLE", "BODY") and obj.display_type == "WIRE":
        obj.display_type = "TEXTURED"


def _object(name: str, tooltip: str, **options: Any) -> Any:
    return props.PointerProperty(type=bpy.types.Object, name=name, description=tooltip, **options)


def _hidden(kind: Any, tooltip: str, **options: Any) -> Any:
    return kind(description=tooltip, options={"HIDDEN"}, **options)


def _unkeyed(kind: Any, name: str, tooltip: str, **options: Any) -> Any:
    return kind(name=name, description=tooltip, options=set(), **options)


def _display_changed(owner: Any, _context: bpy.types.Context) -> None:
    playback.show_options(owner.id_data)


def _of_whitewater(kind: str) -> dict[str, Any]:
    tooltip = f"Scales the {kind} points as they are shown. It needs no remesh"
    options = {"default": 1, "min": 0, "max": 1000, "soft_max": 4, "update": _display_changed}
    return {
        f"{kind}_size": _unkeyed(props.FloatProperty, f"{kind.title()} Size", tooltip, **options),
        f"{kind}_material": props.PointerProperty(
            type=bpy.types.Material,
            name=f"{kind.title()} Material",
            description=f"For the {kind} points. Without one, they have their object's",
            update=_display_changed,
        ),
    }


def _of_output(kind: str) -> dict[str, Any]:
    material = "The artist's material, while there is no object to hold it"
    return {
        f"{kind}_object": _object(kind.title(), f"The object that plays the {kind}"),
        f"{kind}_material": _hidden(props.PointerProperty, material, type=bpy.types.Material),
        f"{kind}_name": _hidden(_TEXT, "The artist's name for the object, likewise"),
    }


def _look(tooltip: str, update: Any) -> Any:
    items: Any = [(name, name.title(), "", each.number) for name, each in LOOKS.items()]
    return _unkeyed(props.EnumProperty, "Material", tooltip, items=items, update=update)


def _own_liquid_picked(owner: Any, name: str) -> None:
    owner.use_own_liquid = True
    owner.look = name
    owner.color = LOOKS[name].beside_others


def _preview_dir(owner: Any) -> str:
    return preview_dirs.get(owner.id_data.session_uid, "")


def _rope_changed(owner: Any, _context: bpy.types.Context) -> None:
    draw_rope(owner.id_data)


def _own_look_changed(_owner: Any, context: bpy.types.Context) -> None:
    for domain in with_role(context, "DOMAIN"):
        playback.show_look(domain)


_OWN_LIQUID = {
    "preset": presets.preset_menu(
        presets.OWN_LIQUIDS, "A liquid's physics, color and material", then=_own_liquid_picked
    ),
    "look": _look("Its material, where the domain has Separate Liquids", _own_look_changed),
    "token": _hidden(_TEXT, "By which its material slot knows it, under any name"),
}
_EXTRAS: dict[str, dict[str, Any]] = {
    "LIQUID": _OWN_LIQUID,
    "INFLOW": _OWN_LIQUID,
    "ROPE": {
        "end": _object(
            "Other End",
            "The object at whose origin it ends. Each end is tied to its parent",
            update=_rope_changed,
        )
    },
    "BODY": {"preset": presets.preset_menu(presets.BODIES, "What the body is made of")},
    "DOMAIN": {
        "sea_state": presets.preset_menu(presets.SEAS, "A ready value for the vorticity"),
        "preset": presets.preset_menu(
            presets.LIQUIDS,
            "A liquid's physics and material",
            then=lambda owner, name: setattr(owner, "look", name),
        ),
        "look": _look(
            "The surface's material, unless you have given it one of your own",
            lambda owner, _: playback.show_look(owner.id_data),
        ),
        "cache_dir": props.StringProperty(
            name="Cache Folder",
            description="Where the bake is stored. Leave it empty for a folder beside the .blend",
            subtype="DIR_PATH",
            options=_RELATIVE,
        ),
        "ocean_object": _object(
            "Ocean",
            "An object with an Ocean modifier, whose waves the open sea takes",
            poll=lambda _, obj: any(each.type == "OCEAN" for each in obj.modifiers),
        ),
        "follow_object": _object(
            "Follow", "The body or the animated object that the open sea travels with"
        ),
        "camera_object": _object(
            "Camera",
            "What it cannot see is stored coarsely, and has no whitewater",
            poll=lambda _, obj: obj.type == "CAMERA",
        ),
        "start_mesh": _hidden(props.PointerProperty, "Its first particles", type=bpy.types.Mesh),
        "live_particles": _unkeyed(
            props.IntProperty,
            "Live Particles",
            "About how many Live runs with, at most. More are finer, and slower",
            default=8000,
            min=100,
            max=2_000_000,
        ),
        "preview_dir": _hidden(_TEXT, "The temporary cache of its last Preview", get=_preview_dir),
        "hole_nodes": _hidden(props.PointerProperty, "Its ocean's nodes", type=bpy.types.NodeTree),
        "particle_color": _unkeyed(
            props.EnumProperty,
            "Color",
            "What the particles' color shows",
            items=(
                ("SPEED", "Speed", "Blue is still, and white is fast", 0),
                ("STEP", "Step Size", "With individual steps, blue is long and white is short", 1),
                ("LIQUID", "Liquid", "The liquid's own color, if it has one", 2),
            ),
            update=_display_changed,
        ),
        "viewport_share": _unkeyed(
            props.FloatProperty,
            "Viewport Share",
            "The share of the particles and whitewater to draw. Renders have them all",
            default=1,
            min=0,
            max=1,
            subtype="FACTOR",
            update=_display_changed,
        ),
        "use_light_viewport": _unkeyed(
            props.BoolProperty,
            "Light Viewport",
            "Play heavy frames with a coarse surface and less whitewater. Renders have it all",
            default=True,
            update=_display_changed,
        ),
        "bake_folder": _hidden(_TEXT, "Where the bake is"),
        "baked_frames": _hidden(
            props.IntVectorProperty, "The first and last that are ready", size=2
        ),
        "stamps": _hidden(_TEXT, "Fingerprints of what was baked, as JSON"),
        "earlier_bake": _hidden(_TEXT, "The bake that an unfinished one has replaced, as JSON"),
        "exported": _hidden(_TEXT, "The name of the bake that was last exported"),
        "is_copy": _hidden(
            props.BoolProperty, "Whether the bake that it names is another domain's"
        ),
        **ChainMap(*map(_of_output, playback.OUTPUTS.values())),
        **ChainMap(*map(_of_whitewater, WHITEWATER_KINDS)),
    },
}
_UPDATES = {"ROPE": _rope_changed}
_GROUPS = {
    role.lower(): group(f"Flotsam{role.title()}", kind, _UPDATES.get(role), **_EXTRAS.get(role, {}))
    for role, kind in SETTINGS.items()
}
_ORIGINAL = group(
    "FlotsamOriginal",
    bake=props.StringProperty(description="The bake that changed this object"),
    replaced=props.StringProperty(description="The replaced values by data path, as JSON"),
    rest=props.StringProperty(description="A body's values without its baked keys, as JSON"),
    baked_action=props.PointerProperty(type=bpy.types.Action),
    guide=props.PointerProperty(type=bpy.types.Object),  # This is the body's keyed target.
    had_animation=props.BoolProperty(),
    is_keyed=props.BoolProperty(description="Whether a bake moves the object"),
    # Format 1 kept the artist's action and its slot here.
    action=props.PointerProperty(type=bpy.types.Action),
    slot=props.StringProperty(),
)
_OBJECT = group(
    "FlotsamObject",
    Settings,
    role=_unkeyed(props.EnumProperty, "Role", _ROLE_TOOLTIP, items=ROLES, update=_role_changed),
    start_name=_hidden(_TEXT, "Its name when a domain's start was taken"),
    original=props.PointerProperty(type=_ORIGINAL, options={"HIDDEN"}),
    **{name: props.PointerProperty(type=each) for name, each in _GROUPS.items()},
)
_CLASSES = (*_GROUPS.values(), _ORIGINAL, _OBJECT)


def prepare_override(obj: Any) -> None:
    """Make all the groups of an override and of its reference, which 5.2 does only on reading.

    If either lacks one, Blender stores the override's group as a whole, and then cannot load it.
    """
    if not (override := obj.override_library):
        return
    names = (*_GROUPS, "original")
    for name in names:
        getattr(obj.flotsam, name), getattr(override.reference.flotsam, name)
    whole = {"flotsam", *(f"flotsam.{name}" for name in names)}
    for each in [each for each in override.properties if each.rna_path in whole]:
        override.properties.remove(each)


def register() -> None:
    for each in _CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Object.flotsam = overridable(props.PointerProperty(type=_OBJECT))  # type: ignore[attr-defined]


def unregister() -> None:
    del bpy.types.Object.flotsam  # type: ignore[attr-defined]
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
