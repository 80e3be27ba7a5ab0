"""The binary PLY files that Blender's Import PLY node reads."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..solver.arrays import Ints

Columns = dict[str, NDArray[Any]]

_TYPES = {"float": "<f4", "uint": "<u4"}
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
    with path.open("wb") as file:
        file.write("\n".join([*header, "end_header\n"]).encode())
        file.write(vertices.data)
        file.write(faces.data)


def read_ply(path: Path) -> tuple[NDArray[Any], Ints]:
    """The vertex records and the triangles of a file from `write_ply`."""
    header, _, body = path.read_bytes().partition(b"end_header\n")
    lines = [line.split() for line in header.decode().splitlines()]
    counts = {line[1]: int(line[2]) for line in lines if line[0] == "element"}
    record = [(line[2], _TYPES[line[1]]) for line in lines if line[1:] and line[1] in _TYPES]
    vertices = np.frombuffer(body, record, counts["vertex"])
    faces = np.frombuffer(body, _FACE, counts.get("face", 0), vertices.nbytes)
    return vertices, faces["corners"].copy()
