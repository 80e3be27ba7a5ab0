"""What all the methods must pass alike, and what is each one's own."""

from dataclasses import replace

import calm
import floating
import momentum
import numpy as np
import pytest
import walls
from flotsam.solver.geometry.shapes import ball, box
from flotsam.solver.scene import Liquid, Obstacle
from flotsam.solver.settings import SolidSettings
from liquids import drops, film_speed
from measures import lowest
from scenes import (
    METHODS,
    G,
    body,
    cuboid,
    dam,
    energy,
    front,
    mean_stat,
    path_of,
    pool,
    run,
    sea,
    sea_state,
)

each_method = pytest.mark.parametrize("settings", METHODS.values(), ids=METHODS)


def assert_pass(figures):
    assert [figure for figure in figures if not figure.passes] == []


@each_method
def test_a_blob_and_a_body_keep_both_momenta(settings):
    assert_pass(momentum.collision(settings))


@each_method
@pytest.mark.parametrize(("shape", "density"), [("box", 300), ("ball", 700)])
def test_bodies_float_at_their_waterlines(settings, shape, density):
    assert abs(floating.waterline(shape, density, 0.07, settings)) < 0.4


@pytest.mark.long
def test_a_dropped_sphere_plunges_as_deep_as_a_real_one():
    """Kramer et al. (2021) measured 0.86 of the drop."""
    sphere = body(ball((0.6, 0.6, 1.05), 0.15), 500)
    heights = path_of(run(pool((1.2, 1.2, 1.4), 0.9, 0.03, 13, [sphere])), (0.6, 0.6, 1.05))[:, 2]
    assert (0.9 - heights.min()) / 0.15 == pytest.approx(0.86, abs=0.08)


def test_a_box_a_little_denser_than_water_lies_still_on_the_floor():
    crate = body(cuboid((0.3, 0.25, 0.5), (0.2, 0.2, 0.16)), 1300)
    scene = pool((0.6, 0.5, 0.8), 0.32, 0.02, 72, [crate])
    assert max(lowest(scene, frame) for frame in run(scene)[48:]) < 0.1


@each_method
@pytest.mark.parametrize("trial", ["shaken", "hit"])
def test_nothing_crosses_a_sheet(settings, trial):
    assert walls.crossed("a single-sheet bowl", trial, settings, spacing=0.05) == 0


@pytest.mark.long
@each_method
def test_liquid_under_a_falling_slab_gets_out_without_exploding(settings):
    lost, gained = walls.squeezing(settings)
    assert lost.value == 0
    assert gained.value < (1.5 if settings["method"] == "WCSPH" else 1)


@pytest.mark.long
@pytest.mark.parametrize(
    ("method", "waterline", "gap"), [("DFSPH", 0.4, 1.5), ("WCSPH", 0.4, 2), ("PBF", 0.8, 2)]
)
def test_a_body_a_little_denser_than_water_sinks_and_a_lighter_one_rises(method, waterline, gap):
    """PBF compresses a deep pool, which lowers all that floats on it."""
    rising, sinking = floating.rising_and_sinking(METHODS[method], shapes=["ball"])
    assert abs(rising.value) < waterline
    assert sinking.value < gap


@pytest.mark.long
def test_a_light_ball_pops_out_and_steel_lies_still():
    assert_pass(floating.light_and_heavy({}, spacing=0.07))


@pytest.mark.long
def test_a_crowd_of_cubes_floats():
    assert_pass(floating.crowd({}, side=4))


@pytest.mark.long
def test_a_flooded_crate_lifts_off():
    assert_pass(floating.lifting_off({}, spacing=0.07))


@pytest.mark.long
def test_a_log_rolls_and_a_top_heavy_boat_capsizes():
    assert_pass(floating.rolling({}, spacing=0.07))


@pytest.mark.long
def test_a_steel_tub_floats_until_it_is_swamped():
    assert_pass(floating.hollow_boat({}, spacing=0.06))


@pytest.mark.long
def test_a_block_floats_alike_in_a_glass_and_a_harbour():
    assert_pass(calm.any_scale({}, across=16))


def test_a_dry_stack_stands_through_pbfs_long_steps():
    assert_pass(floating.stack(METHODS["PBF"]))


def test_a_still_pool_is_still_level_and_hydrostatic():
    speed, level, pressure = calm.stillness(pool((0.63, 0.52, 1), 0.61, 0.04, 24))
    assert (speed < 1, abs(level) < 0.25, abs(pressure) < 5) == (True, True, True)


