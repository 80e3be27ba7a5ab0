"""A baked frame as the start of another scene."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...solver.definitions.arrays import Floats, Ints
from ...solver.geometry.mesh import transform
from ...solver.geometry.rotations import move_between
from ...solver.geometry.shapes import box
from ...solver.model.containers import is_hollow
from ...solver.parts import on_frame
from ...solver.scene import Body, DiffuseParticles, Fluid, Inflow, Joint, Liquid, Scene, Start, Tank
from ..cache import Cache
from ..formats.files import DamagedError
from .moving import moved_rigidly

_SLIDING = ("SLIDER", "MOTOR", "GENERIC")  # Joints whose ends may lie apart.


@dataclass(frozen=True, eq=False)
class Moment:
    """A frame's liquid, and what it says of the parts, by their names. All but `start` is JSON."""

    start: Start
    # Each source has the values of its own `Fluid`, or None. `start.source` counts in this order.
    sources: dict[str, list[Any] | None]
    poured: dict[str, float]  # for each `Inflow`
    bodies: dict[str, list[Any]]  # the `start_pose` and `start_velocity` of those that have moved
    hollow: dict[str, bool]  # whether each solid has liquid within it
    # A joint on an animated solid has its poses along both solids' own axes, and its reach.
    joints: dict[str, list[Any]]
    # Some points of the tank and of each still part tell how the set-up has been moved since.
    landmarks: dict[str, list[Any]] = field(default_factory=dict)

    @property
    def parts(self) -> dict[str, dict[str, Any]]:
        return {name: each for name, each in vars(self).items() if name != "start"}

    def renamed(self, names: dict[str, str]) -> "Moment":
        """Rename its parts, given the new names by the old. A sea is named after its tank."""
        names = {f"{old} Sea": f"{new} Sea" for old, new in names.items()} | names
        parts: dict[str, Any] = {
            group: {names.get(name, name): value for name, value in each.items()}
            for group, each in self.parts.items()
        }
        return replace(self, **parts)

    def moved(self, move: Floats, joints: Iterable[Joint]) -> "Moment":
        """Follow a rigid move (4, 4) of the whole set-up, which has these joints."""
        bodies = {}
        for name, (pose, velocity) in self.bodies.items():
            turned = np.reshape(velocity, (2, 3)) @ move[:3, :3].T
            bodies[name] = [(move @ pose).tolist(), turned.ravel().tolist()]
        tied = dict(self.joints)
        for joint in (each for each in joints if each.name in tied):
            places, reach = tied[joint.name]
            ends = zip((joint.first, joint.second), places, strict=True)
            # A place on a solid is along that one's own axes, and so has moved with it.
            tied[joint.name] = [[at if end else (move @ at).tolist() for end, at in ends], reach]
        return replace(self, start=moved_rigidly(self.start, move), bodies=bodies, joints=tied)


def moment_of(job: Scene, cache: Cache, frame: int) -> Moment:
    """Read a frame as a start. The cache must have all the frames before it too."""
    first = job.settings.frame_start
    index = frame - first
    points = cache.particles(frame)
    stats = cache.stats(frame)
    place = np.array([stats["patch_x"], stats["patch_y"], 0]) if "patch_x" in stats else None
    steps = int(sum(cache.stats(k)["steps"] for k in range(first, frame + 1)))
    is_blended = job.settings.color_mixing or any(len(each.colors) > 1 for each in job.fluids)
    # A bake that was begun without the sources has lost them, even if later frames have some.
    knows_sources = "tracers" in job.features or not cache.lacks_sources(first)
    start = Start(
        job.spacing,
        points.position,
        points.velocity,
        points.id,
        points.source if knows_sources else None,
        points.color if is_blended else None,
        points.age,
        points.rest_position,
        float(job.clock[index]),
        steps + (job.start.steps if job.start else 0),
        int(stats["removed"]),
        None if place is None else tuple(transform(job.tank.pose, place).tolist()),
        # A camera has left some out. The worker finds all of it in the frames before the start.
        None if job.camera else whitewater_of(job, cache, frame),
    )
    rolled = job.pre_roll_frames * job.pre_roll_interval
    poured = {
        each.name: each.poured
        + float(each.speeds[0]) * rolled
        + float(each.speeds.take(np.arange(index), mode="clip") @ job.intervals[:index])
        for each in job.inflows
    }
    bodies = {each.name: _motion_of(each, job, cache, frame) for each in job.bodies}
    sources = {e.name: _values_of(e.fluid, index) if e.fluid else None for e in job.sources}
    moved = {name: each for name, each in bodies.items() if each}
    hollow = {name: is_hollow(each, job) for name, each in _solids(job).items()}
    animated = {n for n, e in _solids(job).items() if _is_animated(e)}
    joints = {
        each.name: [(np.linalg.inv(_origins(job, each)) @ each.places).tolist(), each.reach]
        for each in job.joints
        if {each.first, each.second} & animated
    }
    return Moment(start, sources, poured, moved, hollow, joints)


