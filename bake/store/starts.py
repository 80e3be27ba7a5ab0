"""A baked frame as the start of another scene."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...solver.geometry.mesh import transform
from ...solver.geometry.rotations import move_between
from ...solver.parts import on_frame
from ...solver.scene import Body, Joint, Scene, Start
from ..cache import Cache

_SLIDING = ("SLIDER", "MOTOR", "GENERIC")  # Joints whose ends may lie apart.


@dataclass(frozen=True, eq=False)
class Moment:
    """A frame's liquid, and what it says of the parts, by their names."""

    start: Start
    sources: list[str]  # which `start.source` counts in
    poured: dict[str, float]  # for each `Inflow`
    bodies: dict[str, list[Any]]  # the `start_pose` and `start_velocity` of those that have moved

    def renamed(self, names: dict[str, str]) -> "Moment":
        """From the old names to the new. A sea is named after its tank."""
        names = {f"{old} Sea": f"{new} Sea" for old, new in names.items()} | names
        return Moment(
            self.start,
            [names.get(each, each) for each in self.sources],
            {names.get(name, name): each for name, each in self.poured.items()},
            {names.get(name, name): each for name, each in self.bodies.items()},
        )


def moment_of(job: Scene, cache: Cache, frame: int) -> Moment:
    """Of a frame that the cache has, with all before it."""
    first, points, stats = job.settings.frame_start, cache.particles(frame), cache.stats(frame)
    index, patch = frame - first, None
    if "patch_x" in stats:
        patch = tuple(
            transform(job.tank.pose, np.array([stats["patch_x"], stats["patch_y"], 0])).tolist()
        )
    is_blended = job.settings.color_mixing or any(len(each.colors) > 1 for each in job.fluids)
    start = Start(
        job.spacing,
        points.position,
        points.velocity,
        points.id,
        points.source,
        points.color if is_blended else None,
        points.age,
        points.rest_position,
        float(job.clock[index]),
        int(sum(cache.stats(k)["steps"] for k in range(first, frame + 1))) + _steps_before(job),
        int(stats["removed"]),
        patch,
    )
    rolled = job.pre_roll_frames * job.pre_roll_interval
    poured = {
        each.name: each.poured
        + float(each.speeds[0]) * rolled
        + float(each.speeds.take(np.arange(index), mode="clip") @ job.intervals[:index])
        for each in job.inflows
    }
    bodies = {each.name: _motion_of(each, job, cache, frame) for each in job.bodies}
    sources = [each.name for each in job.sources]
    return Moment(start, sources, poured, {name: each for name, each in bodies.items() if each})


def started(scene: Scene, moment: Moment) -> Scene:
    """It goes on from the moment. Liquids that have been added since are filled as well."""
    names, start = [each.name for each in scene.sources], moment.start
    if scene.is_traced:
        places = [names.index(each) if each in names else -1 for each in moment.sources]
        known = next((each for each in places if each >= 0), 0)
        places = [known if each < 0 else each for each in places]
        rows = np.zeros(len(start.position), int) if start.source is None else start.source
        start = replace(start, source=np.take(places, rows))
    bodies = {
        each.name: replace(each, start_pose=motion[0], start_velocity=motion[1])
        if (motion := moment.bodies.get(each.name))
        else each
        for each in scene.bodies
    }
    return replace(
        scene,
        start=start,
        liquids=tuple(replace(e, is_in_start=e.name in moment.sources) for e in scene.liquids),
        inflows=tuple(replace(e, poured=moment.poured.get(e.name, 0.0)) for e in scene.inflows),
        bodies=tuple(bodies.values()),
        joints=tuple(each for each in scene.joints if not _has_broken(each, bodies, start.spacing)),
    )


def _steps_before(job: Scene) -> int:
    return job.start.steps if job.start else 0


def _motion_of(body: Body, job: Scene, cache: Cache, frame: int) -> list[Any]:
    """Nothing for one that is still held, or has not moved. A cache has no body's velocity."""
    poses, first = np.eye(4)[None] if body.poses is None else body.poses, job.settings.frame_start
    move = cache.moves(frame)[body.name]
    is_held = len(poses) > 1 and frame - first < len(poses)
    if is_held or np.abs(move - np.eye(4)).max() < 1e-9:
        return []
    before, after = max(frame - 1, first), frame + cache.has_record(frame + 1)
    ends = (cache.moves(each)[body.name] @ poses[0] for each in (before, after))
    seconds = on_frame(job.clock, after - first) - on_frame(job.clock, before - first)
    return [(move @ poses[0]).tolist(), (move_between(*ends) / (seconds or 1)).tolist()]


def _has_broken(joint: Joint, bodies: dict[str, Body], spacing: float) -> bool:
    """Going by how far apart its ends lie."""
    if joint.breaking_force == np.inf or not {joint.first, joint.second} & bodies.keys():
        return False
    moves = (
        bodies[e].start_move if e in bodies else np.eye(4) for e in (joint.first, joint.second)
    )
    first, second = (move @ place for move, place in zip(moves, joint.places, strict=True))
    gap = (np.linalg.inv(first) @ second)[:3, 3]
    if joint.kind == "SPRING":
        return bool(joint.spring[0] * (np.linalg.norm(gap) - joint.reach) > joint.breaking_force)
    if joint.kind in _SLIDING:
        return joint.kind == "SLIDER" and bool(np.linalg.norm(gap[1:]) > spacing)
    return bool(np.linalg.norm(gap) > 1.05 * joint.reach + spacing)
