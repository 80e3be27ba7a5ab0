"""The types and shapes of a scene's arguments. `checks` judges their values."""

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

import numpy as np

from .. import parts
from ..errors import FlotsamError
from ..geometry.mesh import Mesh
from ..settings import BodySettings, DomainSettings, SolidSettings
from .description import Description

_GROUPS = {
    "liquids": parts.Liquid,
    "obstacles": parts.Obstacle,
    "bodies": parts.Body,
    "inflows": parts.Inflow,
    "outflows": parts.Outflow,
    "joints": parts.Joint,
    "fields": parts.Field,
    "guides": parts.Guide,
}
# By an argument's name. "n" is any length, and "frames" one for each frame, or one for all.
_ARRAYS: dict[str, tuple[int | str, ...]] = {
    "size": (3,),
    "pose": (4, 4),
    "vertices": ("n", 3),
    "triangles": ("n", 3),
    "poses": ("frames", 4, 4),
    "shapes": ("frames", "n", 3),
    "values": ("frames", len(parts.FIELD_VALUES)),
    **dict.fromkeys(("speeds", "is_open", "is_present", "time_scales"), ("frames",)),
    "viscosities": ("frames",),
    "colors": ("frames", 3),
    "keyed": ("frames", 5),
    "loads": ("frames", 6),
    "course": ("frames", 4, 4),
    "axes": (6, 4),
    **dict.fromkeys(("gravities", "route"), ("frames", 3)),
    **dict.fromkeys(("times", "scales", "choppiness"), ("frames",)),
    "waves": ("n", 5),
    "strengths": ("frames",),
    "edges": ("n", 2),
    **dict.fromkeys(("start_pose", "second_pose"), (4, 4)),
    "start_velocity": (6,),
}
_NUMBERS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("gravity", "velocity", "direction", "color", "end"), (3,)),
    **dict.fromkeys(("limits", "turning", "sliding", "spring"), (2,)),
    **dict.fromkeys(("fps", "level", "side", "metres", "whitewater_amount"), ()),
    **dict.fromkeys(
        ("density", "surface_tension", "breaking_force", "length", "reach", "poured"), ()
    ),
}
_CHOICES = {
    (parts.Joint, "kind"): parts.JOINT_KINDS,
    (parts.Guide, "kind"): parts.GUIDE_KINDS,
    (parts.Field, "kind"): parts.FIELD_KINDS,
    (parts.Field, "shape"): parts.FIELD_SHAPES,
    (parts.Field, "falloff"): parts.FIELD_FALLOFFS,
}
_OF_A_START: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("position", "velocity", "color", "rest_position"), (3,)),
    **dict.fromkeys(("id", "source", "age"), ()),
}
_OF_WHITEWATER: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("position", "velocity"), (3,)),
    **dict.fromkeys(("kind", "life", "size", "foam"), ()),
}
_SETTINGS = {parts.Obstacle: SolidSettings, parts.Body: BodySettings}


def checked_arguments(scene: Description) -> dict[str, Any]:
    """Those to replace, such as a list by its array. Raises at the first that is wrong."""
    _require(scene.settings, DomainSettings, "settings", "")
    frames = len(scene.settings.frames)
    found = _converted(scene, "", frames)
    found["tank"] = _part(scene.tank, parts.Tank, "tank", frames)
    _require(scene.followed, str, "followed", "")
    if scene.ocean is not None:
        found["ocean"] = _part(scene.ocean, parts.Ocean, "ocean", frames)
    for name, kind in _GROUPS.items():
        if not isinstance(group := getattr(scene, name), Iterable):
            raise _refusal("", name, f"is not a sequence; give a tuple of {kind.__name__}")
        found[name] = tuple(_part(each, kind, name, frames) for each in group)
    if scene.start is not None:
        found["start"] = _start(scene.start)
    return found


def _start(start: parts.Start) -> parts.Start:
    _require(start, parts.Start, "start", "")
    _array(start.spacing, (), "spacing", "Start")
    count, found = len(_array(start.position, ("n", 3), "position", "Start")), {}
    for name, shape in _OF_A_START.items():
        if (value := getattr(start, name)) is not None or name == "velocity":
            found[name] = _array(value, (count, *shape), name, "Start")
    if not (0 < start.spacing < np.inf and all(np.isfinite(e).all() for e in found.values())):
        raise _refusal("Start", "a value", "is not a usable number; start from the frame again")
    if start.whitewater is not None:
        found["whitewater"] = _whitewater(start.whitewater)
    return replace(start, **found)


def _whitewater(points: parts.DiffuseParticles) -> parts.DiffuseParticles:
    _require(points, parts.DiffuseParticles, "whitewater", "Start")
    _array(points.amounts, (3,), "amounts", "Start")
    count = len(_array(points.position, ("n", 3), "position", "Start"))
    found = {
        name: _array(getattr(points, name), (count, *shape), name, "Start")
        for name, shape in _OF_WHITEWATER.items()
    }
    has_kinds = found["kind"].dtype.kind in "iu" and np.isin(found["kind"], range(4)).all()
    if not (has_kinds and all(np.isfinite(each).all() for each in found.values())):
        raise _refusal("Start", "whitewater", "has an unusable value; start from the frame again")
    return replace(points, **found)


