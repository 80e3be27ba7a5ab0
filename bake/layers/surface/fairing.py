"""Smoothing a mesh, and giving it the liquid's volume, without pulling it off the walls."""

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.geometry.mesh import Mesh
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import parallel, prange, serial
from ....solver.numerics.simd.vectors import cross, dot, length

_DEEPEST = 0.4  # A mesh shrinks by at most so many spacings.


def faired(
    vertices: Floats, triangles: Ints, walls: Floats, mobility: Floats, rounds: int
) -> Floats:
    """Return Sx + S(x − Sx) for the smoother S, which gives back what S takes from broad shapes.

    `walls` (v, 3) is the normal of the wall that a vertex lies on, or zero. `mobility` (v,) is how
    freely it moves. Of the vertices on walls, only those at the waterline move, along the wall.
    """
    start, other = _list_neighbours(triangles, walls.any(axis=1))

    def smoothed(values: Floats) -> Floats:
        values, spare = values.copy(), np.empty_like(values)
        for _ in range(rounds):
            _relax(values, start, other, walls, mobility, spare)
            values, spare = spare, values
        return values

    once = smoothed(vertices)
    return once + smoothed(vertices - once)


@serial
def middles(vertices: Floats, triangles: Ints, rows: Ints) -> Floats:
    """Return the mean position of the neighbours of each of these `rows` of the vertices."""
    place = np.zeros(len(vertices), np.int64)  # 1 more than each one's place in `rows`, or 0
    sums, counts = np.zeros((len(rows), 3)), np.zeros(len(rows))
    for own in range(len(rows)):
        place[rows[own]] = own + 1
    for face in range(len(triangles)):
        for k in range(3):
            own = place[triangles[face, k]] - 1
            if own >= 0:
                store(sums, own, load(sums, own) + load(vertices, triangles[face, k - 1]))
                counts[own] += 1
    for own in range(len(rows)):
        store(sums, own, load(sums, own) / counts[own])
    return sums


@serial
def _list_neighbours(triangles: Ints, on_wall: Flags) -> tuple[Ints, Ints]:
    """Return where each vertex's neighbours start (v + 1,), and the neighbours."""
    moves = ~on_wall
    start = np.zeros(len(on_wall) + 2, np.int64)
    for a, b, c in triangles:
        if not (on_wall[a] and on_wall[b] and on_wall[c]):
            moves[a] = moves[b] = moves[c] = True
    for face in range(len(triangles)):
        for k in range(3):
            vertex, neighbour = triangles[face, k], triangles[face, k - 1]
            start[vertex + 2] += moves[vertex] & moves[neighbour]
    for each in range(len(on_wall)):
        start[each + 2] += start[each + 1]
    other = np.empty(start[-1], np.int32)
    for face in range(len(triangles)):
        for k in range(3):
            vertex, neighbour = triangles[face, k], triangles[face, k - 1]
            if moves[vertex] and moves[neighbour]:
                other[start[vertex + 1]] = neighbour
                start[vertex + 1] += 1
    return start[:-1], other


@parallel
def _relax(
    values: Floats, start: Ints, other: Ints, walls: Floats, mobility: Floats, result: Floats
) -> None:
    """Write x_i + 0.8 m_i (x̄_i − x_i), for the neighbours' mean x̄. The move keeps to any wall."""
    for i in prange(len(values)):
        own = load(values, i)
        wall = load(walls, i)
        pull = own * 0.0
        for k in range(start[i], start[i + 1]):
            pull += load(values, other[k]) - own
        pull *= 0.8 * mobility[i] / max(start[i + 1] - start[i], 1)
        store(result, i, own + pull - wall * dot(pull, wall))


def shrink_to(volume: float, mesh: Mesh, walls: Floats, shares: Floats) -> None:
    """Shrink a mesh to the particles' `volume`, in cubic spacings.

    Churning opens gaps among them, so the mesh holds more. Each vertex therefore moves inwards,
    along any wall, by its share of one depth.
    """
    held, gradient = volume_and_gradient(mesh.vertices, mesh.triangles)
    area, inward = _moves_inwards(gradient, walls, shares)
    if held > volume and area > 0:
        mesh.vertices[:] += min((held - volume) / area, _DEEPEST) * inward


@serial
def volume_and_gradient(vertices: Floats, triangles: Ints) -> tuple[float, Floats]:
    """Return a closed mesh's volume V, and ∂V/∂x_i (v, 3), which is along each vertex's normal."""
    volume = 0.0
    gradient = np.zeros_like(vertices)
    for face in range(len(triangles)):
        a = load(vertices, triangles[face, 0])
        part = cross(load(vertices, triangles[face, 1]) - a, load(vertices, triangles[face, 2]) - a)
        volume += dot(a, part) / 6
        for k in range(3):
            store(gradient, triangles[face, k], load(gradient, triangles[face, k]) + part / 6.0)
    return volume, gradient


@serial
def _moves_inwards(gradient: Floats, walls: Floats, shares: Floats) -> tuple[float, Floats]:
    """Return the area −Σ_i ∂V/∂x_i·d_i, and the vertices' moves d (v, 3)."""
    area = 0.0
    inward = np.zeros_like(gradient)
    for i in range(len(gradient)):
        outward = load(gradient, i)
        wall = load(walls, i)
        move = (wall * dot(outward, wall) - outward) * (shares[i] / (length(outward) + 1e-12))
        store(inward, i, move)
        area -= dot(move, outward)
    return area, inward
