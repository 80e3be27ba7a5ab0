"""Measuring a baked surface, for the benchmarks and the tests. Lengths are in metres."""

import numpy as np
from flotsam.solver.geometry.bvh import build_bvh, contains, first_hit
from flotsam.solver.geometry.mesh import Mesh, area_vectors
from flotsam.solver.geometry.queries import closest
from flotsam.solver.geometry.shapes import box
from flotsam.solver.geometry.topology import components
from flotsam.solver.numerics.simd.access import load
from numba import njit


def mesh_of(cache, frame):
    surface = cache.surface(frame)
    return Mesh(surface.vertices.astype(float), surface.triangles)


def is_manifold(mesh):
    """Tell whether each edge is run along once each way. Vertices are told apart by number."""
    tail, head = mesh.triangles.astype(np.int64).ravel(), np.roll(mesh.triangles, 1, 1).ravel()
    there, back = np.sort(tail << 32 | head), np.sort(head.astype(np.int64) << 32 | tail)
    return np.array_equal(there, back) and np.diff(there).all()


def pieces(mesh):
    """Label each face with the lowest vertex number of its connected piece."""
    links = mesh.triangles[:, :2].ravel(), mesh.triangles[:, 1:].ravel()
    return components(len(mesh.vertices), *links)[mesh.triangles[:, 0]]


def largest_piece(mesh):
    label = pieces(mesh)
    return Mesh(mesh.vertices, mesh.triangles[label == np.bincount(label).argmax()])


def drop_widths(mesh, spacing):
    """Return the width in spacings, as a ball, of each piece under eight particles in volume."""
    corners = mesh.corners - mesh.vertices[label := pieces(mesh), None]
    volumes = np.bincount(label, np.linalg.det(corners) / 6) / spacing**3
    return np.cbrt(6 / np.pi * volumes[(volumes > 0) & (volumes < 8)])


def commonest_share(widths):
    """Return the greatest share of the widths that lies within 10 % of one size."""
    widths = np.sort(widths)
    within = np.searchsorted(widths, widths * 1.1 / 0.9) - np.arange(len(widths))
    return within.max() / len(widths)


def inward_faces(mesh, walls, spacing):
    """Count the faces within 0.05 spacings of a flat part of `walls` that look away from it.

    The walls' own faces look away from the liquid.
    """
    gaps, _, facing = nearest_on(walls, mesh.vertices, 0.05 * spacing)
    faces = mesh.triangles[np.isfinite(gaps)[mesh.triangles].all(axis=1)]
    facing = facing[faces].mean(axis=1)
    is_flat = np.linalg.norm(facing, axis=1) > 0.98
    return int((is_flat & ((area_vectors(mesh.vertices[faces]) * facing).sum(axis=1) <= 0)).sum())


def walls_of(scene, cache, frame):
    """Join the tank and the solids into one mesh, whose faces look away from the liquid."""
    solids = [each.mesh.transformed(cache.moves(frame)[each.name]) for each in scene.bodies]
    for each in scene.obstacles:
        poses = [np.eye(4)] * frame if each.poses is None else each.poses
        solids.append(each.mesh.transformed(poses[frame - 1] @ np.linalg.inv(poses[0])))
    turned = (Mesh(each.vertices, each.triangles[:, ::-1]) for each in solids)
    return Mesh.joined([box((0, 0, 0), scene.tank.size), *turned])


def gap_share(mesh, lining, spacing):
    """Return the share of a vessel's wetted area that has air between it and the liquid.

    The `lining` is its inner side, and looks outwards. A place is wetted if there is liquid 0.2
    spacings in from it, and from the places a spacing above and below it.
    """
    random, areas = np.random.default_rng(0), area_vectors(lining.corners)
    size = np.linalg.norm(areas, axis=1)
    face = random.choice(len(size), 20_000, p=size / size.sum())
    points = np.einsum("nk,nka->na", random.dirichlet([1] * 3, len(face)), lining.corners[face])
    outward = areas[face] / size[face, None]
    uphill = np.cross(outward, np.cross((0, 0, 1), outward))
    tried = (points - spacing * (0.2 * outward + k * uphill) for k in (-1, 0, 1))
    is_wetted = np.all([contains(mesh, each) for each in tried], axis=0)
    return 1 - contains(mesh, points[is_wetted]).mean()


def foam_seen(cache, frame):
    """Count the foam points that have none of the mesh above them, and all foam points."""
    points = cache.whitewater(frame)
    foam = points.position[points.kind == 1]
    return np.isinf(hits(mesh_of(cache, frame), foam, (0, 0, 1000))).sum(), len(foam)


def front_foam(cache, frame, spacing):
    """Return the mean foam on the leading five spacings of a flood along x."""
    surface = cache.surface(frame)
    front = np.quantile(cache.particles(frame).position[:, 0], 0.999)
    return surface.foam[(surface.kind == 0) & (surface.vertices[:, 0] > front - 5 * spacing)].mean()


def crown_wall(mesh, centre, reach, heights):
    """Tell which of 360 level rays from the axis meet the mesh, as an array (heights, 360)."""
    angle = np.radians(np.arange(360) + 0.5)
    rays = reach * np.stack([np.cos(angle), np.sin(angle), 0 * angle], axis=1)
    starts = np.repeat([(*centre, height) for height in heights], 360, axis=0)
    return np.isfinite(hits(mesh, starts, np.tile(rays, (len(heights), 1)))).reshape(-1, 360)


def nearest_on(mesh, points, reach):
    """Return each point's distance (inf past `reach`), nearest place, and unit normal there."""
    bvh = build_bvh(mesh)
    gaps, places, rows = closest(bvh, points, reach)
    normals = area_vectors(bvh.corners.reshape(-1, 3, 3)[rows // 3])
    return gaps, places, normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300)


def hits(mesh, starts, ray):
    """Return the share of each ray at which it first meets the mesh, or inf if it does not."""
    starts = np.ascontiguousarray(starts, float)
    return _hits(*build_bvh(mesh), starts, starts + ray)


def stream_radii(mesh, heights):
    """Return, at each height, the radius of a circle with the area of the level section."""
    corners, radii = mesh.corners, []
    for height in heights:
        above = corners[:, :, 2] > height
        cut = corners[above.any(axis=1) & ~above.all(axis=1)]
        tail, head = cut, np.roll(cut, -1, axis=1)
        rises = (head[:, :, 2] > height).astype(int) - (tail[:, :, 2] > height)
        first, last = (
            a + (b - a) * ((height - a[:, 2]) / (b[:, 2] - a[:, 2]))[:, None]
            for a, b in ((tail[rises == way], head[rises == way]) for way in (-1, 1))
        )
        radii.append(np.sqrt(np.cross(first, last)[:, 2].sum() / (2 * np.pi)))
    return np.array(radii)


def ripple(radii):
    """Return the radii's greatest departure from a cubic through them, as a share."""
    along = np.linspace(-1, 1, len(radii))
    return np.abs(radii / np.polyval(np.polyfit(along, radii, 3), along) - 1).max()


@njit
def _hits(corners, boxes, starts, ends):
    shares = np.empty(len(starts))
    for i in range(len(starts)):
        shares[i] = first_hit(corners, boxes, load(starts, i), load(ends, i))[0]
    return shares
