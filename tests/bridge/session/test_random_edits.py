"""Random edits give what they give with no bake, and the saved file plays after every step.

Among the edits come bakes, remeshes, stops, kills, starts, frees, saves and closings, in two tanks.
"""

import tempfile
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import bpy
import numpy as np
from flotsam import FlotsamError
from flotsam.bake.store.freeing import free_cache
from flotsam.bridge.data.objects import channels_of
from flotsam.bridge.keys.baked_keys import curves_of
from flotsam.bridge.session import jobs
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from props import (
    activate,
    bake_quickly,
    begun,
    cache_of,
    cube,
    dam_break,
    duplicate,
    keys_of,
    poses,
)
from render_node import RenderNode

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
SAVE, REOPEN = ((name, 0, ("color", 0), 0) for name in ("save", "save_and_reopen"))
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


def pond():
    """The second tank, which no edit touches."""
    return bpy.data.objects["Pond"]


def is_baked(domain):
    return bool(domain.flotsam.domain.bake_folder)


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
    cube("Pond Water", (5, 0, 0.1), (0.4, 0.4, 0.2), "LIQUID")
    cube("Pond Drain", (5, 0, 0.35), 0.05, "OUTFLOW")
    own = cube("Pond", (5, 0, 0.2), 0.4, "DOMAIN").flotsam.domain
    own.spacing, own.frame_end = 0.1, FRAMES[-1]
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


def state_of(domain):
    """What must stay as it is while the other tank is worked on."""
    own, is_pond = domain.flotsam.domain, domain == pond()
    shapes = [o for o in bpy.data.objects if o.name.startswith("Pond") == is_pond]
    files = sorted(Path(own.bake_folder).rglob("*.ply")) if own.bake_folder else []
    return own.bake_folder, own.baked_frames[:], files, {o.name: o.hide_render for o in shapes}


