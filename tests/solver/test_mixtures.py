"""Liquids that differ in density, viscosity, tension and colour."""

from dataclasses import replace

import mixtures
import numpy as np
import pytest
from flotsam.solver.errors import FlotsamError
from flotsam.solver.features.tracers.pigments import color_of, pigments_of
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.shapes import ball, box, lathe
from flotsam.solver.scene import Fluid, Inflow, Liquid, Obstacle, Outflow
from flotsam.solver.simulation import Simulation
from mixtures import BLUE, YELLOW, filled, layered, side_by_side
from scenes import body, cuboid, dam, path_of, pool, run

long = pytest.mark.long
on_both = pytest.mark.parametrize("on", [{"device": "CPU"}, {"device": "GPU"}], ids=["CPU", "GPU"])
longest_on_gpu = pytest.mark.parametrize(
    "on",
    [{"device": "CPU"}, pytest.param({"device": "GPU"}, marks=pytest.mark.longest)],
    ids=["CPU", "GPU"],
)


def colored(color, *physics):
    return Fluid(*physics, colors=np.array([color]))


@long
def test_liquids_side_by_side_end_in_layers():
    strays, volume = mixtures.overturn({})
    assert strays < 0.1
    assert volume < 0.01


@longest_on_gpu
def test_a_liquid_ten_times_as_dense_slides_under_and_leaves_no_gap(on):
    fluids = Fluid(5000, np.array([30.0])), Fluid(500, np.array([3.0]))
    last = run(side_by_side((0.48, 0.2, 0.8), 0.32, 0.04, 72, on, *fluids))[-1]
    assert mixtures.in_own_layer(last) > 0.9
    assert 2 * last.position[:, 2].mean() == pytest.approx(0.32, rel=0.03)


@on_both
def test_layers_stay_calm(on):
    speed, strays = mixtures.layers_at_rest(on, spacing=0.05, frames=24)
    assert speed < 0.01
    assert strays < 0.03


@long
@pytest.mark.parametrize(("device", "case"), [("CPU", ()), ("GPU", (700, 0.04, 4, 0.1, 400))])
def test_a_ball_rests_between_two_layers(device, case):
    assert abs(mixtures.interface_error({"device": device}, *case)) < 0.5


def test_oil_drains_from_the_floor_under_water():
    last = run(layered((0.3, 0.2, 0.5), (0.04, 0.24), 0.04, 96, {}, Fluid(800), Fluid()))[-1]
    assert last.position[last.source == 0, 2].min() > 0.04


@longest_on_gpu
def test_a_lock_exchange_runs_at_benjamins_speed(on):
    assert mixtures.front_speed(on, layers=10, across=3) == pytest.approx(1, abs=0.15)


def test_a_u_tube_stands_at_its_levels():
    assert abs(mixtures.u_tube_error({}, spacing=0.035, seconds=5)) < 0.5


@longest_on_gpu
def test_a_cube_of_oil_rounds_in_water(on):
    assert mixtures.jutting(on, spacing=0.00167, periods=1.5) < 0.3


@on_both
def test_unlike_drops_keep_their_momentum_through_a_hit_with_a_body(on):
    fluids = Fluid(3000, np.array([20.0])), Fluid(600)
    liquids = tuple(
        Liquid(f"L{k}", cuboid((0.3 + 0.24 * k, 0.5, 0.5), 0.2), (2.0 - 2 * k, 0, 0), fluid)
        for k, fluid in enumerate(fluids)
    )
    crate = body(cuboid((0.8, 0.5, 0.5), 0.2), 900)
    scene = replace(pool((3, 1, 1), 1, 0.04, 9, [crate], **on), liquids=liquids, gravity=(0, 0, 0))
    *_, last = (simulation := Simulation(scene)).frames()
    speed = simulation.stepper.solids.poses.velocity[-1, 0] * 0.04
    held = np.take([3000, 600], last.source) @ last.velocity[:, 0] * 0.04**3
    assert speed > 0.3
    assert held + 900 * 0.2**3 * speed == pytest.approx(3000 * 0.2**3 * 2, rel=0.005)


@on_both
def test_water_runs_off_honey_in_one_solve(on):
    honey, water = Fluid(1400, np.array([2000.0])), Fluid()
    parts = ((0, 0, 0), (0.2, 0.16, 0.2), honey), ((0, 0, 0.2), (0.2, 0.16, 0.32), water)
    last = run(filled((1.2, 0.16, 0.5), 0.04, 12, on, *parts))[-1]
    assert last.position[last.source == 0, 0].max() < 0.3
    assert last.position[last.source == 1, 0].max() > 0.55


