"""Reading Blender's scene into the solver's."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...solver.errors import FlotsamError, Problem, refuse
from ...solver.geometry.mesh import Mesh
from ...solver.model.checks import find_problems
from ...solver.scene import Body, Inflow, Liquid, Obstacle, Outflow, Scene
from ..data.objects import Context, Object, metres_per_unit
from ..data.recording import Path, Recorder, by_frame
from ..settings.declared import as_typed, read_settings
from ..settings.properties import SETTINGS
from . import cautions, forces
from .joints import constraint_holders, joint_of
from .members import GROUPS, PART_ROLES, carrier_of, direction_of, members, tank_of
from .sizing import check_size


class Extraction(NamedTuple):
    scene: Scene
    objects: list[Object]
    warnings: list[Problem]


def extract(
    context: Context, domain: Object, check_room: Callable[[Scene], None] = lambda _: None
) -> Extraction:
    """This changes the current frame. A refusal lists all the problems that were found."""
    context.scene.frame_set(domain.flotsam.domain.frame_start)
    outline, metres = _outline(context, domain), metres_per_unit(context)
    frames, problems = outline["settings"].frames, cautions.before_playing(context, domain)
    recorder = Recorder(context, frames or range(frames.start, frames.start + 1))
    own = members(context, domain, *PART_ROLES)
    meshes = _with_riders_joined(dict(own))
    try:
        check_size(domain, outline, meshes, metres, check_room)
    except FlotsamError as error:
        refuse(problems + error.problems)
    groups: dict[str, list[Callable[[], Any]]] = {name: [] for name in (*GROUPS.values(), "fields")}
    paths, joints = [], []
    for obj, mesh in meshes.items():
        try:
            paths.append(recorder.follow(obj, own[obj], _frames_followed(obj, recorder.frames)))
            groups[GROUPS[obj.flotsam.role]].append(_watch(obj, mesh, paths[-1], recorder, metres))
        except FlotsamError as error:
            problems += error.problems
    solids = [obj for obj in meshes if obj.flotsam.role in ("OBSTACLE", "BODY")]
    for holder in constraint_holders(context):
        try:
            joints.append(joint_of(context, holder, solids))
        except FlotsamError as error:
            problems += error.problems
    fields = filter(forces.is_supported, forces.force_fields(context))
    groups["fields"] = [forces.watch_field(obj, recorder, metres) for obj in fields]
    scales = recorder.watch(domain, lambda: as_typed(domain.flotsam.domain.time_scale))
    places = recorder.watch(domain, lambda: np.array(domain.matrix_world))
    faults = [problem for fault in recorder.play() for problem in fault.problems]
    problems += faults + cautions.after_playing(domain, paths, len(by_frame(places)) > 1)
    parts: dict[str, Any] = {name: tuple(make() for make in each) for name, each in groups.items()}
    try:
        scene = Scene(
            **outline,
            **parts,
            joints=tuple(filter(None, joints)),
            time_scales=by_frame(scales) if len(set(scales)) > 1 else None,
        )
    except FlotsamError as error:
        named = {problem.subject for problem in problems if problem.is_fatal}
        refuse(problems + [each for each in error.problems if each.subject not in named])
        raise
    problems += find_problems(scene)
    refuse(problems)
    return Extraction(scene, list(meshes), problems)


def outline_scene(context: Context, domain: Object) -> Scene:
    """The tank and the liquid as they are now, which is enough for estimates."""
    metres, meshes = metres_per_unit(context), members(context, domain, "LIQUID", "INFLOW")
    return Scene(
        liquids=tuple(
            Liquid(o.name_full, m) for o, m in meshes.items() if o.flotsam.role == "LIQUID"
        ),
        inflows=tuple(
            open_inflow(o, m, metres) for o, m in meshes.items() if o.flotsam.role == "INFLOW"
        ),
        **_outline(context, domain),
    )


def open_inflow(obj: Object, mesh: Mesh, metres: float) -> Inflow:
    """As it is now, and pouring."""
    speed = _settings(obj, metres).speed
    return Inflow(obj.name_full, mesh, np.array([speed]), direction_of(obj))


def _outline(context: Context, domain: Object) -> dict[str, Any]:
    scene, metres = context.scene, metres_per_unit(context)
    return {
        "tank": tank_of(domain, context.evaluated_depsgraph_get(), metres),
        "settings": _settings(domain, metres),
        "gravity": tuple(as_typed(part * metres * scene.use_gravity) for part in scene.gravity),
        "fps": scene.render.fps / as_typed(scene.render.fps_base),
    }


def _settings(obj: Object, metres: float) -> Any:
    role, name = obj.flotsam.role, obj.name_full
    try:
        return read_settings(SETTINGS[role], getattr(obj.flotsam, role.lower()), metres)
    except FlotsamError as error:
        raise FlotsamError(f'On "{name}", {error}', name) from None


def _with_riders_joined(meshes: dict[Object, Mesh]) -> dict[Object, Mesh]:
    """An obstacle that is a body's child becomes a part of that body."""
    for obj in list(meshes):
        if obj.flotsam.role == "OBSTACLE" and (body := carrier_of(obj)):
            rider = meshes.pop(obj)
            if body in meshes:
                meshes[body] = Mesh.joined([meshes[body], rider])
    return meshes


def _frames_followed(obj: Object, frames: range) -> int:
    body = obj.flotsam.body
    if obj.flotsam.role == "BODY" and body.use_release:
        return int(np.clip(body.release_frame - frames.start + 1, 1, len(frames)))
    return 1 if obj.flotsam.role in ("BODY", "LIQUID") else len(frames)


def _watch(
    obj: Object, mesh: Mesh, path: Path, recorder: Recorder, metres: float
) -> Callable[[], Any]:
    """What will give the object's part, once the recorder has played."""
    name, role, settings = obj.name_full, obj.flotsam.role, _settings(obj, metres)
    if role == "LIQUID":
        return lambda: Liquid(name, mesh, settings.velocity)
    if role == "BODY":
        held = np.arange(_frames_followed(obj, recorder.frames))
        return lambda: Body(name, mesh, settings, path.poses.take(held, axis=0, mode="clip"))
    if role == "OBSTACLE":
        return lambda: Obstacle(name, mesh, settings, *_poses_or_shapes(path))
    if role == "OUTFLOW":
        is_open = recorder.watch(obj, lambda: obj.flotsam.outflow.use_flow)
        return lambda: Outflow(name, mesh, by_frame(is_open), path.poses)
    inflow, direction = obj.flotsam.inflow, direction_of(obj)
    speeds = recorder.watch(obj, lambda: as_typed(inflow.speed * metres) * inflow.use_flow)
    return lambda: Inflow(
        name, mesh, by_frame(speeds), direction, path.poses, settings.whitewater_amount
    )


def _poses_or_shapes(path: Path) -> tuple[Any, Any]:
    return (path.poses, None) if path.deforms_on is None else (None, path.shapes)