def _part(part: Any, kind: type, argument: str, frames: int) -> Any:
    _require(part, kind, argument, "")
    _require(name := part.name, str, f"the name of a {kind.__name__}", "")
    for (owner, choice), choices in _CHOICES.items():
        if owner is kind and (value := getattr(part, choice)) not in choices:
            raise _refusal(name, choice, f"is {value!r}; pick one of {', '.join(choices)}")
    if kind in _SETTINGS:
        _require(part.settings, _SETTINGS[kind], "settings", name)
    if kind is parts.Joint:
        _require(part.first, str, "first", name)
        _require(part.second, str, "second", name)
    found = _converted(part, name, frames)
    if hasattr(part, "mesh"):
        found |= _mesh(part.mesh, name)
    if (fluid := getattr(part, "fluid", None)) is not None:
        _require(fluid, parts.Fluid, "fluid", name)
        if converted := _converted(fluid, name, frames):
            found["fluid"] = replace(fluid, **converted)
    part = replace(part, **found) if found else part
    shapes = getattr(part, "shapes", None)
    if shapes is not None and shapes.shape[1] != (count := len(part.mesh.vertices)):
        raise _refusal(name, "shapes", f"has {shapes.shape[1]} vertices; give the mesh's {count}")
    if (subframes := getattr(part, "subframes", None)) is not None:
        _check_subframes(subframes, part.poses if shapes is None else shapes, name)
    if (rigid_body := getattr(part, "rigid_body", None)) is not None:
        _require(rigid_body, parts.RigidBody, "rigid_body", name)
    return part


def _check_subframes(subframes: parts.Subframes, motion: Any, subject: str) -> None:
    _require(subframes, parts.Subframes, "subframes", subject)
    times, wanted = subframes.times, (*np.shape(subframes.times), *np.shape(motion)[1:])
    if motion is None or np.shape(subframes.values) != wanted or (np.diff(times) <= 0).any():
        raise _refusal(
            subject, "subframes", "does not fit; give a pose or shape for each rising time"
        )


def _mesh(mesh: Mesh, subject: str) -> dict[str, Mesh]:
    _require(mesh, Mesh, "mesh", subject)
    found = _converted(mesh, subject, 0)
    mesh = replace(mesh, **found) if found else mesh
    indices, count = mesh.triangles, len(mesh.vertices)
    if indices.dtype.kind not in "iu" or ((indices < -count) | (indices >= count)).any():
        raise _refusal(subject, "triangles", f"names no vertex; give whole numbers under {count}")
    return {"mesh": mesh} if found else {}


def _converted(owner: Any, subject: str, frames: int) -> dict[str, Any]:
    """Check its numbers, and return those that were given in another container."""
    found = {}
    for each in fields(owner):
        name, value = each.name, getattr(owner, each.name)
        shape = _ARRAYS.get(name, _NUMBERS.get(name))
        if shape is not None and not (value is None and each.default is None):
            array = _array(value, shape, name, subject)
            rows = len(array) if "frames" in shape else 1
            if rows != 1 and rows < _least_rows(owner, name, frames):
                cure = "give one for each, or one for all"
                raise _refusal(subject, name, f"has {rows} for {frames} frames; {cure}")
            if name in _ARRAYS and array is not value:
                found[name] = array
            elif name in _NUMBERS and array is value:
                found[name] = tuple(array.tolist()) if shape else array.item()
    return found


def _array(value: Any, shape: tuple[int | str, ...], name: str, subject: str) -> Any:
    cure = f"give numbers of shape ({', '.join(map(str, shape))})" if shape else "give one number"
    try:
        array = np.atleast_1d(value) if shape == ("frames",) else np.asarray(value)
        array = np.atleast_2d(array) if name == "colors" else array
    except ValueError:
        raise _refusal(subject, name, f"has rows of unequal length; {cure}") from None
    if array.dtype.kind not in "biuf":
        raise _refusal(subject, name, f"is not numeric; {cure}")
    sizes = zip(shape, array.shape, strict=False)
    if array.ndim != len(shape) or any(isinstance(a, int) and a != b for a, b in sizes):
        raise _refusal(subject, name, f"has the shape {array.shape}; {cure}")
    return array


def _least_rows(owner: Any, name: str, frames: int) -> int:
    """Unless it has just one. No step follows the last frame, so most need no row for that."""
    if name in ("poses", "shapes") and not isinstance(owner, parts.Field | parts.Guide):
        return 1  # `checks` counts these, so that Check can list several parts' faults at once.
    return max(frames - (name != "time_scales"), 1)


def _require(value: Any, kind: type, name: str, subject: str) -> None:
    if not isinstance(value, kind):
        raise _refusal(subject, name, f"is a {type(value).__name__}; give a {kind.__name__}")


def _refusal(subject: str, argument: str, fault: str) -> FlotsamError:
    owner = f'"{subject}"' if subject else "the scene"
    return FlotsamError(f"In {owner}, {argument} {fault}", subject)
