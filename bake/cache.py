"""Reading a cache. docs/cache.md specifies the format."""

import json
import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..solver.arrays import Floats, Ints
from ..solver.errors import FlotsamError
from .ply import read_ply

FORMAT = 1
INDEX = "flotsam.json"
BAKE_NAME = re.compile(r"bake-[0-9a-f]{12}")
FRAME_NAME = re.compile(r"-?[0-9]+")
POSITION, VELOCITY = ("x", "y", "z"), ("vx", "vy", "vz")


@dataclass(frozen=True, eq=False)
class Points:
    """A frame's particles, in order of id."""

    id: Ints  # (n,)
    position: Floats  # (n, 3) m
    velocity: Floats  # (n, 3) m/s
    step: Floats | None = None  # (n,) s, if they take individual steps


@dataclass(frozen=True, eq=False)
class Surface:
    """A frame's closed mesh."""

    vertices: Floats  # (v, 3) m
    triangles: Ints  # (t, 3)
    velocity: Floats  # (v, 3) m/s


def read_index(cache_dir: Path) -> dict[str, Any]:
    """The cache's index; empty if nothing is baked there."""
    try:
        index: dict[str, Any] = json.loads((cache_dir / INDEX).read_bytes())
        if index["format"] > FORMAT:
            raise FlotsamError(f'A newer Flotsam wrote the cache "{cache_dir}"; update this one')
        if not BAKE_NAME.fullmatch(index["bake"]):
            raise ValueError(index["bake"])
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, KeyError, TypeError):
        raise FlotsamError(
            f'"{cache_dir / INDEX}" is not a cache\'s index; move it away or pick another folder'
        ) from None
    return index


class Cache:
    """The frames baked into a folder, in world space and metres. Safe to read during a bake."""

    def __init__(self, cache_dir: str | PathLike[str]) -> None:
        self.cache_dir = Path(cache_dir)

    @property
    def frames(self) -> list[int]:
        """The complete frames, sorted."""
        folder = self._folder()
        names = [path.stem for path in folder.glob("frames/*.json")] if folder else []
        return sorted(map(int, filter(FRAME_NAME.fullmatch, names)))

    def particles(self, frame: int) -> Points:
        rows, _ = self._read_ply("particles", frame)
        step = rows["step"].copy() if "step" in (rows.dtype.names or ()) else None
        return Points(
            rows["particle"].copy(), _vectors(rows, POSITION), _vectors(rows, VELOCITY), step
        )

    def surface(self, frame: int) -> Surface:
        rows, triangles = self._read_ply("surface", frame)
        return Surface(_vectors(rows, POSITION), triangles, _vectors(rows, VELOCITY))

    def stats(self, frame: int) -> dict[str, float]:
        """`steps` and `solve_s` to reach the frame; mean `compression`, `active`, `iterations`."""
        return dict(json.loads(self._record(frame).read_bytes())["stats"])

    def moves(self, frame: int) -> dict[str, Floats]:
        """By body's name, the 4 × 4 matrix that takes it from its first place to this frame's."""
        moves = json.loads(self._record(frame).read_bytes())["moves"]
        return {name: np.array(matrix) for name, matrix in moves.items()}

    def _folder(self) -> Path | None:
        index = read_index(self.cache_dir)
        return self.cache_dir / index["bake"] if index else None

    def _record(self, frame: int) -> Path:
        folder = self._folder()
        if not (folder and (record := folder / "frames" / f"{frame}.json").exists()):
            raise FlotsamError(f'The cache "{self.cache_dir}" has no frame {frame}; bake it first')
        return record

    def _read_ply(self, kind: str, frame: int) -> tuple[NDArray[Any], Ints]:
        path = self._record(frame).parents[1] / kind / f"{frame}.ply"
        try:
            return read_ply(path)
        except FileNotFoundError:
            raise FlotsamError(
                f'The cache "{self.cache_dir}" has no {kind} for frame {frame}; '
                f"bake again with the {kind} on"
            ) from None
        except (ValueError, KeyError, IndexError):
            raise FlotsamError(f'"{path}" is cut off or damaged; bake again') from None


def _vectors(rows: NDArray[Any], names: tuple[str, ...]) -> Floats:
    return np.stack([rows[name] for name in names], axis=1)
