"""The binary PLY files that Blender's Import PLY node reads."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..solver.arrays import Ints
from .files import replacing

Columns = dict[str, NDArray[Any]]

_TYPES = {"float": "<f4", "uint": "<u4"}
_END, _LONGEST_HEADER = b"end_header\n", 1024
_FACE: Any = np.dtype([("count", "u1"), ("corners", "<i4", 3)])


def write_ply(path: Path, columns: Columns, triangles: Ints | None = None) -> None:
    """One vertex property for each column."""
    kinds = {name: "float" if each.dtype.kind == "f" else "uint" for name, each in columns.items()}
    vertices = np.empty(len(columns["x"]), [(name, _TYPES[kind]) for name, kind in kinds.items()])
    for name, column in columns.items():
        vertices[name] = column
    faces = np.empty(0 if triangles is None else len(triangles), _FACE)
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(vertices)}"]
    header += [f"property {kind} {name}" for name, kind in kinds.items()]
    if triangles is not None:
        faces["count"], faces["corners"] = 3, triangles
        header += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    with replacing(path) as file:
        file.write("\n".join([*header, ""]).encode() + _END)
        file.write(vertices.data)
        file.write(faces.data)


def read_ply(path: Path) -> tuple[NDArray[Any], Ints]:
    """The vertex records and the triangles of a file from `write_ply`."""
    data = path.read_bytes()
    start, record, count, faces = _layout(data[:_LONGEST_HEADER])
    vertices = np.frombuffer(data, record, count, start)
    return vertices, np.frombuffer(data, _FACE, faces, start + vertices.nbytes)["corners"].copy()


def is_whole(path: Path) -> bool:
    """Whether the file is there, and as long as its header says."""
    try:
        with path.open("rb") as file:
            start, record, count, faces = _layout(file.read(_LONGEST_HEADER))
        return bool(path.stat().st_size == start + count * record.itemsize + faces * _FACE.itemsize)
    except (OSError, ValueError, LookupError):
        return False


def _layout(opening: bytes) -> tuple[int, Any, int, int]:
    """Where the data starts, a vertex's record, and the counts of vertices and faces."""
    end = opening.index(_END)
    lines = [line.split() for line in opening[:end].decode().splitlines()]
    counts = {line[1]: int(line[2]) for line in lines if line[0] == "element"}
    record = [(line[2], _TYPES[line[1]]) for line in lines if line[1:] and line[1] in _TYPES]
    return end + len(_END), np.dtype(record), counts["vertex"], counts.get("face", 0)
