"""All that a bake takes from Blender, read at one moment, from the scene as the artist left it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...bake.store.changes import out_of_reach
from ...solver.definitions.arrays import Floats
from ...solver.errors import FlotsamError, Problem
from ...solver.scene import Scene
from ..data.objects import (
    Context,
    Object,
    require_editable,
    revealed,
    temporarily,
    warning,
    with_role,
)
from ..data.recording import played
from ..display import playback
from ..edits.concerns import BAKE
from ..edits.fingerprints import Fingerprints, fingerprints_of
from ..extract.extraction import extract, rigging
from ..extract.forces import force_fields
from ..extract.joints import constraint_holders
from ..extract.members import PART_ROLES
from ..keys import originals
from ..keys.animation import curves_on
from ..keys.rigs import Rig, capture_rigs
from ..keys.unkeyed import timeline_kept
from ..sea.reading import oceans_paused, sea_objects
from . import paths
from .camera import camera_for_bake


class Snapshot(NamedTuple):
    scene: Scene
    rigs: list[Rig]
    hidden: list[int]  # the session_uid of each shape that stands for liquid
    fingerprints: Fingerprints
    outside: list[str]  # the names of the objects that never reach the tank
    warnings: list[Problem]


def take_snapshot(
    context: Context, domain: Object, check_room: Callable[[Scene], None] = lambda _: None
) -> Snapshot:
    """Read the scene and leave it as it was. A refusal lists all that is wrong with it.

    `check_room` may refuse the scene, and sees its first frame before the others are played.
    """
    objects = [domain, *with_role(context, *PART_ROLES)]
    bullets = [obj.rigid_body for obj in with_role(context, "BODY") if obj.rigid_body]
    changed = {*objects, *originals.changed_by(paths.bake_name(domain))}  # Some may have no role.
    warnings: list[Problem] = []
    render = context.scene.render
    frames = range(domain.flotsam.domain.frame_start, domain.flotsam.domain.frame_end + 1)
    guides = with_role(context, "GUIDE")
    watched = list(dict.fromkeys(objects + rigging(context) + guides))
    layer = context.view_layer.objects
    try:
        require_editable(domain, "Domain")
        with (
            timeline_kept(context),
            temporarily([render], "frame_map_new", render.frame_map_old),  # Playback stretches it.
            originals.unbaked(list(changed)),
            _kept_in_view(context, watched, frames) as shown,
            revealed(context, watched + [e for e in sea_objects(domain) if e.name in layer]),
            oceans_paused(domain),
            temporarily(playback.outputs(domain), "hide_viewport", True),
            temporarily(bullets, "kinematic", True),
        ):
            scene, members, warnings = extract(context, domain, check_room, shown)
            check_room(scene)
            bodies = [obj for obj in members if obj.flotsam.role == "BODY"]
            rigs = capture_rigs(context, bodies, scene.settings.frames)
        camera, remarks = camera_for_bake(context, domain, scene.settings.frames)
        scene = replace(scene, camera=camera) if camera else scene
        warnings += remarks
    except FlotsamError as error:
        error.problems += warnings
        raise
    if render.frame_map_new > render.frame_map_old:
        cure = "for smooth slow motion, use its Time Scale"
        fault = f"shows its frames more than once under Time Stretching; {cure}"
        warnings.append(warning(domain, fault))
    shapes = [obj for obj in members if obj.flotsam.role in ("LIQUID", "INFLOW", "OUTFLOW")]
    inside = {each.name for each in scene.guides} | {each.name for each in scene.joints}
    inside |= {obj.name_full for obj in members} | {each.name for each in scene.fields}
    inside -= out_of_reach(scene)
    ties = (*with_role(context, "ROPE"), *constraint_holders(context))
    others = (*objects[1:], *guides, *ties, *force_fields(context))
    outside = [obj.name_full for obj in others if obj.name_full not in inside]
    is_alone = len(with_role(context, "DOMAIN")) == 1  # Another tank's shapes are for it to hide.
    hidden = [obj.session_uid for obj in shapes + guides if is_alone or obj.name_full in inside]
    return Snapshot(scene, rigs, hidden, fingerprints_of(context, domain, BAKE), outside, warnings)


@contextmanager
def _kept_in_view(
    context: Context, objects: list[Object], frames: range
) -> Iterator[dict[Object, Floats]]:
    """Mute the keys that hide objects, because Blender does not evaluate a hidden one.

    Yield, for each object that has such keys, 1 or 0 by frame for whether it shows.
    """
    curves = {obj: [c for c in curves_on(obj, "hide_viewport") if not c.mute] for obj in objects}
    keyed = [obj for obj in objects if curves[obj] and frames]
    to_play = frames if keyed else range(0)
    shown = [[not obj.hide_viewport for obj in keyed] for _ in played(context, to_play)]
    with temporarily([curve for obj in keyed for curve in curves[obj]], "mute", True):
        yield dict(zip(keyed, np.array(shown, float).T, strict=True))
