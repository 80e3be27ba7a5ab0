"""Pre-rolls, and bakes that start from a frame of another."""

from dataclasses import replace

import numpy as np
import pytest
from directing import restarted
from flotsam import Cache
from flotsam.bake.store.bakes import create_bake
from flotsam.bake.store.checkpoint import PRE_ROLL
from flotsam.bake.store.freeing import free_cache
from flotsam.bake.store.starts import moment_of, started
from flotsam.solver.geometry.rotations import pose_of
from flotsam.solver.geometry.shapes import box, lathe
from flotsam.solver.scene import Body, Fluid, Joint, Liquid, Obstacle
from flotsam.solver.settings import BodySettings
from flotsam.solver.simulation import Simulation
from jobs import bake_here, busy_scene, content, written
from scenes import body, cuboid, dam, energy, path_of, pool, run


def having(scene, **settings):
    return replace(scene, settings=replace(scene.settings, **settings))


def baked(cache_dir, scene):
    """Says whether it had its pre-roll before it began."""
    has_it = (create_bake(cache_dir, scene) / PRE_ROLL).exists()
    bake_here(cache_dir)
    return has_it


@pytest.mark.parametrize("settings", [{}, {"wave_height": 0.02}, {"method": "WCSPH"}], ids=str)
def test_a_pre_roll_is_the_frames_before(settings):
    scene = busy_scene(9, **settings)
    rolled = run(having(scene, pre_roll=0.25, frame_end=3, sound_speed=scene.sound_speed))
    whole = run(scene)
    assert [each.number for each in rolled] == [1, 2, 3]
    for own, same in zip(rolled, whole[6:], strict=True):
        assert np.array_equal(own.position, same.position)
        assert np.array_equal(own.moves, same.moves)


def test_animation_and_throws_wait_for_the_first_frame():
    poses = np.array([pose_of(np.array([0, 0, 0.1 * k])) for k in range(6)])
    gate = Obstacle("Gate", box((0.48, -0.1, 0), (0.55, 0.5, 0.9)), poses=poses)
    thrown = Body("Ball", cuboid((1, 0.2, 0.7), 0.15), BodySettings(velocity=(1, 0, 0)))
    falling = body(cuboid((1.4, 0.2, 0.7), 0.15), 500)
    first, *_, last = run(dam(0.05, 6, [thrown, falling], [gate], pre_roll=1))
    assert first.position[:, 0].max() < 0.48 < 0.6 < last.position[:, 0].max()
    assert np.allclose(first.moves[0], np.eye(4), atol=1e-5)
    assert last.moves[0, 0, 3] == pytest.approx(5 / 24, rel=0.02)
    assert first.moves[1, 2, 3] < -0.6


def test_a_pre_roll_is_used_again_while_nothing_that_shapes_it_changes(tmp_path):
    scene = busy_scene(3, pre_roll=0.25)
    (tap,) = scene.inflows
    later = replace(
        having(scene, frame_end=4), inflows=(replace(tap, speeds=np.array([1.0, 0, 0, 0])),)
    )
    assert not baked(tmp_path / "a", scene)
    assert baked(tmp_path / "a", later)
    assert not baked(tmp_path / "b", later)
    assert content(tmp_path / "a") == content(tmp_path / "b")
    for changed in (
        having(scene, viscosity=1.0),
        having(scene, pre_roll=0.125),
        having(scene, spacing=0.06),
        replace(scene, inflows=(replace(tap, speeds=np.array([2.0])),)),
    ):
        assert not (create_bake(tmp_path / "a", changed) / PRE_ROLL).exists()
    free_cache(tmp_path / "a")
    assert not list(tmp_path.glob("a/*"))


def test_a_damaged_pre_roll_is_made_again(tmp_path):
    baked(tmp_path, scene := busy_scene(2, pre_roll=0.125))
    before = content(tmp_path)
    (Cache(tmp_path).folder / PRE_ROLL).write_bytes(b"PK")
    assert not baked(tmp_path, scene)
    assert content(tmp_path) == before


SEA = {"use_open_sea": True, "current": (0.3, 0, 0), "wave_period": 0.9}
SCENES = {
    "a dam break": dam(0.04, bodies=[body(cuboid((0.9, 0.2, 0.08), 0.16), 500)]),
    "waves": pool((2, 0.3, 0.6), 0.3, 0.05, wave_height=0.06, wave_period=0.9),
    "a sea": replace(
        pool(
            (1.2, 1, 0.6),
            0.3,
            0.05,
            1,
            [body(cuboid((0.6, 0.5, 0.3), 0.2), 500)],
            wave_height=0.05,
            **SEA,
        ),
        followed="Body",
    ),
}


