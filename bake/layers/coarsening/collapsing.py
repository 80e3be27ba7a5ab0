"""Removing vertices by half-edge collapses (Kobbelt et al. 1998), in a few sweeps.

A vertex collapses onto a neighbour, its target, which does not move. Its faces are replaced by a
fan from the target, and eight of those are checked at once. Lengths are in spacings.
"""

from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.numerics.simd.access import gather, lanes_below, load_lanes, load_row
from ....solver.numerics.simd.compiler import helper, serial
from ....solver.numerics.simd.vectors import (
    WIDTH,
    Lanes,
    cross,
    dot,
    lane_of,
    maximum,
    root,
    total,
    vec,
    zero_lanes,
)
from . import tolerances
from .lattice import Vertices
from .rings import FAN, Rings, collapse, keeps_topology, lay_out, prefetch_row
from .survey import NEVER, Survey
from .tolerances import ALL_LANES, Limits, Values

_TARGETS = 3  # A vertex tries so many of its nearest neighbours.


class _Work(NamedTuple):
    vertices: Vertices
    rings: Rings
    survey: Survey
    values: Values
    limits: Limits
    fan: Ints  # (FAN,) uint32, the ring of the vertex that is tried, from its target on
    moved: Floats  # (v,) float32, about how far the faces round each vertex have moved
    lost: Floats  # (1,) the volume that has been lost where there is no blur


def collapsed(
    vertices: Vertices, rings: Rings, survey: Survey, values: Values, limits: Limits
) -> Ints:
    """Return the vertex that each has ended up in (v,), which is itself if it stays."""
    count = len(vertices.points)
    scratch = np.empty(FAN, np.uint32), np.zeros(count, np.float32), np.zeros(1)
    work = _Work(vertices, rings, survey, values, limits, *scratch)
    targets = np.arange(count, dtype=np.uint32)
    order = np.argsort(survey.turn, kind="stable").astype(np.uint32)
    _sweep(work, order[: np.count_nonzero(survey.turn != NEVER)], targets)
    return targets


@serial
def _sweep(work: _Work, order: Ints, targets: Ints) -> None:
    """Try the vertices in `order`, and then follow each one's targets to one that has stayed."""
    last = len(order) - 1
    for k in range(len(order)):
        _prefetch(work, order[min(k + 3, last)], order[min(k + 8, last)])
        if _remove(work, order[k]):
            targets[order[k]] = work.fan[0]
    for k in range(last, -1, -1):
        targets[order[k]] = targets[targets[order[k]]]


@helper
def _prefetch(work: _Work, soon: int, later: int) -> None:
    """A sweep waits mostly for memory, so ask for a vertex's neighbours and a later one's ring."""
    neighbors = work.rings.neighbors
    prefetch_row(neighbors, later)
    for slot in range(6):
        other = min(neighbors[soon, slot], np.uint32(len(neighbors)))
        prefetch_row(neighbors, other)
        prefetch_row(work.vertices.points, other)
        prefetch_row(work.survey.normals, other)


@helper
def _remove(work: _Work, vertex: int) -> bool:
    """Collapse a vertex onto one of its nearest neighbours, and tell whether any would do."""
    tried = 0
    for _ in range(_TARGETS):
        slot = _nearest(work, vertex, tried)
        if slot < 0:
            break
        tried |= 1 << slot
        lay_out(work.rings, vertex, slot, work.fan)
        if keeps_topology(work.rings, vertex, work.fan) and _accept(work, vertex):
            collapse(work.rings, vertex, work.fan)
            return True
    return False


@helper
def _nearest(work: _Work, vertex: int, tried: int) -> int:
    """Return the slot of the nearest neighbour whose bit is not in `tried`, or −1.

    An outline keeps to itself. On a lattice noise would pick among equals, so the vertex is nudged.
    """
    points = work.vertices.points
    is_outline = work.survey.is_outline
    own = load_row(points, vertex) + vec(np.float32(0.11), np.float32(0.05), np.float32(0.02))
    least = np.float32(np.inf)
    best = -1
    for slot in range(work.rings.valence[vertex]):
        other = work.rings.neighbors[vertex, slot]
        if is_outline[vertex] and not (is_outline[other] and points[other, 3] == points[vertex, 3]):
            continue
        away = load_row(points, other) - own
        is_nearer = (dot(away, away) < least) & (tried >> slot & 1 == 0)
        least = dot(away, away) if is_nearer else least
        best = slot if is_nearer else best
    return best


