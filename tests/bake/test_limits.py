"""What a bake is expected to need."""

from flotsam.bake.store.limits import needs_of
from flotsam.solver.geometry.shapes import ball
from flotsam.solver.solids.samples import sample_mesh
from scenes import body, pool


def test_many_small_solids_are_counted_as_finely_as_they_are_sampled():
    balls = [body(ball((0.5 + k, 0.5, 0.5), 0.4), 500, str(k)) for k in range(100)]
    needs = needs_of(pool((100, 1, 1), 0.1, 0.05, bodies=balls), 0.05, 1)
    samples = 100 * len(sample_mesh(ball((0, 0, 0), 8)))
    assert samples < needs.samples < 2 * samples
