"""Adding bakes to a cache, and taking them out. The caller holds the cache's lock.

The index names up to three. `bake` is the one that the cache gives to its readers, and `next` is a
job that has no frames to show yet. `spare` is the one that `bake` took the place of, which is kept
until `bake` is whole. Any other is marked as discarded, and is deleted once no .blend plays it.
"""

import secrets
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...solver.errors import FlotsamError
from ...solver.scene import Scene
from ..cache import BAKE_NAME, FORMAT, INDEX, LAYERS, Cache, open_bake, read_index
from ..formats import files
from . import blend_files
from .changes import changes, continued
from .deleting import delete_files, delete_layers, layers_in, mark, marked, unmark
from .inheritance import inherit_frames
from .job import end_frame, load_job, name_layers, released_layer_names, save_job
from .pre_rolls import inherit_pre_roll


class SavedFile(NamedTuple):
    """A .blend that has just been saved.

    Its bytes do not tell which bake a layer's name belongs to, and two tanks often share that name.
    """

    path: Path
    layers: Collection[tuple[str, str]]  # the names of the bake and of each folder that it plays


def create_bake(cache_dir: Path, scene: Scene, inherit_from: Path | None = None) -> Path:
    """Write the job into a new folder. An earlier bake plays on until this one is published.

    The new bake takes over the frames that `inherit_from` has before the scene's first.
    """
    folder = cache_dir / f"bake-{secrets.token_hex(6)}"
    has_frames = bool(Cache(cache_dir).frames)
    try:
        folder.mkdir(parents=True)
        mark(folder)
        save_job(scene, folder)
        inherit_pre_roll(folder, scene, kept_in(cache_dir))
        if inherit_from:
            inherit_frames(folder, scene, inherit_from)
        entries = {"next": folder} if has_frames else {"bake": folder, "next": None}
        _change_index(cache_dir, **entries)
    except (OSError, FlotsamError) as error:
        delete_files(folder)
        raise files.unwritable(cache_dir, error) if isinstance(error, OSError) else error from None
    delete_discarded(cache_dir)
    return folder


def rewrite_job(folder: Path, scene: Scene) -> None:
    with files.reporting_unwritable(folder.parent):
        save_job(scene, folder)


def update_bake(folder: Path, scene: Scene) -> Path:
    """Give a bake a job that goes on from it, and drop any other job that waits."""
    with files.reporting_unwritable(folder.parent):
        save_job(scene, folder)
        if folder != waiting_in(folder.parent):
            _change_index(folder.parent, next=None)
            publish_bake(folder)
    return folder


def submit(
    cache_dir: Path, scene: Scene, inherit_from: Path | None = None, others: Sequence[Path] = ()
) -> Path:
    """Leave a job for a worker. If it goes on from the cache's bake, so will the worker.

    If it does not, the `others`, which are bakes in the same cache, are tried in turn.
    """
    for folder in dict.fromkeys([Cache(cache_dir).folder, *others]):
        with suppress(files.DamagedError):  # A bake whose job is damaged can only be replaced.
            if _submit_to(Cache(cache_dir, folder.name), scene):
                return folder
    return create_bake(cache_dir, scene, inherit_from)


def _submit_to(cache: Cache, scene: Scene) -> bool:
    """Give a bake the scene as its job if the scene goes on from it, and tell whether it does."""
    if not cache.frames:
        return False
    count = frames_reached(cache, baked := load_job(cache.folder))
    if changes(baked, scene, max(count, 1)):
        return False
    layers = {}
    with suppress(files.DamagedError):
        layers = cache.layers
    update_bake(cache.folder, scene := continued(baked, scene, count))
    if layers and layers in released_layer_names(scene.settings, scene):
        name_layers(cache.folder, layers.values())  # They play until a worker starts.
    return True


def frames_reached(cache: Cache, job: Scene) -> int:
    """Count the job's frames up to the last stored one, with any that are missing before it."""
    first = job.settings.frame_start
    return max([first - 1, *cache.frames]) + 1 - first


def bakes_in(cache_dir: Path) -> list[Path]:
    """List the bake that plays, and then any job that waits."""
    return [bake for key, bake in _indexed(cache_dir).items() if key != "spare"]


def kept_in(cache_dir: Path) -> list[Path]:
    """List all the bakes that the index names, with the spare one last."""
    return list(_indexed(cache_dir).values())


def waiting_in(cache_dir: Path) -> Path | None:
    return _indexed(cache_dir).get("next")


