"""The binary PLY files that Blender's Import PLY node reads, with a checksum in a comment."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...solver.definitions.arrays import Ints
from .codes import SUFFIX
from .files import checksum_of, opened, replacing

_TYPES = {
    "float": "<f4",
    "char": "i1",
    "uchar": "u1",
    "short": "<i2",
    "ushort": "<u2",
    "int": "<i4",
    "uint": "<u4",
}
_NAMES = {np.dtype(dtype): name for name, dtype in _TYPES.items()}
_OPENING = b"ply\nformat binary_little_endian 1.0\n"
_LONGEST_HEADER = 2048
_HEADER = re.compile(
    re.escape(_OPENING) + rb"(?:comment crc32 (?P<checksum>[0-9a-f]{8})\n)?"  # None in format 1.
    rb"(?P<checked>element vertex (?P<vertices>\d+)\n"
    rb"(?P<properties>(?:property (?:%s) \w+\n)+)"
    rb"(?:element face (?P<faces>\d+)\nproperty list uchar (?P<index>int|ushort) vertex_indices\n)?"
    rb"end_header\n)" % "|".join(_TYPES).encode()
)


def face_type(vertices: int) -> Any:
    """Return the dtype of a triangle, in a mesh of so many vertices."""
    return _face_of("ushort" if vertices <= 2**16 else "int")


def write_ply(path: Path, columns: dict[str, Any], triangles: Ints | None = None) -> None:
    """Write a vertex property for each column, in the column's own type."""
    vertices = np.empty(len(columns["x"]), [(name, each.dtype) for name, each in columns.items()])
    for name, column in columns.items():
        vertices[name] = column
    faces = np.empty(0 if triangles is None else len(triangles), face_type(len(vertices)))
    header = [f"element vertex {len(vertices)}"]
    header += [f"property {_NAMES[each.dtype]} {name}" for name, each in columns.items()]
    if triangles is not None:
        faces["count"] = 3
        faces["corners"] = triangles
        index = _NAMES[faces["corners"].dtype]
        header += [f"element face {len(faces)}", f"property list uchar {index} vertex_indices"]
    parts: list[Any] = ["\n".join([*header, "end_header\n"]).encode(), vertices.data, faces.data]
    with replacing(path) as file:
        file.writelines([_OPENING, b"comment crc32 %08x\n" % checksum_of(path, *parts), *parts])


def read_ply(path: Path) -> tuple[NDArray[Any], Ints]:
    """Return the vertex records and the triangles, or raise `ValueError` if they are damaged."""
    with opened(path) as file:
        data = file.read()
    header, vertex, face = _layout(data[:_LONGEST_HEADER], len(data))
    stored = header["checksum"]
    if stored and int(stored, 16) != checksum_of(path, memoryview(data)[header.start("checked") :]):
        raise ValueError(path)
    vertices = np.frombuffer(data, vertex, int(header["vertices"]), header.end())
    triangles = np.frombuffer(data, face, offset=header.end() + vertices.nbytes)["corners"]
    return vertices, triangles.astype(np.int32)


def is_whole(path: Path, *, by_length: bool = False) -> bool:
    """Tell whether the file is there and undamaged. `by_length` reads only the header."""
    try:
        if by_length:
            with opened(path) as file:
                _layout(file.read(_LONGEST_HEADER), file.seek(0, os.SEEK_END))
        else:
            read_ply(path)
    except (FileNotFoundError, ValueError):
        return False
    return True


def is_coded(path: Path) -> bool:
    """Tell whether a whole file has coded properties, as none of formats 1 and 2 has."""
    with opened(path) as file:
        header = _HEADER.match(file.read(_LONGEST_HEADER))
    return bool(header and f"{SUFFIX}\n".encode() in header["properties"])


def _layout(opening: bytes, length: int) -> tuple[re.Match[bytes], Any, Any]:
    """Return the header and the dtypes of a vertex and a face, if they fit the file's length."""
    if not (header := _HEADER.match(opening)):
        raise ValueError("no header")
    words = header["properties"].decode().split()
    vertex = np.dtype(list(zip(words[2::3], map(_TYPES.get, words[1::3]), strict=True)))
    face = _face_of((header["index"] or b"int").decode())
    vertices, faces = int(header["vertices"]), int(header["faces"] or 0)
    if length != header.end() + vertices * vertex.itemsize + faces * face.itemsize:
        raise ValueError("not the length that the header gives")
    return header, vertex, face


def _face_of(index: str) -> Any:
    return np.dtype([("count", "u1"), ("corners", _TYPES[index], 3)])
