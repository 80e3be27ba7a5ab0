"""A frame's surface with fewer vertices: one that looks the same, and one for the viewport."""

from dataclasses import replace

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.numerics.simd.access import load, load_row, store
from ....solver.numerics.simd.compiler import serial
from ....solver.numerics.simd.vectors import cross, dot, double
from ...formats.layers import DROP, WALL, Surface
from . import tolerances
from .clustering import clustered
from .collapsing import Limits, collapsed
from .rings import rings_of
from .survey import SWEEPS, Vertices, surveyed

_PERIOD = 2 ** (SWEEPS // 2)  # The order of the sweeps repeats after so many spacings.
_DROPS_SHARE = 0.2  # Drops get this share of a light surface's vertices, and any that are spare.


def coarsened(mesh: Surface, spacing: float, blur: Floats | None = None) -> Surface:
    """Remove the vertices that the eye would not miss. The others keep their values and order.

    `blur` (v,) is the size in spacings of the detail that may be lost at each vertex as well.
    """
    count = _count_before_drops(mesh)
    if not (count and len(mesh.triangles)):
        return mesh
    columns = {name: each[:count] for name, each in _columns(mesh).items()}
    positions = np.require(columns.pop("vertices"), np.float32, "CW")
    triangles = _unsigned(mesh.triangles)
    origin = np.floor(positions[0].astype(float) / (spacing * _PERIOD)) * _PERIOD
    vertices = Vertices(
        _in_spacings(positions, 1 / float(spacing), origin[None]),
        columns["kind"] == WALL if "kind" in columns else np.zeros(count, bool),
        _labels([each for each in columns.values() if each.dtype.kind != "f"], count),
        np.zeros(count, np.float32) if blur is None else np.array(blur[:count], np.float32),
    )
    floats = {name: each for name, each in columns.items() if each.dtype.kind == "f"}
    limits = Limits(
        rounding=float(np.spacing(max(-positions.min(), positions.max()))) / float(spacing),
        free_edge=tolerances.FREE_EDGE if mesh.sea_share is None else tolerances.SEA_EDGE,
        volume=tolerances.VOLUME_SHARE * abs(_volume(vertices.points, triangles)),
    )
    rings = rings_of(triangles, count)
    survey = surveyed(vertices, rings, triangles, limits.rounding)
    values = tolerances.values_of(floats, count, spacing)
    targets = collapsed(vertices, rings, survey, values, limits)
    return _merged(mesh, triangles, targets, np.arange(count, len(mesh.vertices)))


def light(mesh: Surface, spacing: float, most_vertices: int) -> Surface:
    """Return a rough surface of at most about so many vertices, which need not be a manifold."""
    if len(mesh.vertices) <= most_vertices:
        return mesh
    count = _count_before_drops(mesh)
    triangles = _unsigned(mesh.triangles)
    drops = np.arange(count, len(mesh.vertices))
    if len(triangles) and triangles.max() >= count:
        drops = drops[:0]  # A drop with faces would take the place of a dozen points.
    most = int(most_vertices) - min(len(drops), int(_DROPS_SHARE * most_vertices))
    # A film keeps its two sides, and each liquid its own mesh.
    sides = _labels([each[:count] for each in (mesh.liquid, mesh.kind) if each is not None], count)
    positions = np.require(mesh.vertices[:count], np.float32, "CW")
    firsts, means = clustered(positions, sides, float(spacing), most)
    shown = min(len(drops), max(most_vertices - len(means), 0))
    rough = _merged(mesh, triangles, firsts, drops[np.arange(shown) * len(drops) // max(shown, 1)])
    rough.vertices[: len(means)] = means
    return rough


def _count_before_drops(mesh: Surface) -> int:
    return len(mesh.vertices) if mesh.kind is None else int(np.count_nonzero(mesh.kind != DROP))


def _columns(mesh: Surface) -> dict[str, Floats]:
    """Return the members that have a row for each vertex."""
    members = {name: each for name, each in vars(mesh).items() if each is not None}
    del members["triangles"]
    return {name: each for name, each in members.items() if len(each) == len(mesh.vertices)}


def _unsigned(triangles: Ints) -> Ints:
    return np.require(triangles, np.int32, "CW").view(np.uint32)


def _labels(columns: list[Floats], count: int) -> Ints:
    """Hash columns of integers to one number for each vertex."""
    labels = np.zeros(count, np.int64)
    for column in columns:
        for each in np.atleast_2d(column.T):
            labels *= 1_000_003
            labels += each.astype(np.int64)
    return labels


def _merged(mesh: Surface, triangles: Ints, targets: Ints, drops: Ints) -> Surface:
    """Merge each of the first vertices into its target, and keep these rows of the drops."""
    stays = np.flatnonzero(targets == np.arange(len(targets), dtype=np.uint32))
    rows = np.concatenate([stays, drops])
    numbers = np.full(len(mesh.vertices), -1, np.int32)
    numbers[rows] = np.arange(len(rows))
    numbers[: len(targets)] = numbers.take(targets)
    columns = {name: each.take(rows, axis=0) for name, each in _columns(mesh).items()}
    return replace(mesh, triangles=_renumbered(triangles, numbers), **columns)


@serial
def _renumbered(triangles: Ints, numbers: Ints) -> Ints:
    """Return the faces (t, 3) that still have three vertices, by their new `numbers` (v,)."""
    kept = np.empty((len(triangles), 3), np.int32)
    count = 0
    for face in range(len(triangles)):
        a = kept[count, 0] = numbers[triangles[face, 0]]
        b = kept[count, 1] = numbers[triangles[face, 1]]
        c = kept[count, 2] = numbers[triangles[face, 2]]
        count += (a != b) & (b != c) & (c != a)
    return kept[:count]


@serial
def _in_spacings(positions: Floats, scale: float, origin: Floats) -> Floats:
    """Return rows (v, 4) of float32: the positions times `scale`, from an `origin` (1, 3)."""
    points = np.zeros((len(positions), 4), np.float32)
    for vertex in range(len(positions)):
        store(points, vertex, double(load(positions, vertex)) * scale - load(origin, 0))
    return points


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
