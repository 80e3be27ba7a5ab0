"""A frame's surface with fewer vertices: one that looks the same, and one for the viewport."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.numerics.simd.access import load_row
from ....solver.numerics.simd.compiler import serial
from ....solver.numerics.simd.vectors import cross, dot
from ...formats.layers import DROP, WALL, Surface
from . import tolerances
from .clustering import clustered, means_of
from .collapsing import collapsed
from .lattice import Vertices, on_lattice
from .rings import rings_of
from .survey import surveyed
from .tiles import tiled
from .tolerances import Limits

_LABELS = 16_777_213  # This is the greatest prime that a float32 holds.
_DROPS_SHARE = 0.2  # Drops get this share of a light surface's vertices, and any that are spare.


def coarsened(mesh: Surface, spacing: float, blur: Floats | None = None) -> Surface:
    """Remove the vertices that the eye would not miss. The others keep their values and order.

    `blur` (v,) is the size in spacings of the detail that may be lost at each vertex as well.
    """
    count = _count_before_drops(mesh)
    if not (count and len(mesh.triangles)):
        return mesh
    columns = {name: each[:count] for name, each in _columns(mesh).items()}
    positions = np.require(columns.pop("vertices"), np.float32, ["C", "W"])
    triangles = _unsigned(mesh.triangles)
    labels = _labels([each for each in columns.values() if each.dtype.kind != "f"], count)
    points, step = on_lattice(positions, labels, triangles, float(spacing))
    is_on_wall = columns["kind"] == WALL if "kind" in columns else np.zeros(count, bool)
    blur = np.zeros(count, np.float32) if blur is None else np.array(blur[:count], np.float32)
    vertices = Vertices(points, is_on_wall, blur, step)
    floats = {name: each for name, each in columns.items() if each.dtype.kind == "f"}
    values = tolerances.values_of(floats, count, spacing)
    drops = np.arange(count, len(mesh.vertices))

    rows, faces = _merged(triangles, tiled(vertices, values), drops, len(mesh.vertices))
    rings = rings_of(faces, len(rows) - len(drops))
    if len(rows) < len(mesh.vertices) and rings.valence.all():
        vertices = vertices.taken(rows[: len(rings.valence)])
        values = values.taken(rows[: len(rings.valence)])
    elif len(rows) < len(mesh.vertices):  # Tiles know nothing of the band along a boundary.
        rows, faces = np.arange(len(mesh.vertices)), triangles
        rings = rings_of(faces, count)

    volume = abs(_volume(vertices.points, faces)) if rings.valence.all() else math.inf
    limits = Limits(
        rounding=float(np.spacing(max(-positions.min(), positions.max()))) / float(spacing),
        free_steps=tolerances.FREE_STEPS if mesh.sea_share is None else tolerances.SEA_STEPS,
        volume=tolerances.VOLUME_SHARE * volume,
    )
    targets = collapsed(vertices, rings, surveyed(vertices, rings, faces, limits), values, limits)
    left, faces = _merged(faces, targets, np.arange(len(targets), len(rows)), len(rows))
    return _taken(mesh, rows.take(left), faces)


def light(mesh: Surface, spacing: float, most_vertices: int) -> Surface:
    """Return a rough surface of at most about so many vertices, which need not be a manifold."""
    if len(mesh.vertices) <= most_vertices:
        return mesh
    count = _count_before_drops(mesh)
    triangles = _unsigned(mesh.triangles)
    positions = np.require(mesh.vertices, np.float32, ["C", "W"])
    drops = np.arange(count, len(positions))
    if len(triangles) and triangles.max() >= count:
        drops = drops[:0]  # A drop with faces would take the place of a dozen points.
    most = int(most_vertices) - min(len(drops), int(_DROPS_SHARE * most_vertices))
    # A film keeps its two sides, and each liquid its own mesh.
    sides = _labels([each[:count] for each in (mesh.liquid, mesh.kind) if each is not None], count)
    firsts = clustered(positions[:count], sides, float(spacing), most)
    means = means_of(positions[:count], firsts)
    spare = max(int(most_vertices) - len(means), 0)
    if len(drops) > spare:
        # One drop stands for each cell, so a cloud keeps its shape and a lone drop never blinks.
        ones = clustered(positions[count:], np.zeros(len(drops), np.uint32), float(spacing), spare)
        drops = drops[ones == np.arange(len(ones))]
    rough = _taken(mesh, *_merged(triangles, firsts, drops, len(positions)))
    rough.vertices[: len(means)] = means
    return rough


def _count_before_drops(mesh: Surface) -> int:
    return len(mesh.vertices) if mesh.kind is None else int(np.count_nonzero(mesh.kind != DROP))


def _columns(mesh: Surface) -> dict[str, Any]:
    """Return the members that have a row for each vertex."""
    members = {name: each for name, each in vars(mesh).items() if each is not None}
    del members["triangles"]
    return {name: each for name, each in members.items() if len(each) == len(mesh.vertices)}


def _unsigned(triangles: Ints) -> Ints:
    return np.require(triangles, np.int32, ["C", "W"]).view(np.uint32)


def _labels(columns: list[Any], count: int) -> Ints:
    """Hash columns of integers to one number for each vertex."""
    labels = np.zeros(count, np.uint32)
    for column in columns:
        for each in np.atleast_2d(column.T):
            labels *= 263
            labels += each.astype(np.uint32, copy=False)
    return labels % _LABELS if labels.max(initial=0) >= _LABELS else labels


def _merged(triangles: Ints, targets: Ints, drops: Ints, count: int) -> tuple[Ints, Ints]:
    """Merge the first of `count` vertices into their targets, and keep these rows of the drops.

    Return the rows that are left, and the faces among those.
    """
    stays = np.flatnonzero(targets == np.arange(len(targets), dtype=np.uint32))
    rows = np.concatenate([stays, drops])
    numbers = np.zeros(count, np.uint32)  # The faces of drops that are left out shrink to nothing.
    numbers[rows] = np.arange(len(rows), dtype=np.uint32)
    numbers[: len(targets)] = numbers.take(targets)
    return rows, _renumbered(triangles, numbers)


def _taken(mesh: Surface, rows: Ints, triangles: Ints) -> Surface:
    columns = {name: each.take(rows, axis=0) for name, each in _columns(mesh).items()}
    return replace(mesh, triangles=triangles.view(np.int32), **columns)


@serial
def _renumbered(triangles: Ints, numbers: Ints) -> Ints:
    """Return the faces (t, 3) that still have three vertices, by their new `numbers` (v,)."""
    kept = np.empty((len(triangles), 3), np.uint32)
    count = 0
    for face in range(len(triangles)):
        a = kept[count, 0] = numbers[triangles[face, 0]]
        b = kept[count, 1] = numbers[triangles[face, 1]]
        c = kept[count, 2] = numbers[triangles[face, 2]]
        count += (a != b) & (b != c) & (c != a)
    return kept[:count]


@serial
def _volume(points: Floats, triangles: Ints) -> float:
    """Return V = Σ a·(b × c) / 6, over the faces of these points (v, 4)."""
    volume = 0.0
    for face in range(len(triangles)):
        if triangles[face, 0] < len(points):
            a = load_row(points, triangles[face, 0])
            b = load_row(points, triangles[face, 1])
            c = load_row(points, triangles[face, 2])
            volume += dot(a, cross(b - a, c - a))
    return volume / 6
