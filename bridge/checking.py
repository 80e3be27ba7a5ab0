"""What is wrong with a domain's scene or its bake."""

import time

from ..bake.job import layer_names
from ..bake.limits import check_room
from ..solver.errors import FlotsamError, Problem
from ..solver.settings import DomainSettings
from . import paths, playback, snapshot
from .attachment import damage, listed
from .declared import read_settings
from .objects import Context, Object, metres_per_unit
from .stamps import changed_since_bake

_PATIENCE = 100  # A look at the disk is trusted for this many times as long as it took.
_looked: dict[object, tuple[float, str]] = {}


def check(context: Context, domain: Object) -> list[Problem]:
    """The warnings. Raises if the scene cannot be baked. Either way, the panel lists them all."""
    scene = snapshot.take_snapshot(context, domain).scene
    problems = snapshot.problems[domain.session_uid]
    try:
        check_room(scene, paths.resolved(paths.named_cache_dir(domain)), len(scene.settings.frames))
    except FlotsamError as error:
        problems += error.problems
        raise
    sentences = filter(None, (damage(domain), staleness(context, domain)))
    problems += [Problem(domain.name_full, each, is_fatal=False) for each in sentences]
    return problems


def staleness(context: Context, domain: Object) -> str:
    """A sentence on what has changed since the bake; empty if nothing has."""
    if changed := changed_since_bake(context, domain):
        return f"{listed(changed)} changed since the bake; bake again to see it"
    if domain.flotsam.domain.bake_folder:
        settings = read_settings(DomainSettings, domain.flotsam.domain, metres_per_unit(context))
        if {"particles", *layer_names(settings).values()} != set(playback.played_layers(domain)):
            return "The surface or the whitewater is not as set; remesh to see it"
    return ""


def recent_damage(domain: Object) -> str:
    """`damage`, for a panel, which asks at every redraw."""
    settings = domain.flotsam.domain
    key = (settings.bake_folder, *settings.baked_frames, *playback.played_layers(domain))
    if key not in _looked or time.monotonic() > _looked[key][0]:
        started, sentence = time.monotonic(), damage(domain)
        _looked[key] = started + _PATIENCE * (time.monotonic() - started), sentence
    return _looked[key][1]
