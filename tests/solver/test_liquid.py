"""The liquid alone."""

from dataclasses import replace

import numba
import numpy as np
import pytest
from flotsam.solver.geometry.shapes import ball
from flotsam.solver.scene import Liquid, Obstacle
from scenes import G, body, cuboid, dam, pool, run


def test_a_drop_falls_freely():
    scene = replace(dam(frames=8), liquids=(Liquid("Drop", ball((0.8, 0.2, 0.8), 0.15)),))
    assert run(scene)[-1].velocity.mean(axis=0) == pytest.approx((0, 0, -G * 7 / 24), abs=1e-3)


def test_a_dam_break_stays_in_its_tank_and_gains_no_energy():
    frames = run(dam(frames=36))
    energy = [(G * f.position[:, 2] + (f.velocity**2).sum(axis=1) / 2).mean() for f in frames]
    assert max(energy) < 1.01 * energy[0]
    assert np.mean([frame.stats["compression"] for frame in frames]) < 1.5e-3
    for frame in frames:
        assert np.array_equal(frame.id, frames[0].id)
        assert ((frame.position > 0) & (frame.position < (1.6, 0.4, 1.0))).all()
    assert frames[18].position[:, 0].max() > 1.5


def test_thick_liquid_spreads_more_slowly():
    water, honey = (run(dam(frames=9, viscosity=each))[-1].position[:, 0] for each in (0.001, 50))
    assert honey.max() < water.max() - 0.15


def test_liquid_fills_what_solids_leave():
    rock = Obstacle("Rock", ball((0.4, 0.4, 0.3), 0.2))
    count = len(run(pool((0.8, 0.8, 0.8), 0.6, 0.05, frames=1, obstacles=[rock]))[0].id)
    assert count * 0.05**3 == pytest.approx(0.8 * 0.8 * 0.6 - rock.mesh.signed_volume, rel=0.01)


def test_one_thread_gives_the_same_bits_as_all():
    scene = dam(bodies=[body(cuboid((0.8, 0.2, 0.1), 0.2), 400)])
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        alone = run(scene)[-1]
    finally:
        numba.set_num_threads(threads)
    assert np.array_equal(run(scene)[-1].position, alone.position)
