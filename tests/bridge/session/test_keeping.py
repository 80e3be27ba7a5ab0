"""Flotsam changes and deletes only what it made. Where it is unsure, it keeps both and says so."""

import bpy
import numpy as np
import pytest
from flotsam.bridge.data.objects import channels_of
from flotsam.bridge.session import baking
from props import (
    bake_quickly,
    cache_of,
    cube,
    dam_break,
    duplicate,
    empty,
    key,
    keys_of,
    poses,
    problems,
    remarks,
    reopen,
    shown,
    snapshot,
)

pytestmark = pytest.mark.usefixtures("blender")
FRAMES = range(1, 7)


@pytest.fixture
def dam(blender):
    return dam_break(len(FRAMES))


def test_a_plain_body_gets_ordinary_keys_that_give_its_motion_alone(dam):
    crate = dam[2]
    crate.rotation_euler, crate.delta_rotation_euler = (0.2, 0.3, 3.1), (0.1, 0, 0.2)
    crate.location.z, crate.delta_location.x, crate.flotsam.body.spin = 0.3, 0.1, (0, 0, 8)
    bake_quickly()
    played = poses(crate, FRAMES)
    crate.constraints.clear()
    assert np.allclose(poses(crate, FRAMES), played, atol=1e-4)
    turns = [frame[1] for frame in keys_of(crate.animation_data.action)["rotation_euler", 2]]
    assert len(turns) == len(FRAMES)
    assert 0 < np.diff(turns).min() <= np.diff(turns).max() < 1


def test_an_action_that_is_started_after_the_bake_stays(dam):
    crate = dam[2]
    bake_quickly()
    crate.animation_data.action = None
    key(crate, "location", {1: 0.6, 6: 1.0}, 0)
    action, wanted = crate.animation_data.action, keys_of(crate.animation_data.action)
    for operator in (bake_quickly, bpy.ops.flotsam.free):
        operator()
        assert (crate.animation_data.action, keys_of(action)) == (action, wanted)
    assert list(bpy.data.actions) == [action]


def test_the_artists_action_is_never_touched_or_taken_away(dam):
    crate, other = dam[2], empty("Other")
    key(crate, "scale", {1: 0.16, 50: 0.16, 60: 0.01}, 0)
    action = other.animation_data_create().action = crate.animation_data.action
    other.animation_data.action_slot = crate.animation_data.action_slot
    bake_quickly()
    crate.keyframe_insert("scale", frame=3, index=0)
    key(other, "color", {3: 0.1, 20: 0.5}, 0)
    wanted = keys_of(action)
    assert (len(wanted["scale", 0]), len(wanted["color", 0]), len(wanted)) == (4, 2, 2)
    assert np.linalg.norm(poses(crate, [60])[0, :3, 0]) == pytest.approx(0.01)
    bpy.ops.flotsam.free()
    assert (crate.animation_data.action, keys_of(action)) == (action, wanted)


@pytest.mark.parametrize("values", [{20: 2, 30: 3}, {1: 0.08, 4: 0.3}])
def test_keys_on_a_baked_curve_outlive_rebakes_and_free(dam, values):
    tank, _, crate = dam
    first = poses(crate, [1])
    bake_quickly()
    key(crate, "location", values, 2)
    for operator in (bake_quickly, bpy.ops.flotsam.bake):
        operator()
        assert np.allclose(poses(crate, [1]), first, atol=1e-5)
        assert problems() == ""
    bpy.ops.flotsam.free()
    wanted = [(*each, "LINEAR", "KEYFRAME") for each in values.items()]
    assert keys_of(crate.animation_data.action) == {("location", 2): wanted}
    assert "those keys of yours are kept" in remarks(tank)


def test_a_key_that_is_set_ahead_of_a_running_bake_is_not_written_over(blender):
    tank, _, crate = dam_break(frames=60)
    bake = baking.Bake(blender, tank)
    while not tank.flotsam.domain.bake_folder:
        bake.poll()
    assert tank.flotsam.domain.baked_frames[1] < 59
    key(crate, "location", {59: 0.5}, 2)
    bake.wait()
    assert len(channels_of(crate.animation_data).fcurves[2].keyframe_points) == 60
    bpy.ops.flotsam.free()
    assert keys_of(crate.animation_data.action) == {
        ("location", 2): [(59, 0.5, "LINEAR", "KEYFRAME")]
    }


