"""The solids on the device: their samples and BVHs, and their motion in each step."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...definitions.arrays import Floats, Ints, rows_of
from ...definitions.parameters import BOUNDARY_SUPPORT
from ...geometry.bvh import LEAF
from ...geometry.mesh import box_corners
from ...solids.boundaries import Boundaries
from ...solids.placement import Motion
from .device.constants import HASH_SOLID, HASH_X, HASH_Y, HASH_Z, SAMPLE_CELL
from .device.layouts import element_of
from .device.queue import Queue

_BUCKETS_A_CELL = 4


class DeviceSolids:
    """The solids' buffers.

    An obstacle's origin may be too far away for float32, so it is moved to the middle of its mesh.
    """

    def __init__(self, queue: Queue, boundaries: Boundaries) -> None:
        self._queue = queue
        self._bvhs = boundaries.bvhs
        self.count = len(boundaries.materials)
        self._rows = rows = np.zeros(self.count, element_of("solids"))
        self._has_bodies = bool(boundaries.bodies)
        self._placed = b""
        self._seconds = 0.0
        self._deforming = np.flatnonzero(self._bvhs.deforms).tolist()
        tree = rows["tree"]
        leaves = np.diff(self._bvhs.first_leaf)
        sizes = leaves * (4 + 3 * LEAF * np.where(self._bvhs.deforms, 3, 1))
        tree["leaves"] = leaves
        tree["boxes"] = np.cumsum(sizes) - sizes
        tree["corners"] = tree["boxes"] + 4 * leaves
        tree["velocities"] = (tree["corners"] + 3 * LEAF * leaves) * self._bvhs.deforms
        self._middles = np.zeros((self.count, 3))
        for solid in np.flatnonzero((leaves > 0) & ~self._bvhs.deforms):
            if solid not in boundaries.bodies:
                root = 4 * self._bvhs.first_leaf[solid] + 2
                self._middles[solid] = self._bvhs.boxes[root : root + 2].mean(axis=0)
        queue.write("bvh", np.concatenate([self._tree(solid) for solid in range(self.count)]))
        self._load_samples(boundaries)
        rows["friction"], rows["adhesion"] = boundaries.materials.T
        queue.write("solids", rows)  # Trees deform before there is liquid to place them for.

    def begin_frame(self) -> None:
        """Upload the deforming solids' trees, with their motion through the new frame."""
        self._seconds = 0.0
        for solid in self._deforming:
            offset = 16 * int(self._rows["tree"]["boxes"][solid])
            self._queue.write("bvh", self._tree(solid), offset)

    def deform(self, dt: float) -> None:
        self._seconds += dt
        for solid in self._deforming:
            corners = 3 * LEAF * int(self._rows["tree"]["leaves"][solid])
            self._queue.run("deform_corner", corners, solid, self._seconds)

    def place(self, now: Motion, earlier: Motion | None = None) -> None:
        rows = self._rows
        earlier = earlier or now
        self._place_poses(rows["earlier"], earlier)
        arms = self._place_poses(rows["pose"], now)
        rows["box"]["low"] = np.minimum(now.boxes[::2], earlier.boxes[::2])
        rows["box"]["high"] = np.maximum(now.boxes[1::2], earlier.boxes[1::2])
        linear, angular = now.velocity[:, :3], now.velocity[:, 3:]
        rows["velocity"]["linear"] = linear + np.cross(angular, arms)
        rows["velocity"]["angular"] = angular
        rows["inverse_mass"] = now.inverse_mass
        rows["inverse_inertia"][:, :, :3] = now.inverse_inertia.reshape(-1, 3, 3)
        # Kernels change the velocities of bodies.
        if (placed := rows.tobytes()) != self._placed or self._has_bodies:
            self._placed = placed
            self._queue.write("solids", rows)

    def _place_poses(self, rows: NDArray[Any], motion: Motion) -> Floats:
        """Write the poses into `rows`, and return how far each origin was moved."""
        poses = motion.poses.reshape(-1, 4, 3)
        arms = np.einsum("sab,sb->sa", poses[:, :3], self._middles)
        rows["x"], rows["y"], rows["z"] = poses[:, :3].swapaxes(0, 1)
        rows["origin"] = poses[:, 3] + arms
        return arms

    def _tree(self, solid: int) -> Floats:
        bvhs = self._bvhs
        middle = self._middles[solid]
        first, last = bvhs.first_leaf[solid : solid + 2]
        own = slice(3 * LEAF * first, 3 * LEAF * last)
        parts = [bvhs.boxes[4 * first : 4 * last] - middle, bvhs.corners[own] - middle]
        if bvhs.deforms[solid]:
            parts += [bvhs.corner_velocity[own], bvhs.corners[own]]
        return rows_of(np.concatenate(parts))

    def _load_samples(self, boundaries: Boundaries) -> None:
        given = boundaries.samples
        rows = self._rows
        solid = np.repeat(np.arange(self.count), np.diff(given.first))
        samples = np.zeros(len(solid), element_of("samples"))
        samples["point"] = given.points[1:, :3] - self._middles[solid]
        samples["volume"] = given.points[1:, 3]
        samples["normal"] = given.normals[1:, :3]
        samples["solid"] = solid
        rows["first_sample"] = given.first[:-1] - 1
        rows["sample_corner"] = given.corner - self._middles
        reach = samples["point"] - BOUNDARY_SUPPORT - rows["sample_corner"][solid]
        self._queue.reserve("samples", len(samples))
        self._queue.write("samples", samples)
        self._queue.write("sample_cells", _hash_table(reach // SAMPLE_CELL, solid, len(given.row)))


def _hash_table(lowest: Floats, solid: Ints, cells: int) -> Ints:
    """Build what `samples_round` reads. A sample reaches eight cells, from its `lowest` (m, 3)."""
    buckets = _BUCKETS_A_CELL << cells.bit_length()
    count = max(len(solid), 1)
    members = []
    for offset in box_corners(np.zeros(3), np.ones(3)):
        mixed = np.column_stack([lowest + offset, solid]).astype(np.int64).astype(np.uint32)
        mixed *= np.array([HASH_X, HASH_Y, HASH_Z, HASH_SOLID], np.uint32)
        mixed = np.bitwise_xor.reduce(mixed, axis=1).astype(np.int64)
        members.append(((mixed ^ mixed >> 15) & buckets - 1) * count + np.arange(len(solid)))
    bucket, member = np.divmod(np.unique(members), count)
    starts = buckets + 2 + np.searchsorted(bucket, np.arange(buckets + 1))
    return np.concatenate([[buckets - 1], starts, member]).astype(np.uint32)
