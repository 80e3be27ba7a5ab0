"""Reading Blender's scene into the solver's."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.errors import FlotsamError, Problem, refuse
from ...solver.geometry.mesh import Mesh
from ...solver.model.checks import find_problems
from ...solver.scene import Scene
from ..data.objects import Context, Object, is_source, metres_per_unit, with_role
from ..data.recording import Recorder, if_keyed
from ..keys.reach import can_travel
from ..sea.reading import sea_cautions, tank_at_followed, watch_sea
from ..settings.declared import as_typed
from . import cautions, forces
from .joints import constraint_holders, rope_of, watch_joint
from .members import GROUPS, PART_ROLES, carrier_of, color_beside, members
from .outline import check_size, gravity_of, outline_of, scene_of
from .parts import Reading, carried, frames_followed, watch_guide, watch_part
from .tanks import Neighbours, own_problems, rides_elsewhere

_STRAY = 0.25  # A solid may be this many spacings off its path between two samples.
_SPACINGS_ACROSS = 100  # Until the spacing is picked, the tank counts as so many across.


class Extraction(NamedTuple):
    scene: Scene
    objects: list[Object]
    warnings: list[Problem]


def extract(
    context: Context,
    domain: Object,
    check_room: Callable[[Scene], None] = lambda _: None,
    shown: dict[Object, Floats] | None = None,
    is_present: bool = False,
) -> Extraction:
    """Read a domain's scene, or refuse it with all its problems. This changes the current frame.

    `shown` has, for each object that is keyed out of the viewport, the frames that it is in.
    With `is_present` no frame is played, and all stays throughout as it is now.
    """
    shown = shown or {}
    if not is_present:
        context.scene.frame_set(domain.flotsam.domain.frame_start)
    outline = outline_of(context, domain)
    metres = metres_per_unit(context)
    if is_present:
        outline |= {"tank": tank_at_followed(domain, outline["tank"], metres), "is_one_frame": True}
    frames = outline["settings"].frames
    neighbours = Neighbours(context, domain)
    problems = own_problems(context, domain, cautions.before_playing(context, domain))
    first_only = range(frames.start, frames.start + 1)
    recorder = Recorder(context, frames if frames and not is_present else first_only)
    own = members(context, domain, *PART_ROLES)
    meshes = _with_riders_joined(dict(own))
    try:
        check_size(domain, outline, meshes, metres, check_room)
    except FlotsamError as error:
        refuse(problems + error.problems)
    groups: dict[str, list[Any]] = {name: [] for name in (*GROUPS.values(), "fields", "guides")}
    paths = []
    joints = []
    ropes = []

    def reading(obj: Object) -> Reading:
        return Reading(recorder, metres, shown.get(obj), _carrier(obj, meshes))

    for obj, mesh in meshes.items():
        try:
            count = frames_followed(obj, recorder.frames)
            paths.append(recorder.follow(obj, own[obj], count, _carrier(obj, meshes)))
            groups[GROUPS[obj.flotsam.role]].append(watch_part(obj, mesh, paths[-1], reading(obj)))
        except FlotsamError as error:
            problems += error.problems
    solids = [obj for obj in meshes if obj.flotsam.role in ("OBSTACLE", "BODY")]
    for holder in constraint_holders(context):
        try:
            joints.append(watch_joint(context, holder, solids, recorder))
        except FlotsamError as error:
            problems += error.problems
    for rope in with_role(context, "ROPE"):
        try:
            ropes.append(rope_of(rope, solids, metres))
        except FlotsamError as error:
            problems += own_problems(context, domain, error.problems)
    for obj in filter(forces.is_supported, forces.force_fields(context)):
        if not rides_elsewhere(context, obj, meshes):
            groups["fields"].append(forces.watch_field(obj, reading(obj)))
    for obj in with_role(context, "GUIDE"):
        if not rides_elsewhere(context, obj, meshes):
            groups["guides"].append(watch_guide(context, obj, reading(obj)))
    sea = watch_sea(context, domain, recorder, [e for e in solids if e.flotsam.role == "BODY"])
    scales = recorder.watch(domain, lambda: as_typed(domain.flotsam.domain.time_scale))
    viscosities = recorder.watch(domain, lambda: as_typed(domain.flotsam.domain.viscosity))
    places = recorder.watch(domain, lambda: np.array(domain.matrix_world))
    gravities = recorder.watch(context.scene, lambda: gravity_of(context))
    problems += [problem for fault in recorder.play() for problem in fault.problems]
    spacing = outline["settings"].spacing or outline["tank"].size.max() / _SPACINGS_ACROSS
    recorder.refine(_STRAY * spacing)
    leaves_tank = if_keyed(places) is not None and not can_travel(domain)
    problems += own_problems(context, domain, cautions.after_playing(domain, paths, leaves_tank))
    parts: dict[str, Any] = {name: tuple(make() for make in each) for name, each in groups.items()}
    first_interval = float(np.mean(scales[:2])) / outline["fps"]
    parts["liquids"] = tuple(carried(e, paths, parts, first_interval) for e in parts["liquids"])
    parts["guides"] = neighbours.own_guides(parts["guides"])
    parts["fields"] = neighbours.own_fields(parts["fields"])
    try:
        scene = scene_of(
            domain,
            **outline | sea(),
            **parts,
            joints=tuple(filter(None, (*(make() for make in joints if make), *ropes))),
            gravities=if_keyed(gravities),
            time_scales=if_keyed(scales),
            viscosities=if_keyed(viscosities),
            color=color_beside(context, domain, filter(is_source, meshes)),
        )
    except FlotsamError as error:
        named = {problem.subject for problem in problems if problem.is_fatal}
        refuse(problems + [each for each in error.problems if each.subject not in named])
        raise
    problems += own_problems(context, domain, find_problems(scene))
    refuse(problems)
    problems += sea_cautions(context, domain, scene)
    return Extraction(scene, list(meshes), problems)


def rigging(context: Context) -> list[Object]:
    """List the objects that are no parts of a scene, but whose places or values a bake reads.

    Artists often hide these, and Blender does not evaluate what is hidden. So they must be
    revealed while the scene is read.
    """
    ropes = with_role(context, "ROPE")
    ends = [rope.flotsam.rope.end for rope in ropes if rope.flotsam.rope.end]
    others = [*constraint_holders(context), *forces.force_fields(context)]
    return list(dict.fromkeys([*ropes, *ends, *others, *with_role(context, "DOMAIN")]))


def _carrier(obj: Object, members: Collection[Object]) -> Object | None:
    """Return the body that an inflow, an outflow or a field follows."""
    body = carrier_of(obj) if obj.flotsam.role not in ("BODY", "LIQUID") else None
    return body if body in members else None


def _with_riders_joined(meshes: dict[Object, Mesh]) -> dict[Object, Mesh]:
    """Join each obstacle that is a body's child to that body's mesh."""
    for obj in list(meshes):
        if obj.flotsam.role == "OBSTACLE" and (body := carrier_of(obj)):
            rider = meshes.pop(obj)
            if body in meshes and obj.flotsam.obstacle.use_collision:
                meshes[body] = Mesh.joined([meshes[body], rider])
    return meshes
