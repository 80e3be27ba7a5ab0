"""Reading a cache. docs/cache.md specifies the format."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from ..solver.definitions.arrays import Floats
from ..solver.errors import FlotsamError
from .formats import particles, shown
from .formats.files import DamagedError, read_json, unreadable
from .formats.layers import DERIVED, PARTICLES, SURFACE, WHITEWATER, Points, Surface, Whitewater
from .formats.ply import is_whole
from .formats.records import Record, read_record

FORMAT = 3
INDEX = "flotsam.json"
LAYERS = "layers.json"
# Frames may lack their particles while this file is there. It lists the last to keep them.
WITHOUT_PARTICLES = "without-particles.json"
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

    @property
    def keeps_particles(self) -> bool:
        return not (self.folder / WITHOUT_PARTICLES).exists()

    def particles(self, frame: int) -> Points:
        cure = "resume the bake" if self.keeps_particles else "turn Keep Particles on and resume"
        with self._reading(PARTICLES.name, frame, cure):
            return particles.read_particles(self.folder, frame)

    def surface(self, frame: int, layer: str = "surface") -> Surface:
        """`layer` may name a surface's folder other than the one in use."""
        with self._reading(layer, frame, f"turn the {SURFACE.name} on and remesh") as folder:
            return shown.read_surface(folder, frame)

    def whitewater(self, frame: int) -> Whitewater:
        name = WHITEWATER.name
        with self._reading(name, frame, f"turn the {name} on and remesh") as folder:
            return WHITEWATER.read(folder / f"{frame}.ply")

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
        keeps_particles = bake.keeps_particles
        for index, frame in enumerate(frames):
            if not (
                bake.has_record(frame)
                and (not keeps_particles or bake.has_particles(frame, by_length))
                and all(bake._has_layer(name, frame, by_length) for name in layers)
            ):
                return frames[:index]
        return frames

    def has_particles(self, frame: int, by_length: bool = False) -> bool:
        return particles.has_particles(self.folder, frame, by_length=by_length)

    @property
    def has_all_particles(self) -> bool:
        return all(self.has_particles(each, by_length=True) for each in self.frames)

    def require_particles(self, action: str) -> None:
        """Refuse an action that needs the particles of every frame, if they were not kept."""
        if not self.keeps_particles and not self.has_all_particles:
            cure = "resume instead, which simulates the frames again"
            raise FlotsamError(f"{action} needs the particles, which were not kept; {cure}")

    def lacks_sources(self, first: int) -> bool:
        """Tell whether the particles on the first frame lack their sources, as in format 1."""
        return self.has_particles(first, by_length=True) and self.particles(first).source is None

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

    def _has_layer(self, name: str, frame: int, by_length: bool) -> bool:
        if name != PARTICLES.name:
            return shown.has_frame(self.folder / name, frame, by_length=by_length)
        # The file that shows the particles is made from their archive, once it is needed.
        path = particles.shown_path(self.folder, frame)
        is_needed = path.exists() or not (self.keeps_particles or SURFACE.name in self.layers)
        return not is_needed or is_whole(path, by_length=by_length)

    @contextmanager
    def _reading(self, name: str, frame: int, cure: str) -> Iterator[Path]:
        """Give a layer's folder, and explain why a frame cannot be read from it."""
        folder = self.folder / self.layers.get(name, name)
        try:
            yield folder
        except FileNotFoundError:
            self._record(frame)
            message = f'The cache "{self.cache_dir}" has no {name} for frame {frame}; {cure}'
            raise DamagedError(message) from None
        except (ValueError, TypeError):
            archive = particles.archive_path(self.folder, frame)
            is_archived = name == PARTICLES.name and archive.exists()
            raise _damaged(archive if is_archived else folder / f"{frame}.ply") from None


def open_bake(bake: Path) -> Cache:
    """Open the bake in this folder, whether or not it is the one that its cache plays."""
    return Cache(bake.parent, bake.name)


def _damaged(path: Path) -> DamagedError:
    return DamagedError(f'"{path}" is cut off or damaged; resume the bake to mend it')
