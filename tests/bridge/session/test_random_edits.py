"""Random edits among bakes, frees, saves and reopenings give what they give with no bake."""

import tempfile
from collections import Counter
from pathlib import Path

import bpy
import numpy as np
from flotsam.bridge.data.objects import channels_of
from flotsam.bridge.keys.baked_keys import curves_of
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)
from props import bake_quickly, cache_of, cube, dam_break, duplicate, keys_of, poses

FRAMES = range(1, 4)
# By data path, a value for each channel that leaves a body in the tank.
CHANNELS = {
    "location": (0.7, 0.2, 0.3),
    "rotation_euler": (0.2, 0.3, 0.4),
    "delta_location": (0.04, 0.02, 0.1),
    "scale": (0.2, 0.18, 0.16),
    "color": (0.1, 0.2, 0.3),
}
EDITS = {}
ANIMATING = ("set_key", "start_action", "reshape_curve", "toggle_driver")
picks = st.integers(0, 11)


def edit(function):
    """Each takes an object, a channel, and a number for its further choices."""
    EDITS[function.__name__] = function
    return function


def artists(kind="objects"):
    return sorted(
        (each for each in getattr(bpy.data, kind) if "mine" in each), key=lambda x: x.name
    )


def pick(items, number):
    items = list(items)
    return items[number % len(items)] if items else None


def tank():
    return next(obj for obj in artists() if obj.flotsam.role == "DOMAIN")


def own_constraints(obj):
    return [each for each in obj.constraints if each.type.startswith("LIMIT")]


def value_of(channel, number):
    return CHANNELS[channel[0]][channel[1]] * (1 + number / 100)


@edit
def set_key(obj, channel, number):
    getattr(obj, channel[0])[channel[1]] = value_of(channel, number)
    obj.keyframe_insert(channel[0], index=channel[1], frame=(1, 2, 3, 20, -4)[number % 5])


@edit
def start_action(obj, channel, number):
    action = obj.animation_data_create().action = bpy.data.actions.new("Mine")
    action["mine"] = action.use_fake_user = True
    set_key(obj, channel, number)


@edit
def drop_action(obj, channel, number):
    obj.animation_data_create().action = None


@edit
def share_action(obj, channel, number):
    if (action := pick(artists("actions"), number)) and action.slots:
        obj.animation_data_create().action = action
        obj.animation_data.action_slot = action.slots[0]


@edit
def reshape_curve(obj, channel, number):
    set_key(obj, channel, number)
    channels = channels_of(obj.animation_data)
    if curve := channels and channels.fcurves.find(channel[0], index=channel[1]):
        curve.modifiers.new("NOISE").strength = 0.01


@edit
def add_strip(obj, channel, number):
    if (action := pick(artists("actions"), number)) and action.slots:
        track = obj.animation_data_create().nla_tracks.new()
        track.name, strip = f"Mine {number}", track.strips.new("Mine", 1, action)
        strip.action_slot, track.is_solo = action.slots[0], number % 3 == 0


@edit
def toggle_driver(obj, channel, number):
    drivers = obj.animation_data_create().drivers
    if curve := drivers.find(channel[0], index=channel[1]):
        drivers.remove(curve)
    else:
        obj.driver_add(*channel).driver.expression = f"{value_of(channel, number)} + frame / 999"


@edit
def add_constraint(obj, channel, number):
    constraint = obj.constraints.new("LIMIT_LOCATION")
    constraint.use_min_z, constraint.min_z, constraint.enabled = True, 0.2, number % 3 > 0


@edit
def change_constraint(obj, channel, number):
    if constraint := pick(own_constraints(obj), number):
        if channel[1] == 0:
            constraint.name = f"Mine {number}"
        elif channel[1] == 1:
            constraint.enabled = not constraint.enabled
        else:
            obj.constraints.remove(constraint)


@edit
def add_modifier(obj, channel, number):
    obj.modifiers.new("Mine", "TRIANGULATE")


@edit
def set_parent(obj, channel, number):
    if obj.flotsam.role == "BODY":
        obj.parent = pick([None, *(o for o in artists() if o.flotsam.role == "NONE")], number)


@edit
def rename(obj, channel, number):
    pick(artists(), number).name = ("Crate", "Tank", "Other", "Zed")[channel[1] + number % 2]


@edit
def copy_object(obj, channel, number):
    if len(artists()) < 8:
        duplicate(obj)


@edit
def append_saved_self(obj, channel, number):
    """From a copy of the file as it is, baked or not."""
    if len(artists()) < 8 and not obj.parent:
        path, name = bpy.path.abspath("//copy.blend"), obj.name
        bpy.data.libraries.write(path, {obj})
        with bpy.data.libraries.load(path) as (_, wanted):
            wanted.objects = [name]
        bpy.context.scene.collection.objects.link(wanted.objects[0])


@edit
def go_to_frame(obj, channel, number):
    bpy.context.scene.frame_set(number - 1)


@edit
def save(obj, channel, number):
    bpy.ops.wm.save_mainfile()


@edit
def save_and_reopen(obj, channel, number):
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)


def start(folder):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    start_action(cube("Rig", (0, 0, 0), 1, "NONE"), ("color", 0), 0)
    domain, *_ = dam_break(frames=len(FRAMES))
    domain.flotsam.domain.spacing = 0.1
    for obj in bpy.data.objects:
        obj["mine"] = True
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(folder, "shot.blend")))