@pytest.mark.parametrize("name", SCENES)
def test_a_bake_from_frame_50_matches_the_original_ten_frames_on(name):
    scene = SCENES[name]
    original, (*_, again) = restarted(scene, 50)
    if name == "a sea":  # Its particles come and go.
        gaps = [np.linalg.norm(again.position - e, axis=1).min() for e in original.position[::9]]
        assert again.stats["patch_x"] == pytest.approx(original.stats["patch_x"], abs=scene.spacing)
    else:
        gaps = np.linalg.norm(again.position - original.position, axis=1)
    assert np.mean(gaps) < 0.5 * scene.spacing
    for index, each in enumerate(scene.bodies):
        ends = path_of([original, again], each.mesh.bounds.mean(axis=0), index)
        assert np.linalg.norm(ends[1] - ends[0]) < 0.5 * scene.spacing


def test_a_stream_goes_on_where_it_was():
    original, (*_, again) = restarted(busy_scene(), 8, 3)
    assert len(again.id) == pytest.approx(len(original.id), abs=3)
    assert again.id[-1] == original.id[-1]


@pytest.mark.parametrize("spacing", [0.02, 0.03, 0.06])
def test_a_start_at_another_spacing_keeps_the_volume_and_the_motion(spacing):
    original, (first, *_, last) = restarted(dam(0.04), 8, 5, spacing=spacing)
    assert last.stats["litres"] == pytest.approx(original.stats["litres"], rel=0.005)
    assert last.position.mean(axis=0) == pytest.approx(original.position.mean(axis=0), abs=0.02)
    assert energy(last) == pytest.approx(energy(original), rel=0.08)
    assert energy(last) < energy(first)


def test_a_finer_start_stays_in_a_single_sheet():
    bowl = Obstacle("Bowl", lathe([(0, 0.2), (0.2, 0.2), (0.25, 0.6)], (0.5, 0.5, 0)))
    water = Liquid("Water", lathe([(0, 0.2), (0.2, 0.2), (0.22, 0.4), (0, 0.4)], (0.5, 0.5, 0)))
    scene = replace(pool((1, 1, 1), 0.1, 0.05, obstacles=[bowl]), liquids=(water,))
    _, (*_, last) = restarted(scene, 3, 6, spacing=0.025)
    assert last.position[:, 2].min() > 0.2


def test_a_start_makes_room_for_what_is_new_and_keeps_its_colours(tmp_path):
    red = Fluid(colors=np.array([(1.0, 0, 0)]))
    scene = pool((0.6, 0.4, 0.8), 0.2, 0.05, 3, use_attributes=True, use_surface=False)
    scene = replace(scene, liquids=(replace(scene.liquids[0], fluid=red),))
    moment = moment_of(scene, written(tmp_path, scene), 3)
    drop, block = Liquid("A Drop", cuboid((0.3, 0.2, 0.6), 0.2)), box((0, 0, 0), (0.2, 0.4, 0.3))
    changed = replace(scene, liquids=(drop, *scene.liquids), obstacles=(Obstacle("Block", block),))
    frame = Simulation(started(changed, moment)).frame()
    is_old = frame.position[:, 2] < 0.4
    assert (is_old.sum(), (~is_old).sum()) == pytest.approx((256, 64), rel=0.06)
    assert np.array_equal(frame.source, 1 * is_old)
    assert np.allclose(frame.color[is_old], (1, 0, 0), atol=0.02)
    assert np.allclose(frame.age, is_old * 2 / 24)


@pytest.mark.parametrize(("force", "count"), [(1.0, 0), (1e6, 1)])
def test_a_joint_that_has_broken_stays_broken(tmp_path, force, count):
    joint = Joint(
        "Nail", "FIXED", "", "Body", pose_of(np.array([1.2, 0.2, 0.7])), breaking_force=force
    )
    scene = dam(0.1, 6, [body(cuboid((1.2, 0.2, 0.7), 0.2), 500)], use_surface=False)
    scene = replace(scene, joints=(joint,))
    assert len(started(scene, moment_of(scene, written(tmp_path, scene), 6)).joints) == count
