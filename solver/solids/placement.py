"""Where the solids are and how they move, as passes see it. Solid 0 is the tank."""

from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Floats, Ints
from ..geometry.bvh import overlaps
from ..numerics.simd.access import load
from ..numerics.simd.compiler import helper, routine
from ..numerics.simd.vectors import Vec, cross, dot, maximum, minimum, vec

TANK = 0
BLOCK = 32  # Particles that share one list of nearby solids.


class Placement(NamedTuple):
    frames: Floats  # (4s, 3) each solid's three rows of rotation, then its origin
    boxes: Floats  # (2s, 3) the low and high corner of each solid's bounds

    @classmethod
    def of(cls, centre: Floats, rotation: Floats, bounds: Floats) -> "Placement":
        """From origins (s, 3), rotations (s, 3, 3) and local bounds (s, 2, 3)."""
        middle = centre + np.einsum("sab,sb->sa", rotation, bounds[:, 0] + bounds[:, 1]) / 2
        half = np.einsum("sab,sb->sa", np.abs(rotation), bounds[:, 1] - bounds[:, 0]) / 2
        frames = np.concatenate([rotation, centre[:, None]], axis=1)
        return cls(frames.reshape(-1, 3), np.hstack([middle - half, middle + half]).reshape(-1, 3))


class Motion(NamedTuple):
    """The solids at one moment. Passes add to `velocity` and `impulse` together."""

    frames: Floats  # as in `Placement`
    boxes: Floats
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


def frame_of(pose: Floats) -> Floats:
    """A pose (4, 4) as one solid's rows (4, 3) of `frames`."""
    return np.vstack([pose[:3, :3], pose[:3, 3]])


@helper
def origin(frames: Floats, solid: int) -> Vec:
    return load(frames, 4 * solid + 3)


@helper
def to_local(frames: Floats, solid: int, point: Vec) -> Vec:
    arm, row = point - origin(frames, solid), 4 * solid
    return load(frames, row) * arm.x + load(frames, row + 1) * arm.y + load(frames, row + 2) * arm.z


@helper
def local_box(frames: Floats, solid: int, low: Vec, high: Vec) -> tuple[Vec, Vec]:
    """The bounds of a box, in a solid's frame."""
    middle, half = to_local(frames, solid, (low + high) / 2), (high - low) / 2
    x, y, z = load(frames, 4 * solid), load(frames, 4 * solid + 1), load(frames, 4 * solid + 2)
    reach = maximum(x, x * -1.0) * half.x + maximum(y, y * -1.0) * half.y
    reach += maximum(z, z * -1.0) * half.z
    return middle - reach, middle + reach


@helper
def bounds_of(points: Floats) -> tuple[Vec, Vec]:
    """Of one or more points (n, 4)."""
    low = high = load(points, 0)
    for i in range(len(points)):
        low, high = minimum(low, load(points, i)), maximum(high, load(points, i))
    return low, high


@helper
def to_tank_axes(frames: Floats, solid: int, local: Vec) -> Vec:
    """A local direction along the tank's axes."""
    x, y, z = load(frames, 4 * solid), load(frames, 4 * solid + 1), load(frames, 4 * solid + 2)
    return vec(dot(x, local), dot(y, local), dot(z, local))


@helper
def linear_and_angular(rows: Floats, solid: int) -> tuple[Vec, Vec]:
    """The linear and the angular half of a row of an (s, 6) array."""
    return load(rows, solid), vec(rows[solid, 3], rows[solid, 4], rows[solid, 5])


@helper
def velocity_at(frames: Floats, velocities: Floats, solid: int, point: Vec) -> Vec:
    """u + ω × r."""
    linear, angular = linear_and_angular(velocities, solid)
    return linear + cross(angular, point - origin(frames, solid))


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
