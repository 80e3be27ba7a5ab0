"""The openings that an inflow pours through: the outline of each separate piece of its mesh."""

import math
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..definitions.arrays import Flags, Floats, Ints
from .mesh import Mesh, area_vectors, transform
from .rotations import pose_of
from .topology import components, separate_pieces

_PIXELS = 200  # Along each side of a mask.
_RIM_SHARE = 0.06  # An outline that has more of its pixels on its rim is drawn again, with more.
_ALL_PIXELS, _FEWEST_PIXELS = 2000**2, 24  # The most in all masks; the least along a side.
_FLAT = 0.9  # A sheet is flat if this share of its area faces one way.
_TOUCHING = 0.02  # Shells are one piece if they are within this share of their size.
_FULL_CELL = 0.7  # The share of a lattice's cell that is covered in a wide part of an outline.
_NARROW = 5  # Under so many cells across, the lattice is fitted to an outline, and no part is thin.


class Opening(NamedTuple):
    """One piece's outline, as seen along the flow."""

    pose: Floats  # (4, 4) at the mask's low corner, half way through the piece; the flow is along Z
    size: Floats  # (2,)
    mask: Flags  # (x, y), square

    @property
    def area(self) -> float:
        return float(self.mask.mean() * self.size.prod())

    def contains(self, points: Floats) -> Flags:
        """Say which points (..., 2) of its own XY plane lie in it."""
        shares = points / self.size
        pixels = (shares * len(self.mask)).astype(int).clip(0, len(self.mask) - 1)
        is_in_box = ((shares >= 0) & (shares < 1)).all(axis=-1)
        return is_in_box & self.mask[pixels[..., 0], pixels[..., 1]]

    def lattice(self, spacing: float) -> tuple[Floats, Floats]:
        """Return points (n, 2) about a spacing apart, and the area (n,) that each stands for.

        In a wide part they are the centres of a lattice's cells, and share its area equally. A thin
        part may slip between the centres, so there each cell has a point for what it covers.
        """
        counts = self._best_counts(spacing)
        shares, is_hit = self._centres(counts)
        covered, centroids = self._coverage(counts)
        part = _wide_parts(is_hit & (covered > _FULL_CELL))
        is_wide = part >= 0
        thin = _without_slivers(np.where(is_wide, 0, covered))
        is_thin = thin > 1e-6
        is_centre = is_wide & is_hit
        part_areas = np.bincount(part[is_wide], covered[is_wide])
        own = part[is_centre]
        areas = np.append(part_areas[own] / np.bincount(own)[own], thin[is_thin])
        points = np.concatenate([shares[is_centre], centroids[is_thin]])
        return points * self.size, areas * self.size.prod() / counts.prod()

    def _best_counts(self, spacing: float) -> Ints:
        """Count the cells (2,) along its sides that put about one centre in a square spacing."""
        wanted = self.area / spacing**2
        near = (self.size / spacing + nudge for nudge in (0, (0.5, -0.5), (-0.5, 0.5), 0.5, -0.5))
        tries = [np.maximum(counts.round(), 1).astype(int) for counts in near]
        return min(tries, key=lambda each: round(abs(self._centres(each)[1].sum() / wanted - 1), 1))

    def _centres(self, counts: Ints) -> tuple[Floats, Flags]:
        """Return the cells' centres, as shares (x, y, 2) of its size, and which lie in it."""
        shares = (np.moveaxis(np.indices(counts.tolist()), 0, -1) + 0.5) / counts
        pixels = (shares * len(self.mask)).astype(int)
        return shares, self.mask[pixels[..., 0], pixels[..., 1]]

    def _coverage(self, counts: Ints) -> tuple[Floats, Floats]:
        """Return the share (x, y) of each cell that it covers, and that part's centroid."""
        pixels = np.linspace(0, 1, len(self.mask) + 1)
        mask = self.mask.astype(float)
        lengths, moments = [], []
        for count in counts:
            cells = np.linspace(0, 1, count + 1)[:, None]
            ends = pixels.clip(cells[:-1], cells[1:])  # Of each pixel's part in each cell.
            lengths.append(np.diff(ends))
            moments.append(np.diff(ends**2) / 2)
        areas = lengths[0] @ mask @ lengths[1].T
        first_moments = moments[0] @ mask @ lengths[1].T, lengths[0] @ mask @ moments[1].T
        centroids = np.stack(first_moments, axis=-1) / areas.clip(1e-30)[..., None]
        return areas * counts.prod(), centroids


class Columns(NamedTuple):
    """Where an aperture lets out its columns of particles, relative to its `pose`."""

    points: Floats  # (n, 3)
    directions: Floats  # (n, 3)
    areas: Floats  # (n,) that each pours for
    openings: Ints  # (n,) which one each belongs to


class Aperture(NamedTuple):
    openings: tuple[Opening, ...]

    @property
    def pose(self) -> Floats:
        return self.openings[0].pose

    @property
    def area(self) -> float:
        return sum(each.area for each in self.openings)

    def columns(self, spacing: float) -> Columns:
        found = []
        inverse = np.linalg.inv(self.pose)
        for index, opening in enumerate(self.openings):
            points, areas = opening.lattice(spacing)
            pose = inverse @ opening.pose if index else np.eye(4)
            points = transform(pose, np.pad(points, ((0, 0), (0, 1))))
            directions = np.tile(pose[:3, 2], (len(points), 1))
            found.append((points, directions, areas, np.full(len(points), index)))
        return Columns(*map(np.concatenate, zip(*found, strict=True)))


