"""Adding bakes to a cache, and deleting them. The caller holds the cache's lock."""

import re
import secrets
from contextlib import suppress
from pathlib import Path

from ..solver.errors import FlotsamError
from ..solver.scene import Scene
from .cache import BAKE_NAME, FORMAT, INDEX, LAYER_NAME, LAYERS, Cache, read_index
from .changes import changes, continued
from .files import unwritable, write_json
from .job import CHECKPOINT, JOB, load_job, save_job

USERS = "users.json"
_DRAFT = r"(\.[0-9a-f]{8}\.part)?"
_OWN_FILE = re.compile(f"({'|'.join(map(re.escape, (JOB, CHECKPOINT, LAYERS, USERS)))}){_DRAFT}")
_FRAME_FILE = re.compile(rf"-?[0-9]+\.(ply|json){_DRAFT}")


def create_bake(cache_dir: Path, scene: Scene) -> Path:
    """A new folder that holds the job. An earlier bake plays on until this one is published."""
    folder, index = cache_dir / f"bake-{secrets.token_hex(6)}", read_index(cache_dir)
    try:
        folder.mkdir(parents=True)
        save_job(scene, folder)
        if "next" in index:
            delete_bake(cache_dir / index["next"])
        if Cache(cache_dir).frames:
            _write_index(cache_dir, bake=index["bake"], next=folder.name)
        else:
            publish_bake(folder)
    except OSError as error:
        delete_bake(folder)
        raise unwritable(cache_dir, error) from None
    return folder


def rewrite_job(folder: Path, scene: Scene) -> None:
    try:
        save_job(scene, folder)
    except OSError as error:
        raise unwritable(folder.parent, error) from None


def update_bake(folder: Path, scene: Scene) -> Path:
    """Give a bake a job that goes on from it, and drop any other job that waits."""
    rewrite_job(folder, scene)
    try:
        if (waiting := read_index(folder.parent).get("next", folder.name)) != folder.name:
            delete_bake(folder.parent / waiting)
    except OSError as error:
        raise unwritable(folder.parent, error) from None
    return folder


def submit(cache_dir: Path, scene: Scene) -> Path:
    """Leave a job for a worker. If it goes on from the cache's bake, so will the worker."""
    if count := len((cache := Cache(cache_dir)).frames):
        with suppress(FlotsamError):  # A bake whose job is unreadable can only be replaced.
            if not changes(baked := load_job(cache.folder), scene, count):
                return update_bake(cache.folder, continued(baked, scene, count))
    return create_bake(cache_dir, scene)


def latest_bake(cache_dir: Path) -> Path:
    """The folder of the newest job."""
    if not (index := read_index(cache_dir)):
        raise FlotsamError(f'"{cache_dir}" holds no job; bake or export one into it first')
    return cache_dir / str(index.get("next", index["bake"]))


def publish_bake(folder: Path) -> None:
    """Make this the cache's bake, and delete the one that it replaces."""
    earlier = read_index(folder.parent).get("bake")
    if earlier != folder.name:
        _write_index(folder.parent, bake=folder.name)
        if earlier:
            delete_bake(folder.parent / earlier)


def delete_bake(folder: Path) -> None:
    """Delete what Flotsam wrote for one bake. Any other file stays, and so does its folder."""
    if not BAKE_NAME.fullmatch(folder.name):
        return
    index = read_index(folder.parent)
    if folder.name in index.values():
        if left := {index["bake"], index.get("next", folder.name)} - {folder.name}:
            _write_index(folder.parent, bake=left.pop())
        else:
            (folder.parent / INDEX).unlink()
    for part in (folder / "frames", folder / "particles", *_layers_in(folder)):
        _empty(part, _FRAME_FILE)
    _empty(folder, _OWN_FILE)


def delete_unused_layers(folder: Path) -> None:
    used = Cache(folder.parent, folder.name).layers.values()
    for layer in _layers_in(folder):
        if layer.name not in used:
            _empty(layer, _FRAME_FILE)


def delete_drafts(folder: Path) -> None:
    """What a killed writer left half written."""
    for path in folder.rglob("*.part"):
        if _OWN_FILE.fullmatch(path.name) or _FRAME_FILE.fullmatch(path.name):
            path.unlink(missing_ok=True)


def _layers_in(folder: Path) -> list[Path]:
    return [each for each in folder.glob("*") if LAYER_NAME.fullmatch(each.name)]


def _empty(folder: Path, names: re.Pattern[str]) -> None:
    for path in [] if folder.is_symlink() else list(folder.glob("*")):
        if names.fullmatch(path.name):
            path.unlink()
    with suppress(OSError):
        folder.rmdir()


def _write_index(cache_dir: Path, **names: str) -> None:
    write_json(cache_dir / INDEX, {"format": FORMAT, **names})