def latest_bake(cache_dir: Path) -> Path:
    """Return the folder of the newest job."""
    if not (bakes := bakes_in(cache_dir)):
        raise FlotsamError(f'"{cache_dir}" holds no job; bake or export one into it first')
    return bakes[-1]


def publish_bake(folder: Path) -> None:
    """Make this the cache's bake. Of the two that it had, the better one is the spare."""
    index = _indexed(folder.parent)
    if index.get("bake") == folder:
        return
    others = [index[key] for key in ("bake", "spare") if index.get(key, folder) != folder]
    waiting = None if index.get("next") == folder else index.get("next")
    _change_index(folder.parent, bake=folder, next=waiting, spare=best_of(others))


def best_of(bakes: Sequence[Path]) -> Path | None:
    """Pick the bake to keep, which is the first that is finished, or else the longest."""
    return next(filter(is_finished, bakes), None) or max(bakes, key=_length, default=None)


def finish_bake(folder: Path) -> None:
    """Publish a bake whose last frame has just been simulated, and let the spare one go."""
    publish_bake(folder)
    if is_finished(folder):
        _change_index(folder.parent, spare=None)
    delete_discarded(folder.parent)


def is_finished(folder: Path) -> bool:
    last = end_frame(folder)
    return last is not None and open_bake(folder).has_record(last)


def discard_bake(folder: Path) -> None:
    """Take a bake out of the index. If it is the cache's own, another takes its place."""
    index = _indexed(folder.parent)
    left = {key: None if bake == folder else bake for key, bake in index.items()}
    if not left.get("bake"):
        heir = "spare" if left.get("spare") else "next"
        left |= {"bake": left.get(heir), heir: None}
    _change_index(folder.parent, **left)


def delete_bake(folder: Path) -> None:
    """Delete a bake as far as the system allows, even if a .blend still plays it."""
    if BAKE_NAME.fullmatch(folder.name):
        discard_bake(folder)
        delete_files(folder)


def discarded(cache_dir: Path) -> list[Path]:
    """List the bakes that have left the index, but are still played or were not wholly deleted."""
    kept = kept_in(cache_dir)
    return [bake for bake in marked(cache_dir) if bake not in kept]


def delete_discarded(cache_dir: Path) -> None:
    """Delete the discarded bakes that no .blend plays."""
    for folder in discarded(cache_dir):
        with suppress(FlotsamError):  # If its notes are damaged, any file may play it.
            if not (blend_files.has_unseen_file(folder) or blend_files.files_playing(folder)):
                delete_files(folder)


def delete_unused_layers(folder: Path, saved: SavedFile | None = None) -> None:
    """Delete the layers that no .blend plays, once those that replace them have every frame."""

    def is_played(layer: str) -> bool:
        bakes = {bake for bake, name in saved.layers if name == layer} if saved else set()
        unconcerned = saved.path if saved and bakes and folder.name not in bakes else None
        return bool(blend_files.files_playing(folder, but=unconcerned, layer=layer))

    if not (folder / LAYERS).exists() or blend_files.has_unseen_file(folder):
        return
    cache = open_bake(folder)
    layers = layers_in(folder)
    names = list(cache.layers.values())
    kept = [each for each in layers if each in names or is_played(each)]
    if kept != layers and (stored := cache.frames):
        frames = range(stored[0], stored[-1] + 1)
        if cache.whole_frames(frames, *names, by_length=True) == frames:
            delete_layers(folder, but=kept)


def tidy(cache_dir: Path, saved: SavedFile | None = None) -> None:
    """Delete the bakes and the layers that were kept only for a .blend that now plays others."""
    delete_discarded(cache_dir)
    for folder in kept_in(cache_dir):
        with suppress(FlotsamError):
            delete_unused_layers(folder, saved)


def _length(folder: Path) -> int:
    return len(open_bake(folder).frames)


def _indexed(cache_dir: Path) -> dict[str, Path]:
    index = read_index(cache_dir)
    return {key: cache_dir / index[key] for key in ("bake", "next", "spare") if key in index}


def _change_index(cache_dir: Path, **changed: Path | None) -> None:
    """Change the index. A bake that leaves it is marked first, so that a kill leaves no orphan."""
    old = _indexed(cache_dir)
    new = {key: bake for key, bake in (old | changed).items() if bake}
    if new == old:
        return
    for bake in {*old.values()} - {*new.values()}:
        mark(bake)
    if new:
        names = {key: bake.name for key, bake in new.items()}
        files.write_json(cache_dir / INDEX, {"format": FORMAT, **names})
    else:
        files.patiently((cache_dir / INDEX).unlink, files.WRITE_PATIENCE)
    for bake in new.values():
        unmark(bake)
