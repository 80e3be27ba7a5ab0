"""A mesh's outline as seen along a direction: the opening that an inflow pours through."""

from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Flags, Floats
from .mesh import Mesh, area_vectors, transform
from .rotations import pose_of

_PIXELS = 200
_FLAT = 0.9  # A sheet is flat if this share of its area faces one way.


class Aperture(NamedTuple):
    pose: Floats  # (4, 4) at the mask's low corner, half way through the mesh; the flow is along Z
    size: Floats  # (2,)
    mask: Flags  # (x, y)

    @property
    def area(self) -> float:
        return float(self.mask.mean() * self.size.prod())

    def lattice(self, spacing: float) -> Floats:
        """Points (n, 2) in the opening, about one for each spacing squared, and at least one."""

        def fitted(counts: Floats) -> Floats:
            shares = (np.argwhere(np.ones(counts.astype(int))) + 0.5) / counts
            return shares[self.mask[tuple((shares * _PIXELS).astype(int).T)]] * self.size

        near = (self.size / spacing + nudge for nudge in (0, (0.5, -0.5), (-0.5, 0.5), 0.5, -0.5))
        tries = [fitted(np.maximum(counts.round(), 1)) for counts in near]
        points = min(tries, key=lambda each: round(abs(len(each) * spacing**2 / self.area - 1), 1))
        return points if len(points) else np.argwhere(self.mask)[:1] / _PIXELS * self.size


def aperture_of(mesh: Mesh, direction: Floats) -> Aperture:
    """A flat sheet pours along its normal, on the side that `direction` leans to."""
    facing = area_vectors(mesh.corners).sum(axis=0)
    if np.linalg.norm(facing) > _FLAT * mesh.area:
        direction = -facing if facing @ direction < -1e-4 * mesh.area else facing
    z = direction / np.linalg.norm(direction)
    edges = np.cross(z, np.diff(mesh.corners[:64], axis=1).reshape(-1, 3))
    edges = np.concatenate([np.cross(z, np.eye(3)), edges])
    edges = edges[np.linalg.norm(edges, axis=1) > 1e-3 * np.linalg.norm(edges, axis=1).max()]
    # The lattice runs along whichever edge gives the tightest box, so a slot is filled evenly.
    frames = [
        np.stack([x, np.cross(z, x), z], 1)
        for x in (each / np.hypot.reduce(each) for each in edges)
    ]
    some = mesh.corners.reshape(-1, 3)[:: 1 + len(mesh.corners) // 1000]
    axes = pose_of(
        np.zeros(3), min(frames, key=lambda each: np.ptp(some @ each, axis=0)[:2].prod())
    )
    seen = mesh.transformed(axes.T)
    low, high = seen.bounds
    size = np.maximum((high - low)[:2], 1e-12)
    corner = transform(axes, np.append(low[:2], (low[2] + high[2]) / 2))
    mask = _rasterise((seen.corners[..., :2] - low[:2]) / size * _PIXELS)
    return Aperture(pose_of(corner, axes[:3, :3]), size, mask)


def _rasterise(corners: Floats) -> Flags:
    """The pixels whose centres lie in any triangle (t, 3, 2), a column at a time."""
    mask = np.zeros((_PIXELS, _PIXELS), np.bool_)
    left, right = corners[..., 0].min(axis=1), corners[..., 0].max(axis=1)
    for column, x in enumerate(np.arange(0.5, _PIXELS)):
        tails = corners[(left <= x) & (x < right)]
        heads = np.roll(tails, 1, axis=1)
        crossing = (tails[..., 0] <= x) != (heads[..., 0] <= x)
        (x0, y0), (x1, y1) = tails[crossing].T, heads[crossing].T
        ends = np.sort((y0 + (y1 - y0) * (x - x0) / (x1 - x0)).reshape(-1, 2)).round().astype(int)
        opened, closed = (np.bincount(each, minlength=_PIXELS + 1) for each in ends.T)
        mask[column] = np.cumsum(opened - closed)[:_PIXELS] > 0
    return mask
