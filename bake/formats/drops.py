"""The meshes that a surface's drops stand for. A file holds each drop as one loose vertex."""

from dataclasses import replace

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.geometry.mesh import Mesh
from ...solver.geometry.shapes import icosphere
from .layers import DROP, Surface

# A ball's corners are in their order along this vector, here and in the nodes. No two are level.
SORTING_AXIS = (1.0, 0.3719, 0.1237)


def _ball(roundness: int) -> Mesh:
    ball = icosphere(roundness)
    order = np.argsort(ball.vertices @ SORTING_AXIS)
    return Mesh(ball.vertices[order], np.argsort(order)[ball.triangles])


BALLS = [_ball(roundness) for roundness in range(3)]
# A ball's flat faces cut off some volume, so its corners lie this many radii from its centre.
CORNER_RADII = np.cbrt([4 / 3 * np.pi / ball.signed_volume for ball in BALLS])


def with_drop_meshes(mesh: Surface) -> Surface:
    """Turn each loose vertex of a drop into a closed mesh with its volume and its attributes."""
    if mesh.radius is None or mesh.squash is None or mesh.roundness is None:
        return mesh
    is_drop = np.asarray(mesh.kind) == DROP
    copies = np.where(is_drop, np.take([len(ball.vertices) for ball in BALLS], mesh.roundness), 1)
    first = copies.cumsum() - copies
    columns = {
        name: values.repeat(copies, axis=0)
        for name, values in vars(mesh).items()
        if values is not None and name not in ("triangles", "radius", "squash", "roundness")
    }
    triangles = [mesh.triangles]  # The drops come last, so the other vertices keep their numbers.
    for roundness, ball in enumerate(BALLS):
        rows = np.flatnonzero(is_drop & (mesh.roundness == roundness))
        arms = ball.vertices * CORNER_RADII[roundness] @ _flattening(mesh.squash[rows])
        corners = first[rows, None] + np.arange(len(ball.vertices))
        columns["vertices"][corners] += arms * mesh.radius[rows, None, None]
        triangles.append((first[rows, None, None] + ball.triangles).reshape(-1, 3))
    columns["triangles"] = np.concatenate(triangles, dtype=np.int32)
    return replace(mesh, **columns, radius=None, squash=None, roundness=None)


def _flattening(squash: Floats) -> Floats:
    """Return the matrices (d, 3, 3) that scale by 1 − |squash| along it, and keep the volume."""
    share = np.linalg.norm(squash.astype(float), axis=1)[:, None, None]
    normal = squash[:, None] / share.clip(1e-30)
    height = 1 - share
    width = 1 / np.sqrt(height)
    return width * np.eye(3) + (height - width) * normal.transpose(0, 2, 1) * normal