def test_a_baked_action_that_something_else_uses_stays(dam):
    tank, _, crate = dam
    bake_quickly()
    action = empty("Camera").animation_data_create().action = crate.animation_data.action
    wanted = [[key[:2] for key in keys] for keys in keys_of(action).values()]
    bpy.ops.flotsam.free()
    assert crate.animation_data is None
    assert [[key[:2] for key in keys] for keys in keys_of(action).values()] == wanted
    assert "stays as you named or used it" in remarks(tank)


@pytest.mark.parametrize("name", ["", "Take 1"])
def test_a_copy_of_the_baked_action_is_freed_too_and_kept_if_it_was_named(dam, name):
    crate = dam[2]
    own = poses(crate, FRAMES)
    bake_quickly()
    copy = crate.animation_data.action = crate.animation_data.action.copy()
    copy.name = name or copy.name
    bpy.ops.flotsam.free()
    assert np.allclose(poses(crate, FRAMES), own)
    assert [(each.name, each.use_fake_user) for each in bpy.data.actions] == [(name, True)] * bool(
        name
    )


def test_keys_in_a_combining_layer_mean_what_they_would_with_no_bake(dam):
    crate = dam[2]
    key(crate, "scale", {1: 0.16}, 0)
    crate.animation_data.action_blend_type = "ADD"
    first, cache = poses(crate, [1])[0], bake_quickly()
    assert np.allclose(poses(crate, [6]), cache.moves(6)["Crate"] @ first, atol=1e-5)
    key(crate, "location", {4: 0.9}, 0)
    bpy.ops.flotsam.free()
    assert poses(crate, [4])[0, 0, 3] == pytest.approx(0.9)


def test_a_guide_that_the_artist_follows_stays(dam):
    tank, _, crate = dam
    bake_quickly()
    tracking = crate.constraints.new("DAMPED_TRACK")
    tracking.target = guide = crate.flotsam.original.guide
    bpy.ops.flotsam.free()
    assert [each.target for each in crate.constraints] == [guide]
    assert "something of yours follows it" in remarks(tank)


def test_constraints_drivers_and_settings_stay_as_the_artist_last_set_them(dam):
    _, water, crate = dam
    on, off = (crate.constraints.new("LIMIT_LOCATION") for _ in range(2))
    for index in range(2):
        crate.driver_add("delta_location", index).driver.expression = "0.01"
    bake_quickly()
    on.name, off.enabled, water.display_type, water.hide_render = "Mine", False, "BOUNDS", False
    crate.driver_remove("delta_location", 0)
    crate.constraints[-1].name = "Renamed"
    for operator in (bake_quickly, bpy.ops.flotsam.free):
        operator()
        assert (water.display_type, water.hide_render) == ("BOUNDS", False)
    assert [(each, each.enabled) for each in crate.constraints] == [(on, True), (off, False)]
    assert [each.mute for each in crate.animation_data.drivers] == [False]


def test_a_duplicate_that_is_moved_starts_from_there(dam):
    crate = dam[2]
    bake_quickly()
    twin = duplicate(crate)
    twin.location.x = 1.0
    assert '"Crate.001" changed' in problems()
    reopen()
    bake_quickly()
    bpy.ops.flotsam.free()
    places = [bpy.data.objects[name].location[:] for name in ("Crate", "Crate.001")]
    assert np.allclose(places, [(0.6, 0.2, 0.08), (1, 0.2, 0.08)])
    assert not bpy.data.actions


def test_a_deleted_body_leaves_nothing_behind(dam):
    bake_quickly()
    bpy.data.objects.remove(dam[2])
    bpy.ops.flotsam.free()
    assert (sorted(bpy.data.objects.keys()), list(bpy.data.actions)) == (["Tank", "Water"], [])


def test_a_change_of_rotation_mode_keeps_the_first_pose(dam):
    crate = dam[2]
    crate.rotation_euler.z = 0.4
    first = poses(crate, [1])
    bake_quickly()
    poses(crate, [6])
    crate.rotation_mode = "QUATERNION"
    bpy.ops.flotsam.free()
    assert crate.rotation_mode == "QUATERNION"
    assert np.allclose(poses(crate, [1]), first, atol=1e-6)


