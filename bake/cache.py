"""Reading a cache. docs/cache.md specifies the format."""

import os
import re
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..solver.definitions.arrays import Floats, Ints
from ..solver.errors import FlotsamError
from .formats.files import DamagedError, read_json, unreadable
from .formats.ply import is_whole, read_ply
from .formats.records import Record, read_record

FORMAT = 3
INDEX, LAYERS = "flotsam.json", "layers.json"
BAKE_NAME = re.compile(r"bake-[0-9a-f]{12}")
LAYER_NAME = re.compile(r"(surface|whitewater)-[0-9a-f]{8}")
_RECORD_NAME = re.compile(r"(-?[0-9]+)\.json")
POSITION, VELOCITY = ("x", "y", "z"), ("vx", "vy", "vz")
# What else a particle or a vertex may have: by its name here, its properties in a file.
OPTIONAL = {
    **{name: (name,) for name in ("step", "vorticity", "kind", "foam", "aeration")},
    "rest": ("rest_u", "rest_v", "rest2_u", "rest2_v", "rest_blend"),
    **{name: (name,) for name in ("source", "age", "liquid", "neighbor")},
    **{name: tuple(f"{name}_{x}" for x in "rgb") for name in ("color", "depth_color")},
    **{name: (name,) for name in ("sea_level", "sea_share")},
    "rest_position": ("rest_x", "rest_y", "rest_z"),
}
FREE, WALL, DROP = range(3)  # Where a surface's vertex is.


@dataclass(frozen=True, eq=False)
class Points:
    """A frame's particles, in order of id."""

    id: Ints  # (n,)
    position: Floats  # (n, 3) m
    velocity: Floats  # (n, 3) m/s
    step: Floats | None = None  # (n,) s, if they take individual steps
    # With several sources, a liquid of its own, or `use_attributes`:
    source: Ints | None = None  # (n,) its place among the scene's liquids, and then its inflows
    color: Floats | None = None  # (n, 3) linear RGB; only with a liquid of its own
    # With `use_attributes`:
    age: Floats | None = None  # (n,) s
    rest_position: Floats | None = None  # (n, 3) m, where it began


@dataclass(frozen=True, eq=False)
class Surface:
    """A frame's mesh. It is closed, unless it is the top of an open sea."""

    vertices: Floats  # (v, 3) m
    triangles: Ints  # (t, 3)
    velocity: Floats  # (v, 3) m/s
    vorticity: Floats  # (v,) 1/s
    foam: Floats | None = None  # (v,) from 0 to 1, if whitewater is on
    aeration: Floats | None = None  # (v,) the same, for the air under it
    kind: Ints | None = None  # (v,) 0 faces the air, 1 a wall or another liquid, 2 is a drop's
    rest: Floats | None = None  # (v, 5) foam's texture coordinates, as OPTIONAL names them
    # As for `Points`:
    source: Ints | None = None
    color: Floats | None = None
    age: Floats | None = None
    rest_position: Floats | None = None
    depth_color: Floats | None = None  # (v, 3) what the liquid under it lets through
    # With `use_separate_surfaces`:
    liquid: Ints | None = None  # (v,) whose mesh it is in
    neighbor: Ints | None = None  # (v,) 1 more than the liquid that it lies on, or 0
    # On an open sea:
    sea_level: Floats | None = None  # (v,) m, the Z there of the waves that the liquid was given
    sea_share: Floats | None = None  # (v,) of an ocean's other waves that it takes; 0 at a solid


@dataclass(frozen=True, eq=False)
class Whitewater:
    """A frame's spray, foam and bubbles."""

    position: Floats  # (w, 3) m
    velocity: Floats  # (w, 3) m/s
    kind: Ints  # (w,) 0 is spray, 1 foam, 2 a bubble, and 3 a cell of an open sea's wake
    life: Floats  # (w,) s that are left
    size: Floats  # (w,) its radius, m
    # On an open sea:
    foam: Floats | None = None  # (w,) how white a cell of the wake is
    sea_level: Floats | None = None  # as for a `Surface`
    sea_share: Floats | None = None


def read_index(cache_dir: Path) -> dict[str, Any]:
    """The cache's index; empty if nothing is baked there."""
    try:
        index: dict[str, Any] = read_json(cache_dir / INDEX)
        if index["format"] > FORMAT:
            raise FlotsamError(f'A newer Flotsam wrote the cache "{cache_dir}"; update this one')
        names = [index["bake"], *(index[key] for key in ("next", "spare") if key in index)]
        if not all(map(BAKE_NAME.fullmatch, names)):
            raise ValueError(index)
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError):
        raise FlotsamError(
            f'"{cache_dir / INDEX}" is not a cache\'s index; move it away or pick another folder'
        ) from None
    return index


