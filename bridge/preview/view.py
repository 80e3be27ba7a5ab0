"""What the set-up's view, Preview and Live share: a coarser scene, and a sketch of it."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats, Ints
from ...solver.errors import FlotsamError, Problem
from ...solver.geometry.mesh import Mesh, box_corners, transform
from ...solver.scene import Scene
from ..data.objects import Context, Object

_STILL, _FAST = np.array([(0.1, 0.42, 0.95), (0.92, 0.97, 1.0)])
_TRIES, _FINER = 40, 0.9  # A refused spacing is made finer by this factor, up to so many times.


class Dots(NamedTuple):
    position: Floats  # (n, 3)
    color: Floats  # (n, 3)
    width: float


class Placed(NamedTuple):
    mesh: Mesh
    move: Floats  # (4, 4)
    is_body: bool


class Sketch(NamedTuple):
    """What is drawn, in world space and metres. It holds no data-block, which undo would free."""

    dots: tuple[Dots, ...] = ()
    solids: tuple[Placed, ...] = ()
    lines: Floats = np.empty((0, 2, 3))


class View:
    scene: Scene

    def __init__(self, domain: Object) -> None:
        self.domain = domain.session_uid
        self.caption = "Starting"

    @property
    def tank_edges(self) -> Floats:
        """The ends (12, 2, 3) of the tank's edges, or none if it has no walls."""
        tank = self.scene.tank
        corners = transform(tank.pose, box_corners(-tank.size / 2, tank.size / 2))
        ends = [(k, k | bit) for k in range(8) for bit in (1, 2, 4) if not k & bit]
        return corners[np.array(ends)][: 0 if self.scene.open_boundary else None]

    def poll(self, context: Context, domain: Object) -> bool:
        """Take in what is new, and say whether there is any."""
        raise NotImplementedError

    def sketch(self, context: Context) -> Sketch:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def finish(self) -> list[Problem] | None:
        """Keep what a closed view has recorded. Return remarks if that has changed the file."""
        return None


def liquid_dots(
    scene: Scene, position: Floats, ids: Ints, speed: Floats, color: Floats | None = None
) -> Dots:
    """Colour particles whiter where they are fast and darker where they are low, with a grain."""
    white = (speed / np.sqrt(9.81 * scene.tank.size[2])).clip(0, 1)[:, None] ** 2
    base = _STILL + (_FAST - _STILL) * white if color is None else color ** (1 / 2.2)
    heights = np.sort(position[::31, 2])
    low, high = heights[[0, len(heights) * 9 // 10]] if len(position) else (0, 1)
    height = ((position[:, 2] - low) / (high - low + scene.spacing)).clip(0, 1)
    shade = (0.55 + 0.45 * height) * (1 - 0.3 * (ids * 159 & 255) / 255)
    return Dots(position, base * shade[:, None], 1.15 * scene.spacing)


def coarsened(scene: Scene, spacing: float) -> Scene:
    """Give a scene this spacing or the nearest finer one that it allows, and no layers."""
    bare = replace(scene.settings, use_surface=False, use_whitewater=False, use_attributes=False)
    bare = replace(bare, keep_particles=True)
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