def strip_of(crate, path, values):
    key(crate, path, values, 2)
    animation = crate.animation_data
    track = animation.nla_tracks.new()
    strip, animation.action = track.strips.new("Strip", 1, animation.action), None
    return track, strip


def soloed_track(crate):
    strip_of(crate, "location", {1: 0.1, 6: 0.5})[0].is_solo = True


def added_strip(crate):
    strip_of(crate, "delta_location", {1: 0.1, 6: 0.5})[1].blend_type = "ADD"


def tweaked_strip(crate):
    track, strip = strip_of(crate, "location", {1: 0.1, 6: 0.5})
    crate.animation_data.nla_tracks.active, strip.select = track, True
    crate.animation_data.use_tweak_mode = True


def keyed_deltas(crate):
    key(crate, "delta_rotation_euler", {1: 0.2, 6: 2}, 1)
    key(crate, "delta_scale", {1: 0.9, 6: 2}, 1)


def driven(crate):
    crate.driver_add("location", 2).driver.expression = "frame / 9"


def constrained(crate):
    key(target := empty("Target", (0.6, 0.2, 0.2)), "location", {1: 0.2, 6: 3}, 2)
    crate.constraints.new("COPY_LOCATION").target = target


def growing_parent(crate):
    crate.parent = empty("Rig")
    key(crate.parent, "scale", {1: (1, 1, 1), 6: (2, 3, 0.5)})
    key(crate.parent, "rotation_euler", {1: 0, 6: 1}, 2)


def uneven_parent(crate):
    crate.parent, crate.flotsam.body.spin = empty("Rig"), (0, 5, 5)
    crate.parent.scale = (1.2, 1, 2)


def on_its_side(crate):
    crate.rotation_euler.y, crate.scale.x = np.pi / 2, -0.16


def keyed_for_bullet(crate):
    bpy.context.view_layer.objects.active = crate
    bpy.ops.rigidbody.object_add()
    key(crate.rigid_body, "kinematic", {1: True, 2: False})


@pytest.mark.parametrize(
    "rig",
    [
        *(soloed_track, added_strip, tweaked_strip, keyed_deltas, driven, constrained),
        *(growing_parent, uneven_parent, on_its_side, keyed_for_bullet),
    ],
)
def test_a_body_plays_its_bake_whatever_else_moves_it(dam, rig):
    rig(crate := dam[2])
    own = poses(crate, FRAMES)
    bpy.context.scene.frame_set(1)
    before, cache = snapshot(), bake_quickly()
    assert np.allclose(
        poses(crate, FRAMES), [cache.moves(f)["Crate"] @ own[0] for f in FRAMES], atol=1e-5
    )
    assert "changed" not in problems()
    bpy.context.scene.frame_set(1)
    bpy.ops.flotsam.free()
    assert snapshot() == before
    assert np.allclose(poses(crate, FRAMES), own, atol=1e-5)


@pytest.mark.parametrize("rig", [soloed_track, added_strip, driven])
def test_it_plays_on_when_that_is_added_after_the_bake(dam, rig):
    crate = dam[2]
    bake_quickly()
    played = poses(crate, FRAMES)
    crate.animation_data.action, crate.parent = None, empty("Rig", (1, 2, 3), (1, 0, 0))
    rig(crate)
    assert np.allclose(poses(crate, FRAMES), played, atol=1e-5)


def test_a_body_that_is_appended_elsewhere_plays_and_bakes_anew(dam, tmp_path):
    crate = dam[2]
    key(crate, "location", {1: 0.1, 6: 0.3}, 2)
    own, cache = poses(crate, FRAMES), bake_quickly()
    played = poses(crate, FRAMES)
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.data.objects.remove(dam_break(3)[2])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "other.blend"))
    bpy.ops.wm.append(directory=str(tmp_path / "shot.blend" / "Object"), filename="Crate")
    crate = bpy.data.objects["Crate"]
    assert np.allclose(poses(crate, FRAMES), played)
    bake_quickly()
    bpy.ops.flotsam.free()
    assert np.allclose(poses(crate, FRAMES), own)
    assert sorted(bpy.data.objects.keys()) == ["Crate", "Tank", "Water"]
    assert cache.frames == list(FRAMES)


