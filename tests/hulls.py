"""Untidy hulls, made of parts that overlap. Each lies along X, with its keel at Z = 0."""

import numpy as np
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.shapes import ball, box, hull, lathe


def log(length, radius, y, segments=16):
    profile = [(0, -length / 2), (radius, -length / 2), (radius, length / 2), (0, length / 2)]
    upright = lathe(profile, segments=segments)
    return Mesh(upright.vertices[:, [2, 0, 1]] + (0, y, radius), upright.triangles)


def mast(low, high, x=0.0):
    return box((x - 0.05, -0.05, low), (x + 0.05, 0.05, high))


def shifted(mesh, *offset):
    return Mesh(mesh.vertices + offset, mesh.triangles)


def without_top(mesh):
    is_top = mesh.corners[..., 2].min(axis=1) > mesh.bounds[1, 2] - 1e-9
    return Mesh(mesh.vertices, mesh.triangles[~is_top])


def with_flipped_faces(mesh):
    is_flipped = np.random.default_rng(0).random((len(mesh.triangles), 1)) < 0.3
    return Mesh(mesh.vertices, np.where(is_flipped, mesh.triangles[:, ::-1], mesh.triangles))


def houseboat():
    """Two round pontoons, 0.7 m high, half sunk into a cabin that is far larger."""
    return Mesh.joined([log(7, 0.35, -1.2), log(7, 0.35, 1.2), box((-3, -1.5, 0.6), (3, 1.5, 3))])


def bridged_catamaran():
    """Its cabin lies straight on floats that are 0.6 m high."""
    floats = [box((-3, y - 0.3, 0), (3, y + 0.3, 0.6)) for y in (-1.4, 1.4)]
    return Mesh.joined([*floats, box((-2, -1.7, 0.6), (1.5, 1.7, 2.2)), mast(2, 9)])


def platform():
    """Four columns, 2 m high, carry a deck that has fifteen times their section."""
    column = lathe([(0, 0), (0.4, 0), (0.4, 2.1), (0, 2.1)], segments=12)
    columns = [shifted(column, x, y, 0) for x in (-2.3, 2.3) for y in (-1.8, 1.8)]
    return Mesh.joined([*columns, box((-3, -2.5, 2), (3, 2.5, 2.2)), mast(2.1, 6)])


def twin_keeled_yacht():
    """Its hull is 1.2 m deep, and has two thick keels and a rudder under it."""
    keels = [box((-0.8, y - 0.08, -0.9), (0.8, y + 0.08, 0.4)) for y in (-0.6, 0.6)]
    return Mesh.joined([hull(7, 2.2, 1.2), *keels, box((-3.3, -0.03, -0.7), (-2.9, 0.03, 0.5))])


def trimaran():
    """Its main hull is 0.9 m deep."""
    amas = [shifted(hull(4, 0.45, 0.5), 0, y, 0.2) for y in (-2, 2)]
    beams = [box((x - 0.08, -2, 0.65), (x + 0.08, 2, 0.8)) for x in (-0.8, 1)]
    return Mesh.joined([hull(6, 1, 0.9), *amas, *beams, mast(0.8, 8)])


def log_raft():
    """Logs that are 0.3 m thick, with a mast and a sail."""
    logs = [log(4, 0.15, y) for y in np.arange(-3.5, 4) * 0.29]
    return Mesh.joined([*logs, mast(0.2, 5), box((0.05, -1.2, 1.5), (0.07, 1.2, 4.5))])


def yacht():
    """Its hull is 1.2 m deep, and has a fin and a bulb under it."""
    fin, bulb = box((-0.4, -0.04, -1.3), (0.4, 0.04, 0.1)), ball((0, 0, -1.4), 0.25, 12)
    cabin = box((-1, -0.6, 1.1), (1, 0.6, 1.8))
    return Mesh.joined([hull(7, 2.2, 1.2), fin, bulb, cabin, mast(1, 10, 0.5)])


def open_punt():
    """One sheet with no deck, whose sides are 0.5 m high. A mast stands in it."""
    sheet = without_top(box((-2, -0.8, 0), (2, 0.8, 0.5)))
    return with_flipped_faces(Mesh.joined([sheet, mast(0.01, 4)]))
