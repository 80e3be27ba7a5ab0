"""The same scene with fewer particles."""

from contextlib import suppress
from dataclasses import replace

from ...solver.errors import FlotsamError
from ...solver.scene import Scene

_TRIES, _FINER = 40, 0.9


def coarsened(scene: Scene, spacing: float) -> Scene:
    """At this spacing or the nearest finer one that it allows, and with only its particles."""
    bare = replace(scene.settings, use_surface=False, use_whitewater=False, use_attributes=False)
    bodies = tuple(
        replace(e, settings=replace(e.settings, use_widening=True)) for e in scene.bodies
    )
    for each in (spacing * _FINER**turn for turn in range(_TRIES)):
        with suppress(FlotsamError):  # A tank or a sea must be some particles deep.
            if each > scene.spacing:
                return replace(scene, settings=replace(bare, spacing=each), bodies=bodies)
    return replace(scene, settings=replace(bare, spacing=scene.spacing))


def spacing_for(scene: Scene, particles: int) -> float:
    """At which it has at most about so many."""
    return float((scene.most_volume / particles) ** (1 / 3))
