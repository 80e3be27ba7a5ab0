"""The drops that a particle becomes once it has left the others.

Its id alone picks their sizes and their places round it, so each is the same drop on every frame.
They grow out of the particle as it comes loose, and together they hold its volume. At a large
spacing they would be boulders, so they are smaller there, and whitewater stands for the remainder.

Cycles' Random Walk renders black where closed meshes overlap. So drops are moved out of each other,
the walls and the surface, and shrink where there is no room.
"""

from dataclasses import replace

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.geometry.mesh import Mesh, transform
from ...formats.drops import CORNER_RADII
from ...formats.layers import DROP, Surface
from ...scales import Scales
from ..colliders import Collider, clip_segments, nearest_walls
from ..liquid import FrameLiquid, draws, ramps
from .anisotropy import Anisotropy
from .attributes import Part, attributes_of
from .drop_pairs import push_apart, shrink_apart, spread_siblings
from .drop_surface import keep_off_surface
from .drop_walls import RESTING, push_off_walls, shrink_off_walls
from .ellipsoids import Drops
from .samples import Samples

_SPREAD = 0.45  # The deviation of the logarithm of their widths.
_TRAIL, _SCATTER = 1.2, 0.6  # Deviations in spacings: along the path, and all round.
_ON_WALL, _CLEAR = 0.7, 1.8  # Spacings from a wall at which they lie on it, and are free of it.
_SESSILE = 0.4  # The height of a drop on a wall, over its diameter as a ball.
_ROUND = (0.62, 0.93)  # Edges of a cube of its volume, from which a drop takes the next finer ball.
_RADIUS = (3 / (4 * np.pi)) ** (1 / 3)  # Of a ball with the volume of a unit cube.
_GAP = 0.03  # Spacings round a drop, since the surface is decimated afterwards.
_GROWTH = 5.0
_ATTACHED = 0.99  # A particle that is more attached than this has no drops.


def with_drops(
    surface: Surface,
    liquid: FrameLiquid,
    shapes: Anisotropy,
    samples: Samples,
    solids: list[Collider],
    numbers: Ints | None,
    size: float,
) -> Surface:
    """Add a loose vertex for each drop, after a surface's. `numbers` (n,) is each one's liquid."""
    count = len(surface.vertices)
    surface = replace(
        surface,
        radius=np.zeros(count, np.float32),
        squash=np.zeros((count, 3), np.float32),
        roundness=np.zeros(count, np.uint32),
    )
    rows = np.flatnonzero(shapes.attached < _ATTACHED)
    if not (size and len(rows)):
        return surface
    units = liquid.units
    loose = ramps(shapes.attached[rows], _ATTACHED, 0)
    drops, owner, roundness = _scattered(liquid, shapes.particle[rows], loose, solids, size)
    _make_room(drops, liquid, owner, surface, solids)
    kept = np.flatnonzero(drops.radius)
    drops = Drops(*(each.take(kept, axis=0) for each in drops))
    owner, roundness = owner[kept], roundness[kept]

    points = Mesh(drops.centre, surface.triangles[:0])
    columns = attributes_of(Part(liquid, samples, points, np.ones(len(liquid.id), bool), owner))
    columns["vertices"], columns["velocity"] = liquid.in_world(drops.centre, liquid.velocity[owner])
    columns["vorticity"] = liquid.vorticity[owner]
    columns["kind"] = np.full(len(owner), DROP, np.uint32)
    if numbers is not None:
        columns |= {"liquid": numbers[owner], "neighbor": 0 * numbers[owner]}
    radius = drops.radius / _outer_radii(roundness, drops.height) * units.spacing
    squash = drops.normal * (1 - drops.height[:, None]) @ units.to_world[:3, :3].T / units.spacing
    columns |= {"radius": np.float32(radius), "squash": np.float32(squash), "roundness": roundness}
    joined = {name: np.concatenate([getattr(surface, name), own]) for name, own in columns.items()}
    return replace(surface, **joined)


