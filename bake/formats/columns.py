"""How a layer and its columns are declared. Writing, reading and the estimate follow from that."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, cast, get_args

import numpy as np

from .ply import FACE, TYPES, read_ply, write_ply

if TYPE_CHECKING:
    from ...solver.scene import Scene

Content = TypeVar("Content")
Condition = Callable[["Scene"], object]

# A file has the released columns in this order, which is not their classes'. Others come last.
_ORDER = """x vx particle vorticity step kind life size foam aeration rest_u source age liquid
neighbor color_r depth_color_r sea_level sea_share rest_x""".split()  # noqa: SIM905


class Column(NamedTuple):
    """Declares a member of a layer's class, as in `Annotated[Floats, Column("x y z")]`."""

    names: str = ""  # of its properties in a file, one for each component; by default the member's
    type: str = "float"  # one of PLY's TYPES
    when: Condition = lambda _: True  # whether a scene's files have it

    @property
    def properties(self) -> list[str]:
        return self.names.split()


class Layer(Generic[Content]):
    """A folder with a file for each frame. The dataclass `content` declares what a file holds."""

    def __init__(self, name: str, content: type[Content], when: Condition = lambda _: True) -> None:
        self.name = name
        self.content = content
        self.when = when
        hints = {each.name: get_args(each.type) for each in fields(cast(Any, content))}
        self._has_faces = hints.pop("triangles", None) is not None
        columns = {name: c._replace(names=c.names or name) for name, (_, c) in hints.items()}
        self.columns: dict[str, Column] = dict(sorted(columns.items(), key=_place_in_file))

    def as_stored(self, members: Mapping[str, Any]) -> dict[str, Any]:
        """Return the columns that are present, in the types and the order that a file has."""
        return {
            name: members[name].astype(TYPES[column.type], copy=False)
            for name, column in self.columns.items()
            if members.get(name) is not None
        }

    def write(self, path: Path, members: Mapping[str, Any], **constants: float) -> None:
        """Each of the `constants` becomes a property that is the same in every row."""
        properties: dict[str, Any] = {}
        for name, values in self.as_stored(members).items():
            names = self.columns[name].properties
            properties |= dict(zip(names, values.reshape(len(values), len(names)).T, strict=True))
        properties |= {name: np.float32(value) for name, value in constants.items()}
        write_ply(path, properties, members.get("triangles"))

    def read(self, path: Path) -> Content:
        """Raises `ValueError` if the file is damaged, and `TypeError` if it lacks a column."""
        rows, triangles = read_ply(path)
        members: dict[str, Any] = {"triangles": triangles} if self._has_faces else {}
        for name, column in self.columns.items():
            if column.properties[0] in (rows.dtype.names or ()):
                first, *more = (rows[each] for each in column.properties)
                members[name] = np.column_stack([first, *more]) if more else first.copy()
        return self.content(**members)

    def row_bytes(self, scene: "Scene") -> int:
        """Return what one row takes in a scene's files. A vertex comes with two triangles."""
        present = (each for each in self.columns.values() if each.when(scene))
        size = sum(len(each.properties) * np.dtype(TYPES[each.type]).itemsize for each in present)
        return int(size + 2 * FACE.itemsize * self._has_faces) if self.when(scene) else 0


def _place_in_file(member: tuple[str, Column]) -> int:
    first = member[1].properties[0]
    return [*_ORDER, first].index(first)
