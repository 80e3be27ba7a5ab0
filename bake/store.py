"""Writing and deleting a cache's files."""

import json
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..solver.arrays import Floats
from ..solver.errors import FlotsamError
from ..solver.frame import Frame
from ..solver.scene import Scene
from .cache import BAKE_NAME, FORMAT, FRAME_NAME, INDEX, POSITION, VELOCITY, Surface, read_index
from .job import JOB_FILES, save_job
from .ply import Columns, write_ply

_KINDS = ("frames", "particles", "surface")
_BYTES_A_PARTICLE = 28
# A surface has about this many vertices for each particle to the power 2/3; more in a splash.
_SURFACE_VERTICES = 55
_BYTES_A_VERTEX = 24 + 2 * 13


def disk_estimate(particles: int, frames: int, use_surface: bool) -> int:
    """Bytes."""
    surface = use_surface * _SURFACE_VERTICES * particles ** (2 / 3) * _BYTES_A_VERTEX
    return round(frames * (particles * _BYTES_A_PARTICLE + surface))


def unwritable(cache_dir: Path, error: OSError, kind: str = "cache folder") -> FlotsamError:
    reason = (error.strerror or "no reason given").lower()
    return FlotsamError(f'Cannot write to "{cache_dir}" ({reason}); pick another {kind}')


def create_bake(cache_dir: Path, scene: Scene) -> Path:
    """A new folder that holds the job. Blender would serve a file rewritten in place stale."""
    folder = cache_dir / f"bake-{secrets.token_hex(6)}"
    try:
        read_index(cache_dir)
        for kind in _KINDS:
            (folder / kind).mkdir(parents=True)
        save_job(scene, folder)
    except OSError as error:
        delete_bake(folder)
        raise unwritable(cache_dir, error) from None
    return folder


def write_frame(folder: Path, frame: Frame, surface: Surface | None, bodies: Iterable[str]) -> None:
    """The record comes last and at once, so that a frame is whole or absent."""
    particles = _columns(frame.position, frame.velocity) | {"particle": frame.id}
    if frame.step is not None:
        particles["step"] = frame.step
    write_ply(folder / "particles" / f"{frame.number}.ply", particles)
    if surface:
        vertices = _columns(surface.vertices, surface.velocity)
        write_ply(folder / "surface" / f"{frame.number}.ply", vertices, surface.triangles)
    moves = dict(zip(bodies, np.asarray(frame.moves).tolist(), strict=True))
    _write_json(folder / "frames" / f"{frame.number}.json", {"stats": frame.stats, "moves": moves})


def publish_bake(folder: Path) -> None:
    """Make this the cache's bake, and delete the one that it replaces."""
    earlier = read_index(folder.parent).get("bake")
    _write_json(folder.parent / INDEX, {"format": FORMAT, "bake": folder.name})
    if earlier and earlier != folder.name:
        delete_bake(folder.parent / earlier)


def delete_bake(folder: Path) -> None:
    """Delete what Flotsam wrote for one bake. Any other file stays, and so does its folder."""
    if not (BAKE_NAME.fullmatch(folder.name) and folder.is_dir()):
        return
    if read_index(folder.parent).get("bake") == folder.name:
        (folder.parent / INDEX).unlink()
    files = [path for kind in _KINDS for path in folder.glob(f"{kind}/*")]
    for path in files:
        if FRAME_NAME.fullmatch(path.stem) and path.suffix in (".ply", ".json", ".part"):
            path.unlink()
    for name in JOB_FILES:
        (folder / name).unlink(missing_ok=True)
    for emptied in (*(folder / kind for kind in _KINDS), folder):
        with suppress(OSError):
            emptied.rmdir()


def _columns(position: Floats, velocity: Floats) -> Columns:
    return dict(zip(POSITION + VELOCITY, [*position.T, *velocity.T], strict=True))


def _write_json(path: Path, value: Any) -> None:
    draft = path.with_suffix(".part")
    draft.write_text(json.dumps(value), encoding="utf-8")
    draft.replace(path)
