"""Even samples on a surface: Poisson disks, then density-gradient relaxation (Wang et al. 2017).

Lengths here are in disk radii, so the rule is that no two samples are closer than 1.
"""

import math
from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Floats, Ints
from ..numerics.neighbours.cells import sort_by_cell
from ..numerics.neighbours.search import NeighbourSearch, Pairs, row_of
from ..numerics.simd.access import gather, load, load_lanes, store
from ..numerics.simd.compiler import helper, parallel, prange, routine, serial
from ..numerics.simd.vectors import Vec, cross, dot, double, length, total, vec, zero_vecs
from .bvh import Bvh, build_bvh, face_normal, nearest
from .mesh import Mesh

# Tries round each sample, and their distance. Calibrated: `sampling`.
SAMPLE_TRIES, SAMPLE_GROWTH = 30, 1.085
# The pitch of the seeds on a face. Calibrated: `sampling`.
SAMPLE_SEED_PITCH = 0.4
# Relaxations, and a move over the relative error in density. Calibrated: `sampling`.
SAMPLE_RELAXATIONS, SAMPLE_RELAXATION_RATE = 10, 1.5
# Derived: under a half, so that two moves cannot bring together samples that were not neighbours.
SAMPLE_MAX_MOVE = 0.45
# The turn between two tries. Derived: π (3 − √5).
GOLDEN_ANGLE = 2.399963229728653


class _Disks(NamedTuple):
    """Samples are added one by one, so they are hashed: the neighbour search sorts a fixed set."""

    samples: Floats  # (room, 4)
    buckets: Ints  # the last sample in each, or −1
    chain: Ints  # (room,) the sample before each in its bucket


def sample_surface(mesh: Mesh) -> tuple[Floats, Floats]:
    """Return samples (n, 4), and each one's SPH density among the samples."""
    bvh = build_bvh(mesh)
    samples = poisson_disks(mesh, bvh)
    search = NeighbourSearch()
    for _ in range(SAMPLE_RELAXATIONS):
        samples = relax(samples, bvh, search)
    samples, _, density = _sorted_pairs(samples, search)
    return samples, density


def poisson_disks(mesh: Mesh, bvh: Bvh) -> Floats:
    """Scatter samples (n, 4) until no point of the surface could be added to them."""
    edges = np.linalg.norm(mesh.corners - np.roll(mesh.corners, 1, axis=1), axis=2)
    areas = mesh.areas
    # Oler's bound on points 1 apart in a convex shape; pages never written cost no memory.
    room = int((2 / math.sqrt(3) * areas + edges.sum(axis=1) / 2 + 1).sum()) + 1
    buckets = np.full(1 << int(areas.sum() + 1024).bit_length(), -1)
    disks = _Disks(np.empty((room, 4), np.float32), buckets, np.empty(room, np.int64))
    return disks.samples[: _scatter(*bvh, disks)].copy()


def relax(samples: Floats, bvh: Bvh, search: NeighbourSearch) -> Floats:
    """Move each sample down the density gradient, where the disk rule allows."""
    samples, pairs, density = _sorted_pairs(samples, search)
    proposals = np.empty_like(samples)
    _propose(bvh, samples, pairs, density, float(density.mean(dtype=float)), proposals)
    _accept(samples, pairs, proposals)
    return samples


def _sorted_pairs(samples: Floats, search: NeighbourSearch) -> tuple[Floats, Pairs, Floats]:
    points = samples[:, :3].astype(float)
    order, cells = sort_by_cell(samples, points.min(axis=0), points.max(axis=0))
    samples = samples.take(order, axis=0)
    return samples, *search.find(samples, cells)


@helper
def _bucket(buckets: Ints, x: float, y: float, z: float) -> int:
    """Hash a point's cell to a bucket. Cells are two radii wide, so a disk touches eight."""
    mixed = math.floor(x / 2) * 73856093 + math.floor(y / 2) * 19349663
    return (mixed + math.floor(z / 2) * 83492791) & (len(buckets) - 1)


@routine
def _is_free(point: Vec, disks: _Disks) -> bool:
    """Tell whether no sample is closer than 1 to a point."""
    samples, buckets, chain = disks
    for x in (point.x - 1, point.x + 1):
        for y in (point.y - 1, point.y + 1):
            for z in (point.z - 1, point.z + 1):
                other = buckets[_bucket(buckets, x, y, z)]
                while other >= 0:
                    apart = point - load(samples, other)
                    if dot(apart, apart) < 1:
                        return False
                    other = chain[other]
    return True


