"""What the fine mesh is like at each vertex, and when the vertex has its turn to go."""

import math
from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.numerics.simd.access import gather, lanes_below, load_row, store
from ....solver.numerics.simd.compiler import helper, routine, serial
from ....solver.numerics.simd.vectors import (
    WIDTH,
    Vec,
    cross,
    dot,
    length,
    maximum,
    root,
    total,
    zero_lanes,
    zero_vecs,
)
from .lattice import Vertices
from .rings import FAN, Rings, lay_out
from .tolerances import ALL_LANES, CALM_TILT, MOST_TILT, ROUGH_TILT, WALL_TILT, Limits

_SWEEPS = 12  # Each sweep halves a flat mesh, so its edges can grow to 64 steps.
NEVER = 255  # This is the turn of a vertex that has to stay.
_SHARP = math.cos(math.radians(65))  # Playback shades an edge as sharp beyond this angle.
_CREASED = 0.1  # A wall's vertex lies on a crease if its faces tilt by so many radians.
_CLOSE = 0.55  # Of two vertices within so many steps, one goes at once, or they would make slivers.
_BAND = 6.5  # Spacings from a boundary in which vertices stay, so that faces within five do.


class Survey(NamedTuple):
    # A vertex between sharp edges, whose walls are each shaded flat, has a normal of zero.
    normals: Floats  # (v, 4) float32: the shading normal, and its least cosine with a new face's
    is_outline: Flags  # (v,) whether it is on a wall's crease, or beside another label
    turn: Ints  # (v,) uint8, the sweep that tries to remove it


def surveyed(vertices: Vertices, rings: Rings, triangles: Ints, limits: Limits) -> Survey:
    count = len(vertices.points)
    normals = np.zeros((count, 4), np.float32)
    survey = Survey(normals, np.zeros(count, bool), np.full(count, NEVER, np.uint8))
    _survey(vertices, rings, limits, survey, np.empty(FAN, np.uint32))
    # This is called for a closed mesh too, so that the first bake compiles it.
    faces = triangles[:0] if rings.valence.all() else triangles
    _spare_band(vertices.points, rings, faces, survey.turn)
    return survey


@serial
def _survey(vertices: Vertices, rings: Rings, limits: Limits, survey: Survey, fan: Ints) -> None:
    for vertex in range(len(rings.valence)):
        if rings.valence[vertex]:
            lay_out(rings, vertex, 0, fan)
            _survey_vertex(vertices, limits, survey, vertex, fan, rings.valence[vertex])


@helper
def _survey_vertex(
    vertices: Vertices, limits: Limits, survey: Survey, vertex: int, fan: Ints, count: int
) -> None:
    points, is_on_wall, blur, step = vertices
    own = load_row(points, vertex)
    normal, roughness = _shading_normal(points, own, fan, count)
    is_creased = is_on_wall[vertex] and roughness > _CREASED
    tilt = WALL_TILT if is_on_wall[vertex] else min(CALM_TILT + ROUGH_TILT * roughness, MOST_TILT)
    tilt += limits.rounding
    if is_creased and _has_flat_walls(points, is_on_wall, own, fan, count, tilt):
        survey.normals[vertex, 3] = -1
    else:
        store(survey.normals, vertex, normal)
        survey.normals[vertex, 3] = 1 - tilt * tilt / 2

    is_outline = is_creased
    turn = _turn_of(own * (1 / step), normal)
    for first in range(0, count, WIDTH):
        others, labels = gather(points, fan, first)
        labels -= points[vertex, 3]
        is_outline |= lanes_below(labels * labels, 0.5) != ALL_LANES
        close = lanes_below(dot(others - own, others - own), (_CLOSE * step) ** 2)
        for lane in range(WIDTH if close else 0):
            other = fan[first + lane]
            if close >> lane & 1 and other < vertex and survey.turn[other] >= turn:
                turn = 0
    survey.is_outline[vertex] = is_outline
    # Once its turn is over, the vertices that are left lie step · √2^(turn + 1) apart.
    is_needed = step * step * (2 << turn) > (limits.free_steps * step + blur[vertex]) ** 2
    is_curved = blur[vertex] == 0 and (is_outline or 1.5 * roughness > MOST_TILT)
    if not (is_curved or (is_needed and not is_on_wall[vertex])):
        survey.turn[vertex] = turn


