"""The waves on a grid of rest positions, so that a point costs the same for any number of them."""

import math

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...numerics.simd.access import load, load_lanes, store, store_lanes
from ...numerics.simd.compiler import helper, parallel, prange, routine, signed
from ...numerics.simd.vectors import WIDTH, Lanes, Vec, dot, lane_of, vec, zero_lanes
from .conditions import WaveNodes
from .parameters import SEA_INVERSIONS, SEA_NODES_A_WAVE
from .spectrum import Spectrum

_FAINT = 1e-5  # Spacings. A wave is left out from the depth at which it is lower.
_CLOSE = 0.02  # The last change of a rest position that is sought.


class WaveGrid:
    """Cubic B-splines in space, and Taylor's series about one moment of a frame in time.

    `box` (2, 3) is what it covers then. Past that, and above the level, nothing varies.
    """

    def __init__(self, spectrum: Spectrum, box: Floats, frame: int, seconds: float) -> None:
        self._spectrum, self._frame, self._seconds = spectrum, frame, seconds
        k, drift, top = spectrum.numbers, spectrum.drift(frame, seconds), spectrum.level
        self._pitch = pitch = 2 * math.pi / k[-1] / SEA_NODES_A_WAVE if len(k) else 1e4
        origin = np.array([*drift[:2], top])
        low, high = np.floor((box - origin) / pitch).astype(int) + [[-1], [2]]
        low[2], high[2] = min(low[2], -2), 1
        self._low, self._counts = low * pitch + (0, 0, top), high - low + 1
        x, y, z = (np.arange(a, b + 1) * pitch for a, b in zip(low, high, strict=True))
        terms, (kx, ky), z = spectrum.terms(frame, seconds), spectrum.vectors.T, z[::-1]
        # A spline through a wave's values is lower than the wave by this.
        gain = (2 + np.cos(kx * pitch)) * (2 + np.cos(ky * pitch)) * (2 + np.cosh(k * pitch)) / 27
        decay = np.exp(np.outer(k, z)) / gain[:, None]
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
        """With the velocities of `lead` seconds later, which include the current."""
        (place, rate, acceleration, force), t = self._terms, seconds - self._seconds
        velocity = rate + np.float32(t + lead) * acceleration
        velocity[:, :3] += self._spectrum.current
        moved = place + np.float32(t) * (rate + np.float32(t / 2) * acceleration)
        corner = self._low + self._spectrum.drift(self._frame, seconds)
        motion = np.hstack([moved, velocity]).ravel()
        return WaveNodes(motion, force, corner[None], self._pitch, *self._counts.tolist())


def carry(nodes: WaveNodes, rest: Floats) -> tuple[Floats, Floats]:
    """The positions and the velocities (n, 3) of the water with these rest positions."""
    found = np.empty((len(rest), WIDTH), np.float32)
    _evaluate(nodes, np.ascontiguousarray(rest, float), found.ravel())
    return rest + found[:, :3], found[:, 4:7]


def rest_positions(nodes: WaveNodes, points: Floats) -> Floats:
    """(n, 3) of the water that is at these points."""
    rest = np.empty((len(points), 3))
    _invert(nodes, np.ascontiguousarray(points[:, :3], float), 1.0, rest)
    return rest


def surface_heights(nodes: WaveNodes, points: Floats, level: float) -> Floats:
    """(n,) over or under these points."""
    rest, flat = np.empty((len(points), 3)), np.array(points[:, :3], float, order="C")
    flat[:, 2] = level
    _invert(nodes, flat, 0.0, rest)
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
    """Σ_m Re(w_m·exp(ik_m·x))·exp(k_m·z), into (x, z, 12, y), for the top `levels` of each wave."""
    for i in prange(len(sums)):
        own = np.empty(sums.shape[2:], np.float32)
        flat, plane = own.ravel(), sums[i].reshape(sums.shape[1], -1)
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
def _place(along: float, count: int) -> tuple[int, float]:
    """The node before a point and the share of the way to the next, within the splines' range."""
    along = min(max(1.0, along), count - 2.0)
    node = min(int(along), count - 3)
    return node, along - node


@helper
def cell_at(nodes: WaveNodes, rest: Vec) -> tuple[int, Vec]:
    """Its first node, and how far across it the point is."""
    at = (rest - load(nodes.corner, 0)) / nodes.pitch
    (i, x), (j, y), (k, z) = _place(at.x, nodes.nx), _place(at.y, nodes.ny), _place(at.z, nodes.nz)
    return (i * nodes.ny + j) * nodes.nz + k, vec(x, y, z)


@helper
def _basis(t: float, node: int) -> float:
    """The cubic B-spline of one of the four nodes round a point."""
    near = t if node < 2 else 1 - t
    if node in (0, 3):
        return (1 - near) * (1 - near) * (1 - near) / 6
    return 2 / 3 - near * near * (1 - near / 2)


@routine
def _spline(nodes: WaveNodes, rest: Vec, found: Floats, at: int) -> None:
    (first, across), sums = cell_at(nodes, rest), zero_lanes()
    z = across.z
    a, b, c, d = _basis(z, 0), _basis(z, 1), _basis(z, 2), _basis(z, 3)
    for i in range(4):
        for j in range(4):
            k, motion = WIDTH * (first + ((i - 1) * nodes.ny + j - 1) * nodes.nz), nodes.motion
            column: Lanes = load_lanes(motion, k - WIDTH) * a + load_lanes(motion, k) * b
            column += load_lanes(motion, k + WIDTH) * c + load_lanes(motion, k + 2 * WIDTH) * d
            sums += column * (_basis(across.x, i) * _basis(across.y, j))
    store_lanes(found, at, sums)


@helper
def lower_half(lanes: Lanes) -> Vec:
    return vec(lane_of(lanes, 0), lane_of(lanes, 1), lane_of(lanes, 2))


@parallel
def _evaluate(nodes: WaveNodes, rest: Floats, found: Floats) -> None:
    for i in prange(len(rest)):
        _spline(nodes, load(rest, i), found, WIDTH * signed(i))


@parallel
def _invert(nodes: WaveNodes, points: Floats, upright: float, rest: Floats) -> None:
    """r = x − ξ(r), by iteration. With `upright` 0, the height stays."""
    for i in prange(len(points)):
        point, found = load(points, i), np.empty(WIDTH, np.float32)
        at = point
        for _ in range(4 * SEA_INVERSIONS):
            _spline(nodes, at, found, 0)
            change = point - lower_half(load_lanes(found, 0)) * vec(1.0, 1.0, upright) - at
            at += change
            if dot(change, change) < _CLOSE * _CLOSE:
                break
        store(rest, i, at)
