"""Each object with a role, as the solver's part."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...solver.definitions.arrays import Floats, Ints
from ...solver.errors import FlotsamError
from ...solver.geometry.mesh import Mesh, transform
from ...solver.parts import pieces
from ...solver.scene import Body, Fluid, Guide, Inflow, Liquid, Obstacle, Outflow
from ..data.meshes import world_mesh
from ..data.motion import Riding, pose_in_metres
from ..data.objects import Context, Object, role_settings
from ..data.paths import Path
from ..data.recording import Recorder, by_frame, if_keyed
from ..data.structs import column
from ..settings.declared import as_typed, read_settings
from ..settings.properties import SETTINGS
from .bullet import watch_rigid_body
from .members import direction_of


class Reading(NamedTuple):
    """What is needed to watch one object while the frames are played."""

    recorder: Recorder
    metres: float
    shown: Floats | None  # (frames,) 0 where it is keyed out of the viewport
    carrier: Object | None

    @property
    def carrier_name(self) -> str:
        return self.carrier.name_full if self.carrier else ""

    def while_shown(self, values: list[Any]) -> Floats:
        return by_frame(list(np.multiply(values, 1 if self.shown is None else self.shown)))


def settings_of(obj: Object, metres: float) -> Any:
    try:
        return read_settings(SETTINGS[obj.flotsam.role], role_settings(obj), metres)
    except FlotsamError as error:
        raise FlotsamError(f'On "{obj.name_full}", {error}', obj.name_full) from None


def frames_followed(obj: Object, frames: range) -> int:
    is_steered = obj.flotsam.role == "BODY" and obj.flotsam.body.use_steering
    return len(frames) if is_steered else _frames_held(obj, frames)


def _frames_held(obj: Object, frames: range) -> int:
    role = obj.flotsam.role
    body = obj.flotsam.body
    if role == "BODY" and body.use_release:
        return int(np.clip(body.release_frame - frames.start + 1, 1, len(frames)))
    if role == "LIQUID":
        return min(1 + obj.flotsam.liquid.use_carried_velocity, len(frames))
    return 1 if role == "BODY" else len(frames)


def watch_part(obj: Object, mesh: Mesh, path: Path, reading: Reading) -> Callable[[], Any]:
    """Return a function that gives the object's part, once the recorder has played."""
    recorder, metres, *_ = reading
    name = obj.name_full
    role = obj.flotsam.role
    if role in ("BODY", "OBSTACLE"):
        return _watch_solid(obj, mesh, path, reading)
    settings = settings_of(obj, metres)
    if role == "LIQUID":
        fluid = _watch_fluid(obj, settings, recorder)
        return lambda: Liquid(name, mesh, settings.velocity, fluid())
    carrier = reading.carrier_name
    if role == "OUTFLOW":
        is_open = recorder.watch(obj, lambda: obj.flotsam.outflow.use_flow)
        return lambda: Outflow(
            name, mesh, reading.while_shown(is_open), path.poses, path.subframes, carrier
        )
    inflow = obj.flotsam.inflow
    direction = direction_of(obj)
    speeds = recorder.watch(obj, lambda: as_typed(inflow.speed * metres) * inflow.use_flow)
    fluid = _watch_fluid(obj, settings, recorder)
    return lambda: Inflow(
        name,
        mesh,
        reading.while_shown(speeds),
        direction,
        poses=path.poses,
        whitewater_amount=settings.whitewater_amount,
        subframes=path.subframes,
        carrier=carrier,
        fluid=fluid(),
    )


def carried(liquid: Liquid, paths: list[Path], parts: dict[str, Any], seconds: float) -> Liquid:
    """Add a carried velocity to a liquid: its own motion's, or the smallest surrounding solid's.

    `seconds` are simulated between the first two frames.
    """
    path = next(each for each in paths if each.obj.name_full == liquid.name)
    if not (path.obj.flotsam.liquid.use_carried_velocity and liquid.mesh.area):
        return liquid
    middle = liquid.mesh.bounds.mean(axis=0)
    solids = [each for each in (*parts["obstacles"], *parts["bodies"]) if each.mesh.area]
    around = [s for s in solids if (np.sign(s.mesh.bounds - middle) == [[-1], [1]]).all()]
    movers = [path, *sorted(around, key=lambda solid: np.ptp(solid.mesh.bounds, axis=0).prod())]
    for mover in movers:
        if mover.poses is not None and len(mover.poses) > 1:
            shares, poses = pieces(mover.poses, mover.subframes, 0)
            way = transform(poses[1] @ np.linalg.inv(poses[0]), middle) - middle
            added = way / (shares[1] * seconds)
        elif isinstance(mover, Body):
            added = mover.settings.velocity
        else:
            continue
        return replace(liquid, velocity=tuple(np.add(liquid.velocity, added).tolist()))
    return liquid


