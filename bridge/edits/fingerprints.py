"""Fingerprints: what tells that a scene has been edited, taken without playing a frame.

A bake's fingerprints are checksums, which the .blend stores. They leave out the present value of
whatever is animated, all that a bake added, and names. They leave out settings at their defaults
too, so that a new setting makes no bake stale. Those of the other concerns are plain values.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from ...solver.definitions.arguments import arguments_of
from ...solver.scene import Scene
from ...solver.settings import WATER_COLOR, DomainSettings
from ..data.objects import Context, Object, is_source, with_role
from ..data.starts import record_of
from ..extract.forces import force_fields
from ..extract.joints import constraint_holders
from ..extract.members import color_beside, has_fill_level, is_own_liquid
from ..extract.tanks import may_act_on
from ..keys.reach import may_reach
from ..sea.reading import ocean_object
from ..settings.properties import SETTINGS
from .block_reader import checksum
from .blocks import described, of_ocean, reader_of
from .concerns import Concern, settings_for
from .present import present_object, rough_object

Fingerprints = list[tuple[str, Any]]  # Each has the name of a setting or of an object.

OF_OBJECTS = ("Ocean", "Follow")  # These are named after a setting, but describe its object.
_OF_BULLET = ("enabled", "time_scale", "substeps_per_frame", "solver_iterations")
_LIVE_KEYS = {each.setting for each in arguments_of(Scene).values() if each.is_live}


def fingerprints_of(context: Context, domain: Object, concern: Concern) -> Fingerprints:
    found = with_role(context, *SETTINGS)
    if concern.is_rough:
        depsgraph = context.evaluated_depsgraph_get()
        estimated = (obj for obj in found if obj.flotsam.role not in ("OUTFLOW", "ROPE"))
        objects = [(obj.name_full, rough_object(obj, concern, depsgraph)) for obj in estimated]
        return [*_of_scene(context, domain, [], concern), *objects]
    parts = [obj for obj in found if obj.flotsam.role != "DOMAIN"]
    holders = constraint_holders(context)
    members = list(dict.fromkeys([*parts, *force_fields(context), *holders]))
    if concern.is_present and len(found) > len(parts) + 1:  # There is another domain.
        members = [obj for obj in members if may_act_on(context, obj, domain)]
    values = list(_of_scene(context, domain, members, concern))
    world = context.scene.rigidbody_world
    if world and any(_depends_on_bullet(obj, holders) for obj in members):
        bullet = reader_of(context.scene, concern).values(world, _OF_BULLET)
        values.append(("Rigid Body World", list(bullet)))
    watched = dict.fromkeys([domain, *members])
    if not concern.is_present:
        objects = [(obj.name_full, described(obj, concern)) for obj in watched]
        labelled = [(label, (label, value)) for label, value in values]
        return [(name, checksum(value)) for name, value in labelled + objects]
    ends = (obj.flotsam.rope.end for obj in members if obj.flotsam.role == "ROPE")
    watched |= dict.fromkeys(filter(None, ends))
    return values + [(obj.name_full, present_object(obj, concern)) for obj in watched]


def _of_scene(
    context: Context, domain: Object, members: Sequence[Object], concern: Concern
) -> Iterator[tuple[str, Any]]:
    """Give the domain's settings, what they point to, and the scene's own, each with its label."""
    scene = context.scene
    own = domain.flotsam.domain
    sources = [obj for obj in members if is_source(obj)]
    if any(map(is_own_liquid, sources)) and not concern.is_present:
        sources = [obj for obj in sources if may_reach(obj, domain)]
    if not concern.is_rough:  # Rough fingerprints have the settings of every domain.
        yield from _of_settings(context, domain, sources, concern)
    reader = reader_of(scene, concern)
    units = scene.unit_settings
    is_followed = concern.is_live and not own.use_open_sea
    gravity = [] if is_followed else list(reader.values(scene, ["gravity", "use_gravity"]))
    gravity += reader.keys(each for each in reader.curves if each.data_path.endswith("gravity"))
    yield "Gravity", (*gravity, 1 if units.system == "NONE" else units.scale_length)
    yield "Frame Rate", (scene.render.fps, scene.render.fps_base)
    if any(map(is_own_liquid, sources)):
        color = color_beside(context, domain, sources)
        yield from [("Material", color)] if color != WATER_COLOR else ()
    if ocean := ocean_object(domain):
        yield "Ocean", of_ocean(ocean, concern)
    if own.use_open_sea and (followed := own.follow_object):
        yield "Follow", followed.session_uid if concern.is_present else described(followed, concern)
    if concern.is_present:
        yield "Start", own.start_mesh and own.start_mesh.session_uid
    elif start := record_of(domain):
        yield "Start", start["token"]
    if concern.is_live:
        yield "Live Particles", own.live_particles


def _of_settings(
    context: Context, domain: Object, sources: list[Object], concern: Concern
) -> list[tuple[str, Any]]:
    own = domain.flotsam.domain
    of_liquid = set(DomainSettings.of_liquid())
    left_out = set() if concern.is_present else {"frame_end"}  # Resume can move a bake's end.
    has_other_liquid = concern.revision > 1 and (own.use_open_sea or own.start_mesh)
    are_all_own = sources and all(map(is_own_liquid, sources))
    if are_all_own and not (has_other_liquid or has_fill_level(context, domain)):
        left_out |= of_liquid
    if concern.is_live:  # It settles at its start whether the liquids are alike.
        left_out |= _LIVE_KEYS - of_liquid if any(map(is_own_liquid, sources)) else _LIVE_KEYS
    names = [name for name in settings_for("DOMAIN", concern) if name not in left_out]
    _, *changed = reader_of(domain, concern).struct(own, names)
    return [(DomainSettings.declarations()[name][1].label, values) for name, values in changed]


def _depends_on_bullet(obj: Object, holders: list[Object]) -> bool:
    """Tell whether the settings of Blender's rigid body world can change what it does to a bake."""
    tie = obj.rigid_body_constraint if obj in holders else None
    is_moved = obj.rigid_body and obj.flotsam.role in ("OBSTACLE", "INFLOW", "OUTFLOW")
    return bool(is_moved or (tie and (tie.type == "MOTOR" or tie.use_breaking)))
