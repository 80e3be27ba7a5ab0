"""What the fine mesh is like at each vertex, and when the vertex has its turn to go."""

import math
from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.numerics.simd.access import gather, load_row, store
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
from .rings import SLOTS, Rings, lay_out
from .tolerances import CALM_TILT, MOST_TILT, ROUGH_TILT, WALL_TILT

SWEEPS = 12  # Each sweep halves a flat mesh, so its edges can grow to 64 spacings.
NEVER = 255  # This is the turn of a vertex that has to stay.
_SHARP = math.cos(math.radians(65))  # Playback shades an edge as sharp beyond this angle.
_CREASED = 0.1  # A wall's vertex lies on a crease if its faces tilt by so many radians.
_BAND = 6.5  # Spacings from a boundary in which vertices stay, so that faces within five do.


class Vertices(NamedTuple):
    """The vertices of all but the drops. Lengths are in spacings."""

    points: Floats  # (v, 4) float32: the position, and how far the faces round it have moved
    is_on_wall: Flags  # (v,)
    label: Ints  # (v,) int64, one number for all the integer columns
    blur: Floats  # (v,) float32


class Survey(NamedTuple):
    # A vertex between sharp edges, whose walls are each shaded flat, has a normal of zero.
    normals: Floats  # (v, 4) float32: the shading normal, and its least cosine with a new face's
    is_outline: Flags  # (v,) whether it is on a wall's crease, or beside another label
    turn: Ints  # (v,) uint8, the first sweep that tries to remove it


def surveyed(vertices: Vertices, rings: Rings, triangles: Ints, rounding: float) -> Survey:
    """Survey a mesh whose positions have been rounded by up to `rounding` spacings."""
    count = len(vertices.points)
    normals = np.zeros((count, 4), np.float32)
    survey = Survey(normals, np.zeros(count, bool), np.full(count, NEVER, np.uint8))
    _survey(vertices, rings, rounding, survey, np.empty(SLOTS + 2, np.uint32))
    if not rings.valence.all():
        scratch = np.full((2, count), -1, np.int32)
        _spare_band(vertices.points, rings, triangles, survey.turn, *scratch)
    return survey


@serial
def _survey(vertices: Vertices, rings: Rings, rounding: float, survey: Survey, fan: Ints) -> None:
    for vertex in range(len(rings.valence)):
        if rings.valence[vertex]:
            lay_out(rings, vertex, 0, fan)
            _survey_vertex(vertices, vertex, fan, rings.valence[vertex], rounding, survey)


@routine
def _survey_vertex(
    vertices: Vertices, vertex: int, fan: Ints, count: int, rounding: float, survey: Survey
) -> None:
    points, is_on_wall, label, blur = vertices
    own = load_row(points, vertex)
    normal, roughness = _shading_normal(points, own, fan, count)
    is_creased = is_on_wall[vertex] and roughness > _CREASED
    is_outline = is_creased
    turn = _turn_of(own, normal)
    for k in range(count):
        is_outline |= label[fan[k]] != label[vertex]
        away = load_row(points, fan[k]) - own
        if dot(away, away) < 0.3 and fan[k] < vertex and survey.turn[fan[k]] >= turn:
            turn = 0  # Two vertices this close would otherwise both stay, with slivers between.
    tilt = WALL_TILT if is_on_wall[vertex] else min(CALM_TILT + ROUGH_TILT * roughness, MOST_TILT)
    tilt += rounding
    if is_creased and _has_flat_walls(vertices, own, fan, count, tilt):
        survey.normals[vertex, 3] = -1
    else:
        store(survey.normals, vertex, normal)
        survey.normals[vertex, 3] = 1 - tilt * tilt / 2
    survey.is_outline[vertex] = is_outline
    if blur[vertex] > 0 or not (is_outline or 1.5 * roughness > MOST_TILT):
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
        square = maximum(2 - 2 * dot(a, b) / (root(dot(a, a) * dot(b, b)) + 1e-20), 0)
        angle = root(square) * (1 + square * (1 / 24 + square * (1 / 107)))
        angle *= size / (
            size + 1e-6
        )  # The lanes past the ring have no area, and count for nothing.
        normals += area * (angle / size)
        angles += angle
    normal = total(normals)
    size = length(normal) + 1e-20
    return normal / size, math.sqrt(max(2 - 2 * size / (total(angles) + 1e-20), 0.0))


@routine
def _has_flat_walls(vertices: Vertices, own: Vec, fan: Ints, count: int, tilt: float) -> bool:
    """Tell whether each edge of the faces on walls round a vertex is either flat or sharp."""
    points, is_on_wall, _, _ = vertices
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
def _turn_of(point: Vec, normal: Vec) -> int:
    """Return a point's level in a hierarchy of chequerboards, on the plane that it faces most.

    That depends on its place alone, so a calm surface keeps the same vertices on every frame.
    """
    x, y, z = abs(normal.x), abs(normal.y), abs(normal.z)
    i = math.floor(point.y if x > max(y, z) else point.x)
    j = math.floor(point.y if z >= max(x, y) else point.z)
    turn = 0
    while turn < SWEEPS - 2 and (i | j) & 1 == 0:
        i, j = i >> 1, j >> 1
        turn += 2
    return turn + (i & j & 1)


@serial
def _spare_band(
    points: Floats, rings: Rings, triangles: Ints, turn: Ints, nearest: Ints, queue: Ints
) -> None:
    """Spare the vertices near those that have no ring, by a search that spreads out from them.

    `nearest` (v,) starts at −1, and gets the boundary's vertex that each was reached from.
    """
    neighbors, valence = rings
    end = 0
    for face in range(len(triangles)):
        for k in range(3):
            source, vertex = triangles[face, k], triangles[face, k - 1]
            if source < len(valence) and valence[source] == 0 and nearest[vertex] < 0:
                nearest[vertex] = source
                queue[end] = vertex
                end += 1
    start = 0
    while start < end:
        vertex = queue[start]
        start += 1
        turn[vertex] = NEVER
        source = load_row(points, nearest[vertex])
        for slot in range(valence[vertex]):
            other = neighbors[vertex, slot]
            if nearest[other] < 0 and length(load_row(points, other) - source) < _BAND:
                nearest[other] = nearest[vertex]
                queue[end] = other
                end += 1