@on_both
@pytest.mark.long
def test_a_heavy_liquid_lifts_a_box_off_the_floor_as_water_lifts_a_light_one(on):
    fluids, crate = (
        (Fluid(4000), Fluid(500)),
        body(cuboid((0.24, 0.24, 0.08), (0.24, 0.24, 0.16)), 2000),
    )
    scene = layered((0.48, 0.48, 0.8), (0.28, 0.08), 0.04, 20, on, *fluids, bodies=(crate,))
    assert path_of(run(scene), (0.24, 0.24, 0.08))[:, 2].max() > 0.2


@pytest.mark.parametrize("method", ["DFSPH", "WCSPH", "PBF"])
def test_an_own_liquid_alone_moves_as_the_domains_would(method):
    physics, crate = {"density": 1400, "viscosity": 30}, [body(cuboid((0.6, 0.2, 0.1), 0.2), 900)]
    plain, own = dam(0.08, 6, crate, method=method, **physics), dam(0.08, 6, crate, method=method)
    honey = replace(own.liquids[0], fluid=colored(YELLOW, 1400, np.array([30.0])))
    first, second = (run(each)[-1] for each in (plain, replace(own, liquids=(honey,))))
    assert first.color is None
    assert np.array_equal(first.position, second.position)
    assert np.allclose(second.color, YELLOW, atol=1e-5)


@pytest.mark.parametrize("is_own", [False, True])
def test_keyed_viscosity_sets_a_liquid_and_melts_it(is_own):
    keys, scene = np.repeat([0.001, 1e4, 0.001], [4, 10, 6]), dam(0.06, 20)
    wax = (replace(scene.liquids[0], fluid=Fluid(viscosities=keys)),)
    frames = run(replace(scene, liquids=wax) if is_own else replace(scene, viscosities=keys))
    runny, thick, melted = (np.abs(frames[k].velocity).mean() for k in (3, 12, 19))
    assert 5 * thick < min(runny, melted)


def test_pigments_give_back_any_colour_and_mix_as_paints_do():
    colors = np.random.default_rng(0).random((500, 3)).round(1)
    assert np.allclose(color_of(pigments_of(colors)), colors, atol=1e-5)

    def mixed(*both):
        return color_of(pigments_of(both).mean(axis=0))

    for pair in (((0, 0, 1), (1, 1, 0)), (BLUE, YELLOW), ((0, 1, 1), (1, 1, 0))):
        red, green, blue = mixed(*pair)
        assert green > 2 * max(red, blue)
    red, green, blue = mixed((1, 0, 0), (1, 1, 0))
    assert red > 4 * green > 8 * blue
    assert np.ptp(mixed((0, 0, 0), (1, 1, 1))) < 1e-5


@pytest.mark.parametrize("settings", [{}, {"method": "PBF"}, {"device": "GPU"}])
def test_mixing_keeps_each_pigment(settings):
    fluids = colored(BLUE), colored(YELLOW)
    parts = (
        ((0, 0, 0), (0.16, 0.16, 0.32), fluids[0]),
        ((0.16, 0, 0), (0.56, 0.16, 0.12), fluids[1]),
    )
    simulation = Simulation(
        filled((0.56, 0.16, 0.6), 0.04, 72, settings | {"color_mixing": 1}, *parts)
    )
    first = simulation.state()["tracer_pigments"]
    *_, last = simulation.frames()
    pigments = simulation.state()["tracer_pigments"]
    assert pigments.sum(axis=0) == pytest.approx(first.sum(axis=0), rel=1e-4)
    assert (last.color.argmax(axis=1) == 1).mean() > 0.8


def test_nothing_bleeds_at_zero_or_through_a_sheet():
    for frame in mixtures.paints({}, 0, 0.04, seconds=0.5):
        assert np.allclose(frame.color, np.take([BLUE, YELLOW], frame.source, axis=0), atol=1e-5)
    corners = np.array([(0.2, y, z) for y, z in ((-1, -1), (1, -1), (1, 1), (-1, 1))], float)
    sheet = Obstacle("Sheet", Mesh(corners, np.array([(0, 1, 2), (0, 2, 3)])))
    scene = side_by_side(
        (0.4, 0.2, 0.4), 0.2, 0.04, 12, {"color_mixing": 1}, *map(colored, (BLUE, YELLOW))
    )
    for obstacles, shades in (((), range(100, 1000)), ((sheet,), [2])):
        last = run(replace(scene, obstacles=obstacles))[-1]
        assert len(np.unique(last.color.round(4), axis=0)) in shades


