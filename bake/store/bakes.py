"""Adding bakes to a cache, and taking them out. The caller holds the cache's lock."""

import secrets
from contextlib import suppress
from pathlib import Path

from ...solver.errors import FlotsamError
from ...solver.scene import Scene
from ..cache import BAKE_NAME, FORMAT, INDEX, LAYERS, Cache, read_index
from ..formats.files import WRITE_PATIENCE, DamagedError, patiently, unwritable, write_json
from .changes import changes, continued
from .deleting import delete_files, delete_layers, mark, marked, unmark
from .job import first_layer_names, load_job, name_layers, save_job
from .pre_rolls import inherit_pre_roll


def create_bake(cache_dir: Path, scene: Scene) -> Path:
    """A new folder that holds the job. An earlier bake plays on until this one is published."""
    folder, index = cache_dir / f"bake-{secrets.token_hex(6)}", read_index(cache_dir)
    has_frames = bool(Cache(cache_dir).frames)
    delete_discarded(cache_dir)
    try:
        folder.mkdir(parents=True)
        mark(folder)
        save_job(scene, folder)
        inherit_pre_roll(folder, scene, bakes_in(cache_dir))
        if "next" in index:
            delete_bake(cache_dir / index["next"])
        if has_frames:
            _write_index(cache_dir, bake=index["bake"], next=folder.name)
        else:
            publish_bake(folder)
    except OSError as error:
        delete_files(folder)
        raise unwritable(cache_dir, error) from None
    unmark(folder)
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
    if (cache := Cache(cache_dir)).frames:
        with suppress(DamagedError):  # A bake whose job is damaged can only be replaced.
            count, layers = frames_reached(cache, baked := load_job(cache.folder)), {}
            if not changes(baked, scene, count):
                with suppress(DamagedError):
                    layers = cache.layers
                update_bake(cache.folder, scene := continued(baked, scene, count))
                if layers and layers == first_layer_names(scene.settings):
                    name_layers(cache.folder, layers.values())  # They play until a worker starts.
                return cache.folder
    return create_bake(cache_dir, scene)


def frames_reached(cache: Cache, job: Scene) -> int:
    """How many there are up to the last stored one, with any that are missing before it."""
    first = job.settings.frame_start
    return max([first - 1, *cache.frames]) + 1 - first


def bakes_in(cache_dir: Path) -> list[Path]:
    """The one that plays, and then any job that waits."""
    index = read_index(cache_dir)
    return [cache_dir / index[key] for key in ("bake", "next") if key in index]


def latest_bake(cache_dir: Path) -> Path:
    """The folder of the newest job."""
    if not (bakes := bakes_in(cache_dir)):
        raise FlotsamError(f'"{cache_dir}" holds no job; bake or export one into it first')
    return bakes[-1]


def publish_bake(folder: Path) -> None:
    """Make this the cache's bake, and delete the one that it replaces."""
    earlier = read_index(folder.parent).get("bake")
    if earlier != folder.name:
        if earlier:
            mark(folder.parent / earlier)
        _write_index(folder.parent, bake=folder.name)
        if earlier:
            delete_files(folder.parent / earlier)


def delete_bake(folder: Path) -> None:
    """Take a bake out of the index, and delete its files as far as that is allowed."""
    if not BAKE_NAME.fullmatch(folder.name):
        return
    if folder in (listed := bakes_in(folder.parent)):
        mark(folder)
        if left := [bake for bake in listed if bake != folder]:
            _write_index(folder.parent, bake=left[0].name)
        else:
            patiently((folder.parent / INDEX).unlink, WRITE_PATIENCE)
    delete_files(folder)


def discarded(cache_dir: Path) -> list[Path]:
    """The bakes whose deleting was cut short, by a kill or by a file that was held open."""
    return [bake for bake in marked(cache_dir) if bake not in bakes_in(cache_dir)]


def delete_discarded(cache_dir: Path) -> None:
    for folder in discarded(cache_dir):
        delete_files(folder)


def delete_unused_layers(folder: Path) -> None:
    """Once those that replace them have every frame."""
    cache = Cache(folder.parent, folder.name)
    if (folder / LAYERS).exists() and (stored := cache.frames):
        frames, names = range(stored[0], stored[-1] + 1), list(cache.layers.values())
        if cache.whole_frames(frames, *names, by_length=True) == frames:
            delete_layers(folder, but=names)


def _write_index(cache_dir: Path, **names: str) -> None:
    write_json(cache_dir / INDEX, {"format": FORMAT, **names})
