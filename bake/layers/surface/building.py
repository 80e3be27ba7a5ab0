"""A frame's surface, step by step."""

import numpy as np

from ....solver.definitions.arrays import Floats
from ....solver.geometry.mesh import Mesh
from ....solver.settings import DomainSettings
from ...cache import DROP, FREE, WALL, Surface
from ..colliders import Collider, clip_segments
from ..liquid import FrameLiquid, interpolated, ramps
from ..scales import Scales
from .anisotropy import Anisotropy, find_anisotropy
from .drops import find_drops
from .fairing import faired
from .hiding import hide_nodes
from .marching import march, sample_field
from .samples import Samples, find_samples
from .thinning import film_excess, lower_films, thin_down
from .volume import shrink_to
from .walls import Contact

_ROUNDS = 4.5  # At a smoothing of 1, for each vertex in a square spacing.


def build_surface(liquid: FrameLiquid, solids: list[Collider], settings: DomainSettings) -> Surface:
    scales, half = Scales(settings, liquid.units), liquid.units.half_tank
    shapes = find_anisotropy(liquid, scales.breakup)
    samples = find_samples(liquid, shapes, solids, scales.breakup)
    blocks = sample_field(samples.grid, samples.volume, round(2 * settings.surface_detail))
    hide_nodes(blocks, samples, solids, half)
    vertices, triangles, anchors = march(samples.grid, blocks)
    walls = clip_segments(solids, half, anchors, vertices)
    contact = Contact(vertices, triangles, anchors, walls, solids, half)

    vertices = contact.with_waterline()
    values, (smoothable, thin, thick, excess) = _read(liquid, shapes, samples, solids, vertices)
    rounds = round(_ROUNDS * settings.surface_smoothing * (blocks.side / 2) ** 2)
    mesh = Mesh(faired(vertices, triangles, walls, smoothable.clip(0.05, 1), rounds), triangles)
    thin_down(shapes, samples, len(liquid.position), np.flatnonzero(thin), walls, mesh)
    lower_films(solids, half, excess * ~walls.any(axis=1), mesh.vertices)
    moving = ramps(np.linalg.norm(values[:, :3], axis=1) / scales.fall_speed, 0.05, 0.6)
    in_drops = (1 - shapes.attached).sum() * scales.drop_width**3
    shrink_to(len(liquid.position) - in_drops, mesh, walls, thick * moving)
    vertices, walls = contact.pressed(mesh.vertices)

    drops, source = find_drops(liquid, shapes, solids, scales, settings.drop_size)
    mesh = Mesh.joined([Mesh(vertices, triangles), drops])
    motion = np.vstack([values, liquid.velocity[source]])
    position, velocity = liquid.in_world(mesh.vertices, motion)
    vorticity = np.append(values[:, 3], liquid.vorticity[source])
    kind = np.append(np.where(walls.any(axis=1), WALL, FREE), np.full(len(source), DROP))
    triangles = mesh.triangles.astype(np.int32, copy=False)
    return Surface(position, triangles, velocity, vorticity, kind=kind.astype(np.uint32))


def _read(
    liquid: FrameLiquid,
    shapes: Anisotropy,
    samples: Samples,
    solids: list[Collider],
    vertices: Floats,
) -> tuple[Floats, Floats]:
    """At the vertices: velocity and vorticity (v, 4).

    Also (4, v): how smoothable, thin and thick the liquid is, and a film's excess.
    """
    shares = np.ones((3, len(liquid.position)), np.float32) * [[1], [0], [1]]
    thick = shapes.smoothable * (1 - np.maximum.reduce([shapes.thin, shapes.tube, shapes.stretch]))
    shares[:, shapes.particle] = shapes.smoothable, shapes.flattening + shapes.tube, thick
    own = *liquid.velocity.T[:3], liquid.vorticity, *shares, film_excess(liquid, shapes, solids)
    columns = [each[samples.source] for each in own]
    values = interpolated(samples.grid, columns, vertices)
    return values[:4].T, values[4:]