def present_fluid(own: Any) -> Fluid | None:
    """Read the Own Liquid in a Liquid's or an Inflow's settings, and ignore its keys."""
    if not own.use_own_liquid:
        return None
    return Fluid(own.density, np.array([own.viscosity]), own.surface_tension, np.array([own.color]))


def _watch_fluid(obj: Object, settings: Any, recorder: Recorder) -> Callable[[], Fluid | None]:
    if not settings.use_own_liquid:
        return lambda: None
    own = role_settings(obj)
    viscosities = recorder.watch(obj, lambda: as_typed(own.viscosity))
    colors = recorder.watch(obj, lambda: [as_typed(part) for part in own.color])
    density = settings.density
    tension = settings.surface_tension
    return lambda: Fluid(density, by_frame(viscosities), tension, by_frame(colors), own.look)


def _watch_solid(obj: Object, mesh: Mesh, path: Path, reading: Reading) -> Callable[[], Any]:
    recorder = reading.recorder
    own = role_settings(obj)
    settings = replace(settings_of(obj, reading.metres), use_collision=True)
    is_on = recorder.watch(obj, lambda: own.use_collision)
    rigid_body = watch_rigid_body(obj, recorder)
    if obj.flotsam.role == "BODY":
        loads = recorder.watch(obj, lambda: [as_typed(e) for e in (*own.thrust, *own.torque)])

    def make() -> Obstacle | Body:
        is_present = reading.while_shown(is_on)
        common = {"settings": settings, "is_present": is_present, "rigid_body": rigid_body()}
        if obj.flotsam.role == "OBSTACLE":
            return Obstacle(obj.name_full, **path.as_obstacle(), **common)
        held = _frames_held(obj, recorder.frames)
        return Body(
            obj.name_full,
            mesh,
            poses=path.poses.take(np.arange(held), axis=0, mode="clip"),
            subframes=path.subframes if held > 1 else None,
            loads=if_keyed(loads),
            course=path.poses if own.use_steering else None,
            **common,
        )

    return make


def watch_guide(context: Context, obj: Object, reading: Reading) -> Callable[[], Guide]:
    """Return a function that gives the guide in its first shape, once the recorder has played."""
    recorder, metres, *_ = reading
    own = obj.flotsam.guide
    settings = settings_of(obj, metres)
    depsgraph = context.evaluated_depsgraph_get()
    mesh = world_mesh(obj, depsgraph, metres)
    edges = None
    kind = settings.kind.replace("AUTO", "FILL")
    if settings.kind == "AUTO" and (obj.type == "CURVE" or (obj.type == "MESH" and not mesh.area)):
        mesh, edges = _wire(obj.evaluated_get(depsgraph), metres)
        kind = "FLOW"
    riding = Riding(reading.carrier, metres)
    poses = recorder.watch(obj, lambda: riding.relative(pose_in_metres(obj, metres)))
    strengths = recorder.watch(obj, lambda: as_typed(own.strength))
    speeds = recorder.watch(obj, lambda: as_typed(own.speed * metres))
    return lambda: Guide(
        obj.name_full,
        mesh,
        kind,
        settings.reach,
        reading.while_shown(strengths),
        by_frame(speeds),
        edges,
        by_frame(poses),
        reading.carrier_name,
    )


def _wire(evaluated: Object, metres: float) -> tuple[Mesh, Ints]:
    """Read a guide's points and edges. A curve with a bevel or a filling gives its bare line."""
    data = evaluated.to_mesh()
    made: list[Any] = []
    try:
        if data and data.polygons:
            made.append(bare := evaluated.original.data.copy())
            bare.dimensions = "3D"
            bare.bevel_mode = "ROUND"
            bare.bevel_depth = bare.extrude = 0
            made.append(bpy.data.objects.new(bare.name, bare))
            data = made[-1].to_mesh()
        vertices = column(data.vertices, "co", 3) if data else np.empty((0, 3))
        edges = column(data.edges, "vertices", 2, np.int32) if data else np.empty((0, 2), int)
    finally:
        evaluated.to_mesh_clear()
        bpy.data.batch_remove(made)
    world = transform(np.array(evaluated.matrix_world), vertices.astype(float)) * metres
    return Mesh(world, np.empty((0, 3), np.int32)), edges