class Artist(RuleBasedStateMachine):
    counts = Counter()
    render_node = None

    def __init__(self):
        super().__init__()
        self.folder, self.log, self.nodes_added = tempfile.TemporaryDirectory(), [], 0
        self.has_closed_unsaved = False
        start(self.folder.name)
        self.note_saving()

    def note_saving(self):
        self.saved_log, self.saved_nodes = list(self.log), self.nodes_added
        self.saved_view = self.render_node.shown(bpy.data.filepath, FRAMES)
        assert len(self.saved_view) >= is_baked(tank()) + is_baked(pond())
        assert all(map(all, self.saved_view.values()))

    @invariant()
    def the_saved_file_plays(self):
        if self.saved_view:
            assert self.render_node.shown(bpy.data.filepath, FRAMES) == self.saved_view
            self.counts["saved files played"] += 1

    @contextmanager
    def working_on(self, domain, action):
        """A refusal is no fault, as an edit may have spoilt the scene."""
        other = tank() if domain == pond() else pond()
        before = state_of(other)
        activate(domain)
        try:
            yield
        except (RuntimeError, FlotsamError) as error:
            if "Traceback" in str(error):
                raise
            self.counts["refusals"] += 1
        else:
            self.counts[action] += 1
        assert state_of(other) == before
        self.the_saved_file_plays()

    @initialize(before=st.lists(steps, max_size=3), after=some_steps, is_saved=st.booleans())
    def begin(self, before, after, is_saved):
        self.work(before)
        self.bake_and_work(0, [SAVE] * is_saved + after)

    @rule(way=picks, after=st.lists(steps, max_size=3))
    def bake_and_work(self, way, after):
        self.bake(way)
        self.work(after)

    @rule(steps=some_steps)
    def work(self, steps):
        for step in steps:
            self.log.append(step)
            apply(*step)
            self.counts["edits on a bake"] += is_baked(tank())
            if step[0].startswith("save"):
                self.note_saving()

    @precondition(lambda self: is_baked(tank()))
    @rule()
    def edit_the_waters_material(self):
        tree = tank().flotsam.domain.surface_object.active_material.node_tree
        tree.nodes.new("ShaderNodeTexChecker")
        self.nodes_added += 1

    def bake(self, way):
        with self.working_on(tank(), "bakes"):
            bpy.ops.flotsam.bake() if way == 7 else bake_quickly()
            self.assert_plays_as_solved()

    def assert_plays_as_solved(self):
        cache, frame = cache_of(tank()), bpy.context.scene.frame_current
        tree = tank().flotsam.domain.surface_object.active_material.node_tree
        assert sum(node.type == "TEX_CHECKER" for node in tree.nodes) == self.nodes_added
        bodies = [obj for obj in artists() if obj.flotsam.role == "BODY"]
        frames = range(tank().flotsam.domain.frame_start, FRAMES.stop)
        moves = np.array([[*cache.moves(each).values()] for each in frames])
        moves = moves @ np.linalg.inv(moves[0]) if tank().flotsam.domain.start_mesh else moves
        for obj in bodies:  # The cache may know it by an earlier name.
            played = poses(obj, frames)
            solved = (rigid_part(each @ played[0]) for each in moves.swapaxes(0, 1))
            assert any(np.allclose(rigid_part(played), each, atol=1e-4) for each in solved)
        bpy.context.scene.frame_set(frame)

    @precondition(lambda self: is_baked(tank()))
    @rule(way=picks)
    def remesh(self, way):
        own = tank().flotsam.domain
        own.surface_smoothing = (own.surface_smoothing + 1) % 4
        with self.working_on(tank(), "remeshes"):
            begun(tank(), 1, jobs.remeshed).stop() if way % 3 == 1 else bpy.ops.flotsam.remesh()

    @rule(frames=st.integers(0, 4), is_killed=st.booleans(), goes_back=st.booleans())
    def cut_a_bake_short(self, frames, is_killed, goes_back):
        own = tank().flotsam.domain
        own.frame_end, earlier = 60, own.bake_folder
        with self.working_on(tank(), "kills" if is_killed else "stops"):
            bake = begun(tank(), frames)
            if is_killed:
                bake.run.worker.kill()
                with suppress(FlotsamError):
                    bake.wait()
            bpy.ops.flotsam.stop()
        own.frame_end = FRAMES[-1]
        if goes_back and "" != earlier != own.bake_folder and bake.run.done < len(bake.run.wanted):
            with self.working_on(tank(), "restores"):
                bpy.ops.flotsam.restore_bake()

    @precondition(lambda self: tank().flotsam.domain.baked_frames[1] >= 2)
    @rule(way=picks)
    def start_from_a_frame(self, way):
        had_first = 1 in cache_of(tank()).frames
        with self.working_on(tank(), "starts"):
            bpy.ops.flotsam.start_from_frame(frame=2)
            bpy.ops.flotsam.bake() if way == 7 else bake_quickly()
            self.assert_plays_as_solved()
            assert (tank().flotsam.domain.baked_frames[0] == 1) == had_first

    @rule(is_saved=st.booleans())
    def bake_or_free_the_pond(self, is_saved):
        with self.working_on(pond(), "in the other tank"):
            bpy.ops.flotsam.free(use_wait_for_save=True) if is_baked(pond()) else bake_quickly()
        self.work([SAVE] * is_saved)

    @rule()
    def close_without_saving(self):
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
        self.log, self.nodes_added = [*self.saved_log, REOPEN], self.saved_nodes
        self.has_closed_unsaved = True
        self.counts["closings"] += 1

    @precondition(lambda self: is_baked(tank()))
    @rule()
    def free(self):
        """As its button does."""
        with self.working_on(tank(), "frees"):
            bpy.ops.flotsam.free(use_wait_for_save=True)
        assert not is_baked(tank())

    def teardown(self):
        with self.folder, tempfile.TemporaryDirectory() as other:
            for domain in (tank(), pond()):
                activate(domain)
                bpy.ops.flotsam.free(use_wait_for_save=True)
                bpy.ops.flotsam.clear_start()
            bpy.ops.wm.save_mainfile()
            animated = {("color", 0)} | {step[2] for step in self.log if step[0] in ANIMATING}
            found = everything(animated)
            # A tank that was renamed, baked and never saved cannot know that bake as its own.
            for index in Path(self.folder.name).rglob("flotsam.json"):
                assert self.has_closed_unsaved
                free_cache(index.parent)
            assert not list(Path(self.folder.name).rglob("*.ply"))
            assert not list(Path(self.folder.name).rglob("*.archive"))
            start(other)
            for step in self.log:
                apply(*step)
            assert found == everything(animated)
        self.counts["sequences"] += 1


def take_every_step(artist):
    """Once in a fixed order, so that no kind of step is left to chance."""
    artist.begin([], [], is_saved=True)
    artist.remesh(0)
    artist.cut_a_bake_short(3, is_killed=False, goes_back=True)
    artist.bake_or_free_the_pond(is_saved=True)
    artist.cut_a_bake_short(3, is_killed=True, goes_back=False)
    artist.close_without_saving()
    artist.start_from_a_frame(0)
    artist.free()
    artist.teardown()


def test_the_artists_work_is_as_it_would_be_with_no_bake(blender, request):
    count = request.config.getoption("--sequences")
    options = {"database": None, "deadline": None, "suppress_health_check": list(HealthCheck)}
    phases = [Phase.generate]  # Shrinking would take hours of bakes.
    limits = settings(max_examples=count, stateful_step_count=8, phases=phases, **options)
    with RenderNode() as Artist.render_node:
        take_every_step(Artist())
        run_state_machine_as_test(seed(12)(Artist), settings=limits)
    counts = Artist.counts
    print(dict(counts))
    assert counts["bakes"] > max(count, 3 * counts["refusals"])
    assert counts["edits on a bake"] > 3 * count
    assert counts["saved files played"] > 3 * count
    kinds = ("remeshes", "stops", "kills", "starts", "in the other tank", "closings", "frees")
    assert all(counts[kind] for kind in kinds)
