"""The simplified shapes by which Rapier knows a body. All lengths are in spacings.

Rapier's own hulls and decompositions fail on dense meshes, so it is given finished hulls. It also
takes a hull's contacts from just four corners of one face, and those may be four neighbours on the
rim of a barrel. So any body but a block meets the tank with feet, and many-sided faces have pads.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import rapier3d as rapier

from ..definitions.arrays import Floats, Ints
from ..geometry.convex.decomposition import Decomposition, Limits
from ..geometry.convex.hull import convex_hull
from ..geometry.mesh import Mesh, area_vectors
from ..geometry.queries import distances
from ..solids.enclosure import Enclosure

# How far a body may reach out of the convex hulls that other solids meet; and the least and the
# most of that, as shares of its size. Chosen.
HULL_SHORTFALL, HULL_SHORTFALL_SHARES = 0.05, (1e-4, 2e-3)
# How far those hulls may reach out of the body; and the most of that, as a share of its size.
# Chosen.
HULL_BULGE, HULL_BULGE_SHARE = 0.2, 0.02
# The most hulls into which a concave body is cut. Chosen.
MAX_HULLS = 256
# The tank's sides stand back by this. A smaller ball's normal is lost in rounding. Chosen.
FOOT_RADIUS = 0.02
_ONE_FACE = 1 - np.finfo(np.float32).eps ** 0.5  # The cosine above which Rapier joins triangles.
_LEAST_PAD = 0.003  # The least area of a pad, over that of the body's hull.


class BodyShapes(NamedTuple):
    pieces: rapier.SharedShape  # for other solids
    feet: rapier.SharedShape  # for the tank's sides
    is_block: bool  # whether it is one hull with no more corners than a box
    thickness: float  # of its thinner parts


def body_shapes(body: Enclosure) -> BodyShapes:
    points = body.mesh.compacted().vertices
    limits = limits_of(points)
    outline = convex_hull(points, limits.shortfall)
    hulls = convex_pieces(body, limits)
    pads = [pad for hull in hulls for pad in _pads(hull, body, limits, _LEAST_PAD * outline.area)]
    shapes = [rapier.SharedShape.convex_mesh(*arrays_of(each)) for each in hulls + pads]
    pieces = rapier.SharedShape.compound([(rapier.Isometry3.identity(), each) for each in shapes])
    is_block = len(hulls) == 1 and len(outline.vertices) <= 8
    thickness = _wall_thickness(hulls)
    return BodyShapes(pieces if len(shapes) > 1 else shapes[0], _feet(outline), is_block, thickness)


def feet_round(points: Floats) -> rapier.SharedShape:
    return _feet(convex_hull(points, limits_of(points).shortfall))


def limits_of(points: Floats) -> Limits:
    """Size the limits for a body's vertices (n, 3), by the diameter of a ball round them."""
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    size = 2 * float(np.linalg.norm(points - middle, axis=1).max())
    shortfall = float(np.clip(HULL_SHORTFALL, *np.multiply(HULL_SHORTFALL_SHARES, size)))
    bulge = max(min(HULL_BULGE, HULL_BULGE_SHARE * size), 2 * shortfall)
    return Limits(shortfall, bulge, MAX_HULLS)


def convex_pieces(body: Enclosure, limits: Limits) -> list[Mesh]:
    """Cut a body into convex pieces. A shell with a mouth, such as a cup, keeps its room inside."""
    interior = body.interior(frozenset(hole.shell for hole in body.holes if not hole.is_small))
    contains = interior.contains if interior else lambda points: np.zeros(len(points), np.bool_)
    return Decomposition(body.bvh, contains, limits).hulls(body.mesh, lambda: body.shells)


def _wall_thickness(hulls: list[Mesh]) -> float:
    """Return the thickness under which the hulls have a quarter of their whole area."""
    thinnest = [np.linalg.eigh(np.cov(hull.vertices.T))[1][:, 0] for hull in hulls]
    widths = np.array([np.ptp(h.vertices @ axis) for h, axis in zip(hulls, thinnest, strict=True)])
    order = np.argsort(widths)
    areas = np.cumsum([hulls[index].area for index in order])
    return float(widths[order[np.searchsorted(areas, areas[-1] / 4)]])


def arrays_of(mesh: Mesh) -> tuple[Floats, Ints]:
    return mesh.vertices.astype(np.float32), mesh.triangles.astype(np.uint32)


def _feet(hull: Mesh) -> rapier.SharedShape:
    """Put a tiny ball on each corner, since only a hull's corners can touch a flat wall."""
    ball = rapier.SharedShape.ball(FOOT_RADIUS)
    unturned = rapier.Rotation3.identity()
    places = (rapier.Isometry3(tuple(at), unturned) for at in hull.vertices.tolist())
    return rapier.SharedShape.compound([(place, ball) for place in places])


def _pads(hull: Mesh, body: Enclosure, limits: Limits, least_area: float) -> Iterator[Mesh]:
    """Yield pyramids within a hull, whose bases tile its outer faces of over four corners."""
    areas = hull.areas
    normals = area_vectors(hull.corners) / areas[:, None]
    apex = hull.vertices.mean(axis=0)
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
    """Sort a convex polygon's corners (n, 3) into their order round it."""
    offsets = corners - corners.mean(axis=0)
    angles = np.arctan2(np.cross(offsets[0], offsets) @ normal, offsets @ offsets[0])
    return corners[np.argsort(angles)]


def _quads(polygon: Floats, least_area: float) -> Iterator[Floats]:
    """Yield a large quad or triangle in a convex polygon (n, 3), then those in what is left."""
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
