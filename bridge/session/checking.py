"""What is wrong with a domain's scene or its bake."""

import time
from collections.abc import Callable, Collection
from contextlib import suppress

from ...bake.devices.inquiry import check_machine
from ...bake.store.bakes import is_finished
from ...bake.store.changes import changes, restyled
from ...bake.store.job import layer_names, load_job, released_layer_names
from ...bake.store.losses import Loss, loss_of
from ...solver.errors import FlotsamError, Problem
from ...solver.scene import Scene
from ...solver.settings import DomainSettings
from ..data.objects import Context, Object, metres_per_unit
from ..display import playback
from ..extract.members import whitewater_amounts
from ..settings.declared import read_settings
from . import paths, snapshot
from .attachment import damage, listed
from .baking import running
from .camera import camera_token
from .copies import owner
from .other_bakes import restorable
from .staleness import changed_since_bake

_looked: dict[object, tuple[float, object, str]] = {}  # a deadline, a state and an answer


def check(context: Context, domain: Object) -> list[Problem]:
    """Return the warnings. If the scene cannot be baked, raise an error that lists them too."""

    def fits(scene: Scene) -> None:
        check_machine(scene, paths.resolved(paths.named_cache_dir(domain)))

    taken = snapshot.take_snapshot(context, domain, fits)
    faults = (damage(domain), staleness(context, domain, taken.scene, taken.outside))
    return taken.warnings + [Problem(domain.name_full, e, is_fatal=False) for e in faults if e]


def staleness(
    context: Context, domain: Object, scene: Scene | None = None, outside: Collection[str] = ()
) -> str:
    """Say in a sentence what has changed since the bake, or return nothing if nothing has.

    The scene that a bake would get now also shows what no setting does, such as a changed file,
    and which objects stay `outside` the tank.
    """
    edited = changed_since_bake(context, domain, outside)
    if changed := edited or (scene and _unlike_job(domain, scene)):
        return f"{listed(changed)} changed since the bake; bake again to see it"
    if domain.flotsam.domain.bake_folder and not _plays_layers_as_set(context, domain):
        cure = "remesh" if domain.flotsam.domain.keep_particles else "resume"
        return f"The surface or the whitewater is not as set; {cure} to see it"
    return ""


def repeated_by_bake(context: Context, domain: Object) -> Loss | None:
    """Return what is lost if a new bake would only simulate the same frames again."""
    folder = paths.bake_folder(domain)
    if not folder or domain.session_uid in running or owner(domain) != domain:
        return None
    loss = None if changed_since_bake(context, domain) else loss_of([folder])
    return loss if loss and loss.frames else None


def recent_damage(domain: Object) -> str:
    """Look for damage by the files' lengths, as a panel asks at every redraw."""
    settings = domain.flotsam.domain
    state = (settings.bake_folder, *settings.baked_frames, *playback.played_layers(domain))
    return _recent((damage, domain.session_uid), state, 100, lambda: damage(domain, by_length=True))


def recent_other_bake(domain: Object) -> str:
    """Describe the bake that the domain could go back to, if it has one."""

    def look() -> str:
        with suppress(FlotsamError):  # `damage` says what is wrong with the cache.
            if cache := restorable(domain):
                state = "finished" if is_finished(cache.folder) else "stopped"
                return f"Kept: a {state} bake, {cache.frames[0]} to {cache.frames[-1]}"
        return ""

    settings = domain.flotsam.domain
    state = (settings.bake_folder, *settings.baked_frames)
    return _recent((restorable, domain.session_uid), state, 100, look)


def recent_staleness(context: Context, domain: Object) -> str:
    key = staleness, domain.session_uid
    if key in _looked and context.screen and context.screen.is_animation_playing:
        return _looked[key][2]
    return _recent(key, domain.flotsam.domain.stamps, 5, lambda: staleness(context, domain))


def _recent(key: object, state: object, patience: int, look: Callable[[], str]) -> str:
    """Reuse an answer for `patience` times as long as it took, unless the state has changed."""
    until, earlier, sentence = _looked.get(key, (0.0, None, ""))
    if earlier != state or time.monotonic() > until:
        started = time.monotonic()
        sentence = look()
        _looked[key] = started + patience * (time.monotonic() - started), state, sentence
    return sentence


def _plays_layers_as_set(context: Context, domain: Object) -> bool:
    settings = read_settings(DomainSettings, domain.flotsam.domain, metres_per_unit(context))
    amounts = whitewater_amounts(context)
    folder = paths.bake_folder(domain)
    try:
        camera = camera_token(context, domain)
    except FlotsamError:  # Check and Remesh say what is wrong with it.
        return False
    job = None
    has_amounts = settings.use_whitewater and set(amounts.values()) - {1}
    if folder and (has_amounts or settings.use_separate_surfaces):
        with suppress(FlotsamError):  # `damage` says if the bake is gone.
            job = restyled(load_job(folder), settings, amounts)
    wanted = [layer_names(settings, job, camera)]
    wanted += [] if camera else released_layer_names(settings, job)
    return set(playback.played_layers(domain)) in ({"particles", *e.values()} for e in wanted)


def _unlike_job(domain: Object, scene: Scene) -> list[str]:
    with suppress(FlotsamError):  # `damage` says if the bake is gone.
        if folder := paths.bake_folder(domain):
            baked = load_job(folder)
            last = domain.flotsam.domain.baked_frames[1]
            return changes(baked, scene, last + 1 - baked.settings.frame_start)
    return []
