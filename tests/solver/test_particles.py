"""A particle array of any type and width stays with its particles."""

from dataclasses import dataclass

import numpy as np
import pytest
from flotsam.solver.devices.cpu.sorting import reorder
from flotsam.solver.model.particles import Particles, array
from flotsam.solver.simulation import Simulation
from jobs import busy_scene

KINDS = [
    (dtype, shape)
    for dtype in (np.bool_, np.uint8, np.int16, np.float16, np.float32, np.int64, np.float64)
    for shape in ((), (2,), (3,), (4,), (3, 3), (16,))
]


def with_array(dtype, shape):
    @dataclass
    class More(Particles):
        extra: np.ndarray = array(dtype, *shape, start=1)

    return More


@pytest.mark.parametrize("kept", [0, 700, 1500])
def test_sorting_and_removing_keep_every_bit(kept):
    random = np.random.default_rng(0)
    for dtype, shape in KINDS:
        particles = with_array(dtype, shape).at(*random.normal(size=(2, 1500, 3)))
        bits = particles.extra.view(np.uint8)
        bits[:] = random.integers(0, 2 if dtype is np.bool_ else 256, bits.shape)
        order = random.permutation(1500)[:kept].astype(np.uint32)
        wanted = {name: each[order] for name, each in vars(particles).items()}
        reorder(particles, order)
        for name, each in vars(particles).items():
            assert (each.dtype, each.shape) == (wanted[name].dtype, wanted[name].shape)
            assert each.tobytes() == wanted[name].tobytes(), (name, dtype, shape)


@pytest.mark.parametrize(("dtype", "shape"), [(np.uint8, ()), (np.float64, ()), (np.float32, (3,))])
def test_an_array_is_emitted_sorted_drained_and_resumed(dtype, shape, monkeypatch):
    for module in (
        "devices.cpu.backend",
        "stepping.filling.fill",
        "features.inflows.driver",
        "stepping.stepper",
    ):
        monkeypatch.setattr(f"flotsam.solver.{module}.Particles", with_array(dtype, shape))
    simulation = Simulation(scene := busy_scene(20))
    first = simulation.stepper.backend.read()
    count, first.extra.T[:] = len(first), 2 + first.id % 200
    for _ in range(19):
        simulation = Simulation(scene, simulation.state()) if simulation.number == 9 else simulation
        simulation.advance()
    last, stats = simulation.stepper.backend.read(), simulation.frame().stats
    assert min(stats["emitted"], stats["removed"]) > 0
    assert (last.extra.dtype, last.extra.shape[1:]) == (dtype, shape)
    assert (np.where(last.id < count, 2 + last.id % 200, 1) == last.extra.T).all()
