"""The binary PLY files that Blender's Import PLY node reads, with a checksum in a comment."""

import os
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...solver.definitions.arrays import Ints
from .files import opened, replacing

TYPES = {"float": "<f4", "uint": "<u4"}
FACE: Any = np.dtype([("count", "u1"), ("corners", "<i4", 3)])
_OPENING = b"ply\nformat binary_little_endian 1.0\n"
_LONGEST_HEADER = 1024
_HEADER = re.compile(
    re.escape(_OPENING) + rb"(?:comment crc32 (?P<checksum>[0-9a-f]{8})\n)?"  # None in format 1.
    rb"(?P<checked>element vertex (?P<vertices>\d+)\n"
    rb"(?P<properties>(?:property (?:%s) \w+\n)+)"
    rb"(?:element face (?P<faces>\d+)\nproperty list uchar int vertex_indices\n)?end_header\n)"
    % "|".join(TYPES).encode()
)


def write_ply(path: Path, columns: dict[str, Any], triangles: Ints | None = None) -> None:
    """Write a vertex property for each column, as a float or a uint."""
    kinds = {name: "float" if each.dtype.kind == "f" else "uint" for name, each in columns.items()}
    vertices = np.empty(len(columns["x"]), [(name, TYPES[kind]) for name, kind in kinds.items()])
    for name, column in columns.items():
        vertices[name] = column
    faces = np.empty(0 if triangles is None else len(triangles), FACE)
    header = [f"element vertex {len(vertices)}"]
    header += [f"property {kind} {name}" for name, kind in kinds.items()]
    if triangles is not None:
        faces["count"] = 3
        faces["corners"] = triangles
        header += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    parts: list[Any] = ["\n".join([*header, "end_header\n"]).encode(), vertices.data, faces.data]
    with replacing(path) as file:
        file.writelines([_OPENING, b"comment crc32 %s\n" % _checksum(path, *parts), *parts])


def read_ply(path: Path) -> tuple[NDArray[Any], Ints]:
    """Return the vertex records and the triangles, or raise `ValueError` if they are damaged."""
    with opened(path) as file:
        data = file.read()
    header, vertex = _layout(data[:_LONGEST_HEADER], len(data))
    stored = header["checksum"]
    if stored and stored != _checksum(path, memoryview(data)[header.start("checked") :]):
        raise ValueError(path)
    vertices = np.frombuffer(data, vertex, int(header["vertices"]), header.end())
    triangles = np.frombuffer(data, FACE, offset=header.end() + vertices.nbytes)["corners"]
    return vertices, triangles.copy()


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


def _layout(opening: bytes, length: int) -> tuple[re.Match[bytes], Any]:
    """Return the header and a vertex's dtype, if they fit the file's length."""
    if not (header := _HEADER.match(opening)):
        raise ValueError("no header")
    words = header["properties"].decode().split()
    vertex = np.dtype(list(zip(words[2::3], map(TYPES.get, words[1::3]), strict=True)))
    vertices, faces = int(header["vertices"]), int(header["faces"] or 0)
    if length != header.end() + vertices * vertex.itemsize + faces * FACE.itemsize:
        raise ValueError("not the length that the header gives")
    return header, vertex


def _checksum(path: Path, *parts: Any) -> bytes:
    """Return the CRC of the name and the parts, so that one frame cannot pass for another."""
    checksum = zlib.crc32(path.name.encode())
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    return b"%08x" % checksum
