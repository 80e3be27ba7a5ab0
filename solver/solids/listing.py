"""The solid list, in solver units: the tank first, then obstacles, features' solids and bodies."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..definitions.arrays import Floats
from ..definitions.parameters import BOUNDARY_SUPPORT, SEAM_GAP
from ..errors import FlotsamError
from ..geometry.copies import ForCopies
from ..geometry.mass import MassProperties, mass_properties_of
from ..geometry.mesh import QUARTERS, Mesh, box_corners, transform
from ..geometry.rotations import pose_of
from ..geometry.topology import wound_alike
from ..model.containers import held_by, is_hollow
from ..model.feature import modules_of
from ..model.units import Units
from ..parts import Body, Obstacle, RigidBody, Subframes, on_frame
from ..scene import Scene
from ..settings import SolidSettings
from .deformer import Deformer
from .enclosure import Enclosure
from .parameters import MIN_BODY_DENSITY
from .thickening import thickened
from .tracks import Track, placed_track


class Drive(NamedTuple):
    loads: Floats  # (frames or 1, 6) the force and the torque, as the body first lies
    course: Track | None
    lag: float


@dataclass(frozen=True, eq=False)
class Solid:
    name: str = ""
    mesh: Mesh | None = None  # about its pose
    pose: Floats = field(default_factory=lambda: np.eye(4))  # on the first frame
    settings: SolidSettings = field(default_factory=SolidSettings)
    track: Track | None = None
    deformer: Deformer | None = None
    whole: Enclosure | None = None  # about its pose, with the faces that are far from the tank
    holds: frozenset[str] = frozenset()  # the names of the liquids and inflows that lie in it
    is_hollow: bool = False  # whether there may be liquid in it even if it is closed
    presence: Floats = field(default_factory=lambda: np.ones(1))  # (frames or 1,)
    rigid_body: RigidBody | None = None
    # The rest is for bodies.
    mass: MassProperties | None = None
    density: float = 0.0
    release: int = 0  # the frame, counted from 0
    added_velocity: Floats = field(default_factory=lambda: np.zeros(6))  # at its release
    drive: Drive | None = None
    start: tuple[Floats, Floats] | None = None  # its pose and its velocity, in a scene's start
    modelled: Mesh | None = None  # what other solids meet, if the liquid meets a thicker `mesh`
    mass_share: float = 1.0  # its own mass, over that of the thicker `mesh`
    _deformed: dict[int, Enclosure] = field(default_factory=dict)  # on the first and the last frame

    @property
    def subframes(self) -> Subframes | None:
        return mover.subframes if (mover := self.deformer or self.track) else None

    @property
    def is_still(self) -> bool:
        return not (self.track or self.deformer) and bool(self.presence.all())

    def is_present(self, frame: int) -> bool:
        return bool(on_frame(self.presence, frame))

    def is_free(self, frame: int) -> bool:
        """Tell whether a body moves freely on the way from a frame to the next."""
        is_dynamic = not self.rigid_body or on_frame(self.rigid_body.is_dynamic, frame + 1)
        return bool(frame >= self.release and self.is_present(frame) and is_dynamic)

    def is_landscape(self, up: Floats) -> bool:
        return self.enclosure(0).is_landscape(up @ self.pose[:3, :3])

    def enclosure(self, frame: int) -> Enclosure:
        if self.deformer and frame not in self._deformed:
            for earlier in self._deformed.keys() - {0}:
                del self._deformed[earlier]
            self._deformed[frame] = Enclosure(wound_alike(self.deformer.on_frame(frame), SEAM_GAP))
        return self.whole or self._deformed[frame]

    def mouths(self, frame: int) -> list[tuple[int, Floats]]:
        """List the shell and the probes of each hole that is meant to let liquid in."""
        holes = self.enclosure(frame).holes if self.settings.inside == "AUTO" else []
        return [(hole.shell, hole.probes) for hole in holes if not hole.is_small]


def list_solids(scene: Scene, units: Units) -> list[Solid]:
    solids = [Solid(), *(_obstacle(each, scene, units) for each in scene.obstacles)]
    for module in modules_of(scene, "solids"):
        solids += module.solids_of(scene, units)
    masses = ForCopies[MassProperties | None]()
    return solids + [_body(each, scene, units, masses) for each in scene.bodies]


def _obstacle(obstacle: Obstacle, scene: Scene, units: Units) -> Solid:
    common = _common(obstacle, scene)
    if obstacle.shapes is not None:
        mesh = units.mesh(obstacle.mesh)
        if scene.may_meet(obstacle):
            deformer = Deformer(mesh, obstacle.shapes, obstacle.subframes, units)
        else:  # It is held still, or its speed and its subframes would set the time step.
            deformer = Deformer(mesh, obstacle.shapes[:1], None, units)
        return Solid(obstacle.name, mesh, deformer=deformer, **common)
    pose = np.eye(4) if obstacle.poses is None else units.poses(obstacle.poses[0])
    mesh = _mended(obstacle, units).transformed(np.linalg.inv(pose))
    poses = pose[None]
    track = None
    if obstacle.poses is not None and len(obstacle.poses) > 1:
        track = placed_track(obstacle.poses, obstacle.subframes, pose, scene.intervals, units)
        poses = np.vstack([track.poses, track.subframes.values]) if track.subframes else track.poses
    near = _within_tank(mesh, poses, units.reach)
    return Solid(obstacle.name, near, pose, track=track, whole=Enclosure(mesh), **common)


def _common(part: Obstacle | Body, scene: Scene) -> dict[str, Any]:
    return {
        "settings": part.settings,
        "holds": frozenset(each.name for each in held_by(part, scene)),
        "is_hollow": is_hollow(part, scene),
        "presence": part.is_present * part.settings.use_collision,
        "rigid_body": part.rigid_body,
    }


def _mended(part: Obstacle | Body, units: Units) -> Mesh:
    """Wind a mesh's faces alike, and cap the holes that should not let liquid in.

    Those are all the holes of a part that is set to Solid, unless it is a landscape, and the small
    ones of a body that is set to Auto.
    """
    whole = Enclosure(wound_alike(units.mesh(part.mesh), SEAM_GAP))
    inside = part.settings.inside
    if inside == "SOLID" and (isinstance(part, Body) or not whole.is_landscape(units.gravity.up)):
        return whole.capped(only_small=False)
    has_damage_closed = inside == "AUTO" and isinstance(part, Body)
    return whole.capped(only_small=True) if has_damage_closed else whole.mesh


def _body(
    body: Body, scene: Scene, units: Units, masses: ForCopies[MassProperties | None]
) -> Solid:
    placed = _mended(body, units)
    settings = body.settings
    mass, move = masses.find(placed, lambda: mass_properties_of(placed))
    if mass is None:
        cure = "close it or add a Solidify modifier"
        raise FlotsamError(f'"{body.name}" has no volume to weigh; {cure}', body.name)
    mass = mass if move is None else mass.moved(move)
    poses = units.poses(np.eye(4)[None] if body.poses is None else body.poses)
    offset = poses[0, :3, :3] @ settings.centre_offset / units.spacing
    mass = mass._replace(centre=mass.centre + offset)
    pose = pose_of(mass.centre)
    density = settings.mass / units.mass / mass.volume or settings.density / units.density
    spin = units.vector(settings.spin) * units.spacing
    added_velocity = np.append(units.vector(settings.velocity), spin)
    drive = _drive(body, poses[0, :3, :3], pose, scene, units)
    if drive and drive.course and len(poses) == 1:  # It starts under way.
        linear, angular = drive.course.velocity(0, 0.0).reshape(2, 3)
        up = units.gravity.up
        added_velocity += np.append(linear - up * (linear @ up), up * (angular @ up))
    mesh = Mesh(placed.vertices - mass.centre, placed.triangles)
    liquid = units.materials.first_fluid.density / units.density
    own_mass = max(density, MIN_BODY_DENSITY) * mass.volume
    modelled = None
    share = 1.0
    thick = thickened(mesh, density, liquid, units.gravity.up) if settings.use_thickening else None
    if thick and (weighed := mass_properties_of(thick.mesh)):
        modelled = mesh
        mass = weighed._replace(centre=mass.centre)
        mesh, density = thick
        share = own_mass / (max(density, MIN_BODY_DENSITY) * mass.volume)
    solid = Solid(
        body.name,
        mesh,
        pose,
        track=placed_track(body.poses, body.subframes, pose, scene.intervals, units),
        whole=Enclosure(mesh),
        mass=mass,
        density=max(density, MIN_BODY_DENSITY),
        release=len(poses) - 1,
        added_velocity=added_velocity,
        drive=drive,
        start=_start(body, pose, units),
        modelled=modelled,
        mass_share=share,
        **_common(body, scene),
    )
    frames = range(solid.release, len(scene.settings.frames))
    never = max(frames.stop, frames.start)
    return replace(solid, release=next(filter(solid.is_free, frames), never))


def _start(body: Body, pose: Floats, units: Units) -> tuple[Floats, Floats] | None:
    if body.start_pose is None:
        return None
    pose = units.from_world @ body.start_move @ units.to_world @ pose
    given = np.zeros(6) if body.start_velocity is None else body.start_velocity
    spin = units.vector(given[3:]) * units.spacing
    arm = pose[:3, 3] - transform(units.from_world, body.start_pose[:3, 3])
    return pose, np.append(units.vector(given[:3]) + np.cross(spin, arm), spin)


def _drive(body: Body, axes: Floats, pose: Floats, scene: Scene, units: Units) -> Drive | None:
    settings = body.settings
    given = np.array([(*settings.thrust, *settings.torque)]) if body.loads is None else body.loads
    if body.course is None and not given.any():
        return None
    force = given[:, :3] @ axes.T / (units.mass * units.spacing)
    torque = (given[:, 3:] + np.cross(settings.thrust_offset, given[:, :3])) @ axes.T
    loads = np.hstack([force, torque / (units.mass * units.spacing**2)])
    course = None
    if body.course is not None:
        course = placed_track(body.course, None, pose, scene.intervals, units)
    return Drive(loads, course, settings.steering_lag)


def _within_tank(mesh: Mesh, poses: Floats, reach: Floats) -> Mesh | None:
    """Keep the faces that can ever matter, so that a ground plane a mile wide costs nothing."""
    tank = box_corners(reach[0] - 2 * BOUNDARY_SUPPORT, reach[1] + 2 * BOUNDARY_SUPPORT)
    seen = np.concatenate([transform(inverse, tank) for inverse in np.linalg.inv(poses)])
    low, high = seen.min(axis=0), seen.max(axis=0)
    corners = mesh.corners
    kept = []
    while len(corners):
        is_near = ((corners.max(axis=1) >= low) & (corners.min(axis=1) <= high)).all(axis=1)
        corners = corners[is_near]
        overhang = np.maximum(corners - high, low - corners).max(axis=(1, 2), initial=0)
        split = overhang > 0.1 * np.linalg.norm(high - low)
        kept.append(corners[~split])
        points = np.concatenate([corners, (corners + np.roll(corners, -1, 1)) / 2], axis=1)[split]
        corners = points[:, QUARTERS].reshape(-1, 3, 3)
    near = Mesh.of_corners(np.concatenate(kept))
    return near if near.area else None
