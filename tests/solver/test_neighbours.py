from itertools import pairwise

import numba
import numpy as np
import pytest
from flotsam.solver.numerics.neighbours.cells import sort_by_cell
from flotsam.solver.numerics.neighbours.search import NeighbourSearch
from flotsam.solver.numerics.neighbours.tiles import tiles_of


def search(points, half):
    rows = np.zeros((len(points), 4), np.float32)
    rows[:, :3] = points
    order, cells = sort_by_cell(rows, -np.full(3, half), np.full(3, half))
    return rows[order, :3], *NeighbourSearch().find(rows[order], cells), cells


@pytest.mark.parametrize(("spread", "half"), [(0.5, 1), (5, 5), (30, 30), (5, 10_000)])
def test_every_neighbour_is_found_once_in_a_clump_a_cloud_or_a_vast_tank(spread, half):
    points, pairs, *_ = search(np.random.default_rng(1).uniform(-spread, spread, (1100, 3)), half)
    distance = np.linalg.norm(points[:, None] - points, axis=2)
    for i, (start, end) in enumerate(pairs.row):
        found = [j for j in pairs.other[start:end] if j != i]
        assert found == [j for j in np.flatnonzero(distance[i] < 2) if j != i]


def test_a_lattice_has_the_rest_density():
    points, _, density, _ = search(np.mgrid[-4:5, -4:5, -4:5].reshape(3, -1).T, 5)
    assert density[np.abs(points).max(axis=1) < 3] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(("spread", "half"), [(0.5, 1), (6, 6), (14, 14), (9, 10_000)])
def test_any_number_of_threads_meet_shared_neighbours_in_one_order(spread, half, monkeypatch):
    _, pairs, _, cells = search(np.random.default_rng(2).uniform(-spread, spread, (3000, 3)), half)

    def visitors(threads):
        """For each particle, those that write to it, in order."""
        monkeypatch.setattr(numba, "get_num_threads", lambda: threads)
        runs, starts = tiles_of(cells, pairs.row)
        assert sorted(i for run in runs for i in range(*run)) == list(range(3000))
        visits = [[] for _ in range(3000)]
        for stage in starts:
            writer = {}
            for thread, (first, end) in enumerate(pairwise(stage)):
                for i in (i for run in runs[first:end] for i in range(*run)):
                    for j in set(pairs.other[slice(*pairs.row[i])].tolist()):
                        assert writer.setdefault(j, thread) == thread
                        visits[j].append(i)
        return visits

    alone = visitors(1)
    assert all(visitors(threads) == alone for threads in (2, 3, 7, 32))


@pytest.mark.parametrize("count", [0, 1, 4096, 4097, 20_000])
def test_the_sort_is_stable_for_shuffled_and_for_nearly_sorted_points(count):
    dice, half = np.random.default_rng(3), np.full(3, 9.0)
    rows = dice.uniform(-8, 8, (count, 4)).astype(np.float32)
    for _ in range(2):
        order, cells = sort_by_cell(rows, -half, half)
        keys = ((rows[:, :3] + half + 2) // 2).astype(int) @ (1, cells.row, cells.sheet)
        assert np.array_equal(order, np.argsort(keys, kind="stable"))
        assert np.array_equal(cells.key[:-1].repeat(np.diff(cells.start)), keys[order])
        rows = rows[order] + np.float32(0.1)