def test_no_particle_hops_out_of_a_still_pbf_pool():
    frames = run(pool((0.63, 0.52, 1), 0.41, 0.04, 36, method="PBF"))
    assert max(frame.position[:, 2].max() for frame in frames) < 0.41 + 0.04


@pytest.mark.parametrize(("height", "depth", "fps"), [(1.1, 0.12, 24), (0.8, 0.2, 12)])
def test_pbf_does_not_explode_under_a_fast_slab(height, depth, fps):
    assert_pass(walls.squeezing(METHODS["PBF"], height, depth, fps))


@pytest.mark.parametrize("fps", [12, 24, 60])
def test_pbf_flings_no_particle_out_of_a_dam_break(fps):
    frames = run(replace(dam(0.03, frames=fps, method="PBF"), fps=fps))
    fastest = max(np.linalg.norm(frame.velocity, axis=1).max() for frame in frames)
    assert fastest < 4 * (G * 0.48) ** 0.5  # The front runs at half that.


def test_individual_steps_gain_no_energy_at_the_adaptive_steps_limit():
    frames = run(dam(0.02, frames=5, method="WCSPH", time_stepping="INDIVIDUAL", courant=2.0))
    assert max(map(energy, frames)) < 1.01 * energy(frames[0])


def test_sloshing_keeps_its_period_and_its_volume():
    assert_pass(calm.sloshing({}, spacing=0.033))


def test_the_three_steppings_agree_and_individual_steps_skip_particles():
    fixed, adaptive, individual = (
        run(dam(method="WCSPH", time_stepping=each)) for each in ("FIXED", "ADAPTIVE", "INDIVIDUAL")
    )
    assert len({frame.stats["steps"] for frame in fixed[1:]}) == 1
    assert mean_stat(individual, "active") < 0.7 < mean_stat(adaptive, "active") == 1
    assert np.isfinite(mean_stat(individual, "compression"))
    assert len(np.unique(individual[6].step)) > 1
    for frames in (fixed, individual):
        assert front(frames[9]) == pytest.approx(front(adaptive[9]), abs=0.03 * 1.6)


@pytest.mark.parametrize("method", ["DFSPH", "PBF"])
def test_vorticity_raises_a_sea_and_stays_bounded(method):
    scenes = [sea(value, spacing=0.1, seconds=6, method=method) for value in (0, 1, 3, 1000)]
    none, some, much, wild = (sea_state(scene, run(scene))[0] for scene in scenes)
    assert none < some < much < 2
    assert wild < 2


@pytest.mark.long
def test_the_wave_maker_gives_its_height_and_period():
    scene = pool((7, 0.2, 1), 0.5, 0.04, 193, wave_height=0.12, wave_period=1.25)
    frames = run(scene)[-90:]  # Three periods.
    columns = [(np.abs(frame.position[:, 0] - 1.6) < 0.15).sum() for frame in frames]
    swings = 4 * np.abs(np.fft.rfft(columns)) / 90 * 0.04**3 / (0.3 * 0.2)
    assert swings[1:].argmax() + 1 == 3
    assert swings[3] == pytest.approx(0.12, rel=0.25)


def test_a_film_clings_to_a_ceiling_only_if_told_to():
    def height(clinging):
        ceiling = Obstacle(
            "Ceiling", cuboid((0.8, 0.2, 0.85), (1, 1, 0.1)), SolidSettings(clinging=clinging)
        )
        film = Liquid("Film", box((0.6, 0.08, 0.76), (1.0, 0.32, 0.8)))
        return run(replace(dam(obstacles=[ceiling]), liquids=(film,)))[-1].position[:, 2].mean()

    assert height(0) < 0.3 < 0.7 < height(1.5)


def test_a_rough_bed_holds_the_front_back():
    def reach(friction):
        bed = Obstacle(
            "Bed", box((-1, -1, -1), (2, 1, 0.04)), SolidSettings(liquid_friction=friction)
        )
        return front(run(dam(frames=10, obstacles=[bed]))[-1])

    assert reach(0.5) < reach(0) - 0.1


@pytest.mark.long
@pytest.mark.parametrize(("method", "viscosity", "depth"), [("DFSPH", 5, 0.02), ("PBF", 100, 0.06)])
def test_a_thick_film_runs_down_a_slope_at_nusselts_speed(method, viscosity, depth):
    assert film_speed(viscosity, depth, 5, METHODS[method]) == pytest.approx(1, abs=0.15)


def test_a_drop_wobbles_with_rayleighs_period_and_a_cube_rounds():
    assert_pass(drops({}))
