"""The simplified shapes by which Rapier knows a body. All lengths are in spacings.

Rapier's own hulls and decompositions fail on dense meshes, so it is given finished hulls. It also
takes a hull's contacts from just four corners of one face, and those may be four neighbours on the
rim of a barrel. So any body but a block meets the tank with feet, and many-sided faces have pads.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import rapier3d as rapier

from ..definitions.arrays import Floats
from ..geometry.convex.decomposition import Decomposition, Limits
from ..geometry.convex.hull import convex_hull
from ..geometry.mesh import Mesh, area_vectors
from ..geometry.queries import distances
from ..solids.enclosure import Enclosure
from .parameters import (
    HULL_BULGE,
    HULL_BULGE_SHARE,
    HULL_SHORTFALL,
    HULL_SHORTFALL_SHARES,
    MAX_HULLS,
)

# The tank's sides stand back by this. A smaller ball's normal is lost in rounding.
FOOT_RADIUS = 0.02
_ONE_FACE = 1 - np.finfo(np.float32).eps ** 0.5  # The cosine above which Rapier joins triangles.
_LEAST_PAD = 0.003  # Of the area of a body's hull.


class BodyShapes(NamedTuple):
    pieces: rapier.SharedShape  # for other solids
    feet: rapier.SharedShape  # for the tank's sides
    is_block: bool  # whether it is one hull with no more corners than a box
    thickness: float  # of its thinner parts


def body_shapes(body: Enclosure) -> BodyShapes:
    points = body.mesh.vertices[np.unique(body.mesh.triangles)]
    limits = limits_of(points)
    outline, hulls = convex_hull(points, limits.shortfall), convex_pieces(body, limits)
    pads = [pad for hull in hulls for pad in _pads(hull, body, limits, _LEAST_PAD * outline.area)]
    shapes = [*map(_convex, hulls + pads)]
    pieces = rapier.SharedShape.compound([(rapier.Isometry3.identity(), each) for each in shapes])
    is_block = len(hulls) == 1 and len(outline.vertices) <= 8
    thickness = _wall_thickness(hulls)
    return BodyShapes(pieces if len(shapes) > 1 else shapes[0], _feet(outline), is_block, thickness)


def feet_round(points: Floats) -> rapier.SharedShape:
    return _feet(convex_hull(points, limits_of(points).shortfall))


def limits_of(points: Floats) -> Limits:
    """For a body with these vertices (n, 3). Its size is the diameter of a ball round them."""
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    size = 2 * float(np.linalg.norm(points - middle, axis=1).max())
    shortfall = float(np.clip(HULL_SHORTFALL, *np.multiply(HULL_SHORTFALL_SHARES, size)))
    return Limits(
        shortfall, max(min(HULL_BULGE, HULL_BULGE_SHARE * size), 2 * shortfall), MAX_HULLS
    )


def convex_pieces(body: Enclosure, limits: Limits) -> list[Mesh]:
    """A shell with a mouth, such as a cup of one sheet, has room inside for other bodies."""
    interior = body.interior(frozenset(hole.shell for hole in body.holes if not hole.is_small))
    contains = interior.contains if interior else lambda points: np.zeros(len(points), np.bool_)
    return Decomposition(body.bvh, contains, limits).hulls(body.mesh, lambda: body.shells)


def _wall_thickness(hulls: list[Mesh]) -> float:
    """A quarter of the hulls' area belongs to hulls that are no thicker than this."""
    thinnest = [np.linalg.eigh(np.cov(hull.vertices.T))[1][:, 0] for hull in hulls]
    widths = np.array([np.ptp(h.vertices @ axis) for h, axis in zip(hulls, thinnest, strict=True)])
    order = np.argsort(widths)
    areas = np.cumsum([hulls[index].area for index in order])
    return float(widths[order[np.searchsorted(areas, areas[-1] / 4)]])


def _convex(hull: Mesh) -> rapier.SharedShape:
    vertices, triangles = hull.vertices.astype(np.float32), hull.triangles.astype(np.uint32)
    return rapier.SharedShape.convex_mesh(vertices, triangles)


def _feet(hull: Mesh) -> rapier.SharedShape:
    """A tiny ball on each corner. Only the corners of its hull can touch a flat wall."""
    ball = rapier.SharedShape.ball(FOOT_RADIUS)
    places = (
        rapier.Isometry3(tuple(at), rapier.Rotation3.identity()) for at in hull.vertices.tolist()
    )
    return rapier.SharedShape.compound([(place, ball) for place in places])


def _pads(hull: Mesh, body: Enclosure, limits: Limits, least_area: float) -> Iterator[Mesh]:
    """Pyramids within a hull, whose bases tile its outer faces that have over four corners."""
    vectors = area_vectors(hull.corners)
    areas = np.linalg.norm(vectors, axis=1)
    normals, apex = vectors / areas[:, None], hull.vertices.mean(axis=0)
    is_left = np.ones(len(areas), np.bool_)
    for largest in np.argsort(-areas, kind="stable"):
        if not is_left[largest]:
            continue
        is_in_face = is_left & (normals @ normals[largest] > _ONE_FACE)
        is_left &= ~is_in_face
        if is_in_face.sum() < 3 or areas[is_in_face].sum() < least_area:
            continue
        corners = hull.vertices[np.unique(hull.triangles[is_in_face])]
        if distances(body.bvh, corners.mean(axis=0)[None], limits.bulge)[0] < np.inf:
            for quad in _quads(_in_turn(corners, normals[largest]), least_area):
                yield convex_hull(np.vstack([quad, apex]), limits.shortfall / 4)


def _in_turn(corners: Floats, normal: Floats) -> Floats:
    """A convex polygon's corners (n, 3), in their order round it."""
    offsets = corners - corners.mean(axis=0)
    return corners[
        np.argsort(np.arctan2(np.cross(offsets[0], offsets) @ normal, offsets @ offsets[0]))
    ]


def _quads(polygon: Floats, least_area: float) -> Iterator[Floats]:
    """A large quad or triangle in a convex polygon (n, 3), and then those in what is left."""
    if len(polygon) < 3:
        return
    spans = np.linalg.norm(polygon[:, None] - polygon, axis=2)
    first, second = np.unravel_index(spans.argmax(), spans.shape)
    sides = np.cross(polygon[second] - polygon[first], polygon - polygon[first])
    widths = sides @ sides[np.linalg.norm(sides, axis=1).argmax()]
    if np.ptp(widths) <= 2 * least_area * np.sqrt(widths.max()):
        return
    picked = np.unique([first, second, widths.argmin(), widths.argmax()])
    yield polygon[picked]
    for start, end in zip(picked, [*picked[1:], picked[0] + len(polygon)], strict=True):
        yield from _quads(polygon.take(np.arange(start, end + 1), axis=0, mode="wrap"), least_area)
