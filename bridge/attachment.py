"""Tying a finished bake to a domain, checking on it, and letting it go."""

from contextlib import suppress
from pathlib import Path

import bpy

from ..bake.cache import Cache, read_index
from ..bake.changes import changes
from ..bake.files import writing_to
from ..bake.job import load_job
from ..bake.store import delete_bake, delete_unused_layers
from ..solver.errors import FlotsamError
from . import originals, paths, playback
from .objects import Context, Object
from .showing import Showing
from .snapshot import take_snapshot

_OF_A_BAKE = ("bake_folder", "baked_frames", "stamps")


def listed(names: list[str]) -> str:
    quoted = ", ".join(f'"{name}"' for name in names[:3])
    return f"{quoted} and {len(names) - 3} more" if len(names) > 3 else quoted


def load(context: Context, domain: Object) -> None:
    """Play what is in the cache folder. The panel says if the scene has changed since."""
    disown_if_copied(domain)
    cache_dir = paths.named_cache_dir(domain)
    cache = Cache(paths.resolved(cache_dir))
    if not cache.frames:
        raise FlotsamError(f'"{cache.cache_dir}" holds no frames; bake the job there first')
    baked, snapshot = load_job(cache.folder), take_snapshot(context, domain)
    if not (frames := cache.whole_frames(baked.settings.frames)):
        raise FlotsamError(f'The first frame in "{cache.cache_dir}" is damaged; resume the bake')
    showing = Showing(cache_dir, cache.folder, baked, snapshot)
    showing.outdated = changes(baked, snapshot.scene, len(frames))
    placed = {baked.tank.name, snapshot.scene.tank.name} | {rig.name for rig in snapshot.rigs}
    if wrong := [name for name in showing.outdated if name in placed]:
        cure = "put that back, or bake again"
        raise FlotsamError(f'{listed(wrong)} is not as in the bake in "{cache.cache_dir}"; {cure}')
    for name, value in baked.settings.of_stage("surface", "whitewater").items():
        setattr(domain.flotsam.domain, name, value)
    showing.show(context, domain, frames)
    if not paths.other_users(cache.folder):
        with suppress(FlotsamError, OSError), writing_to(cache.cache_dir):
            delete_unused_layers(cache.folder)


def damage(domain: Object) -> str:
    """A sentence on the first baked frame that would not play; empty if all will."""
    if not (folder := paths.bake_folder(domain)):
        return ""
    first, last = domain.flotsam.domain.baked_frames
    try:
        cache, layers = Cache(folder.parent, folder.name), playback.played_layers(domain)
        if not folder.is_dir():
            cure = "load it" if read_index(folder.parent) else "find its folder, or bake again"
            return f'The bake is gone from "{folder.parent}", or was replaced; {cure}'
    except FlotsamError as error:
        return str(error)
    whole = cache.whole_frames(range(first, last + 1), *layers)
    return (
        f"Frame {whole.stop} is missing or cut off; resume to mend it" if whole.stop <= last else ""
    )


def free(context: Context, domain: Object) -> None:
    """Put back all that a bake changed, and delete it unless another file plays it."""
    disown_if_copied(domain)
    folder = paths.bake_folder(domain)
    for bake in _exported(domain) | ({folder} if folder else set()):
        if paths.other_users(bake):
            paths.note_use(bake, None)
        elif bake.is_dir():
            _delete(bake)
    for obj in originals.changed_by(paths.bake_name(domain)):
        originals.restore(obj)
    playback.remove_outputs(domain)
    paths.forget_if_automatic(domain)
    for name in _OF_A_BAKE:
        domain.flotsam.domain.property_unset(name)
    context.view_layer.update()


def disown_if_copied(domain: Object) -> None:
    """A duplicate of a baked domain names the first one's cache and objects: it must let go."""
    if not (folder := paths.bake_folder(domain)):
        return
    twins = [obj for obj in bpy.data.objects if paths.bake_name(obj) == folder.name]
    noted = paths.noted_domain(folder)
    owner = min(twins, key=lambda obj: (obj.name != noted, obj.session_uid))
    if domain == owner:
        return
    for obj in originals.changed_by(folder.name):  # A copied scene has bodies of its own.
        if obj == domain or not set(obj.users_scene) & set(owner.users_scene):
            originals.restore(obj)
    for name in playback.OUTPUTS:
        if getattr(domain.flotsam.domain, name) in playback.outputs(owner):
            domain.flotsam.domain.property_unset(name)
    playback.remove_outputs(domain)
    for name in (*_OF_A_BAKE, "cache_dir"):
        domain.flotsam.domain.property_unset(name)


def _exported(domain: Object) -> set[Path]:
    """The bakes that this domain wrote, which it may not play yet."""
    cache_dir = paths.resolved(paths.named_cache_dir(domain))
    return {each for each in paths.bakes_in(cache_dir) if paths.noted_domain(each) == domain.name}


def _delete(bake: Path) -> None:
    try:
        with writing_to(bake.parent):
            delete_bake(bake)
    except OSError as error:
        raise FlotsamError(f'Cannot delete "{error.filename}"; allow it and free again') from None
