"""The layers of a cache, and their columns. docs/cache.md specifies the files."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from ...solver.definitions.arrays import Flags, Floats, Ints
from .codes import DIRECTION, FINE_SHARE, POSITIVE, SHARE, SIGNED
from .columns import Column, Condition, Layer

FREE, WALL, DROP = range(3)  # A vertex faces the air, lies on a wall or a liquid, or is a drop's.
SPRAY, FOAM, BUBBLE, WAKE = range(4)  # The kinds of whitewater. The last is an open sea's.

# Each of these tells from a scene whether its files have a column.
# ruff: noqa: E731
_STEPS: Condition = lambda scene: (
    scene.settings.method == "WCSPH" and scene.settings.time_stepping == "INDIVIDUAL"
)
_COLORS: Condition = lambda scene: scene.has_own_fluids
_AGES: Condition = lambda scene: scene.settings.use_attributes
_TRACERS: Condition = lambda scene: _COLORS(scene) or _AGES(scene)
_SOURCES: Condition = lambda scene: _TRACERS(scene) or len(scene.sources) > 1
_APART: Condition = lambda scene: scene.settings.use_separate_surfaces and any(scene.liquid_numbers)
_FOAM: Condition = lambda scene: scene.settings.use_whitewater
_SEA: Condition = lambda scene: scene.settings.use_open_sea
_NEVER: Condition = lambda _: False

Position = Annotated[Floats, Column("x y z")]  # m
Velocity = Annotated[Floats, Column("vx vy vz", SIGNED)]  # m/s
# Colours are in linear RGB.
Color = Annotated[Floats | None, Column("color_r color_g color_b", FINE_SHARE, when=_COLORS)]
Age = Annotated[Floats | None, Column(when=_AGES)]  # s
RestPosition = Annotated[Floats | None, Column("rest_x rest_y rest_z", when=_AGES)]  # m
SeaLevel = Annotated[Floats | None, Column(when=_SEA)]
ShareAtSea = Annotated[Floats | None, Column(code=FINE_SHARE, when=_SEA)]
ShareOfFoam = Annotated[Floats | None, Column(code=SHARE, when=_FOAM)]


@dataclass(frozen=True, eq=False)
class Points:
    """A frame's particles, in order of id. `Frame` says what the members mean."""

    id: Annotated[Ints, Column("particle", is_label=True)]
    position: Position
    velocity: Velocity
    step: Annotated[Floats | None, Column(when=_STEPS)] = None
    source: Annotated[Ints | None, Column(is_label=True, when=_SOURCES)] = None
    color: Color = None
    age: Age = None
    rest_position: RestPosition = None


@dataclass(frozen=True, eq=False)
class Surface:
    """A frame's mesh. It is closed, unless it is the top of an open sea."""

    vertices: Position
    triangles: Ints  # (t, 3)
    velocity: Velocity
    vorticity: Annotated[Floats, Column(code=POSITIVE)]  # 1/s
    foam: ShareOfFoam = None  # from 0 to 1
    aeration: ShareOfFoam = None  # the same, for the air under it
    kind: Annotated[Ints | None, Column(is_label=True)] = None  # FREE, WALL or DROP
    # These are the coordinates of foam's texture.
    rest: Annotated[
        Floats | None,
        Column("rest_u rest_v rest2_u rest2_v rest_blend", (*[None] * 4, SHARE), when=_FOAM),
    ] = None
    source: Annotated[Ints | None, Column(is_label=True, when=_TRACERS)] = None
    color: Color = None
    age: Age = None
    rest_position: RestPosition = None
    # This is the colour that the liquid under a vertex lets through.
    depth_color: Annotated[
        Floats | None, Column("depth_color_r depth_color_g depth_color_b", FINE_SHARE, when=_COLORS)
    ] = None
    # These say whose mesh a vertex is in, and 1 more than the liquid that it lies on, or 0.
    liquid: Annotated[Ints | None, Column(is_label=True, when=_APART)] = None
    neighbor: Annotated[Ints | None, Column(is_label=True, when=_APART)] = None
    sea_level: SeaLevel = None  # m, the Z there of the waves that the liquid was given
    sea_share: ShareAtSea = None  # the share of an ocean's other waves that it takes; 0 at a solid
    # Until it is read from a cache, each drop is one vertex with no faces, and has these too.
    radius: Annotated[Floats | None, Column(code=POSITIVE, when=_NEVER)] = None  # m
    # A drop is flattened along this vector, by a share of its height that is the vector's length.
    squash: Annotated[
        Floats | None, Column("squash_x squash_y squash_z", DIRECTION, when=_NEVER)
    ] = None
    roundness: Annotated[Ints | None, Column(is_label=True, when=_NEVER)] = None  # from 0 to 2

    def with_drops_chosen(self, is_chosen: Flags) -> "Surface":
        """Keep these vertices (v,), which include all that have faces."""
        columns = {k: v for k, v in vars(self).items() if v is not None and k != "triangles"}
        return replace(self, **{name: each[is_chosen] for name, each in columns.items()})


@dataclass(frozen=True, eq=False)
class Whitewater:
    """A frame's spray, foam and bubbles."""

    position: Position
    velocity: Velocity
    kind: Annotated[Ints, Column(is_label=True)]  # SPRAY, FOAM, BUBBLE or WAKE
    life: Annotated[Floats, Column(code=POSITIVE)]  # s that are left
    size: Annotated[Floats, Column(code=POSITIVE)]  # its radius, m
    foam: ShareAtSea = None  # how white a cell of the wake is
    sea_level: SeaLevel = None
    sea_share: ShareAtSea = None

    def chosen(self, is_chosen: Flags) -> "Whitewater":
        rows = np.flatnonzero(is_chosen)
        columns = {k: v.take(rows, axis=0) for k, v in vars(self).items() if v is not None}
        return Whitewater(**columns)

    def joined(self, other: "Whitewater") -> "Whitewater":
        pairs = {k: (v, getattr(other, k)) for k, v in vars(self).items() if v is not None}
        return Whitewater(**{name: np.concatenate(pair) for name, pair in pairs.items()})


PARTICLES = Layer("particles", Points)
SURFACE = Layer("surface", Surface, lambda scene: scene.settings.use_surface)
WHITEWATER = Layer("whitewater", Whitewater, _FOAM)
DERIVED = (SURFACE, WHITEWATER)  # These are made from the particles, and can be made again.