def apply(name, target, channel, number):
    bodies = [obj for obj in artists() if obj.flotsam.role == "BODY"]
    EDITS[name](
        pick([*bodies * 3, *(o for o in artists() if o.flotsam.role == "NONE")], target),
        channel,
        number,
    )
    bpy.context.view_layer.update()


def described(action):
    modifiers = {
        (each.data_path, each.array_index): len(each.modifiers) for each in curves_of(action)
    }
    return action and ("mine" in action and action.name, keys_of(action), modifiers)


def everything(animated):
    """A channel that was ever animated holds whatever was last played, so its value is left out."""
    found = {kind: len(getattr(bpy.data, kind)) for kind in ("objects", "node_groups")}
    found["actions"] = sorted(
        repr(sorted_deeply(described(a))) for a in bpy.data.actions if a.users
    )
    for obj in artists():
        animation = obj.animation_data_create()
        channels = ((path, index) for path in CHANNELS for index in range(3))
        found[obj.name] = {
            "values": [round(getattr(obj, p)[k], 5) for p, k in channels if (p, k) not in animated],
            "settings": (obj.rotation_mode, obj.hide_render, obj.display_type, obj.flotsam.role),
            "parent": obj.parent and obj.parent.name,
            "constraints": [(each.name, each.enabled) for each in obj.constraints],
            "modifiers": obj.modifiers.keys(),
            "drivers": [(d.data_path, d.mute, d.driver.expression) for d in animation.drivers],
            "action": described(animation.action),
            "tracks": [
                (track.name, track.is_solo, track.mute, [described(s.action) for s in track.strips])
                for track in animation.nla_tracks
            ],
        }
    return found


def sorted_deeply(description):
    return [sorted(each.items()) if isinstance(each, dict) else each for each in description]


def rigid_part(matrices):
    return np.concatenate(
        [
            matrices[:, :3, 3:],
            matrices[:, :3, :3] / np.linalg.norm(matrices[:, :3, :3], axis=1)[:, None],
        ],
        axis=2,
    )


channels = st.tuples(st.sampled_from(list(CHANNELS)), st.integers(0, 2))
steps = st.tuples(st.sampled_from([*EDITS, "set_key", "set_key"]), picks, channels, picks)
some_steps = st.lists(steps, min_size=2, max_size=6)


class Artist(RuleBasedStateMachine):
    counts = Counter()

    def __init__(self):
        super().__init__()
        self.folder, self.log = tempfile.TemporaryDirectory(), []
        self.is_baked, self.nodes_added = False, 0
        start(self.folder.name)

    @initialize(before=st.lists(steps, max_size=3), after=some_steps)
    def begin(self, before, after):
        self.work(before)
        self.bake_and_work(0, after)

    @rule(way=picks, after=st.lists(steps, max_size=3))
    def bake_and_work(self, way, after):
        self.bake(way)
        self.work(after)

    @rule(steps=some_steps)
    def work(self, steps):
        for step in steps:
            self.log.append(step)
            apply(*step)
            self.counts["edits on a bake"] += self.is_baked

    @precondition(lambda self: self.is_baked)
    @rule()
    def edit_the_waters_material(self):
        tree = tank().flotsam.domain.surface_object.active_material.node_tree
        tree.nodes.new("ShaderNodeTexChecker")
        self.nodes_added += 1

    def bake(self, way):
        try:
            bpy.ops.flotsam.bake() if way == 7 else bake_quickly()
        except RuntimeError as error:
            if "Traceback" in str(error):
                raise
            self.counts["refusals"] += 1
            return
        self.is_baked = True
        self.counts["bakes"] += 1
        cache, frame = cache_of(tank()), bpy.context.scene.frame_current
        tree = tank().flotsam.domain.surface_object.active_material.node_tree
        assert sum(node.type == "TEX_CHECKER" for node in tree.nodes) == self.nodes_added
        bodies = [obj for obj in artists() if obj.flotsam.role == "BODY"]
        moves = np.array([[*cache.moves(each).values()] for each in FRAMES])
        for obj in bodies:  # The cache may know it by an earlier name.
            played = poses(obj, FRAMES)
            solved = (rigid_part(each @ played[0]) for each in moves.swapaxes(0, 1))
            assert any(np.allclose(rigid_part(played), each, atol=1e-4) for each in solved)
        bpy.context.scene.frame_set(frame)

    @precondition(lambda self: self.is_baked)
    @rule()
    def free(self):
        bpy.ops.flotsam.free()
        self.is_baked = False
        self.counts["frees"] += 1

    def teardown(self):
        with self.folder, tempfile.TemporaryDirectory() as other:
            self.free()
            animated = {("color", 0)} | {step[2] for step in self.log if step[0] in ANIMATING}
            found = everything(animated)
            assert not list(Path(self.folder.name).rglob("*.ply"))
            start(other)
            for step in self.log:
                apply(*step)
            assert found == everything(animated)
        self.counts["sequences"] += 1


def test_the_artists_work_is_as_it_would_be_with_no_bake(blender, request):
    count = request.config.getoption("--sequences")
    options = {"database": None, "deadline": None, "suppress_health_check": list(HealthCheck)}
    limits = settings(max_examples=count, stateful_step_count=8, **options)
    run_state_machine_as_test(seed(12)(Artist), settings=limits)
    print(dict(Artist.counts))
    assert Artist.counts["bakes"] > max(count, 3 * Artist.counts["refusals"])
    assert Artist.counts["edits on a bake"] > 3 * count
