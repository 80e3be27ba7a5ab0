"""Guides, field weights, fill levels and thickened bodies."""

from dataclasses import replace

import numpy as np
import pytest
from directing import carried_share, filling, plank_error
from flotsam import FlotsamError
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.rotations import pose_of
from flotsam.solver.geometry.shapes import ball, box, lathe
from flotsam.solver.scene import Body, Field, Guide, Liquid, Obstacle, Scene, Tank
from flotsam.solver.settings import BodySettings, DomainSettings, SolidSettings
from flotsam.solver.simulation import Simulation
from scenes import cuboid, run

TANK = Tank.between((0, 0, 0), (1, 1, 1))
BLOB = Liquid("Blob", cuboid((0.3, 0.5, 0.6), 0.2))
ON_BOTH = pytest.mark.parametrize("device", ["CPU", "GPU"])


def guided(guide, frames=12, **settings):
    own = DomainSettings(spacing=0.04, frame_end=frames, **settings)
    return Scene(TANK, (BLOB,), settings=own, guides=(guide,))


@pytest.mark.parametrize(
    "settings", [{}, {"method": "PBF"}, {"method": "WCSPH"}, {"device": "GPU"}], ids=str
)
def test_a_stream_climbs_a_helix(settings):
    assert carried_share(settings, radius=0.2, turns=1, reach=0.1, spacing=0.025) > 0.9


@pytest.mark.parametrize("device", ["CPU", pytest.param("GPU", marks=pytest.mark.longest)])
def test_letters_draw_what_fills_them_from_a_pool(device):
    full, more = filling({"device": device}, seconds=1.5)
    assert full > 0.9
    assert more < 0.3


@ON_BOTH
def test_a_shape_carries_its_liquid_and_lets_go_at_no_strength(device):
    poses = np.array([pose_of(np.array([0.03 * min(k, 12), 0, 0])) for k in range(30)])
    guide = Guide("Shape", BLOB.mesh, strengths=1.0 * (np.arange(30) < 16), poses=poses)
    frames = run(guided(guide, 30, device=device))
    assert frames[15].position.mean(axis=0) == pytest.approx((0.66, 0.5, 0.6), abs=0.02)
    assert frames[-1].position[:, 2].mean() < 0.15


def test_a_surface_attracts_only_within_its_reach():
    heights = []
    for reach in (0.5, 0.1):
        guide = Guide("Ball", ball((0.7, 0.5, 0.7), 0.12), "ATTRACT", reach)
        position = run(guided(guide, 24))[-1].position
        heights.append(np.abs(np.linalg.norm(position - (0.7, 0.5, 0.7), axis=1) - 0.12).max())
    assert heights[0] < 0.06
    assert position[:, 2].mean() < 0.1


def test_a_curve_runs_backwards_under_zero_and_lets_go_at_its_end():
    guide = Guide.along("Line", [(0.7, 0.5, 0.6), (0.1, 0.5, 0.6)], reach=0.25, speeds=-1.0)
    frames = run(guided(guide, 30))
    assert frames[5].velocity.mean(axis=0) == pytest.approx((1, 0, 0), abs=0.15)
    assert frames[-1].position[:, 2].mean() < 0.15


def test_a_flat_shape_is_filled_thinly():
    corners = np.array([(0.1, 0.5, 0.4), (0.5, 0.5, 0.4), (0.5, 0.5, 0.8), (0.1, 0.5, 0.8)])
    position = run(guided(Guide("Flat", Mesh(corners, np.array([(0, 1, 2), (0, 2, 3)]))), 24))[
        -1
    ].position
    assert np.mean((np.abs(position - (0.3, 0.5, 0.6)) < (0.25, 0.06, 0.25)).all(axis=1)) > 0.9


@ON_BOTH
def test_a_guided_scene_resumes_bit_for_bit(device):
    scene = guided(Guide("Shape", cuboid((0.6, 0.5, 0.6), 0.2)), 8, device=device)
    first = Simulation(scene)
    for _ in range(3):
        first.advance()
    *_, resumed = Simulation(scene, first.state()).frames()
    assert np.array_equal(resumed.position, list(first.frames())[-1].position)


@pytest.mark.parametrize(
    ("guide", "fault"),
    [
        (Guide.along("Dot", [(0, 0, 0), (0, 0, 0)]), "no length"),
        (Guide("Bare", BLOB.mesh, "FLOW"), "no edges"),
        (Guide("Weak", BLOB.mesh, strengths=-1.0), "Strength is -1"),
        (Guide("Far", BLOB.mesh, reach=np.nan), "Reach is nan"),
    ],
)
def test_a_faulty_guide_is_named(guide, fault):
    with pytest.raises(FlotsamError, match=f'"{guide.name}".*{fault}'):
        guided(guide)


