"""A compressed file of columns, which holds a frame's particles. docs/cache.md specifies it.

Particles with neighbouring ids began side by side, and mostly stay near each other. So each value
is stored as its difference from the one in the row before. The differences are cut into planes of
bytes, of which the upper ones are nearly all zero, and Zstandard compresses each plane.
"""

import json
import os
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import zstandard

from ...solver.definitions.arrays import Ints
from .files import checksum_of, opened, replacing

_MARK = b"flotsam archive\n"
_OPENING = struct.Struct("<16sIQI")  # the mark, the checksum, the file's length, the table's length
_BLOCK = 1 << 14  # Rows that are worked on together, so that they stay in the processor's cache.
_LEVEL = 1


def write_archive(path: Path, columns: Mapping[str, Any], steps: Mapping[str, float]) -> None:
    """Write columns (n,) or (n, k) of float32 or uint32.

    One that has a step must hold multiples of it, and that must be a power of two.
    """
    compressor = zstandard.ZstdCompressor(_LEVEL)
    table = {}
    parts = []
    for name, values in columns.items():
        planes = [compressor.compress(each.data) for each in _planes_of(values, steps.get(name))]
        entry = {"shape": values.shape, "type": values.dtype.name, "step": steps.get(name)}
        table[name] = entry | {"planes": [len(each) for each in planes]}
        parts += planes
    parts.insert(0, json.dumps(table).encode())
    length = _OPENING.size + sum(map(len, parts))
    opening = _OPENING.pack(_MARK, checksum_of(path, *parts), length, len(parts[0]))
    with replacing(path) as file:
        file.writelines([opening, *parts])


def read_archive(path: Path) -> dict[str, Any]:
    """Return the columns, or raise `ValueError` if the file is damaged."""
    table_length, data = _checked(path)
    decompressor = zstandard.ZstdDecompressor()
    columns = {}
    start = table_length
    for name, entry in json.loads(bytes(data[:table_length])).items():
        folded = np.zeros(entry["shape"], np.uint32)
        for place, length in enumerate(entry["planes"]):
            plane = np.frombuffer(decompressor.decompress(data[start : start + length]), np.uint8)
            folded.reshape(-1).view(np.uint8)[place::4] = plane
            start += length
        differences = (folded >> 1).view(np.int32) ^ -(folded & 1).view(np.int32)
        counts = differences.cumsum(axis=0, dtype=np.int32)
        step = entry["step"]
        columns[name] = counts.astype(np.float32) * step if step else counts.view(entry["type"])
    return columns


def is_whole_archive(path: Path, *, by_length: bool = False) -> bool:
    """Tell whether the file is there and undamaged. `by_length` reads only its opening."""
    try:
        if by_length:
            with opened(path) as file:
                _opening_of(file.read(_OPENING.size), file.seek(0, os.SEEK_END))
        else:
            _checked(path)
    except (FileNotFoundError, ValueError):
        return False
    return True


def _planes_of(values: Any, step: float | None) -> list[Ints]:
    """Return the planes of the rows' differences, from the lowest to the last that is not zero."""
    planes = np.zeros((4, *values.shape), np.uint8)
    bits = 0
    for start in range(0, len(values), _BLOCK):
        rows = values[max(start - 1, 0) : start + _BLOCK]
        counts = (rows * np.float32(1 / step)).astype(np.int32) if step else rows.view(np.int32)
        differences = counts[1:] - counts[:-1]
        if not start:
            differences = np.concatenate([counts[:1], differences])
        # The sign becomes the lowest bit, so that a small negative number has no upper bytes.
        folded = ((differences << 1) ^ (differences >> 31)).view(np.uint32)
        own_bits = int(folded.max()).bit_length()
        for place in range((own_bits + 7) // 8):
            planes[place, start : start + _BLOCK] = folded >> 8 * place if place else folded
        bits = max(bits, own_bits)
    return [each.reshape(-1) for each in planes[: (bits + 7) // 8]]


def _checked(path: Path) -> tuple[int, memoryview]:
    """Return the table's length, and all that follows the opening."""
    with opened(path) as file:
        data = memoryview(file.read())
    checksum, table_length = _opening_of(data[: _OPENING.size], len(data))
    if checksum != checksum_of(path, data[_OPENING.size :]):
        raise ValueError(path)
    return table_length, data[_OPENING.size :]


def _opening_of(opening: Any, length: int) -> tuple[int, int]:
    """Return the checksum and the table's length, if the file has the length that it gives."""
    if len(opening) < _OPENING.size:
        raise ValueError("no opening")
    mark, checksum, stated, table_length = _OPENING.unpack(opening)
    if (mark, stated) != (_MARK, length):
        raise ValueError("not the length that the opening gives")
    return checksum, table_length
