"""Water that moves like water: little damping, suction, and stillness."""

from dataclasses import replace

import calm
import flows
import numpy as np
import pytest
from flotsam.solver.devices.cpu.neighbourhood import NeighbourUpdater
from flotsam.solver.geometry.rotations import pose_of
from flotsam.solver.geometry.shapes import ball, box, lathe
from flotsam.solver.scene import Liquid, Obstacle
from flotsam.solver.simulation import Simulation
from scenes import G, cuboid, meshed, pool, run


def assert_pass(figures):
    assert [figure for figure in figures if not figure.passes] == []


@pytest.mark.parametrize("is_mesh", [False, True])
def test_a_standing_wave_keeps_its_height(is_mesh):
    assert 0 < flows.wave_loss({}, periods=3, is_mesh=is_mesh) < 0.06


def test_an_eddy_keeps_turning():
    assert 0 < flows.eddy_viscosity({}, across=16) < 25e-4


def test_a_thin_liquid_damps_shear_by_its_viscosity():
    """A weightless shear wave fades as exp(−νk²t). At 3 Pa·s, the viscosity is explicit."""
    cube, k = Liquid("Cube", box((0.2,) * 3, (0.8,) * 3)), 2 * np.pi / 0.4

    def amplitude(viscosity):
        scene = pool((1, 1, 1), 1, 0.025, 7, viscosity=viscosity)
        simulation = Simulation(replace(scene, liquids=(cube,), gravity=(0, 0, 0), fps=120))
        particles = simulation.stepper.backend.read()
        particles.velocity[:, 0] = 4 * np.sin(k * 0.025 * particles.position[:, 2])
        *_, last = simulation.frames()
        inner = np.abs(last.position - 0.5).max(axis=1) < 0.2
        return last.velocity[inner, 0] @ np.sin(k * (last.position[inner, 2] - 0.5))

    assert np.log(amplitude(0.001) / amplitude(3)) / (k * k * 0.05) == pytest.approx(3e-3, rel=0.15)


@pytest.mark.long
def test_travelling_waves_keep_their_height():
    near, far = flows.wave_heights({}, across=5)
    assert near == pytest.approx(0.1, rel=0.1)
    assert far > 0.8 * near


def test_a_pebble_falls():
    assert 0.4 < flows.drag_coefficient({}, 4) < 2.5


@pytest.mark.long
def test_a_finer_ball_falls_nearly_as_a_real_one():
    assert 0.4 < flows.drag_coefficient({}, 8, size=(2.5, 7)) < 0.9


def test_a_ball_barely_denser_than_water_reaches_the_floor():
    assert flows.sinking_gap({}, 8) < 1.5


def test_a_sharp_hole_drains_at_torricellis_rate():
    assert_pass(flows.orifice({}))


def test_a_falling_stream_narrows_and_stays_whole():
    assert_pass(flows.stream({}))


def test_a_blob_that_is_pulled_apart_thins_without_clumping():
    scene = pool((3, 1, 1), 1, 0.04, 7)
    blob = Liquid("Blob", ball((1.5, 0.5, 0.5), 0.35))
    simulation = Simulation(replace(scene, liquids=(blob,), gravity=(0, 0, 0)))
    particles = simulation.stepper.backend.read()
    along = np.array([3, 2, 1]) / 14**0.5  # Along an axis, a lattice would part into its planes.
    particles.velocity[:, :3] = 4 * np.outer(particles.position[:, :3] @ along, along)
    first, *_, last = (frame.position for frame in simulation.frames())
    stretch = np.sqrt(np.linalg.eigvalsh(np.cov(last.T))) / first.std(axis=0)
    assert stretch[2] > 1.5
    assert stretch.prod() == pytest.approx(1, abs=0.1)
    distances = np.linalg.norm(last[:, None] - last, axis=2) + np.eye(len(last))
    assert np.quantile(distances.min(axis=1), 0.02) > 0.4 * 0.04


