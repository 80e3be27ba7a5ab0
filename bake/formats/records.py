"""A frame's record: its statistics and its bodies' moves, as JSON with a checksum."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats
from .files import checksum_of, read_json, write_json

_STATS = {"steps", "solve_s", "compression", "particles", "litres", "emitted", "removed"}


class Record(NamedTuple):
    stats: dict[str, float]
    moves: dict[str, Floats]  # (4, 4) by body's name


def write_record(path: Path, record: Record) -> None:
    moves = {name: move.tolist() for name, move in record.moves.items()}
    content = {"stats": record.stats, "moves": moves}
    write_json(path, content | {"crc32": _checksum(path, content)})


def read_record(path: Path) -> Record:
    """Read a record, or raise `ValueError`. Format 1 has no checksum, so the shape counts too."""
    content = read_json(path)
    stored = content.pop("crc32", None)
    if stored not in (None, _checksum(path, content)):
        raise ValueError(path)
    match content:
        case {"stats": dict(stats), "moves": dict(moves), **others} if not others:
            matrices = {name: np.array(move) for name, move in moves.items()}
            has_stats = stats.keys() >= _STATS and {*map(type, stats.values())} <= {int, float}
            if has_stats and all(m.shape == (4, 4) and m.dtype == float for m in matrices.values()):
                return Record(stats, matrices)
    raise ValueError(path)


def _checksum(path: Path, content: dict[str, Any]) -> int:
    return checksum_of(path, json.dumps(content).encode())
