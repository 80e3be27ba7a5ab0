"""Density-gradient relaxation against random moves (Schechter & Bridson 2012); holes in samples."""

import time

import numba
import numpy as np
from flotsam.solver.geometry.bvh import build_bvh, nearest
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.sampling import SAMPLE_TRIES, relax
from flotsam.solver.geometry.shapes import lathe
from flotsam.solver.numerics.neighbours.cells import sort_by_cell
from flotsam.solver.numerics.neighbours.search import NeighbourSearch
from flotsam.solver.numerics.simd.access import load, store
from flotsam.solver.numerics.simd.vectors import double, length, vec
from flotsam.solver.solids.samples import sample_mesh
from report import plot, table

AREA_A_POINT = 1.44  # In disk radii squared: as dense as a full Poisson disk sampling.
ITERATIONS, SEEDS = 100, 20


def random_moves(samples, tree, search):
    """Take a step of the baseline, on the same compiled search and projection as `relax`."""
    points = samples[:, :3].astype(float)
    order, cells = sort_by_cell(samples, points.min(axis=0), points.max(axis=0))
    samples = samples.take(order, axis=0)
    row, other, _ = search.find(samples, cells)[0]
    _try_moves(*tree, samples, row, other)
    return samples


@numba.njit
def _try_moves(corners, boxes, samples, row, other):
    for i in range(len(samples)):
        best, farthest = double(load(samples, i)), -1.0
        for attempt in range(SAMPLE_TRIES + 1):
            angle, reach = 2 * np.pi * np.random.random(), 0.45 * attempt / SAMPLE_TRIES  # noqa: NPY002
            tried = load(samples, i) + vec(np.cos(angle), np.sin(angle), 0.0) * reach
            tried, gap = nearest(corners, boxes, tried, 1.0)[1], 2.0
            for j in other[row[i, 0] : row[i, 1]]:
                if j != i:
                    gap = min(gap, length(tried - load(samples, j)))
            if gap > farthest:
                best, farthest = tried, gap
        store(samples, i, best)


def square(count, seed):
    side, samples = (count * AREA_A_POINT) ** 0.5, np.zeros((count, 4), np.float32)
    samples[:, :2] = np.random.default_rng(seed).uniform(0, side, (count, 2))
    corners = side * np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    return samples, build_bvh(Mesh(corners, np.array([(0, 1, 2), (0, 2, 3)]))), NeighbourSearch()


def violations(method, seed):
    """Count, at each iteration, the points out of 100 within a disk radius of another."""
    samples, tree, search = square(100, seed)
    counts = []
    for _ in range(ITERATIONS + 1):
        apart = np.linalg.norm(samples[:, None, :3] - samples[:, :3], axis=2)
        counts.append(((apart < 1).sum(axis=1) > 1).sum())
        samples = method(samples, tree, search)
    return counts


def seconds(method, count):
    samples, tree, search = square(count, 0)
    started = time.perf_counter()
    for _ in range(ITERATIONS):
        samples = method(samples, tree, search)
    return time.perf_counter() - started


def widest_hole(mesh):
    """Return the number of samples, and the width in spacings of the widest hole among them."""
    samples = sample_mesh(mesh)[:, :3]
    probes = np.random.default_rng(0).dirichlet((1, 1, 1), 60) @ mesh.corners
    return len(samples), 2 * max(
        np.linalg.norm(face[:, None] - samples, axis=2).min(axis=1).max() for face in probes
    )


def shapes():
    import bpy  # noqa: F401
    from flotsam.examples.models import suzanne

    vertices, faces = suzanne(25, 0)
    fans = [(face[0], *face[k : k + 2]) for face in faces for k in range(1, len(face) - 1)]
    angle = np.linspace(0, 2 * np.pi, 25)
    torus = lathe(np.stack([9 + 3 * np.cos(angle), 3 * np.sin(angle)], 1))
    return {"Suzanne": Mesh(vertices, np.array(fans)), "Torus": torus}


def main():
    methods, rows = {"Density gradient": relax, "Random moves": random_moves}, []
    with plot("sampling") as axes:
        for name, method in methods.items():
            counts = np.mean([violations(method, seed) for seed in range(SEEDS)], axis=0)
            axes.plot(counts, label=name)
            times = [f"{seconds(method, count):.3f}" for count in (100, 10_000)]
            rows.append([name, *(f"{counts[each]:.1f}" for each in (0, 10, 30, 100)), *times])
        axes.set(xlabel="iteration", ylabel="points that break the disk rule")
        axes.legend()
    header = ["method", "violations at 0", "10", "30", "100", "s, 100 points", "s, 10,000 points"]
    table("Relaxation", header, rows)
    holes = ((name, *widest_hole(mesh)) for name, mesh in shapes().items())
    rows = ((name, count, f"{hole:.2f}") for name, count, hole in holes)
    table("Holes", ["shape", "samples", "widest hole, in spacings"], rows)
