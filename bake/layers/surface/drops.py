"""The drops that a particle becomes once it has left the others.

Its id alone picks their sizes and their places round it, so each is the same drop on every frame.
They grow out of the particle as it comes loose, and together they hold its volume. At a large
spacing they would be boulders, so they are smaller there, and whitewater stands for the remainder.
"""

import numpy as np

from ....solver.definitions.arrays import Ints
from ....solver.geometry.mesh import Mesh
from ....solver.geometry.shapes import icosphere
from ...formats.layers import DROP, Surface
from ...scales import Scales
from ..colliders import CLEARANCE, Collider, clip_segments, keep_clear, nearest_walls
from ..liquid import FrameLiquid, draws, ramps
from .anisotropy import Anisotropy
from .attributes import Part, attributes_of
from .samples import Samples

_SPREAD = 0.45  # The deviation of the logarithm of their widths.
_TRAIL, _SCATTER = 1.2, 0.6  # Deviations in spacings: along the path, and all round.
_ON_WALL, _CLEAR = 0.7, 1.8  # Spacings from a wall at which they lie on it, and are free of it.
_SESSILE = 0.4  # The height of a drop on a wall, over its diameter as a ball.
_ROUND = (0.62, 0.93)  # Edges of a cube of its volume, from which a drop takes the next finer ball.
_BALLS = [icosphere(level) for level in range(3)]


def with_drops(
    surface: Surface,
    liquid: FrameLiquid,
    shapes: Anisotropy,
    samples: Samples,
    solids: list[Collider],
    numbers: Ints | None,
    size: float,
) -> Surface:
    """Add the drops after the vertices of a surface. `numbers` (n,) is each particle's liquid."""
    mesh, owner = _find_drops(liquid, shapes, solids, Scales.of(liquid.units), size)
    columns = attributes_of(Part(liquid, samples, mesh, np.ones(len(liquid.id), bool), owner))
    columns["vertices"], columns["velocity"] = liquid.in_world(
        mesh.vertices, liquid.velocity[owner]
    )
    columns["vorticity"] = liquid.vorticity[owner]
    columns["kind"] = np.full(len(owner), DROP, np.uint32)
    if numbers is not None:
        columns |= {"liquid": numbers[owner], "neighbor": 0 * numbers[owner]}
    columns["triangles"] = (mesh.triangles + len(surface.vertices)).astype(np.int32)
    joined = {name: np.concatenate([getattr(surface, name), own]) for name, own in columns.items()}
    return Surface(**joined)


def _find_drops(
    liquid: FrameLiquid, shapes: Anisotropy, solids: list[Collider], scales: Scales, size: float
) -> tuple[Mesh, Ints]:
    """Return the drops' mesh, and the particle that each of its vertices belongs to."""
    rows = np.flatnonzero(shapes.attached < 0.99) if size else np.empty(0, int)
    index = shapes.particle[rows]
    loose = 1 - shapes.attached[rows, None]
    count = scales.drops_a_particle
    half = liquid.units.half_tank
    random = draws(liquid.id[index], 5 * count).reshape(-1, count, 5).clip(-2.5, 2.5)
    width = np.exp(_SPREAD * random[:, :, 0])
    width /= np.cbrt((width**3).sum(axis=1, keepdims=True))  # As cubes that hold their volume.
    lightness = np.sqrt(1 - (width**3).clip(0, 1))[:, :, None]
    width *= size * scales.drop_width

    position = liquid.position[index, :3].astype(float)
    velocity = liquid.velocity[index, :3]
    heading = velocity / (np.linalg.norm(velocity, axis=1, keepdims=True) + scales.fall_speed)
    scatter = random[:, :, 1:4]
    aside = scatter * (_SCATTER + 0.7 / np.linalg.norm(scatter, axis=2, keepdims=True))
    offset = (aside + _TRAIL * heading[:, None] * random[:, :, 4:]) * lightness * loose[:, None]
    cube = width * np.cbrt(loose)

    # Near a wall they sink onto it, and spread.
    gap, normal = nearest_walls(solids, half, position, _CLEAR)
    freedom = ramps(gap, _ON_WALL, _CLEAR)[:, None]
    gap, normal = gap[:, None], normal[:, None]
    height = _SESSILE + (1 - _SESSILE) * freedom
    rise = (offset * normal).sum(axis=2)
    above = np.maximum((gap + rise) * freedom, 0.65 * cube * height + CLEARANCE)
    offset += normal * np.where(freedom < 1, above - gap - rise, 0)[:, :, None]
    particle = np.arange(len(index)).repeat(count)
    centre = (position[:, None] + offset).reshape(-1, 3)
    clip_segments(solids, half, position[particle], centre, 0.2)
    keep_clear(solids, half, centre, 2 * CLEARANCE)
    is_near = nearest_walls(solids, half, centre, 2.0)[0] < 1.5 * cube.ravel() + CLEARANCE

    # Where they are few, they are seen from close by.
    levels = np.digitize(width.ravel(), _ROUND).clip(count < 5)
    meshes, owners = [], []
    for level, ball in enumerate(_BALLS):
        chosen = np.flatnonzero(levels == level)
        own = particle[chosen]
        corners = len(ball.vertices)
        flat = height[own, :, None]
        across = normal[own].transpose(0, 2, 1) * normal[own]
        shape = (np.eye(3) - across) / np.sqrt(flat) + across * flat
        arms = ball.vertices / ball.signed_volume ** (1 / 3) @ shape
        vertices = (centre[chosen, None] + arms * cube.ravel()[chosen, None, None]).reshape(-1, 3)
        near = is_near[chosen].repeat(corners)
        inner, outer = centre[chosen].repeat(corners, axis=0)[near], vertices[near]
        clip_segments(solids, half, inner, outer, CLEARANCE)
        keep_clear(solids, half, outer, CLEARANCE)
        vertices[near] = outer
        faces = ball.triangles + corners * np.arange(len(chosen))[:, None, None]
        meshes.append(Mesh(vertices, faces.reshape(-1, 3).astype(np.int32)))
        owners.append(index[own].repeat(corners))
    return Mesh.joined(meshes), np.concatenate(owners)
