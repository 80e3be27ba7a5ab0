"""The open sea, at small sizes."""

from dataclasses import replace

import numpy as np
import pytest
import seas
from flotsam import FlotsamError
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.rotations import moved, pose_of
from flotsam.solver.geometry.shapes import ball, box, lathe
from flotsam.solver.scene import Fluid, Inflow, Liquid, Obstacle, Outflow, Scene, Tank
from flotsam.solver.settings import DomainSettings, SolidSettings
from flotsam.solver.simulation import Simulation
from scenes import G, body, cuboid, path_of, run
from seas import heights, level_of, patch, swell


@pytest.fixture(params=["CPU", "GPU"])
def device(request):
    return {"device": request.param}


# The software adapter takes most of a minute for each of these.
slow_on_the_gpu = pytest.mark.parametrize(
    "device", ["CPU", pytest.param("GPU", marks=pytest.mark.longest)], indirect=True
)


def test_a_current_passes_through_unchanged(device):
    scene = patch((20, 16), 24, device | {"current": (1.5, -0.4, 0)}, depth=6, ocean=seas.calm(0.6))
    first, *_, last = run(scene)
    assert np.abs(last.velocity - (1.5, -0.4, 0)).mean() < 0.01 * np.sqrt(G * 0.6)
    assert abs(level_of(scene, last)) < 0.05
    assert len(last.id) == pytest.approx(len(first.id), rel=0.01)
    assert np.isin(last.id, first.id).mean() < 0.3
    assert np.abs(last.position.mean(axis=0) - first.position.mean(axis=0)).max() < 0.1


@slow_on_the_gpu
def test_the_middle_follows_an_ocean(device):
    scene = patch((30, 24), 40, device, depth=6, ocean=seas.mixed_sea(24, 150, level=0.6))
    assert seas.following_error(scene, run(scene)) < 0.2


@pytest.mark.parametrize("rate", [0, 0.4, 1.6])
def test_an_ocean_at_another_tempo_is_followed_too(rate):
    ocean = replace(swell(40, level=0.6), times=rate * np.arange(40) / 24)
    scene = patch((40, 24), 40, {}, depth=6, ocean=ocean)
    assert seas.following_error(scene, run(scene)) < 0.2


def test_its_own_waves_have_their_height_and_period_in_a_turned_tank_far_away():
    pose = moved(pose_of(np.array([900.0, -300, 50])), np.array([0, 0, 0, 0, 0, 0.7]))
    settings = DomainSettings(
        spacing=0.1, frame_end=48, use_open_sea=True, wave_height=0.2, wave_period=2
    )
    frames = run(Scene(Tank("Patch", np.array([2.4, 2, 1.4]), pose), settings=settings))
    found = np.array([heights(each, pose[None, :2, 3])[0] - 50 for each in frames])
    assert np.abs(found - 0.1 * np.sin(np.pi * np.arange(48) / 24)).max() < 0.015


@pytest.mark.parametrize("is_filled", [True, False])
def test_the_level_comes_back(is_filled):
    is_on = np.append(np.ones(12), np.zeros(84))
    tap = Inflow("Tap", lathe([(0, 0), (0.3, 0)], (1.2, 1.2, 0.8)), 2.5 * is_on)
    parts = {"inflows": (tap,)}
    if not is_filled:
        parts = {"outflows": (Outflow("Drain", cuboid((1.2, 1.2, 0.6), (0.7, 0.7, 0.5)), is_on),)}
    scene = patch((24, 24), 96, {}, depth=6, ocean=seas.calm(0.6), **parts)
    frames = run(scene)
    assert max(abs(len(each.id) - len(frames[0].id)) for each in frames) > 0.3 * 24 * 24
    assert abs(np.mean([level_of(scene, each) for each in frames[-12:]])) < 0.15


@pytest.mark.long
def test_a_splash_leaves():
    assert seas.energy_left({}, (44, 44), radius=4, depth=8) < 0.15


@pytest.mark.parametrize("place", [(1.6, 1.6), (3.2, 1.6), (9, 5)], ids=["in", "astride", "beyond"])
def test_a_raft_heaves_with_a_long_swell(place):
    height, distance = seas.raft_heave({}, place=place, frames=60)
    assert height == pytest.approx(1, abs=0.15)
    assert distance < 0.15


@slow_on_the_gpu
def test_a_body_drifts_in_and_out_again_at_its_waterline(device):
    centre, speed = (-0.6, 1.0, 0.6), 2.0
    crate = body(cuboid(centre, (0.7, 0.7, 0.4)), 500)
    crate = replace(crate, settings=replace(crate.settings, velocity=(speed, 0, 0)))
    scene = patch((20, 20), 42, device | {"current": (speed, 0, 0)}, depth=6, bodies=(crate,))
    path = path_of(run(scene), centre)
    assert np.abs(path[:, 2] - 0.6).max() < 0.05
    assert path[-1, 0] - centre[0] == pytest.approx(speed * 41 / 24, rel=0.05)