@pytest.mark.parametrize("is_reopened", [False, True])
@pytest.mark.parametrize("with_outputs", [False, True])
def test_a_duplicate_domain_that_takes_the_name_does_not_take_the_bake(
    dam, with_outputs, is_reopened
):
    tank, cache = dam[0], bake_quickly()
    twin = duplicate(tank, *[tank.flotsam.domain.surface_object] * with_outputs)
    tank.name, twin.name, twin.location.y = "Zed", "Tank", 3
    if is_reopened:
        reopen()
    bpy.ops.flotsam.free()
    assert cache.frames == list(FRAMES)
    assert len(shown(bpy.data.objects["Zed"].flotsam.domain.surface_object, 3))
    assert not bpy.data.objects["Tank"].flotsam.domain.bake_folder


def test_a_duplicate_domain_keeps_the_cache_folder_that_it_was_given(dam, tmp_path):
    bake_quickly()
    twin = duplicate(dam[0])
    twin.flotsam.domain.cache_dir = "//twin"
    assert bake_quickly().cache_dir == tmp_path / "twin"


def test_renamed_objects_resume(dam):
    tank, water, crate = dam
    box = cube("Box", (1, 0.2, 0.3), 0.16, "BODY")
    cache = bake_quickly()
    first = [poses(obj, [1])[0] for obj in (crate, box)]
    tank.name, water.name, crate.name, box.name, crate.name = "A", "B", "C", "Crate", "Box"
    tank.flotsam.domain.frame_end = 8
    assert problems() == ""
    bpy.ops.flotsam.resume()
    for obj, name, pose in zip((crate, box), ("Crate", "Box"), first, strict=True):
        assert np.allclose(poses(obj, [8]), cache.moves(8)[name] @ pose, atol=1e-5)


def add_node(material):
    material.node_tree.nodes.new("ShaderNodeTexNoise")


def change_value(material):
    material.node_tree.nodes["Principled BSDF"].inputs["IOR"].default_value = 1.5


def change_setting(material):
    material.pass_index = 3


@pytest.mark.parametrize("change", [add_node, change_value, change_setting])
def test_an_edited_material_outlives_a_preset_a_remesh_and_free(dam, change):
    settings = dam[0].flotsam.domain
    bake_quickly()
    change(material := settings.surface_object.active_material)
    name, settings.preset, settings.surface_object.name = material.name, "MILK", "Hero"
    for settings.use_surface in (False, True):
        bake_quickly()
    assert settings.surface_object.active_material == material
    bpy.ops.flotsam.free()
    reopen()
    assert len(bpy.data.objects) == 3
    bake_quickly()
    assert bpy.data.objects["Hero"].active_material.name == name


def add_modifier(surface):
    surface.modifiers[0].name = "Renamed"
    surface.modifiers.new("Mine", "SMOOTH")
    return lambda: surface.modifiers.keys() == ["Renamed", "Mine"]


def add_keys(surface):
    key(surface, "color", {1: 0, 5: 1}, 0)
    return lambda: surface.animation_data.action


def hide_from_shadows(surface):
    surface.visible_shadow = False
    return lambda: not surface.visible_shadow


def catch_shadows(surface):
    surface.is_shadow_catcher = True
    return lambda: surface.is_shadow_catcher


def cast_caustics(surface):
    surface.cycles.is_caustics_caster = True
    return lambda: surface.cycles.is_caustics_caster


def put_in_a_collection(surface):
    (group := bpy.data.collections.new("Effects")).objects.link(surface)
    return lambda: surface.name in group.objects


def give_a_child(surface):
    (child := empty("Child")).parent = surface
    return lambda: child.parent == surface


def edit_the_nodes(surface):
    (tree := surface.modifiers[0].node_group).nodes.new("GeometryNodeSetPosition").name = "Mine"
    return lambda: "Mine" in tree.nodes and surface.modifiers[0].node_group == tree