class Cache:
    """The frames baked into a folder, in world space and metres. Safe to read during a bake.

    It follows the folder from bake to bake, unless `bake` names one.
    """

    def __init__(self, cache_dir: str | PathLike[str], bake: str = "") -> None:
        self.cache_dir, self._bake = Path(cache_dir), bake

    @property
    def folder(self) -> Path:
        """The bake's own folder, which does not exist if there is no bake."""
        return self.cache_dir / (self._bake or read_index(self.cache_dir).get("bake", "bake-"))

    @property
    def frames(self) -> list[int]:
        """The complete frames, sorted."""
        try:
            names = os.listdir(self.folder / "frames")
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise unreadable(error) from None
        return sorted(int(found[1]) for found in map(_RECORD_NAME.fullmatch, names) if found)

    @property
    def layers(self) -> dict[str, str]:
        """The folders' names of the surface and the whitewater, if they are on."""
        try:
            names = read_json(self.folder / LAYERS, list)
            layers = {found[1]: found[0] for found in map(LAYER_NAME.fullmatch, names) if found}
            if len(layers) != len(names):
                raise ValueError(names)
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError):
            raise _damaged(self.folder / LAYERS) from None
        return layers

    def particles(self, frame: int) -> Points:
        rows, _ = self._read_ply("particles", frame)
        return Points(rows["particle"].copy(), *_motion(rows), **_optional(rows, Points))

    def surface(self, frame: int, layer: str = "surface") -> Surface:
        """`layer` may name a surface's folder other than the one in use."""
        rows, triangles = self._read_ply(layer, frame)
        position, velocity = _motion(rows)
        return Surface(position, triangles, velocity, **_optional(rows, Surface))

    def whitewater(self, frame: int) -> Whitewater:
        rows, _ = self._read_ply("whitewater", frame)
        life, size = (rows[name].copy() for name in ("life", "size"))
        return Whitewater(*_motion(rows), life=life, size=size, **_optional(rows, Whitewater))

    def stats(self, frame: int) -> dict[str, float]:
        """`steps` and `solve_s` to reach the frame; mean `compression`, `active`, `iterations`;
        its `particles` and `litres`; and the particles `emitted` and `removed` since the start.
        An open sea's patch has moved by `patch_x` and `patch_y` along the tank's axes.
        """
        return self._record(frame).stats

    def moves(self, frame: int) -> dict[str, Floats]:
        """By body's name, the 4 × 4 matrix that takes it from its first place to this frame's."""
        return self._record(frame).moves

    def whole_frames(self, frames: range, *layers: str, by_length: bool = False) -> range:
        """The frames before the first whose record, particles or named folders are damaged.

        `by_length` is much quicker, but finds only the files that are missing or cut off.
        """
        bake = Cache(self.cache_dir, self.folder.name)
        for index, frame in enumerate(frames):
            paths = (bake.folder / name / f"{frame}.ply" for name in ("particles", *layers))
            if not (
                bake.has_record(frame) and all(is_whole(p, by_length=by_length) for p in paths)
            ):
                return frames[:index]
        return frames

    def fault(self, frame: int, *layers: str) -> str:
        """What is wrong with a frame that is not whole."""
        is_all_there = self.whole_frames(range(frame, frame + 1), *layers, by_length=True)
        return f"Frame {frame} is {'damaged' if is_all_there else 'missing or cut off'}"

    def has_record(self, frame: int) -> bool:
        try:
            self._record(frame)
        except DamagedError:
            return False
        return True

    def _record(self, frame: int) -> Record:
        path = self.folder / "frames" / f"{frame}.json"
        try:
            return read_record(path)
        except FileNotFoundError:
            message = f'The cache "{self.cache_dir}" has no frame {frame}; bake it first'
            raise DamagedError(message) from None
        except ValueError:
            raise _damaged(path) from None

    def _read_ply(self, kind: str, frame: int) -> tuple[NDArray[Any], Ints]:
        path = self.folder / self.layers.get(kind, kind) / f"{frame}.ply"
        try:
            return read_ply(path)
        except FileNotFoundError:
            self._record(frame)
            cure = "resume the bake" if kind == "particles" else f"turn the {kind} on and remesh"
            message = f'The cache "{self.cache_dir}" has no {kind} for frame {frame}; {cure}'
            raise DamagedError(message) from None
        except ValueError:
            raise _damaged(path) from None


def optional_columns(owner: object) -> dict[str, NDArray[Any]]:
    """The properties that a file has for a frame's or a surface's OPTIONAL values."""
    found: dict[str, NDArray[Any]] = {}
    for name, properties in OPTIONAL.items():
        if (values := getattr(owner, name, None)) is not None:
            found |= dict(zip(properties, values.reshape(-1, len(properties)).T, strict=True))
    return found


def _optional(rows: NDArray[Any], kind: type) -> dict[str, Any]:
    found = {}
    for name in (each.name for each in fields(kind) if each.name in OPTIONAL):
        if OPTIONAL[name][0] in (rows.dtype.names or ()):
            first, *more = (rows[each] for each in OPTIONAL[name])
            found[name] = np.column_stack([first, *more]) if more else first.copy()
    return found


def _damaged(path: Path) -> DamagedError:
    return DamagedError(f'"{path}" is cut off or damaged; resume the bake to mend it')


def _motion(rows: NDArray[Any]) -> tuple[Floats, Floats]:
    position, velocity = (np.stack([rows[x] for x in names], 1) for names in (POSITION, VELOCITY))
    return position, velocity
