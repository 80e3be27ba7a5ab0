"""Reading a cache. docs/cache.md specifies the format."""

import os
import re
from os import PathLike
from pathlib import Path
from typing import Any

from ..solver.definitions.arrays import Floats
from ..solver.errors import FlotsamError
from .formats.columns import Content, Layer
from .formats.files import DamagedError, read_json, unreadable
from .formats.layers import DERIVED, PARTICLES, SURFACE, WHITEWATER, Points, Surface, Whitewater
from .formats.ply import is_whole
from .formats.records import Record, read_record

FORMAT = 3
INDEX = "flotsam.json"
LAYERS = "layers.json"
BAKE_NAME = re.compile(r"bake-[0-9a-f]{12}")
LAYER_NAME = re.compile(f"({'|'.join(each.name for each in DERIVED)})-[0-9a-f]{{8}}")
_RECORD_NAME = re.compile(r"(-?[0-9]+)\.json")


def read_index(cache_dir: Path) -> dict[str, Any]:
    """Return the cache's index, which is empty if nothing is baked there."""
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
    """The frames baked into a folder, in world space and metres. It may be read during a bake.

    It follows the folder from bake to bake, unless `bake` names one.
    """

    def __init__(self, cache_dir: str | PathLike[str], bake: str = "") -> None:
        self.cache_dir = Path(cache_dir)
        self._bake = bake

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
        """The name of the folder of each derived layer that is on, by the layer's name."""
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
        return self._read(PARTICLES, frame)

    def surface(self, frame: int, layer: str = "surface") -> Surface:
        """`layer` may name a surface's folder other than the one in use."""
        return self._read(SURFACE, frame, layer)

    def whitewater(self, frame: int) -> Whitewater:
        return self._read(WHITEWATER, frame)

    def stats(self, frame: int) -> dict[str, float]:
        """Return a frame's figures, such as its `steps` and `litres`. docs/cache.md lists them."""
        return self._record(frame).stats

    def moves(self, frame: int) -> dict[str, Floats]:
        """Return each body's 4 × 4 matrix from its first place to this frame's, by its name."""
        return self._record(frame).moves

    def whole_frames(self, frames: range, *layers: str, by_length: bool = False) -> range:
        """Return the frames before the first whose record, particles or `layers` are damaged.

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
        """Say what is wrong with a frame that is not whole."""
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

    def _read(self, layer: Layer[Content], frame: int, folder: str = "") -> Content:
        name = folder or layer.name
        path = self.folder / self.layers.get(name, name) / f"{frame}.ply"
        try:
            return layer.read(path)
        except FileNotFoundError:
            self._record(frame)
            cure = f"turn the {name} on and remesh" if layer in DERIVED else "resume the bake"
            message = f'The cache "{self.cache_dir}" has no {name} for frame {frame}; {cure}'
            raise DamagedError(message) from None
        except (ValueError, TypeError):
            raise _damaged(path) from None


def open_bake(bake: Path) -> Cache:
    """Open the bake in this folder, whether or not it is the one that its cache plays."""
    return Cache(bake.parent, bake.name)


def _damaged(path: Path) -> DamagedError:
    return DamagedError(f'"{path}" is cut off or damaged; resume the bake to mend it')