@routine
def _add(point: Vec, count: int, disks: _Disks) -> int:
    samples, buckets, chain = disks
    bucket = _bucket(buckets, point.x, point.y, point.z)
    store(samples, count, point)
    samples[count, 3] = 0
    chain[count], buckets[bucket] = buckets[bucket], count
    return count + 1


@routine
def _grow(corners: Floats, boxes: Floats, count: int, disks: _Disks) -> int:
    """From the last sample on: step along tangents, project, and keep the points that are free."""
    parent = count - 1
    while parent < count:
        distance, origin, face = nearest(corners, boxes, double(load(disks.samples, parent)), 1.0)
        parent += 1
        if distance == math.inf:
            continue
        normal = face_normal(corners, face)
        normal /= length(normal)
        east = cross(normal, vec(1.0, 0, 0) if abs(normal.x) < 0.7 else vec(0.0, 1, 0))
        east *= SAMPLE_GROWTH / length(east)
        north = cross(normal, east)
        for attempt in range(SAMPLE_TRIES):
            # The golden angle is as good as a random one, and leaves no direction untried.
            angle = GOLDEN_ANGLE * (parent * SAMPLE_TRIES + attempt)
            point = origin + east * math.cos(angle) + north * math.sin(angle)
            if _is_free(point, disks):
                distance, point, _ = nearest(corners, boxes, point, 1.0)
                if distance < math.inf and _is_free(point, disks):
                    count = _add(point, count, disks)
    return count


@serial
def _scatter(corners: Floats, boxes: Floats, disks: _Disks) -> int:
    """Try a fine grid on every face as seeds, so that no hole or loose part goes without."""
    count = 0
    for row in range(0, len(corners), 3):
        a, b, c = load(corners, row), load(corners, row + 1), load(corners, row + 2)
        for _ in range(2):
            if length(b - a) < max(length(c - b), length(a - c)):
                a, b, c = b, c, a
        twice_area = length(cross(b - a, c - a))
        if twice_area == 0:
            continue
        lines = math.ceil(twice_area / length(b - a) / SAMPLE_SEED_PITCH)
        for line in range(lines):
            rise = (line + 0.5) / lines
            left, across = a + (c - a) * rise, (b - a) * (1 - rise)
            seeds = math.ceil(length(across) / SAMPLE_SEED_PITCH)
            for seed in range(seeds):
                point = left + across * ((seed + 0.5) / seeds)
                if _is_free(point, disks):
                    count = _add(point, count, disks)
                    count = _grow(corners, boxes, count, disks)
    return count


@parallel
def _propose(
    bvh: Bvh, samples: Floats, pairs: Pairs, density: Floats, mean: float, proposals: Floats
) -> None:
    """Propose x_i − f·|ρ_i − ρ̄|/ρ̄ · ∇ρ_i/|∇ρ_i|, projected onto the surface."""
    row, other, slope = pairs
    for i in prange(len(samples)):
        x_i = load(samples, i)
        lanes = zero_vecs()
        for k in row_of(row, i):
            lanes += (x_i - gather(samples, other, k)[0]) * load_lanes(slope, k)
        gradient = double(total(lanes))
        move = min(SAMPLE_RELAXATION_RATE * abs(density[i] - mean) / mean, SAMPLE_MAX_MOVE)
        proposal = x_i - gradient * (move / (length(gradient) + 1e-9))
        distance, proposal, _ = nearest(bvh.corners, bvh.boxes, proposal, 1.0)
        store(proposals, i, proposal if distance < math.inf else double(x_i))


@serial
def _accept(samples: Floats, pairs: Pairs, proposals: Floats) -> None:
    """Keep a move that obeys the disk rule, or at least breaks it less than before."""
    row, other, _ = pairs
    for i in range(len(samples)):
        here, there = load(samples, i), load(proposals, i)
        before = after = 1.0
        for j in other[row[i, 0] : row[i, 1]]:
            if j != i:
                x_j = load(samples, j)
                before = min(before, dot(here - x_j, here - x_j))
                after = min(after, dot(there - x_j, there - x_j))
        if after >= before:
            store(samples, i, there)
