"""What every back end must pass, with the same limits. The sizes suit a software adapter."""

from dataclasses import replace

import calm
import floating
import flows
import momentum
import numpy as np
import pytest
import walls
from flotsam.solver.geometry.shapes import ball, box, lathe
from flotsam.solver.scene import Inflow, Liquid
from liquids import film_speed
from measures import height_error, lowest
from scenes import G, body, front, pool, run

each_method = pytest.mark.parametrize("method", ["DFSPH", "PBF"])


@pytest.fixture(params=["CPU", "GPU"])
def on(request):
    """Makes the settings for a device."""
    return lambda method="DFSPH": {"device": request.param, "method": method}


long_on_the_gpu = pytest.mark.parametrize(
    "on", ["CPU", pytest.param("GPU", marks=pytest.mark.long)], indirect=True
)


def within(limit, value):
    print(f"{value:.3g}, of {limit}")
    return abs(value) <= limit


@pytest.mark.parametrize(
    ("method", "shape", "density"), [("DFSPH", "box", 500), ("PBF", "ball", 700)]
)
@long_on_the_gpu
def test_a_body_floats_at_its_waterline(on, method, shape, density):
    assert within(0.4, floating.waterline(shape, density, 0.08, on(method)))


def from_under_water(settings, density, height, frames):
    bodies = [body(ball((0.365, 0.355, height), 0.18), density)]
    scene = pool((0.72, 0.72, 1.6), 0.72, 0.06, frames, bodies, **settings)
    return scene, run(scene)


@long_on_the_gpu
def test_a_body_a_little_lighter_than_water_rises(on):
    scene, frames = from_under_water(on(), 900, 0.33, 84)
    assert within(0.4, height_error(scene, frames[-24:]))


@long_on_the_gpu
def test_a_body_a_little_denser_than_water_sinks(on):
    scene, frames = from_under_water(on(), 1100, 0.5, 72)
    assert within(1.5, lowest(scene, frames[-1]))


@long_on_the_gpu
def test_foam_pops_out_and_rides_on_top(on):
    scene, frames = from_under_water(on(), 20, 0.5, 96)
    assert within(0.4, height_error(scene, frames[-24:]))


@each_method
@pytest.mark.parametrize("trial", ["shaken", "hit"])
def test_nothing_crosses_a_sheet(on, method, trial):
    assert walls.crossed("a single-sheet bowl", trial, on(method), spacing=0.06) == 0


@each_method
def test_a_blob_and_a_body_keep_both_momenta(on, method):
    assert [within(each.limit, each.value) for each in momentum.collision(on(method))] == [1, 1]


@long_on_the_gpu
def test_a_still_pool_is_still_level_and_hydrostatic(on):
    speed, level, pressure = calm.stillness(pool((0.43, 0.36, 1), 0.61, 0.04, 24, **on()))
    assert [within(1, speed), within(0.25, level), within(5, pressure)] == [1, 1, 1]


@each_method
def test_a_dam_breaks_front_runs_as_measured(on, method):
    """A column twice as high as wide. Martin & Moyce (1952) measured Z = x/a at T = t√(2g/a).

    A real gate takes time to lift, so the best delay up to 0.3 is allowed.
    """
    times, measured = np.transpose([(1.22, 1.47), (2.55, 3.00), (4.03, 4.94), (5.09, 6.98)])
    width, spacing = 0.5, 0.5 / 12
    scene = pool((9 * width, 5 * spacing, 2.5 * width), 1, spacing, 24, **on(method))
    column = Liquid("Column", box((0, 0, 0), (width, 5 * spacing, 2 * width)))
    frames = run(replace(scene, liquids=(column,)))
    reach = [(front(frame) + spacing / 2) / width for frame in frames]
    time = np.arange(len(frames)) / 24 * np.sqrt(2 * G / width)
    errors = [np.interp(times - delay, time, reach) / measured - 1 for delay in np.r_[0:0.3:7j]]
    assert within(0.1, np.sqrt(np.mean(np.square(errors), axis=1)).min())


@long_on_the_gpu
def test_a_standing_wave_keeps_its_height(on):
    loss = flows.wave_loss(on(), layers=10, periods=3)
    assert loss > 0
    assert within(0.06, loss)


@each_method
def test_an_inflow_under_water_raises_the_level_by_its_litres(on, method):
    tap = Inflow("Tap", lathe([(0, 0), (0.1, 0)], (0.2, 0.2, 0.25)), (np.arange(48) < 24) * 1.0)
    frames = run(replace(pool((0.4, 0.4, 1), 0.35, 0.05, 48, **on(method)), inflows=(tap,)))
    assert within(0.03, frames[-1].stats["emitted"] * 0.05**3 / (np.pi * 0.01) - 1)
    volume = 2 * 0.16 * np.mean([frame.position[:, 2].mean() for frame in frames[-12:]])
    assert within(0.05, volume / (len(frames[-1].id) * 0.05**3) - 1)


@pytest.mark.parametrize(("method", "viscosity", "depth"), [("DFSPH", 5, 0.02), ("PBF", 100, 0.06)])
@long_on_the_gpu
def test_a_thick_film_runs_down_a_slope_at_nusselts_speed(on, method, viscosity, depth):
    assert within(0.15, film_speed(viscosity, depth, 4, on(method), floor=(14, 7)) - 1)
