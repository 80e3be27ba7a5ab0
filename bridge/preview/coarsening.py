"""The same scene with fewer particles."""

from contextlib import suppress
from dataclasses import replace

from ...solver.errors import FlotsamError
from ...solver.scene import Scene

_TRIES, _FINER = 40, 0.9


def coarsened(scene: Scene, spacing: float) -> Scene:
    """Give a scene this spacing or the nearest finer one that it allows, and no layers."""
    bare = replace(scene.settings, use_surface=False, use_whitewater=False, use_attributes=False)
    for each in (spacing * _FINER**turn for turn in range(_TRIES)):
        with suppress(FlotsamError):  # The liquid must be some particles deep.
            if each > scene.spacing:
                return replace(scene, settings=replace(bare, spacing=each))
    return replace(scene, settings=replace(bare, spacing=scene.spacing))


def quickened(scene: Scene) -> Scene:
    """Give a scene PBF, whose steps are twice as long, unless it needs another method."""
    with suppress(FlotsamError):
        return replace(scene, settings=replace(scene.settings, method="PBF"))
    return scene


def spacing_for(scene: Scene, particles: int) -> float:
    """Return the spacing at which a scene has at most about so many particles."""
    return float((scene.most_volume / particles) ** (1 / 3))
