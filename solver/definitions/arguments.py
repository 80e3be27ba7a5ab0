"""How the arguments of a scene and of its parts are declared.

An argument's annotation says what it is, as in `Annotated[Floats, by_frame(3, is_live=True)]`. The
checks of a scene, the pre-roll, Live, the stored job and the comparison of two jobs all read that.
"""

from dataclasses import dataclass, is_dataclass, replace
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

Shape = tuple[int | str, ...]  # A word stands for a length that all of an owner's arrays share.


@dataclass(frozen=True)
class Argument:
    shape: Shape | None = None  # of its numbers, or of each frame's
    is_array: bool = False  # Other numbers are kept as a float or a tuple.
    is_by_frame: bool = False  # It has a row for each frame, or one for all.
    may_end_early: bool = False  # It need not have a row for every frame.
    is_live: bool = False  # Live follows an edit of it without starting again.
    is_dragged: bool = False  # These are the poses of a part that can be dragged during Live.
    setting: str = ""  # the setting whose values it holds
    switch: str = ""  # the setting that makes it 0 while that is off
    fallback: Any = None  # If it is None, this row holds, or else the argument of this name.
    label: str = ""  # what the artist is told has changed, for an argument of the scene itself
    is_display_only: bool = False  # It changes nothing that is simulated.
    is_reread: bool = False  # The first release misread it, so its bakes take it as it now is.
    in_world: Literal["", "pose", "point", "vector"] = ""  # how a move of the set-up changes it
    names_a_solid: bool = False
    choices: tuple[str, ...] = ()
    # These follow from the annotation's type.
    kind: type | None = None  # the class of a text or a part, or of each part in a group
    is_group: bool = False
    is_optional: bool = False


DISPLAY_ONLY = Argument(is_display_only=True)
REREAD = Argument(is_reread=True)
POINT = Argument(in_world="point")
VECTOR = Argument(in_world="vector")
Name = Annotated[str, DISPLAY_ONLY]
SolidName = Annotated[str, Argument(names_a_solid=True)]


def array(*shape: int | str, **details: Any) -> Argument:
    return Argument(shape, is_array=True, **details)


def by_frame(*shape: int | str, **details: Any) -> Argument:
    """Declare an array with a row of this shape for each frame."""
    return Argument(shape, is_array=True, is_by_frame=True, **details)


def one_of(choices: tuple[str, ...], **details: Any) -> Argument:
    return Argument(choices=choices, **details)


def arguments_of(owner: object) -> dict[str, Argument]:
    """Return the declared arguments of a dataclass or of its instance, by name and in order."""
    kind: Any = owner if isinstance(owner, type) else type(owner)
    return _arguments_of(kind)


@cache
def _arguments_of(owner: type) -> dict[str, Argument]:
    hints = get_type_hints(owner, include_extras=True)
    return {name: _declared(hint) for name, hint in hints.items()}


def rows_by_frame(owner: Any) -> dict[str, Any]:
    """Return those of a part's arrays that change from frame to frame, by name."""
    names = (name for name, each in arguments_of(owner).items() if each.is_by_frame)
    arrays = {name: getattr(owner, name) for name in names}
    return {name: rows for name, rows in arrays.items() if rows is not None and len(rows) > 1}


def kinds_within(owner: type) -> set[type]:
    """Return a dataclass, and every dataclass that it can hold."""
    kinds = (each.kind for each in arguments_of(owner).values())
    return {owner}.union(*(kinds_within(kind) for kind in kinds if kind and is_dataclass(kind)))


def _declared(hint: Any) -> Argument:
    found = Argument()
    if get_origin(hint) is Annotated:
        hint, found = get_args(hint)
    if NoneType in get_args(hint) and (isinstance(hint, UnionType) or found.is_array):
        hint = get_args(hint)[0]
        found = replace(found, is_optional=True)
    members = get_args(hint) if get_origin(hint) is tuple else ()
    if hint in (int, float):
        return replace(found, shape=())
    if set(members) == {float}:
        return replace(found, shape=(len(members),))
    if members and is_dataclass(members[0]):
        return replace(found, kind=members[0], is_group=True)  # type: ignore[arg-type]
    is_known: bool = hint is str or is_dataclass(hint)
    return replace(found, kind=hint) if is_known else found