@helper
def _accept(work: _Work, vertex: int) -> bool:
    """Tell whether the fan can stand for a vertex's faces, and if so, record what that loses.

    Take the target as the origin, the vertex at p, and a new face (0, a, b) with N = a × b. The
    surface moves by at most |p·N| / |N| there, and loses the volume p·N / 6. The face's normal is
    held to those that the fine mesh had at the vertex and at the face's corners, so that errors in
    it do not add up. A blur loosens that by the square of its ratio to 2|p|.
    """
    points, is_on_wall, blurs, _ = work.vertices
    normals = work.survey.normals
    fan = work.fan
    target = fan[0]
    origin = load_row(points, target)
    own = load_row(points, vertex) - origin
    blur = blurs[vertex]
    slack = blur * blur / (4 * dot(own, own) + 0.25)
    if work.survey.is_outline[vertex] and slack < 1:
        return False
    if is_on_wall[vertex]:
        shift = tolerances.WALL_SHIFT + tolerances.WALL_BLUR_SHIFT * max(
            blur - tolerances.GAP_BLUR, 0
        )
        shape = tolerances.WALL_SHAPE
    else:
        shift = tolerances.FREE_SHIFT + tolerances.FREE_BLUR_SHIFT * blur
        shape = tolerances.FREE_SHAPE / (1 + slack)
    room = shift + work.limits.rounding - work.moved[vertex]
    faces = work.rings.valence[vertex] - 2
    volume = moved = 0.0
    for k in range(0, faces, WIDTH):
        a = gather(points, fan, k + 1)[0] - origin
        b = gather(points, fan, k + 2)[0] - origin
        area = cross(a, b)
        size = root(dot(area, area))
        normal = area / size
        height = dot(own, normal)
        longest = maximum(maximum(dot(a, a), dot(b, b)), dot(a - b, a - b))
        before = cross(a - own, b - own)
        passed = lanes_below(maximum(height, -height), room)
        passed &= lanes_below(longest * shape - size, 0)
        passed &= lanes_below(0.3 * root(dot(before, before)) - dot(before, normal), 0)
        tilt = normals[vertex, 3] - dot(load_row(normals, vertex), normal)
        tilt = maximum(tilt, normals[target, 3] - dot(load_row(normals, target), normal))
        for corner in range(1, 3):
            shading, least = gather(normals, fan, k + corner)
            tilt = maximum(tilt, least - dot(shading, normal))
        passed &= lanes_below(tilt, tolerances.BLUR_TILT * slack * slack)
        used = min(faces - k, WIDTH)
        if ~passed & (1 << used) - 1:
            return False
        shares = dot(cross(own, b), normal) / size, dot(cross(a, own), normal) / size
        if not _keeps_values(work, vertex, k, used, shares, 1 + tolerances.BLUR_COLUMNS * slack):
            return False
        volume += total(dot(own, area)) / 6
        for lane in range(used):
            moved = max(moved, abs(lane_of(height, lane)))
    if blur == 0:
        if abs(work.lost[0] + volume) > work.limits.volume:
            return False
        work.lost[0] += volume
    work.moved[target] = max(work.moved[target], (work.moved[vertex] + moved) / 2)
    return True


@helper
def _keeps_values(
    work: _Work, vertex: int, first: int, used: int, shares: tuple[Lanes, Lanes], limit: float
) -> bool:
    """Tell whether each of `used` faces from `first` on, if extended, has the vertex's values.

    With its barycentric `shares` α and β, a face gives f_t + α (f_a − f_t) + β (f_b − f_t) there.
    Asking only the face that holds the vertex would let a spot at its corner spread.
    """
    table, weights, widths = work.values
    side = np.uint32(work.vertices.is_on_wall[vertex])
    width = weights.shape[1]
    worst = zero_lanes()
    for column in range(0, widths[side], WIDTH):
        origin = load_lanes(table, work.fan[0] * width + column)
        own = load_lanes(table, vertex * width + column) - origin
        weight = load_lanes(weights[side], column)
        for lane in range(used):
            a = load_lanes(table, work.fan[np.uint32(first + lane + 1)] * width + column) - origin
            b = load_lanes(table, work.fan[np.uint32(first + lane + 2)] * width + column) - origin
            error = (a * lane_of(shares[0], lane) + b * lane_of(shares[1], lane) - own) * weight
            worst = maximum(worst, maximum(error, -error))
    return bool(lanes_below(worst, limit) == ALL_LANES)