@pytest.mark.parametrize(
    "work",
    [
        *(add_modifier, add_keys, hide_from_shadows, catch_shadows, cast_caustics),
        *(put_in_a_collection, give_a_child, edit_the_nodes),
    ],
)
def test_a_surface_that_was_worked_on_stays_for_the_next_bake(dam, work):
    tank = dam[0]
    bake_quickly()
    is_there = work(surface := tank.flotsam.domain.surface_object)
    bpy.ops.flotsam.free()
    assert '"Tank Surface" stays, empty until the next bake' in remarks(tank)
    assert not surface.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    tank.flotsam.domain.spacing = 0.08
    bake_quickly()
    assert len(shown(surface, 3)) == len(cache_of(tank).surface(3).vertices)
    assert is_there()


def test_an_object_of_the_artists_that_is_made_to_play_the_surface_is_never_deleted(dam):
    dam[0].flotsam.domain.surface_object = cube("Mine", (0, 0, 0), 1, "NONE")
    bake_quickly()
    bpy.ops.flotsam.free()
    assert len(bpy.data.objects["Mine"].data.vertices) == 8


def override_everything(path, is_editable=True):
    """Link this file's objects into a new one, and override them."""
    group = bpy.data.collections.new("Set")
    bpy.context.scene.collection.children.link(group)
    for obj in list(bpy.context.scene.collection.objects):
        group.objects.link(obj)
        bpy.context.scene.collection.objects.unlink(obj)
    bpy.ops.wm.save_mainfile()
    library = bpy.data.filepath
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.collections = ["Set"]
    scene, layer = bpy.context.scene, bpy.context.view_layer
    wanted.collections[0].override_hierarchy_create(scene, layer, do_fully_editable=is_editable)


def overridden(name):
    return bpy.data.objects[name, None]


@pytest.mark.parametrize("is_editable", [True, False])
@pytest.mark.parametrize("keyed_in", ["nowhere", "library", "shot"])
def test_library_overrides_bake_reopen_resume_and_free(dam, tmp_path, keyed_in, is_editable):
    if keyed_in == "library":
        key(dam[2], "location", {1: 0.1, 6: 0.3}, 2)
        dam[2].constraints.new("LIMIT_LOCATION")
    override_everything(tmp_path / "other.blend", is_editable)
    if keyed_in == "shot":
        key(overridden("Crate"), "location", {1: 0.1, 6: 0.3}, 2)
    overridden("Tank").flotsam.domain.frame_end, overridden("Crate").flotsam.body.density = 4, 300
    own, before, cache = poses(overridden("Crate"), FRAMES), snapshot(), bake_quickly()
    for end in (4, 6):
        for _ in range(2):
            reopen()
        assert problems() == ""
        assert len(shown(overridden("Tank").flotsam.domain.surface_object, end))
        solved = [cache.moves(frame)["Crate"] @ own[0] for frame in FRAMES[:end]]
        assert np.allclose(poses(overridden("Crate"), FRAMES[:end]), solved, atol=1e-5)
        overridden("Tank").flotsam.domain.frame_end = 6
        bake_quickly()
    bpy.ops.flotsam.free()
    reopen()
    assert np.allclose(poses(overridden("Crate"), FRAMES), own)
    assert (snapshot(), cache.frames) == (before, [])


def test_an_override_keeps_its_settings_and_follows_its_library_again_after_free(dam, tmp_path):
    library, shot = bpy.data.filepath, str(tmp_path / "other.blend")
    override_everything(shot)
    overridden("Crate").flotsam.body.density = 222
    bake_quickly()
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=library)
    bpy.data.objects["Crate"].location.x = 0.9
    key(bpy.data.objects["Crate"], "location", {1: 0.1, 6: 0.3}, 2)
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=shot)
    assert '"Crate" changed' in problems()
    bpy.ops.flotsam.free()
    reopen()
    assert poses(overridden("Crate"), [6])[0, :3, 3] == pytest.approx((0.9, 0.2, 0.3))
    assert overridden("Crate").flotsam.body.density == 222


def test_an_override_of_what_is_baked_in_its_library_is_refused(dam, tmp_path):
    cache = bake_quickly()
    override_everything(tmp_path / "other.blend")
    for operator in (bpy.ops.flotsam.bake, bpy.ops.flotsam.free):
        with pytest.raises(RuntimeError, match="is baked in its library; free it there"):
            operator()
    assert cache.frames == list(FRAMES)