@pytest.mark.parametrize("mixing", [0.2, pytest.param(0.6, marks=long)])
def test_mixing_looks_alike_at_half_the_spacing_and_twice_the_frame_rate(mixing):
    coarse, fine = (
        mixtures.blended(mixtures.paints({}, mixing, *each, 1)) for each in ((0.04, 24), (0.02, 48))
    )
    assert 0.1 < coarse < 0.95
    assert fine == pytest.approx(coarse, abs=0.06)


def test_a_drop_in_a_pool_is_its_own_liquid_whichever_comes_first():
    scene, drop = pool((0.5, 0.5, 0.6), 0.4, 0.04, 1), ball((0.25, 0.25, 0.2), 0.12)
    both = scene.liquids[0], Liquid("Oil", drop, fluid=Fluid(900))
    for place, liquids in enumerate((both[::-1], both)):
        (frame,) = run(replace(scene, liquids=liquids))
        oil = frame.position[frame.source == place]
        assert len(oil) * 0.04**3 == pytest.approx(drop.signed_volume, rel=0.02)
        assert np.linalg.norm(oil - (0.25, 0.25, 0.2), axis=1).max() < 0.12 + 0.04


def two_taps(frames=14, **settings):
    """Into a pool with a drain. The second turns from blue to yellow."""
    fluids = None, Fluid(800, colors=np.repeat([BLUE, YELLOW], [4, frames - 4], axis=0))
    taps = tuple(
        Inflow(f"Tap {k}", lathe([(0, 0), (0.08, 0)], (0.15 + 0.3 * k, 0.15, 0.5)), fluid=each)
        for k, each in enumerate(fluids)
    )
    scene = pool((0.6, 0.3, 0.6), 0.1, 0.05, frames, use_attributes=True, **settings)
    return replace(
        scene, inflows=taps, outflows=(Outflow("Drain", box((0, 0, -1), (0.1, 0.1, 0.02))),)
    )


def test_particles_know_their_source_age_colour_and_first_place():
    first, *_, last = frames = run(two_taps())
    assert last.stats["removed"] > 0
    born = np.searchsorted([each.id.max() for each in frames], last.id)
    assert np.allclose(last.age, (13 - born + 0.5) / 24, atol=0.51 / 24)
    assert np.allclose(last.rest_position[born == 0], first.position[last.id[born == 0]], atol=1e-6)
    for source, x in ((1, 0.15), (2, 0.45)):
        assert np.allclose(last.rest_position[last.source == source], (x, 0.15, 0.5), atol=0.09)
    own = last.source == 2
    assert np.allclose(last.color[own], np.where(born[own, None] <= 4, BLUE, YELLOW), atol=1e-5)


@on_both
def test_a_mixture_resumes_bit_for_bit(on):
    scene = two_taps(color_mixing=0.5, **on)
    simulation = Simulation(scene)
    for _ in range(7):
        simulation.advance()
    *_, resumed = Simulation(scene, simulation.state()).frames()
    *_, unbroken = simulation.frames()
    for name in ("position", "color", "source", "age", "rest_position"):
        assert np.array_equal(getattr(resumed, name), getattr(unbroken, name))


def test_attributes_change_no_motion_and_one_liquid_stores_none():
    halves = ((0, 0, 0), (0.2, 0.2, 0.2), None), ((0.2, 0, 0), (0.4, 0.2, 0.2), None)
    plain, traced = (
        Simulation(filled((0.4, 0.2, 0.4), 0.05, 3, {"use_attributes": each}, *halves))
        for each in (False, True)
    )
    assert np.array_equal(*([*each.frames()][-1].position for each in (plain, traced)))
    assert "tracer_birth" in traced.state().keys() - plain.state().keys()
    alone = Simulation(filled((0.4, 0.2, 0.4), 0.05, 3, {}, halves[0]))
    assert ("particle_source" in plain.state(), "particle_source" in alone.state()) == (True, False)


@pytest.mark.parametrize(
    ("fluid", "settings", "message"),
    [
        (Fluid(10_001), {}, '"L1" is over 10 times as dense as "L0"'),
        (Fluid(800), {"method": "PBF"}, "PBF lacks; pick DFSPH"),
        (Fluid(surface_tension=0.03), {"method": "WCSPH"}, "WCSPH lacks; pick DFSPH"),
        (Fluid(viscosities=np.array([1, np.nan, 1])), {}, 'On "L1", Viscosity is nan'),
        (Fluid(viscosities=np.ones((3, 2))), {}, 'In "L1", viscosities has the shape'),
        (colored((0, 2, 0)), {}, 'On "L1", Color is 2'),
        ("oil", {}, "give a Fluid"),
    ],
)
def test_what_cannot_be_simulated_is_refused_by_name(fluid, settings, message):
    with pytest.raises(FlotsamError, match=message):
        side_by_side((1, 1, 1), 0.5, 0.1, 3, settings, None, fluid)
