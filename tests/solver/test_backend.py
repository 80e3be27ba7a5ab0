"""The back end's interface, the table of stages, and frame sinks."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from flotsam import FlotsamError
from flotsam.solver import stages
from flotsam.solver.devices.cpu.backend import CpuBackend
from flotsam.solver.simulation import Simulation
from same_bits import driven, poured, windy
from scenes import METHODS, dam, pool, run

EACH_METHOD = pytest.mark.parametrize("settings", METHODS.values(), ids=METHODS)


def last_frame(simulation, frames=4):
    for _ in range(frames - 1):
        simulation.advance()
    frame = simulation.frame()
    return [each.tobytes() for each in (frame.id, frame.position, frame.velocity, frame.moves)]


class Apart:
    """Shares no particles or motions with its caller, as a back end on a device could not."""

    device = "CPU"

    def __init__(self, units, boundaries):
        self._inner = CpuBackend(units, boundaries)

    def __len__(self):
        return len(self._inner)

    @property
    def memory(self):
        return deepcopy(self._inner.memory)

    @memory.setter
    def memory(self, arrays):
        self._inner.memory = deepcopy(arrays)

    def step(self, conditions, move_solids):
        conditions = replace(conditions, solids=deepcopy(conditions.solids))
        return deepcopy(self._inner.step(conditions, lambda m: deepcopy(move_solids(deepcopy(m)))))

    def __getattr__(self, name):
        assert name in {"load", "add", "read", "start", "begin_frame", "extremes"}
        return lambda *arguments: deepcopy(getattr(self._inner, name)(*deepcopy(arguments)))


@pytest.mark.parametrize("make", [poured, driven, windy])
def test_a_back_end_needs_only_the_interface(make):
    scene = make({})
    apart = Simulation(scene, backend=Apart)
    apart.advance()
    assert last_frame(Simulation(scene, apart.state(), Apart), 3) == last_frame(Simulation(scene))


@EACH_METHOD
@pytest.mark.parametrize("viscosity", [0.5, 300])
def test_a_stage_declares_the_lanes_that_it_borrows(settings, viscosity, monkeypatch):
    def watched(stage):
        def run_with_spoilt_lanes(step):
            for name in ("position", "velocity"):
                getattr(step.particles, name)[:, 3] = np.nan
            stage(step)
            for name in {"position", "velocity"} - set(vars(stage).get("borrowed_lanes", ())):
                assert np.isnan(getattr(step.particles, name)[:, 3]).all(), (stage, name)

        return run_with_spoilt_lanes

    scene = poured(settings, viscosity=viscosity)
    plain = last_frame(Simulation(scene))
    function_of = stages.function_of
    monkeypatch.setattr(stages, "function_of", lambda *key: (f := function_of(*key)) and watched(f))
    assert last_frame(Simulation(scene)) == plain


def add_stage(monkeypatch, place, function, **flags):
    new, function_of = stages.Stage("methods.common.new", stages.SPH, **flags), stages.function_of
    monkeypatch.setattr(stages, "STAGES", [*stages.STAGES[:place], new, *stages.STAGES[place:]])
    monkeypatch.setattr(
        stages, "function_of", lambda e, d: function if e is new else function_of(e, d)
    )


@EACH_METHOD
def test_one_line_adds_a_force_to_every_method(settings, monkeypatch):
    def blow(step):
        step.particles.velocity[:, 0] += 0.5 / step.units.spacing * step.interval
        step.remembered("blown")[...] += step.interval

    add_stage(monkeypatch, 4, blow)
    scene = dam(0.08, 7, use_wall_neg_x=False, sound_speed=30, **settings)
    simulation = Simulation(scene := replace(scene, gravity=(0, 0, 0)))
    simulation.advance()
    *_, frame = (resumed := Simulation(scene, simulation.state())).frames()
    seconds = float(resumed.state()["memory_blown"])
    assert seconds == pytest.approx(0.25, rel=0.03)
    assert frame.velocity[:, 0].mean() == pytest.approx(0.5 * seconds, rel=0.03)


def test_a_pool_settles_without_a_driving_force(monkeypatch):
    def blow(step):
        step.particles.velocity[:, 0] += 50 * step.dt

    scene = pool((0.8, 0.4, 0.8), 0.4, 0.05)
    level = last_frame(Simulation(scene), 1)
    for is_driving in (True, False):
        add_stage(monkeypatch, len(stages.STAGES), blow, is_driving=is_driving)
        assert (last_frame(Simulation(scene), 1) == level) == is_driving


class Kept(list):
    write = list.append


def test_a_sink_gets_every_frame_or_those_asked_for():
    scene, whole, some = dam(0.08, 6), Kept(), Kept()
    Simulation(scene).run(whole)
    (simulation := Simulation(scene)).run(some, [2, 5])
    assert [each.position.tobytes() for each in whole] == [f.position.tobytes() for f in run(scene)]
    assert [each.number for each in some] == [2, 5]
    assert np.array_equal(some[1].position, whole[4].position)
    for number in (4, 7):
        with pytest.raises(FlotsamError, match="pick 5 to 6"):
            simulation.run(some, [number])
