"""Where the solids are and how they move, as passes see it. Solid 0 is the tank."""

from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Floats, Ints
from ..geometry.bvh import overlaps
from ..numerics.simd.access import load
from ..numerics.simd.compiler import formula, helper, routine
from ..numerics.simd.matrices import applied
from ..numerics.simd.vectors import Vec, absolute, cross, dot, maximum, minimum, vec

TANK = 0
BLOCK = 32  # Particles that share one list of nearby solids.


class Pose(NamedTuple):
    """Where a solid stands: the rows of its rotation, and its origin."""

    x: Vec
    y: Vec
    z: Vec
    origin: Vec


class Spatial(NamedTuple):
    """A solid's velocity, or an impulse on it."""

    linear: Vec
    angular: Vec


class Motion(NamedTuple):
    """The solids at one moment. Passes add to `velocity` and `impulse` together."""

    poses: Floats  # (4s, 3) each solid's three rows of rotation, then its origin
    boxes: Floats  # (2s, 3) the low and high corner of each solid's bounds
    velocity: Floats  # (s, 6) linear and angular
    impulse: Floats  # (s, 6) taken from the liquid so far
    inverse_mass: Floats  # (s,) 0 for the tank, obstacles and bodies that are held
    inverse_inertia: Floats  # (3s, 3) rows, along the tank's axes

    def take(self, impulse: Floats) -> None:
        """Add impulses (s, 6), and the velocities that they give."""
        inverse_inertia = self.inverse_inertia.reshape(-1, 3, 3)
        self.impulse[:] += impulse
        self.velocity[:, :3] += impulse[:, :3] * self.inverse_mass[:, None]
        self.velocity[:, 3:] += np.einsum("sab,sb->sa", inverse_inertia, impulse[:, 3:])


def pose_rows(pose: Floats) -> Floats:
    """Turn a pose (4, 4) into one solid's rows (4, 3) of `poses`."""
    return np.vstack([pose[:3, :3], pose[:3, 3]])


@helper
def origin(poses: Floats, solid: int) -> Vec:
    return load(poses, 4 * solid + 3)


@helper
def pose_at(poses: Floats, solid: int) -> Pose:
    row = 4 * solid
    return Pose(load(poses, row), load(poses, row + 1), load(poses, row + 2), origin(poses, solid))


@formula
def to_local(pose: Pose, point: Vec) -> Vec:
    """Express a point of the tank in a solid's own coordinates."""
    return applied((pose.x, pose.y, pose.z), point - pose.origin)


@formula
def to_tank_axes(pose: Pose, local: Vec) -> Vec:
    """Express a solid's own direction along the tank's axes."""
    return vec(dot(pose.x, local), dot(pose.y, local), dot(pose.z, local))


@helper
def local_box(pose: Pose, low: Vec, high: Vec) -> tuple[Vec, Vec]:
    """Bound a box of the tank in a solid's own coordinates."""
    middle = to_local(pose, (low + high) / 2)
    reach = applied((absolute(pose.x), absolute(pose.y), absolute(pose.z)), (high - low) / 2)
    return middle - reach, middle + reach


@helper
def bounds_of(points: Floats) -> tuple[Vec, Vec]:
    """Return the low and the high corner of the box round one or more points (n, 4)."""
    low = high = load(points, 0)
    for i in range(len(points)):
        low, high = minimum(low, load(points, i)), maximum(high, load(points, i))
    return low, high


@helper
def spatial_at(rows: Floats, row: int) -> Spatial:
    """Read a row of an (s, 6) array."""
    return Spatial(load(rows, row), vec(rows[row, 3], rows[row, 4], rows[row, 5]))


@formula
def spatial_dot(a: Spatial, b: Spatial) -> float:
    return dot(a.linear, b.linear) + dot(a.angular, b.angular)


@formula
def spatial_sum(a: Spatial, b: Spatial, factor: float) -> Spatial:
    """Return a + b·factor."""
    return Spatial(a.linear + b.linear * factor, a.angular + b.angular * factor)


@formula
def point_velocity(velocity: Spatial, arm: Vec) -> Vec:
    """Return u + ω × r, the velocity of a solid's point at an arm r from its origin."""
    return velocity.linear + cross(velocity.angular, arm)


@helper
def velocity_at(poses: Floats, velocities: Floats, solid: int, point: Vec) -> Vec:
    return point_velocity(spatial_at(velocities, solid), point - origin(poses, solid))


@routine
def list_nearby(boxes: Floats, points: Floats, margin: float, nearby: Ints) -> int:
    """Write the solids, the tank apart, whose bounds come near the points'; return how many."""
    count = 0
    if len(boxes) > 2:
        low, high = bounds_of(points)
        for solid in range(1, len(boxes) // 2):
            if overlaps(boxes, solid, low - margin, high + margin):
                nearby[count] = solid
                count += 1
    return count
