"""The waves on a grid of rest positions, so that a point costs the same for any number of them."""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...numerics.simd.access import load, load_lanes, store, store_lanes
from ...numerics.simd.compiler import helper, parallel, prange, routine, signed
from ...numerics.simd.vectors import WIDTH, Lanes, Vec, dot, lane_of, vec, zero_lanes
from ...numerics.trilinear import Grid, grid_cell
from .parameters import SEA_INVERSIONS, SEA_NODES_A_WAVE
from .spectrum import Spectrum

_FAINT = 1e-5  # Spacings. A wave is left out from the depth at which it is lower.
_CLOSE = 0.02  # The last change of a rest position that is sought.


class WaveNodes(NamedTuple):
    grid: Grid  # of rest positions. Its last layer but one is at the level.
    motion: Floats  # (8·nodes,) the waves' displacement and velocity, each padded
    force: Floats  # (nodes, 4) for each unit of mass


class WaveGrid:
    """The waves, as cubic B-splines in space, and as Taylor's series about one moment in time.

    `box` (2, 3) is what it covers then. Past that, and above the level, nothing varies.
    """

    def __init__(self, spectrum: Spectrum, box: Floats, frame: int, seconds: float) -> None:
        self._spectrum = spectrum
        self._frame, self._seconds = frame, seconds
        k = spectrum.numbers
        self._pitch = pitch = 2 * math.pi / k[-1] / SEA_NODES_A_WAVE if len(k) else 1e4
        origin = np.array([*spectrum.drift(frame, seconds)[:2], spectrum.level])
        low, high = np.floor((box - origin) / pitch).astype(int) + [[-1], [2]]
        low[2], high[2] = min(low[2], -2), 1
        self._low = low * pitch + (0, 0, spectrum.level)
        self._counts = high - low + 1
        x, y, z = (np.arange(a, b + 1) * pitch for a, b in zip(low, high, strict=True))
        terms = spectrum.terms(frame, seconds)
        kx, ky = spectrum.vectors.T
        # A spline through a wave's values is lower than the wave by this.
        gain = (2 + np.cos(kx * pitch)) * (2 + np.cos(ky * pitch)) * (2 + np.cosh(k * pitch)) / 27
        decay = np.exp(np.outer(k, z[::-1])) / gain[:, None]
        axes = np.column_stack([1j * kx / k, 1j * ky / k, np.ones_like(k)])
        weights = (terms[:, :, None] * axes[:, None]).reshape(-1, 12)
        levels = (decay * np.abs(weights).max(axis=1)[:, None] > _FAINT).sum(axis=1)
        along_y = np.exp(1j * np.outer(ky, y))
        sums = np.zeros((len(x), len(z), 12, len(y)), np.float32)
        waves = np.exp(1j * np.outer(x, kx)), along_y.real.astype("f4"), along_y.imag.astype("f4")
        _sum_waves(*waves, weights, decay, levels, sums)
        nodes = sums[:, ::-1].transpose(2, 0, 3, 1).reshape(4, 3, *self._counts)
        # Gerstner's waves compress the water by (ka)², unless each layer is raised by half of ka².
        # An ocean's mesh is not, so its mean level lies lower by that, as far as it is choppy.
        choppiness = spectrum.choppiness(frame, seconds)
        rise = np.abs(terms[:, :1]) ** 2 * k[:, None] / 2 * (decay**2 - choppiness)
        nodes[0, 2] += rise.sum(axis=0)[::-1]
        self._terms = np.zeros((4, self._counts.prod(), 4), np.float32)
        self._terms[..., :3] = nodes.reshape(4, 3, -1).transpose(0, 2, 1)

    def at(self, seconds: float, lead: float = 0.0) -> WaveNodes:
        """Return the nodes at a time, with the velocities of `lead` later and with the current."""
        place, rate, acceleration, force = self._terms
        t = seconds - self._seconds
        velocity = rate + np.float32(t + lead) * acceleration
        velocity[:, :3] += self._spectrum.current
        moved = place + np.float32(t) * (rate + np.float32(t / 2) * acceleration)
        corner = self._low + self._spectrum.drift(self._frame, seconds)
        motion = np.hstack([moved, velocity]).ravel()
        return WaveNodes(Grid.of(corner, self._pitch, self._counts), motion, force)