@ON_BOTH
def test_each_body_weighs_the_fields_for_itself(device):
    weights = [{}, {"field_weight": 0.5}, {"wind_weight": 0.0}, {"drag_weight": 0.0}]
    bodies = [
        Body(str(k), cuboid((0.6, 0.15 + 0.22 * k, 0.2), 0.1), BodySettings(**each))
        for k, each in enumerate(weights)
    ]
    wind = Field(
        "Wind", "WIND", np.eye(4)[None], np.array([[2, 0, 0, 1, 0, 0, 0, np.inf, 0, 0, np.inf]])
    )
    settings = DomainSettings(spacing=0.05, frame_end=7, device=device)
    scene = Scene(TANK, (BLOB,), (), bodies, settings, (0, 0, 0), fields=(wind,))
    rises = run(scene)[-1].moves[:, 2, 3]
    assert rises / rises[0] == pytest.approx((1, 0.5, 0, 1), abs=0.01)


VESSELS = {
    "a thick glass": [(0, 0.1), (0.3, 0.1), (0.3, 0.7), (0.25, 0.7), (0.25, 0.2), (0, 0.2)],
    "a sheet": [(0, 0.2), (0.25, 0.2), (0.25, 0.7)],
    "a tube on the floor": [(0.25, 0), (0.25, 0.7)],
    "a goblet on a hollow foot": [
        *[(0.3, 0), (0.35, 0), (0.3, 0.15), (0.3, 0.7), (0.25, 0.7), (0.25, 0.2), (0, 0.2)],
        *[(0, 0.12), (0.25, 0.12), (0.3, 0)],
    ],
}


def filled(profile, level, kind=Obstacle):
    own = (SolidSettings if kind is Obstacle else BodySettings)(fill_level=level)
    solids = {
        "obstacles" if kind is Obstacle else "bodies": (
            kind("Cup", lathe(profile, (0.5, 0.5, 0)), own),
        )
    }
    return Scene(TANK, settings=DomainSettings(spacing=0.035, frame_end=2), **solids)


@pytest.mark.parametrize(
    ("name", "kind"), [*((e, Obstacle) for e in VESSELS), ("a thick glass", Body)]
)
def test_a_vessel_is_filled_to_its_level(name, kind):
    bottom = min(z for _, z in VESSELS[name])
    frame = Simulation(filled(VESSELS[name], (0.55 - bottom) / (0.7 - bottom), kind)).frame()
    floor = 0 if "tube" in name else 0.2
    assert frame.stats["litres"] == pytest.approx(1000 * np.pi * 0.25**2 * (0.55 - floor), rel=0.04)
    assert np.hypot(*(frame.position[:, :2] - 0.5).T).max() < 0.25
    assert floor < frame.position[:, 2].min() < frame.position[:, 2].max() < 0.57


def test_a_container_holds_its_fill_in_its_hollow_and_not_in_its_wall():
    bottle = [(0, 0.2), (0.25, 0.2), (0.25, 0.7), (0, 0.7)]
    for profile, level in ((VESSELS["a thick glass"], 0.75), (bottle, 0.7)):
        scene = filled(profile, level)
        own = replace(
            scene.obstacles[0], settings=SolidSettings(fill_level=level, inside="CONTAINER")
        )
        litres = Simulation(replace(scene, obstacles=(own,))).frame().stats["litres"]
        assert litres == pytest.approx(1000 * np.pi * 0.25**2 * 0.35, rel=0.04)


def test_a_solid_that_holds_nothing_says_so():
    with pytest.raises(FlotsamError, match='"Cup" holds no liquid'):
        Simulation(filled([(0.25, 0.2), (0.25, 0.7)], 0.5))


def test_the_tank_is_filled_round_its_obstacles_and_a_copy_of_the_scene_is_the_same():
    settings = DomainSettings(spacing=0.05, frame_end=1, fill_level=0.3)
    scene = Scene(
        TANK, obstacles=(Obstacle("Step", box((0, 0, 0), (0.5, 1, 0.1))),), settings=settings
    )
    assert len(replace(scene, fps=30).liquids) == 1
    assert Simulation(scene).frame().stats["litres"] == pytest.approx(250, rel=0.02)


def test_a_thin_plank_comes_up_once_it_is_thickened():
    assert abs(plank_error({}, (12, 0.6, 0.3), 500)) < 0.4
    assert abs(plank_error({}, (12, 0.6, 0.3), 500, use_thickening=False)) > 0.4