def aperture_of(mesh: Mesh, direction: Floats) -> Aperture:
    """Find an opening for each piece of a mesh, as if that piece were an inflow of its own."""
    seen = mesh.transformed(_axes_of(mesh, direction).T)
    pieces = separate_pieces(seen, _TOUCHING)
    most_pixels = max(math.isqrt(_ALL_PIXELS // len(pieces)), _FEWEST_PIXELS)
    meshes = (Mesh.of_corners(mesh.corners[rows]) for rows in pieces)
    openings = [_opening_of(each, direction, most_pixels) for each in meshes]
    return Aperture(tuple(each for each in openings if each.mask.any()) or (openings[0],))


def _opening_of(mesh: Mesh, direction: Floats, most_pixels: int) -> Opening:
    axes = _axes_of(mesh, direction)
    seen = mesh.transformed(axes.T)
    low, high = seen.bounds
    size = np.maximum((high - low)[:2], 1e-12)
    corner = transform(axes, np.append(low[:2], (low[2] + high[2]) / 2))
    corners = (seen.corners[..., :2] - low[:2]) / size
    pixels = min(_PIXELS, most_pixels)
    mask = _rasterise(corners * pixels, pixels)
    rim = sum(np.diff(mask, axis=axis, prepend=False, append=False).sum() for axis in (0, 1))
    wanted = min(round(pixels * (rim + 1) / (mask.sum() + 1) / _RIM_SHARE), most_pixels)
    if wanted > pixels:
        mask = _rasterise(corners * wanted, wanted)
    return Opening(pose_of(corner, axes[:3, :3]), size, mask)


def _axes_of(mesh: Mesh, direction: Floats) -> Floats:
    """Return a rotation (4, 4) whose Z is the flow's.

    A flat sheet pours along its normal, on the side that `direction` leans to. X runs along
    whichever edge gives the tightest box, so that a lattice fills a slot evenly.
    """
    facing = area_vectors(mesh.corners).sum(axis=0)
    if np.linalg.norm(facing) > _FLAT * mesh.area:
        direction = -facing if facing @ direction < -1e-4 * mesh.area else facing
    z = direction / np.linalg.norm(direction)
    x = np.cross(z, np.vstack([np.eye(3), np.diff(mesh.corners[:64], axis=1).reshape(-1, 3)]))
    lengths = np.hypot.reduce(x, axis=1)
    x = (x / lengths.clip(1e-30)[:, None])[lengths > 1e-3 * lengths.max()]
    candidates = np.stack([x, np.cross(z, x), np.broadcast_to(z, x.shape)], axis=2)
    some = mesh.corners.reshape(-1, 3)[:: 1 + len(mesh.corners) // 1000]
    box_areas = np.ptp(some @ candidates, axis=1)[:, :2].prod(axis=1)
    return pose_of(np.zeros(3), candidates[box_areas.argmin()])


def _rasterise(corners: Floats, pixels: int) -> Flags:
    """Mark the pixels whose centres lie in any triangle (t, 3, 2), by scanning their columns."""
    first = np.ceil(corners[..., 0].min(axis=1) - 0.5).astype(int)
    spans = np.ceil(corners[..., 0].max(axis=1) - 0.5).astype(int) - first
    changes = np.zeros((pixels, pixels + 1), np.int32)
    for rows in np.array_split(np.arange(len(corners)), 1 + spans.sum() // 500_000):
        counts = spans[rows]
        column = np.arange(counts.sum()) + (first[rows] - counts.cumsum() + counts).repeat(counts)
        tails = corners[rows.repeat(counts)]
        heads = np.roll(tails, 1, axis=1)
        x = column[:, None] + 0.5
        crossing = (tails[..., 0] <= x) != (heads[..., 0] <= x)  # Two edges in each column.
        (x0, y0), (x1, y1) = tails[crossing].T, heads[crossing].T
        ends = (y0 + (y1 - y0) * (x.repeat(2) - x0) / (x1 - x0)).reshape(-1, 2)
        opened, closed = np.sort(ends).round().astype(int).T
        np.add.at(changes, (column, opened), 1)
        np.add.at(changes, (column, closed), -1)
    return changes.cumsum(axis=1)[:, :pixels] > 0


def _wide_parts(is_full: Flags) -> Ints:
    """Number each cell (x, y) by the wide part that it belongs to, or with −1.

    A part is a connected group of cells whose neighbours are all full, and two cells round that.
    """
    is_core = is_full
    if min(is_full.shape) >= _NARROW:
        is_core = _neighbours(is_full.astype(int)).min(axis=0) > 0
    cells = np.where(is_core, np.arange(is_core.size).reshape(is_core.shape), -1)
    around = _neighbours(cells)
    is_linked = is_core & (around >= 0)
    own = np.broadcast_to(cells, around.shape)
    parts = np.where(is_core, components(cells.size, own[is_linked], around[is_linked])[cells], -1)
    for _ in range(2):
        parts = np.where(parts < 0, _neighbours(parts).max(axis=0), parts)
    return parts


def _without_slivers(covered: Floats) -> Floats:
    """Hand each cell's share (x, y) that is under a half to its neighbours that are over a half."""
    is_major = covered >= 0.5
    takers = (_neighbours(is_major.astype(int)) > 0).sum(axis=0)
    given = np.where(~is_major & (takers > 0), covered, 0)
    taken = _neighbours(given / takers.clip(1)).clip(0).sum(axis=0)
    return covered - given + is_major * taken


def _neighbours(values: NDArray[Any]) -> NDArray[Any]:
    """Stack the values (9, x, y) of each cell and those round it. Past the edge they are −1."""
    padded = np.pad(values, 1, constant_values=-1)
    nx, ny = values.shape
    return np.stack([padded[x : x + nx, y : y + ny] for x, y in product(range(3), repeat=2)])
