"""How a layer and its columns are declared. Writing, reading and the estimate follow from that."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, cast, get_args

import numpy as np

from .codes import SUFFIX, Code
from .ply import read_ply, write_ply

if TYPE_CHECKING:
    from ...solver.scene import Scene

Content = TypeVar("Content")
Constants = Mapping[str, float]
Condition = Callable[["Scene"], object]


class Column(NamedTuple):
    """Declares a member of a layer's class, as in `Annotated[Floats, Column("x y z")]`."""

    names: str = ""  # of its properties in a file, one for each component; by default the member's
    code: Code | None = None  # how the files that are shown narrow it; by default it is a float32
    is_label: bool = False  # It is a whole number, and takes the narrowest type that holds it.
    when: Condition = lambda _: True  # whether a scene's files have it

    @property
    def properties(self) -> list[str]:
        return self.names.split()

    @property
    def dtype(self) -> Any:
        """Its type as it is read."""
        return np.uint32 if self.is_label else np.float32

    def narrowed(self, values: Any) -> Any:
        if self.is_label:
            return values.astype(np.min_scalar_type(int(values.max(initial=0))))
        return self.code.encode(values) if self.code else values


class Layer(Generic[Content]):
    """A folder with a file for each frame. The dataclass `content` declares what a file holds."""

    def __init__(self, name: str, content: type[Content], when: Condition = lambda _: True) -> None:
        self.name = name
        self.content = content
        self.when = when
        hints = {each.name: get_args(each.type) for each in fields(cast(Any, content))}
        self._has_faces = hints.pop("triangles", None) is not None
        self.columns: dict[str, Column] = {
            name: column._replace(names=column.names or name) for name, (_, column) in hints.items()
        }

    def as_stored(self, members: Mapping[str, Any]) -> dict[str, Any]:
        """Return the columns that are present, in the types in which they are read."""
        return {
            name: members[name].astype(column.dtype, copy=False)
            for name, column in self.columns.items()
            if members.get(name) is not None
        }

    def rounded(self, content: Content) -> Content:
        """Return the content as it would be read from its file."""
        members = self.as_stored(vars(content))
        for name, values in members.items():
            if code := self.columns[name].code:
                members[name] = code.decode(code.encode(values))
        return self.content(**vars(content) | members)

    def write(
        self,
        path: Path,
        members: Mapping[str, Any],
        constants: Constants | None = None,
        is_exact: bool = False,
    ) -> None:
        """Each of the `constants` becomes a property that is the same in every row.

        A file that `is_exact` is not narrowed.
        """
        properties: dict[str, Any] = {}
        for name, values in self.as_stored(members).items():
            column = self.columns[name]
            suffix = SUFFIX if column.code and not is_exact else ""
            names = [each + suffix for each in column.properties]
            stored = values if is_exact else column.narrowed(values)
            properties |= dict(zip(names, stored.reshape(len(values), len(names)).T, strict=True))
        properties |= {name: np.float32(value) for name, value in (constants or {}).items()}
        write_ply(path, properties, members.get("triangles"))

    def read(self, path: Path) -> Content:
        """Raises `ValueError` if the file is damaged, and `TypeError` if it lacks a column."""
        return self.content(**self.read_members(path))

    def read_members(self, path: Path) -> dict[str, Any]:
        rows, triangles = read_ply(path)
        stored = rows.dtype.names or ()
        members: dict[str, Any] = {"triangles": triangles} if self._has_faces else {}
        for name, column in self.columns.items():
            code = column.code if column.properties[0] + SUFFIX in stored else None
            if code or column.properties[0] in stored:
                first, *more = (rows[each + SUFFIX * bool(code)] for each in column.properties)
                values = np.column_stack([first, *more]) if more else first
                members[name] = code.decode(values) if code else values.astype(column.dtype)
        return members

    def columns_of(self, scene: "Scene") -> list[Column]:
        """List the columns that a scene's main files have."""
        return [each for each in self.columns.values() if each.when(scene)]

    def row_bytes(self, scene: "Scene") -> int:
        """Return what one row takes in a scene's main files, without faces, if labels are small."""
        samples = (
            (each, np.zeros(len(each.properties), each.dtype)) for each in self.columns_of(scene)
        )
        return sum(each.narrowed(row).nbytes for each, row in samples) if self.when(scene) else 0
