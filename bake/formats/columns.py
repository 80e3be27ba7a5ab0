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
    # How the files that are shown narrow it, or each of its properties. By default it is a float32.
    code: Code | tuple[Code | None, ...] | None = None
    is_label: bool = False  # It is a whole number, and takes the narrowest type that holds it.
    when: Condition = lambda _: True  # whether a scene's files have it

    @property
    def codes(self) -> dict[str, Code | None]:
        """The code of each of its properties, by their plain names."""
        names = self.names.split()
        is_shared = self.code is None or isinstance(self.code, Code)
        codes: Any = [self.code] * len(names) if is_shared else self.code
        return dict(zip(names, codes, strict=True))

    @property
    def dtype(self) -> Any:
        """Its type as it is read."""
        return np.uint32 if self.is_label else np.float32

    def properties(self, values: Any, is_exact: bool = False) -> dict[str, Any]:
        """Return the properties that store its values, by their names in a file."""
        if self.is_label and not is_exact:
            values = values.astype(np.min_scalar_type(int(values.max(initial=0))))
        stored: dict[str, Any] = {}
        parts = values.reshape(len(values), len(self.codes)).T
        for (name, code), part in zip(self.codes.items(), parts, strict=True):
            stored |= {name + SUFFIX: code.encode(part)} if code and not is_exact else {name: part}
        return stored

    def values(self, properties: Mapping[str, Any]) -> Any:
        """Return its values from a file's properties, or None if the file lacks it."""
        parts = []
        for name, code in self.codes.items():
            if code and name + SUFFIX in properties:
                parts.append(code.decode(properties[name + SUFFIX]))
            elif name in properties:
                parts.append(properties[name].astype(self.dtype))
        return np.column_stack(parts) if parts[1:] else next(iter(parts), None)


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
            column = self.columns[name]
            members[name] = column.values(column.properties(values))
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
            properties |= self.columns[name].properties(values, is_exact)
        properties |= {name: np.float32(value) for name, value in (constants or {}).items()}
        write_ply(path, properties, members.get("triangles"))

    def read(self, path: Path) -> Content:
        """Raises `ValueError` if the file is damaged, and `TypeError` if it lacks a column."""
        return self.content(**self.read_members(path))

    def read_members(self, path: Path) -> dict[str, Any]:
        rows, triangles = read_ply(path)
        properties = {name: rows[name] for name in rows.dtype.names or ()}
        read = {name: column.values(properties) for name, column in self.columns.items()}
        members = {name: values for name, values in read.items() if values is not None}
        return members | ({"triangles": triangles} if self._has_faces else {})

    def columns_of(self, scene: "Scene") -> list[Column]:
        """List the columns that a scene's main files have."""
        return [each for each in self.columns.values() if each.when(scene)]

    def row_bytes(self, scene: "Scene") -> int:
        """Return what one row takes in a scene's main files, without faces, if labels are small."""
        columns = self.columns_of(scene) if self.when(scene) else []
        rows = (each.properties(np.zeros((1, len(each.codes)), each.dtype)) for each in columns)
        return sum(each.nbytes for row in rows for each in row.values())