@helper
def _shading_normal(points: Floats, own: Vec, fan: Ints, count: int) -> tuple[Vec, float]:
    """Return the direction of N = Σ θ_k n_k / Σ θ_k, and the faces' RMS tilt √(2 − 2|N|) from it.

    Blender weights the faces' normals n by their angles θ at the vertex (Thürmer and Wüthrich
    1998). Here θ = c + c³/24 + c⁵/107 for the chord c between the unit edges, to within 7 %.
    """
    normals = zero_vecs()
    angles = zero_lanes()
    for k in range(0, count, WIDTH):
        a = gather(points, fan, k)[0] - own
        b = gather(points, fan, k + 1)[0] - own
        area = cross(a, b)
        size = root(dot(area, area)) + 1e-20
        cosine = dot(a, b) / (root(dot(a, a) * dot(b, b)) + 1e-20)
        square = maximum(2 - 2 * cosine - 1e-5, 0)  # So the lanes past the ring have no angle.
        angle = root(square) * (1 + square * (1 / 24 + square * (1 / 107)))
        normals += area * (angle / size)
        angles += angle
    normal = total(normals)
    size = length(normal) + np.float32(1e-20)
    return normal / size, math.sqrt(max(2 - 2 * size / (total(angles) + 1e-20), 0.0))


@routine
def _has_flat_walls(
    points: Floats, is_on_wall: Flags, own: Vec, fan: Ints, count: int, tilt: float
) -> bool:
    """Tell whether each edge of the faces on walls round a vertex is either flat or sharp."""
    for k in range(count):
        before, at, after = fan[k - 1 if k else count - 1], fan[k], fan[k + 1]
        if is_on_wall[at] and (is_on_wall[before] or is_on_wall[after]):
            edge = load_row(points, at) - own
            left = cross(load_row(points, before) - own, edge)
            right = cross(edge, load_row(points, after) - own)
            if _SHARP < dot(left, right) / (length(left) * length(right)) < 1 - tilt * tilt / 2:
                return False
    return True


@helper
def _turn_of(node: Vec, normal: Vec) -> int:
    """Return a node's level in a hierarchy of chequerboards, on the plane that it faces most."""
    x, y, z = abs(normal.x), abs(normal.y), abs(normal.z)
    i = math.floor(node.y if x > max(y, z) else node.x)
    j = math.floor(node.y if z >= max(x, y) else node.z)
    turn = 0
    while turn < _SWEEPS - 2 and (i | j) & 1 == 0:
        i, j = i >> 1, j >> 1
        turn += 2
    return turn + (i & j & 1)


@serial
def _spare_band(points: Floats, rings: Rings, triangles: Ints, turn: Ints) -> None:
    """Spare the vertices near those that have no ring, by a search that spreads out from them."""
    neighbors, valence = rings
    count = len(valence) if len(triangles) else 0
    nearest = np.full(count, -1, np.int32)  # the nearest such vertex that each knows of
    queue = np.empty(count, np.int32)
    end = 0
    for face in range(len(triangles)):
        for k in range(3):
            source, vertex = triangles[face, k], triangles[face, k - 1]
            if source < count and valence[source] == 0 and nearest[vertex] < 0:
                nearest[vertex] = source
                queue[end] = vertex
                end += 1
    start = 0
    while start < end:
        vertex = queue[start]
        start += 1
        turn[vertex] = NEVER
        own = load_row(points, vertex)
        source = load_row(points, nearest[vertex])
        for other in neighbors[vertex, : valence[vertex]]:
            theirs = load_row(points, max(nearest[other], 0))
            if nearest[other] >= 0 and length(theirs - own) < length(source - own):
                nearest[vertex] = nearest[other]
                source = theirs
        for other in neighbors[vertex, : valence[vertex]]:
            if nearest[other] < 0 and length(load_row(points, other) - source) < _BAND:
                nearest[other] = nearest[vertex]
                queue[end] = other
                end += 1
