"""What follows from gravity, viscosity and the time scale follows their keys too."""

from dataclasses import replace

import numpy as np
import pytest
import seas
from flotsam.bake.layers.colliders import Colliders
from flotsam.bake.scales import Scales
from flotsam.solver.geometry.shapes import box
from flotsam.solver.model.units import Units
from flotsam.solver.pre_roll import with_pre_roll
from flotsam.solver.scene import Fluid, Liquid
from flotsam.solver.simulation import Simulation
from props import dam_break, extracted, key
from scenes import G, pool, run

EARTH, NONE = (0, 0, -G), (0, 0, 0)


def rod(*gravities, frames=8, device="CPU"):
    """Its first frame is too short for anything to fall. Tension is under 5 % of its weight."""
    scene = pool((0.4, 0.4, 0.4), 0.1, 0.02, frames, device=device)
    return replace(
        scene,
        liquids=(Liquid("Rod", box((0.1, 0.17, 0.17), (0.3, 0.23, 0.23))),),
        gravity=gravities[0],
        gravities=np.array(gravities, float).take(range(frames), axis=0, mode="clip"),
        time_scales=np.array([0.001, 0.001, *[12] * (frames - 2)]),
    )


@pytest.mark.parametrize("device", ["CPU", "GPU"])
def test_a_rod_draws_in_once_it_is_weightless(device):
    def shortening(*gravities):
        first, *_, last = run(rod(*gravities, device=device))
        return 1 - last.position[:, 0].std() / first.position[:, 0].std()

    always = shortening(NONE)
    assert always > 0.05
    assert shortening(EARTH, NONE) == pytest.approx(always, rel=0.1)


def test_tensions_come_and_go_with_the_weight():
    oil = Liquid("Oil", box((0.1, 0.1, 0.3), (0.2, 0.2, 0.38)), fluid=Fluid(700, [0.05], 0.03))
    scene = rod(NONE, EARTH, NONE)
    coarse = replace(scene.settings, spacing=0.04)
    units = Units(replace(scene, liquids=(*scene.liquids, oil), settings=coarse))
    for index, is_weightless in enumerate((True, False, True)):
        units.reach_frame(index)
        assert (
            bool(units.materials.tension)
            == bool(units.materials.interface_tension)
            == is_weightless
        )


def test_a_weightless_frame_keeps_the_way_up_of_its_neighbours():
    scene = rod(NONE, (0, -G, 0), NONE, (G, 0, 0), NONE)
    units, ups = Units(scene), []
    for index in range(5):
        units.reach_frame(index)
        ups.append(units.gravity.up.tolist())
    assert ups == [[0, 1, 0]] * 3 + [[-1, 0, 0]] * 2
    filled = replace(scene, liquids=(), settings=replace(scene.settings, fill_level=0.25))
    assert filled.liquids[0].mesh.bounds[1] == pytest.approx((0.4, 0.1, 0.4))


def test_syrup_that_thins_breaks_up_as_water_does():
    water = pool((1, 1, 1), 0.2, 0.05, 3)
    thinning = Colliders(replace(water, viscosities=np.array([50, 50, 0.001])))
    assert Scales.of(thinning.units_on(0)).breakup < 0.1
    assert Scales.of(thinning.units_on(2)).breakup == Scales.of(Units(water)).breakup


def test_carried_liquid_starts_at_its_containers_speed_as_time_thaws(blender):
    tank, water, _ = dam_break(4)
    water.flotsam.liquid.use_carried_velocity = True
    key(water, "location", {1: water.location.y, 13: water.location.y + 0.12}, 1)
    key(tank.flotsam.domain, "time_scale", {1: 0.01, 2: 0.99})
    scene = extracted()
    assert scene.liquids[0].velocity[1] * scene.intervals[0] == pytest.approx(0.01, rel=1e-3)


@pytest.mark.parametrize("keys", [None, [0.002, 0.002, 1], [0.002, 1, 1]], ids=str)
def test_a_pre_roll_is_not_in_slow_motion(keys):
    """A drop falls for the pre-roll's 0.3 s, in as many frames as it would at full speed."""
    scene = pool((0.3, 0.3, 1.2), 0.1, 0.05, 3, time_scale=0.002, pre_roll=0.3)
    drop = Liquid("Drop", box((0.1, 0.1, 1), (0.2, 0.2, 1.1)))
    scene, shares = replace(scene, liquids=(drop,), time_scales=keys), []
    first, second, _ = Simulation(scene, on_pre_roll=shares.append).frames()
    assert len(shares) == 8
    assert first.velocity[:, 2].mean() == pytest.approx(-0.3 * G, rel=1e-3)
    gain = (second.velocity - first.velocity)[:, 2].mean()
    assert gain == pytest.approx(-scene.intervals[0] * G, rel=0.02)


def test_an_ocean_keeps_its_tempo_through_a_pre_roll_before_slow_motion():
    scales = np.array([0.01, 0.5, 1])
    scene = replace(seas.patch((18, 18), 3, {"pre_roll": 1}), time_scales=scales)
    ocean = replace(seas.calm(0.5), times=7 + scene.clock - scene.clock[0])
    timeline = with_pre_roll(replace(scene, ocean=ocean))
    assert timeline.ocean.times == pytest.approx(6 + timeline.clock)