def started(scene: Scene, moment: Moment) -> Scene:
    """Make a scene go on from the moment. Liquids that have been added since are filled too."""
    own = [each for each in scene.liquids if not each.is_in_start]
    there = {each.name for each in own} | {each.name for each in scene.inflows}
    liquids = [replace(each, is_in_start=each.name in moment.sources) for each in own]
    liquids += [each for each in placeholder_liquids(scene.tank, moment) if each.name not in there]
    start = _among(moment, [*liquids, *scene.inflows])
    bodies = {each.name: _resumed(each, moment) for each in scene.bodies}
    joints = (_anchored(each, scene, moment) for each in scene.joints)
    return replace(
        scene,
        start=start,
        liquids=tuple(liquids),
        inflows=tuple(replace(e, poured=moment.poured.get(e.name, 0.0)) for e in scene.inflows),
        obstacles=tuple(_resumed(each, moment) for each in scene.obstacles),
        bodies=tuple(bodies.values()),
        joints=tuple(each for each in joints if not _has_broken(each, bodies, start.spacing)),
    )


def placeholder_liquids(tank: Tank, moment: Moment) -> list[Liquid]:
    """Make a tiny Liquid for each source, so that its particles stay if the source is deleted."""
    speck = box(-tank.size / 100, tank.size / 100).transformed(tank.pose)
    return [
        Liquid(name, speck, fluid=Fluid(*values) if values else None, is_in_start=True)
        for name, values in moment.sources.items()
    ]


def _among(moment: Moment, sources: list[Liquid | Inflow]) -> Start:
    """Return the start with its `source` counted in these, and any colour that they now give."""
    start = moment.start
    names = [each.name for each in sources]
    places = np.array([names.index(name) for name in moment.sources])
    fluids = [sources[place].fluid for place in places]
    rows = start.source
    if rows is None:  # All was the domain's liquid, and it stays that while a source gives it.
        plain = next((row for row, fluid in enumerate(fluids) if not fluid), 0)
        rows = np.full(len(start.position), plain)
    return replace(start, source=places[rows], color=_recoloured(moment, rows, fluids))


def _recoloured(moment: Moment, rows: Ints, fluids: list[Fluid | None]) -> Floats | None:
    """Return the particles' colours. Each keeps its blend, unless its source has a new colour."""
    if moment.start.color is None:
        return None
    color = moment.start.color.copy()
    for row, (values, fluid) in enumerate(zip(moment.sources.values(), fluids, strict=True)):
        if fluid and len(fluid.colors) == 1:
            earlier = Fluid(*values).colors if values else np.inf
            if not np.allclose(earlier, fluid.colors, atol=1e-4):
                color[rows == row] = fluid.colors[0]
    return color


