"""Checking the types and shapes of a scene's arguments. `checks` judges their values."""

from collections.abc import Iterable
from dataclasses import is_dataclass, replace
from typing import Any

import numpy as np

from ..definitions.arguments import Argument, Shape, arguments_of
from ..definitions.declarations import Settings
from ..errors import FlotsamError
from ..geometry.mesh import Mesh
from ..parts import Start
from ..settings import DomainSettings
from .description import Description


def checked_arguments(scene: Description) -> dict[str, Any]:
    """Return the arguments to replace, such as a list by its array. Raise at the first fault."""
    _require(scene.settings, DomainSettings, "settings", "")
    return _converted(scene, "", len(scene.settings.frames))


def _converted(owner: Any, subject: str, frames: int) -> dict[str, Any]:
    """Check each argument of a scene or a part, and return those that must change their form."""
    found: dict[str, Any] = {}
    lengths: dict[str, int] = {}
    for name, argument in arguments_of(owner).items():
        given = value = getattr(owner, name)
        if given is None and argument.is_optional:
            continue
        if argument.choices and given not in argument.choices:
            cure = f"pick one of {', '.join(argument.choices)}"
            raise _refusal(subject, name, f"is {given!r}; {cure}")
        if argument.shape is not None:
            value = _numbers(given, argument, name, subject, frames, lengths)
        elif argument.kind and not argument.is_group:
            value = _part(given, argument.kind, name, subject, frames)
        elif argument.kind:
            if not isinstance(given, Iterable):
                cure = f"give a tuple of {argument.kind.__name__}"
                raise _refusal(subject, name, f"is not a sequence; {cure}")
            value = tuple(_part(each, argument.kind, name, subject, frames) for each in given)
        if value is not given:
            found[name] = value
    return found


def _part(part: Any, kind: type, name: str, subject: str, frames: int) -> Any:
    """Check a text, a part or a piece of one, and return it in its proper form."""
    _require(part, kind, name, subject)
    if not is_dataclass(kind) or issubclass(kind, Settings):  # Settings check themselves.
        return part
    subject = getattr(part, "name", "Start" if kind is Start else subject)
    _require(subject, str, f"the name of a {kind.__name__}", "")
    if found := _converted(part, subject, frames):
        part = replace(part, **found)
    if kind is Mesh:
        _check_triangles(part, subject)
    _check_motion(part, subject)
    return part


def _check_triangles(mesh: Mesh, subject: str) -> None:
    indices = mesh.triangles
    count = len(mesh.vertices)
    if indices.dtype.kind not in "iu" or ((indices < -count) | (indices >= count)).any():
        raise _refusal(subject, "triangles", f"names no vertex; give whole numbers under {count}")


def _check_motion(part: Any, subject: str) -> None:
    """Check that a part's shapes fit its mesh, and that its subframes fit its poses or shapes."""
    shapes = getattr(part, "shapes", None)
    if shapes is not None and shapes.shape[1] != (count := len(part.mesh.vertices)):
        fault = f"has {shapes.shape[1]} vertices; give the mesh's {count}"
        raise _refusal(subject, "shapes", fault)
    if subframes := getattr(part, "subframes", None):
        motion = part.poses if shapes is None else shapes
        wanted = (*np.shape(subframes.times), *np.shape(motion)[1:])
        is_rising = (np.diff(subframes.times) > 0).all()
        if motion is None or np.shape(subframes.values) != wanted or not is_rising:
            cure = "give a pose or shape for each rising time"
            raise _refusal(subject, "subframes", f"does not fit; {cure}")


def _numbers(
    given: Any, argument: Argument, name: str, subject: str, frames: int, lengths: dict[str, int]
) -> Any:
    """Check numbers against their declaration. `lengths` gathers what its words stand for."""
    row = tuple(lengths.get(str(each), each) for each in argument.shape or ())
    shape: Shape = ("frames", *row) if argument.is_by_frame else row
    cure = f"give numbers of shape ({', '.join(map(str, shape))})" if shape else "give one number"
    try:
        array = np.asarray(given)
    except ValueError:
        raise _refusal(subject, name, f"has rows of unequal length; {cure}") from None
    if argument.is_by_frame and array.shape == row and len(row) < 2:
        array = array[None]  # One number, or one colour, holds for all frames.
    if array.dtype.kind not in "biuf":
        raise _refusal(subject, name, f"is not numeric; {cure}")
    sizes = list(zip(shape, array.shape, strict=False))
    if array.ndim != len(shape) or any(isinstance(a, int) and a != b for a, b in sizes):
        raise _refusal(subject, name, f"has the shape {array.shape}; {cure}")
    lengths |= {word: length for word, length in sizes if isinstance(word, str)}
    if argument.is_by_frame and len(array) != 1 and len(array) < _least_rows(argument, frames):
        cure = "give one for each, or one for all"
        raise _refusal(subject, name, f"has {len(array)} for {frames} frames; {cure}")
    if argument.is_array or array is not given:
        return array if argument.is_array else given
    return tuple(array.tolist()) if shape else array.item()


def _least_rows(argument: Argument, frames: int) -> int:
    """Return the fewest rows for an array by frame. Only the time scale needs the last frame's."""
    return 1 if argument.may_end_early else max(frames - (argument.setting != "time_scale"), 1)


def _require(value: Any, kind: type, name: str, subject: str) -> None:
    if not isinstance(value, kind):
        raise _refusal(subject, name, f"is of type {type(value).__name__}; give a {kind.__name__}")


def _refusal(subject: str, argument: str, fault: str) -> FlotsamError:
    owner = f'"{subject}"' if subject else "the scene"
    return FlotsamError(f"In {owner}, {argument} {fault}", subject)
