"""The liquid's surface.

Particles beside a wall are mirrored in it, so the mesh runs on level into the wall. It is then
pressed back onto the wall, which leaves no gap and no rounded rim. Lone particles become balls.
"""

import numpy as np

from ...solver.definitions.arrays import Floats, Ints
from ...solver.geometry.mesh import Mesh
from ...solver.geometry.shapes import icosphere
from ...solver.settings import DomainSettings
from ...solver.simd.access import load, store
from ...solver.simd.compiler import parallel, prange
from ...solver.simd.vectors import dot, double
from ..cache import Surface
from .colliders import OVERLAP, Collider, mirror, press_onto
from .fairing import faired
from .liquid import FrameLiquid, PointGrid, grid_of, key_at, run_beside
from .marching import march

_LONELY = 0.42  # Density. A particle alone has 0.32, and a sheet one particle thick 0.7.
_SPARSE = 0.75  # Particles below this density count for more, so that threads hold together.
_MIRRORED = 1.2  # Spacings from a wall.
# A wall adds to the density also above the waterline, so the particles beside it lie a little low.
_IMAGE = 1.75  # Each reflection multiplies a volume by this, to make up for that.
_BACKING = 0.12  # Density that each wall's images add, or a waterline would pass for a thin sheet.
_THIN, _THICK = 0.72, 0.86  # Densities between which smoothing fades in.
_ROUNDS = 4.5  # At a smoothing of 1, for each vertex in a square spacing.
_BALL = icosphere()
_DROP = _BALL.vertices / _BALL.signed_volume ** (1 / 3)


def build_surface(liquid: FrameLiquid, solids: list[Collider], settings: DomainSettings) -> Surface:
    lonely, side = liquid.density < _LONELY, round(2 * settings.surface_detail)
    grid, source, reflections = _with_images(liquid, np.flatnonzero(~lonely), solids)
    volume = np.maximum(_SPARSE / liquid.density[source], 1) * _IMAGE**reflections
    vertices, triangles = march(grid, volume.astype(np.float32), side)
    # The fourth lanes carry the density and the vorticity.
    grid.position[:, 3] = liquid.density[source] + _BACKING * np.log2(np.bincount(source)[source])
    carried = liquid.velocity[source]
    carried[:, 3] = liquid.vorticity[source]
    values, density, nearest = _read(grid, carried, vertices)
    anchors = source[nearest]
    walls = _confine(vertices, liquid, anchors, solids)
    mobility = ((density - _THIN) / (_THICK - _THIN)).clip(0.05, 1)
    rounds = round(_ROUNDS * settings.surface_smoothing * (side / 2) ** 2)
    # Back behind its wall, so that it is pressed on again after sliding along.
    vertices = faired(vertices, triangles, walls, mobility, rounds) - 0.3 * walls

    drops = np.flatnonzero(lonely)
    balls = (liquid.position[drops, None, :3] + _DROP).reshape(-1, 3)
    faces = _BALL.triangles + len(_DROP) * np.arange(len(drops))[:, None, None]
    mesh = Mesh.joined([Mesh(vertices, triangles), Mesh(balls, faces.reshape(-1, 3))])
    drops = drops.repeat(len(_DROP))
    _confine(mesh.vertices, liquid, np.append(anchors, drops), solids)
    position, velocity = liquid.in_world(mesh.vertices, np.vstack([values, liquid.velocity[drops]]))
    vorticity = np.append(values[:, 3], liquid.vorticity[drops])
    return Surface(position, mesh.triangles.astype(np.int32), velocity, vorticity)


def _with_images(
    liquid: FrameLiquid, chosen: Ints, solids: list[Collider]
) -> tuple[PointGrid, Ints, Ints]:
    """The chosen particles and their images; whom each stands for, and by how many reflections."""
    real, half = liquid.position[chosen], liquid.units.half_tank
    points, sources, image = [real], [chosen], np.empty_like(real)
    for solid in solids:
        mirror(solid, real, _MIRRORED, image)
        near = np.flatnonzero(image[:, 3])
        # Behind a thin wall there may be liquid already.
        spots = image[near, :3].astype(float)
        found = liquid.position[_read(liquid.grid, liquid.velocity, spots)[2], :3]
        near = near[
            (np.linalg.norm(found - spots, axis=1) > 0.7) & (np.abs(spots) < half + 1).all(axis=1)
        ]
        points.append(image[near])
        sources.append(chosen[near])
    position, source = np.concatenate(points), np.concatenate(sources)
    turns = (np.arange(len(source)) >= len(chosen)).astype(int)
    for axis in range(3):
        depth = half[axis] - np.abs(position[:, axis])
        near = np.flatnonzero((depth > 0) & (depth < _MIRRORED))
        images = position[near]
        images[:, axis] += np.copysign(2 * depth[near], images[:, axis])
        position, source = np.concatenate([position, images]), np.append(source, source[near])
        turns = np.append(turns, turns[near] + 1)
    order, grid = grid_of(position, liquid.units)
    return grid, source[order], turns[order]


def _confine(
    vertices: Floats, liquid: FrameLiquid, anchors: Ints, solids: list[Collider]
) -> Floats:
    """Press vertices onto the walls that they lie behind. Returns those walls' normals, or zero."""
    walls, room = np.zeros_like(vertices), liquid.units.half_tank + OVERLAP
    starts = liquid.position[anchors, :3].astype(float) if solids else vertices
    for solid in solids:
        press_onto(solid, starts, vertices, walls)
    outside = np.abs(vertices) > room
    rows = np.flatnonzero(outside.any(axis=1))
    inward = -np.sign(vertices[rows]) * outside[rows]
    walls[rows] = inward / np.linalg.norm(inward, axis=1, keepdims=True)
    vertices[rows] = vertices[rows].clip(-room, room)
    return walls


def _read(grid: PointGrid, carried: Floats, points: Floats) -> tuple[Floats, Floats, Ints]:
    """At each point, the mean of rows (n, 4) and of the grid's fourth lane; and the nearest."""
    values, lane = np.zeros((len(points), 4), np.float32), np.zeros(len(points))
    nearest = np.zeros(len(points), np.int64)
    _interpolate(grid, carried, points, values, lane, nearest)
    return values, lane, nearest


@parallel
def _interpolate(
    grid: PointGrid, carried: Floats, points: Floats, values: Floats, lane: Floats, nearest: Ints
) -> None:
    for i in prange(len(points)):
        at, least, weights = load(points, i), np.inf, 1e-12
        key, vector, fourth, own = key_at(grid, at), at * 0.0, 0.0, 0.0
        for run in range(9):
            for j in run_beside(grid, key, run):
                away = at - double(load(grid.position, j))
                square = dot(away, away)
                if square < 4:
                    weight = (4 - square) * (4 - square) * (4 - square)
                    vector += double(load(carried, j)) * weight
                    fourth, own = (
                        fourth + carried[j, 3] * weight,
                        own + grid.position[j, 3] * weight,
                    )
                    weights += weight
                    if square < least:
                        least, nearest[i] = square, j
        store(values, i, vector / weights)
        values[i, 3], lane[i] = fourth / weights, own / weights