def _scattered(
    liquid: FrameLiquid, index: Ints, loose: Floats, solids: list[Collider], size: float
) -> tuple[Drops, Ints, Ints]:
    """Return the drops of the particles `index`, each one's particle, and its roundness."""
    scales = Scales.of(liquid.units)
    count = scales.drops_a_particle
    random = draws(liquid.id[index], 5 * count).reshape(-1, count, 5).clip(-2.5, 2.5)
    width = np.exp(_SPREAD * random[:, :, 0])
    width /= np.cbrt((width**3).sum(axis=1, keepdims=True))  # As cubes that hold their volume.
    lightness = np.sqrt(1 - (width**3).clip(0, 1))[:, :, None]
    width *= size * scales.drop_width
    # Where they are few, they are seen from close by.
    roundness = np.digitize(width, _ROUND).clip(count < 5).astype(np.uint32)

    position = liquid.position[index, :3].astype(float)
    velocity = liquid.velocity[index, :3]
    heading = velocity / (np.linalg.norm(velocity, axis=1, keepdims=True) + scales.fall_speed)
    scatter = random[:, :, 1:4]
    aside = scatter * (_SCATTER + 0.7 / np.linalg.norm(scatter, axis=2, keepdims=True))
    offset = (aside + _TRAIL * heading[:, None] * random[:, :, 4:]) * lightness
    grown = np.minimum(np.cbrt(loose), _GROWTH * loose)[:, None]
    offset *= grown[:, None]

    # Near a wall they sink onto it, and spread.
    gap, normal = nearest_walls(solids, liquid.units.half_tank, position, _CLEAR)
    floors = (position * normal).sum(axis=1) - gap + RESTING
    freedom = ramps(gap, _ON_WALL, _CLEAR)[:, None]
    gap, normal = gap[:, None], normal[:, None]
    height = _SESSILE + (1 - _SESSILE) * freedom
    radius = _RADIUS * width * grown * _outer_radii(roundness, height)
    rise = (offset * normal).sum(axis=2)
    above = np.maximum((gap + rise) * freedom, radius * height + RESTING)
    offset += normal * np.where(freedom < 1, above - gap - rise, 0)[:, :, None]
    floors[freedom[:, 0] == 1] = -np.inf
    centre = (position[:, None] + offset).reshape(-1, 3)
    drops = Drops(centre, radius.ravel(), normal[:, 0].repeat(count, axis=0), height.repeat(count))
    spread_siblings(drops, count, floors, _GAP)
    return drops, index.repeat(count), roundness.ravel()


def _outer_radii(roundness: Ints, height: Floats) -> Floats:
    """Return the size of the ellipsoid round a drop's mesh, over the drop's own.

    It leaves room for a file to round the radius by 0.05 %, and each part of the squash by 1/254.
    """
    return CORNER_RADII[roundness] * (1.001 + 0.04 * (1 - height))


def _make_room(
    drops: Drops, liquid: FrameLiquid, owner: Ints, surface: Surface, solids: list[Collider]
) -> None:
    """Move the drops, and then shrink them until none touches anything."""
    units = liquid.units
    half = units.half_tank
    farthest = np.abs(units.to_world[:3, 3]).max() + np.linalg.norm(half) * units.spacing
    gap = _GAP + float(np.spacing(np.float32(farthest))) / units.spacing  # A centre is float32.
    push_apart(drops, gap)
    clip_segments(solids, half, liquid.position[owner, :3].astype(float), drops.centre, 0.01)
    before = drops.centre.copy()
    push_off_walls(drops, solids, half)
    keep_off_surface(drops, transform(units.from_world, surface.vertices), surface.triangles, gap)
    has_crossed = clip_segments(solids, half, before, drops.centre).any(axis=1)
    drops.radius[has_crossed] = 0
    shrink_off_walls(drops, solids, half)
    shrink_apart(drops, gap)