def test_a_ball_that_is_lifted_out_comes_away_dry():
    poses = np.array([pose_of(np.array([0, 0, min(k, 24) / 30])) for k in range(48)])
    lifted = Obstacle("Ball", ball((0.4, 0.4, 0.25), 0.15), poses=poses)
    last = run(pool((0.8, 0.8, 1.4), 0.45, 0.04, 48, obstacles=[lifted]))[-1]
    assert (last.position[:, 2] > 0.6).sum() < 20


def test_pools_start_at_rest_at_any_depth_and_gravity():
    assert_pass(calm.deep_pools({}))


def test_a_splash_comes_to_rest():
    assert_pass(calm.coming_to_rest({}))


def top_rms_speed(frames, depth):
    return max(np.sqrt((frame.velocity**2).sum(axis=1).mean() / (G * depth)) for frame in frames)


@pytest.mark.parametrize("floor", [(0.6, 0.52), (0.53, 0.47), (0.41, 0.58)])
def test_a_pool_in_a_mesh_is_as_still_as_one_in_the_tank(floor):
    assert top_rms_speed(run(meshed(pool((*floor, 1), 0.6, 0.04, 36))), 0.6) < 0.01


@pytest.mark.parametrize(
    "mesh",
    [
        lathe([(0.08, 0), (0.2, 0)], (0.3, 0.26, 0.15), 32),
        cuboid((0.3, 0.26, 0.35), (0.25, 0.21, 0.13)),
        cuboid((0.08, 0.08, 0.3), (0.03, 0.03, 1)),
        ball((0.3, 0.26, 0.3), 0.13),
    ],
    ids=["washer", "block", "post", "ball"],
)
def test_a_pool_stays_still_round_rims_and_edges(mesh):
    scene = pool((0.6, 0.52, 1), 0.6, 0.04, 48, obstacles=[Obstacle("Solid", mesh)])
    assert top_rms_speed(run(scene), 0.6) < 0.01


def test_a_sheet_passes_no_pressure():
    """A column collapses on one side. The shallow water on the other must not feel it."""
    sheet = Obstacle("Sheet", box((0.6, -1, -1), (0.601, 1, 3)))
    scene = pool((1, 0.4, 2), 0.2, 0.04, 24, obstacles=[sheet])
    still = Liquid("Still", box((0.601, 0, 0), (1, 0.4, 0.2)))
    alone = run(replace(scene, liquids=(still,)))[-1]
    both = run(replace(scene, liquids=(still, Liquid("Column", box((0, 0, 0), (0.3, 0.4, 0.6))))))
    beyond = both[-1].position[:, 0] > 0.6
    assert beyond.sum() == len(alone.id)
    assert max(np.abs(f.velocity[beyond]).mean() for f in both) < 0.01 * np.sqrt(G * 0.6)


def test_a_sheet_parts_neighbours_that_take_no_step():
    sheet = Obstacle("Sheet", box((0.5, -1, -1), (0.501, 1, 3)))
    stepper = Simulation(pool((1, 0.4, 1), 0.2, 0.04, 2, obstacles=[sheet], method="WCSPH")).stepper
    particles, solids = stepper.backend.read(), stepper.solids
    neighbours = NeighbourUpdater(solids.boundaries, stepper.units.half_tank)
    neighbours.sort(particles)
    left = particles.position[:, 0] < 0
    whole, half = (
        neighbours.update(particles.position, active, solids.poses.motion()).density.copy()
        for active in (left | True, left)
    )
    assert half[left] == pytest.approx(whole[left], abs=1e-5)


def test_the_density_solve_converges_on_a_crowd():
    """Weightless liquid starts a tenth too dense in places. It has no speed to set the sweeps."""
    scene = pool((1, 1, 1), 1, 0.04, 2)
    scene = replace(
        scene, liquids=(Liquid("Blob", ball((0.5, 0.5, 0.5), 0.25)),), gravity=(0, 0, 0)
    )
    stepper = Simulation(scene).stepper
    particles = stepper.backend.read()
    particles.position[:, :3] += np.random.default_rng(0).normal(0, 0.15, (len(particles), 3))
    (first,), (second,) = stepper.cross_frame(0, 1), stepper.cross_frame(0, 1)
    assert first.iterations > 2
    assert second.compression < 0.2 * first.compression
