"""How well the convex pieces that Rapier is given fit a body."""

from typing import NamedTuple

import numpy as np
from flotsam.solver.geometry.bvh import build_bvh, contains
from flotsam.solver.geometry.mesh import Mesh, area_vectors
from flotsam.solver.geometry.queries import distances
from flotsam.solver.rigid.rapier_shapes import convex_pieces, limits_of
from flotsam.solver.solids.enclosure import Enclosure

FAR = 1e3


class Fit(NamedTuple):
    pieces: int
    shortfall: float  # spacings by which the body reaches out of the pieces
    bulge: float  # spacings by which the pieces reach out of the body


def points_on(mesh, count=20_000):
    random, areas = np.random.default_rng(3), np.linalg.norm(area_vectors(mesh.corners), axis=1)
    corners = mesh.corners[random.choice(len(areas), count, p=areas / areas.sum())]
    spread = np.einsum("nc,nca->na", random.dirichlet((1, 1, 1), count), corners)
    return np.concatenate([spread, corners[:, 0]])


def reach_out_of(mesh, points):
    outside = points[~contains(mesh, points)]
    return distances(build_bvh(mesh), outside, FAR).max(initial=0)


def fit(mesh, spacing):
    mesh = Mesh(mesh.vertices / spacing, mesh.triangles)
    body = Enclosure(mesh)
    hulls = convex_pieces(body, limits_of(mesh.vertices))
    pieces = Mesh.joined(hulls)
    if any(not hole.is_small for hole in body.holes):  # A sheet has no inside.
        bulge = distances(body.bvh, points_on(pieces), FAR).max()
    else:
        bulge = reach_out_of(mesh, points_on(pieces))
    return Fit(len(hulls), reach_out_of(pieces, points_on(mesh)), bulge)
