"""Adding the drops to a surface. A particle becomes drops once it has left the others.

Cycles' Random Walk renders black where closed meshes overlap. So drops are moved out of each other,
the walls and the surface, and shrink where there is no room.
"""

from dataclasses import replace

import numpy as np

from .....solver.definitions.arrays import Floats, Ints
from .....solver.geometry.mesh import Mesh
from .....solver.model.units import Units
from ....formats.layers import DROP, Surface
from ....scales import Scales
from ...colliders import Collider, clip_segments
from ...liquid import FrameLiquid, ramps
from ..anisotropy import Anisotropy
from ..attributes import Columns, Part, attributes_of
from ..samples import Samples
from .ellipsoids import Drops
from .face_groups import FaceGroups
from .off_surface import keep_off_surface
from .off_walls import push_off_walls, shrink_off_walls
from .pairs import push_apart, shrink_apart
from .scattering import OUTER_RADII, scattered

_ATTACHED = 0.99  # A particle that is more attached than this has no drops.
_GAP = 0.03  # Spacings round a drop, since the surface is decimated afterwards.
_OFF_WALL = 0.01  # Spacings by which a centre stops short of a wall, so that it has a side.
_LEAST = 0.015  # A drop is left out if its radius is under this share of a whole particle's width.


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
    index = shapes.particle[rows]
    drops, owner, roundness = scattered(liquid, index, loose, solids, size, _gap(units))
    _make_room(drops, liquid.position.take(owner, axis=0), surface, solids, units)
    kept = np.flatnonzero(drops.radius > _LEAST * size * Scales.of(units).drop_width)
    drops = Drops(*(each.take(kept, axis=0) for each in drops))
    owner = owner[kept]

    points = Mesh(drops.centre, surface.triangles[:0])
    columns = attributes_of(Part(liquid, samples, points, np.ones(len(liquid.id), bool), owner))
    columns |= _shape_columns(drops, roundness[kept], units)
    velocity = liquid.velocity.take(owner, axis=0)
    columns["vertices"], columns["velocity"] = liquid.in_world(drops.centre, velocity)
    columns["vorticity"] = liquid.vorticity[owner]
    columns["kind"] = np.full(len(owner), DROP, np.uint32)
    if numbers is not None:
        columns |= {"liquid": numbers[owner], "neighbor": 0 * numbers[owner]}
    joined = {name: np.concatenate([getattr(surface, name), own]) for name, own in columns.items()}
    return replace(surface, **joined)


def _shape_columns(drops: Drops, roundness: Ints, units: Units) -> Columns:
    radius = drops.radius / OUTER_RADII[roundness] * units.spacing
    normal = drops.normal @ (units.to_world[:3, :3].T / units.spacing)
    squash = normal * (1 - drops.height[:, None])
    return {"radius": np.float32(radius), "squash": np.float32(squash), "roundness": roundness}


def _gap(units: Units) -> float:
    """Return the spacings round a drop. Far from the origin, its centre is rounded by more."""
    farthest = np.abs(units.to_world[:3, 3]).max() + np.linalg.norm(units.half_tank) * units.spacing
    return _GAP + float(np.spacing(np.float32(farthest))) / units.spacing


def _make_room(
    drops: Drops, parents: Floats, surface: Surface, solids: list[Collider], units: Units
) -> None:
    """Move the drops of the particles at `parents` (d, 4), and shrink them until none touches."""
    half = units.half_tank
    gap = _gap(units)
    push_apart(drops, gap)
    clip_segments(solids, half, parents[:, :3].astype(float), drops.centre, _OFF_WALL)
    before = drops.centre.copy()
    push_off_walls(drops, solids, half)
    if len(surface.triangles):
        faces = FaceGroups.of(surface.vertices, surface.triangles, units.from_world)
        keep_off_surface(drops, faces, gap)
    if solids:
        has_crossed = clip_segments(solids, half, before, drops.centre).any(axis=1)
        drops.radius[has_crossed] = 0
    shrink_off_walls(drops, solids, half)
    shrink_apart(drops, gap)