def whitewater_of(job: Scene, cache: Cache, frame: int) -> DiffuseParticles | None:
    """Read a frame's whitewater for a start. Return None if it is off, or the frame lacks it."""
    with suppress(DamagedError):
        if "whitewater" in cache.layers:
            points = cache.whitewater(frame)
            foam = np.zeros_like(points.size) if points.foam is None else points.foam
            columns = points.position, points.velocity, points.kind, points.life, points.size
            return DiffuseParticles(*columns, foam, job.settings.whitewater_amounts)
    return None


def _values_of(fluid: Fluid, index: int) -> list[Any]:
    viscosity = on_frame(fluid.viscosities, index).tolist()
    color = on_frame(fluid.colors, index).tolist()
    return [fluid.density, [viscosity], fluid.surface_tension, [color], fluid.look]


def _solids(scene: Scene) -> dict[str, Any]:
    return {each.name: each for group in (scene.obstacles, scene.bodies) for each in group}


def _is_animated(solid: Any) -> bool:
    is_steered = isinstance(solid, Body) and solid.course is not None
    return is_steered or (solid.poses is not None and len(solid.poses) > 1)


def _origins(scene: Scene, joint: Joint) -> Floats:
    """Return the first poses (2, 4, 4) of a joint's two solids."""
    poses = (getattr(_solids(scene).get(e), "poses", None) for e in (joint.first, joint.second))
    return np.array([np.eye(4) if each is None else each[0] for each in poses])


def _resumed(solid: Any, moment: Moment) -> Any:
    """Give a solid its motion. A vessel is told that it is one, as Auto can no longer see that."""
    if moment.hollow.get(solid.name) and solid.settings.inside == "AUTO":
        solid = replace(solid, settings=replace(solid.settings, inside="CONTAINER"))
    if isinstance(solid, Body) and (motion := moment.bodies.get(solid.name)):
        solid = replace(solid, start_pose=np.array(motion[0]), start_velocity=np.array(motion[1]))
    return solid


def _anchored(joint: Joint, scene: Scene, moment: Moment) -> Joint:
    """Keep a joint's ends on its solids, which may have been animated away from where it is."""
    if joint.name not in moment.joints:
        return joint
    local, reach = moment.joints[joint.name]
    first, second = _origins(scene, joint) @ np.array(local)
    length = max(joint.length, reach) if joint.kind == "ROPE" else joint.length
    return replace(joint, pose=first, second_pose=second, length=length)


def _motion_of(body: Body, job: Scene, cache: Cache, frame: int) -> list[Any]:
    """Return a body's pose and a velocity from the frames round it, unless it is held or still."""
    poses = np.eye(4)[None] if body.poses is None else body.poses
    first = job.settings.frame_start
    move = cache.moves(frame)[body.name]
    is_held = len(poses) > 1 and frame - first < len(poses)
    if is_held or np.abs(move - np.eye(4)).max() < 1e-9:
        return []
    before, after = max(frame - 1, first), frame + cache.has_record(frame + 1)
    ends = (cache.moves(each)[body.name] @ poses[0] for each in (before, after))
    seconds = on_frame(job.clock, after - first) - on_frame(job.clock, before - first)
    return [(move @ poses[0]).tolist(), (move_between(*ends) / (seconds or 1)).tolist()]


def _has_broken(joint: Joint, bodies: dict[str, Body], spacing: float) -> bool:
    """Tell from how far apart its ends lie whether a joint has broken. No cache records that."""
    if joint.breaking_force == np.inf or not {joint.first, joint.second} & bodies.keys():
        return False
    ends = (joint.first, joint.second)
    moves = (bodies[end].start_move if end in bodies else np.eye(4) for end in ends)
    first, second = (move @ place for move, place in zip(moves, joint.places, strict=True))
    gap = (np.linalg.inv(first) @ second)[:3, 3]
    if joint.kind == "SPRING":
        return bool(joint.spring[0] * (np.linalg.norm(gap) - joint.reach) > joint.breaking_force)
    if joint.kind in _SLIDING:
        return joint.kind == "SLIDER" and bool(np.linalg.norm(gap[1:]) > spacing)
    return bool(np.linalg.norm(gap) > 1.05 * joint.reach + spacing)