def carry(nodes: WaveNodes, rest: Floats) -> tuple[Floats, Floats]:
    """Return the positions and the velocities (n, 3) of the water with these rest positions."""
    found = np.empty((len(rest), WIDTH), np.float32)
    _evaluate(nodes.grid, nodes.motion, np.ascontiguousarray(rest, float), found.ravel())
    return rest + found[:, :3], found[:, 4:7]


def rest_positions(nodes: WaveNodes, points: Floats) -> Floats:
    """Return the rest positions (n, 3) of the water that is at these points."""
    rest = np.empty((len(points), 3))
    _invert(nodes.grid, nodes.motion, np.ascontiguousarray(points[:, :3], float), 1.0, rest)
    return rest


def surface_heights(nodes: WaveNodes, points: Floats, level: float) -> Floats:
    """Return the heights (n,) of the surface over or under these points."""
    flat = np.array(points[:, :3], float, order="C")
    flat[:, 2] = level
    rest = np.empty_like(flat)
    _invert(nodes.grid, nodes.motion, flat, 0.0, rest)
    return carry(nodes, rest)[0][:, 2]


@parallel
def _sum_waves(
    along_x: Floats,
    cosines: Floats,
    sines: Floats,
    weights: Floats,
    decay: Floats,
    levels: Ints,
    sums: Floats,
) -> None:
    """Add Re(w·exp(ik·x))·exp(k·z) to `sums` (x, z, 12, y), for the top `levels` of each wave."""
    for i in prange(len(sums)):
        own = np.empty(sums.shape[2:], np.float32)
        flat = own.ravel()
        plane = sums[i].reshape(sums.shape[1], -1)
        for m in range(len(weights)):
            for row in range(len(own)):
                w = weights[m, row] * along_x[i, m]
                a, b = np.float32(w.real), np.float32(w.imag)
                for j in range(own.shape[1]):
                    own[row, j] = a * cosines[m, j] - b * sines[m, j]
            for level in range(levels[m]):
                share = np.float32(decay[m, level])
                for j in range(len(flat)):
                    plane[level, j] += share * flat[j]


@helper
def _basis(t: float, node: int) -> float:
    """Return the cubic B-spline of one of the four nodes round a point."""
    near = t if node < 2 else 1 - t
    if node in (0, 3):
        return (1 - near) * (1 - near) * (1 - near) / 6
    return 2 / 3 - near * near * (1 - near / 2)


@routine
def _spline(grid: Grid, motion: Floats, rest: Vec, found: Floats, at: int) -> None:
    """Write Σ B(x)·B(y)·B(z)·motion, over the 4³ nodes round a point, to `found[at : at + 8]`."""
    first, across = grid_cell(grid, rest, 1)
    sums = zero_lanes()
    z = across.z
    a, b, c, d = _basis(z, 0), _basis(z, 1), _basis(z, 2), _basis(z, 3)
    for i in range(4):
        for j in range(4):
            k = WIDTH * (first + ((i - 1) * grid.ny + j - 1) * grid.nz)
            column: Lanes = load_lanes(motion, k - WIDTH) * a + load_lanes(motion, k) * b
            column += load_lanes(motion, k + WIDTH) * c + load_lanes(motion, k + 2 * WIDTH) * d
            sums += column * (_basis(across.x, i) * _basis(across.y, j))
    store_lanes(found, at, sums)


@helper
def displacement_of(motion: Lanes) -> Vec:
    return vec(lane_of(motion, 0), lane_of(motion, 1), lane_of(motion, 2))


@parallel
def _evaluate(grid: Grid, motion: Floats, rest: Floats, found: Floats) -> None:
    for i in prange(len(rest)):
        _spline(grid, motion, load(rest, i), found, WIDTH * signed(i))


@parallel
def _invert(grid: Grid, motion: Floats, points: Floats, upright: float, rest: Floats) -> None:
    """Solve r = x − ξ(r) by iteration, for the displacement ξ. With `upright` 0, z stays."""
    for i in prange(len(points)):
        found = np.empty(WIDTH, np.float32)
        at = point = load(points, i)
        for _ in range(4 * SEA_INVERSIONS):
            _spline(grid, motion, at, found, 0)
            change = point - displacement_of(load_lanes(found, 0)) * vec(1.0, 1.0, upright) - at
            at += change
            if dot(change, change) < _CLOSE * _CLOSE:
                break
        store(rest, i, at)
