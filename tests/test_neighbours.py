import numpy as np
import pytest
from flotsam.solver.cells import sort_by_cell
from flotsam.solver.neighbours import NeighbourSearch


def search(points, half):
    rows = np.zeros((len(points), 4), np.float32)
    rows[:, :3] = points
    order, cells = sort_by_cell(rows, -np.full(3, half), np.full(3, half))
    return rows[order, :3], *NeighbourSearch().find(rows[order], cells)


@pytest.mark.parametrize(("spread", "half"), [(0.5, 1), (5, 5), (30, 30), (5, 10_000)])
def test_every_neighbour_is_found_once_in_a_clump_a_cloud_or_a_vast_tank(spread, half):
    points, pairs, _ = search(np.random.default_rng(1).uniform(-spread, spread, (1100, 3)), half)
    distance = np.linalg.norm(points[:, None] - points, axis=2)
    for i, (start, end) in enumerate(pairs.row):
        found = sorted(j for j in pairs.other[start:end] if j != i)
        assert found == [j for j in np.flatnonzero(distance[i] < 2) if j != i]


def test_a_lattice_has_the_rest_density():
    points, _, density = search(np.mgrid[-4:5, -4:5, -4:5].reshape(3, -1).T, 5)
    assert density[np.abs(points).max(axis=1) < 3] == pytest.approx(1, abs=1e-3)