@pytest.mark.long
def test_a_patch_travels_with_a_boat_and_resumes_bit_for_bit(device):
    scene = seas.voyage(device, 3.0, (28, 16), length=1.0, lengths=1.1, depth=6)
    scene = replace(scene, ocean=swell(50, 0.06, level=0.6))
    simulation, counts = Simulation(scene), []
    for frame in simulation.frames():
        counts.append(len(frame.id))
        if frame.number == 15:
            state = simulation.state()
    *_, again = Simulation(scene, state).frames()
    assert frame.stats["patch_x"] == pytest.approx(frame.moves[0][0, 3], abs=0.5)
    assert frame.position[:, 0].min() > 2.6
    assert np.ptp(counts) < 0.05 * counts[0]
    assert all(np.array_equal(getattr(frame, k), getattr(again, k)) for k in ("id", "position"))
    assert np.array_equal(frame.moves, again.moves)


@pytest.mark.long
def test_a_wake_has_kelvins_wavelength():
    scene = seas.voyage({}, 1.8, (84, 30), length=1.6, lengths=1.2, depth=9)
    found = seas.wavelength_of(*seas.wake_profile(scene, run(scene)[80::6], 1.6))
    assert found == pytest.approx(2 * np.pi * 1.8**2 / G, rel=0.2)


def test_a_route_may_turn_back_and_jump():
    route = np.outer([0, 0.2, 0.4, 0.3, 0.1, 30, 30, 30], (1, 0.5, 7))
    scene = patch((18, 18), 8, {}, depth=5, route=route, ocean=swell(40, level=0.5))
    first, *_, last = run(scene)
    assert len(last.id) == pytest.approx(len(first.id), rel=0.02)
    assert abs(level_of(scene, last)) < 0.1
    with pytest.raises(FlotsamError, match=r"has gone [\d,]+ m.*shorten"):
        run(replace(scene, route=100 * route))


def test_a_river_keeps_to_its_bed_and_goes_round_a_pier():
    corners = [(x, y, z) for x in (-9, 9) for y, z in ((-1, -0.1), (3, 1.1))]
    bank = Obstacle("Bank", Mesh(np.array(corners, float), np.array([(0, 2, 1), (1, 2, 3)])))
    pier = Obstacle("Pier", box((1.3, 0.5, -1), (1.6, 0.8, 2)))
    scene = patch((30, 24), 48, {"current": (0.6, 0, 0)}, depth=7, obstacles=(bank, pier))
    first, *_, last = run(scene)
    _, y, z = last.position.T
    assert (z > 0.2 + 0.3 * y).all()
    assert len(last.id) == pytest.approx(len(first.id), rel=0.08)
    assert np.quantile(last.velocity[:, 0], 0.5) == pytest.approx(0.6, abs=0.15)


def test_an_open_dinghy_starts_dry_and_oil_floats_on_the_sea():
    profile = [(0, 0.4), (0.5, 0.4), (0.5, 0.9), (0.42, 0.9), (0.42, 0.48), (0, 0.48)]
    tub = body(lathe(profile, (1.2, 1.2, 0)), 900)
    oil = Liquid("Oil", ball((2.1, 1.2, 0.35), 0.2), fluid=Fluid(600))
    scene = patch((30, 24), 30, {}, depth=6, bodies=(tub,))
    first, *_, last = run(replace(scene, liquids=(*scene.liquids, oil)))
    is_aboard = (np.hypot(*(first.position[:, :2] - 1.2).T) < 0.42) & (first.position[:, 2] > 0.48)
    assert not is_aboard.any()
    assert abs(last.moves[0][2, 3]) < 0.1
    assert last.position[last.source == 1, 2].mean() > 0.48


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"settings": {"method": "PBF"}}, "pick DFSPH"),
        ({"settings": {"spacing": 0.19}}, "too narrow"),
        ({"settings": {"wave_height": 1, "wave_period": 1}}, "would break"),
        ({"gravity": (3, 0, -9)}, "must lie level"),
        ({"followed": "Nobody"}, "no body"),
        ({"ocean": seas.calm(7)}, "above or under"),
        ({"ocean": seas.calm(0.2)}, "too shallow"),
        ({"ocean": seas.calm(np.nan)}, "no number"),
        ({"route": [[np.inf, 0, 0]]}, "lacks a place"),
    ],
)
def test_what_cannot_be_a_sea_is_refused(change, words):
    scene = patch((24, 24), 2, {})
    settings = replace(scene.settings, **change.get("settings", {}))
    with pytest.raises(FlotsamError, match=words):
        replace(scene, **change | {"settings": settings})


def test_a_vessel_in_the_sea_keeps_its_fill_level():
    tub = lathe([(0, 0.3), (0.5, 0.3), (0.5, 1.2)], (1, 1, 0))
    obstacle = Obstacle("Tub", tub, SolidSettings(fill_level=2 / 3))
    scene = patch((20, 20), 1, {}, depth=6, ocean=seas.calm(0.6), obstacles=(obstacle,))
    position = Simulation(scene).frame().position
    held = (np.hypot(*(position[:, :2] - 1).T) < 0.5) & (position[:, 2] > 0.3)
    assert held.sum() * 0.1**3 == pytest.approx(np.pi * 0.5**2 * 0.6, rel=0.08)
