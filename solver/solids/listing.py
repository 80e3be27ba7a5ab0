"""The solid list, in solver units: the tank first, then obstacles, any wave maker, and bodies."""

from dataclasses import dataclass, field

import numpy as np

from ..definitions.arrays import Floats
from ..definitions.parameters import BOUNDARY_SUPPORT, MIN_BODY_DENSITY
from ..errors import FlotsamError
from ..geometry.mass import MassProperties, mass_properties_of
from ..geometry.mesh import Mesh, box_corners, transform
from ..geometry.rotations import pose_of
from ..model.units import Units
from ..parts import Body, Obstacle
from ..scene import Scene
from ..settings import SolidSettings
from .deformer import Deformer
from .tracks import Piston, Track


@dataclass(frozen=True, eq=False)
class Solid:
    name: str = ""
    mesh: Mesh | None = None  # about its pose
    pose: Floats = field(default_factory=lambda: np.eye(4))  # on the first frame
    settings: SolidSettings = field(default_factory=SolidSettings)
    track: Track | Piston | None = None
    deformer: Deformer | None = None
    # The rest is for bodies.
    mass: MassProperties | None = None
    density: float = 0.0
    release: int = 0  # the frame, counted from 0
    added_velocity: Floats = field(default_factory=lambda: np.zeros(6))  # at its release


def list_solids(scene: Scene, units: Units) -> list[Solid]:
    solids = [Solid(), *(_obstacle(each, scene, units) for each in scene.obstacles)]
    if scene.waves:
        piston = Piston(scene.waves, scene.tank.size, units, scene.intervals)
        solids.append(Solid(mesh=piston.mesh, track=piston))
    return solids + [_body(each, scene, units) for each in scene.bodies]


def _obstacle(obstacle: Obstacle, scene: Scene, units: Units) -> Solid:
    name, mesh, settings = obstacle.name, units.mesh(obstacle.mesh), obstacle.settings
    if obstacle.shapes is not None:
        return Solid(name, mesh, settings=settings, deformer=Deformer(mesh, obstacle.shapes, units))
    poses = np.eye(4)[None] if obstacle.poses is None else units.poses(obstacle.poses)
    near = _within_tank(mesh.transformed(np.linalg.inv(poses[0])), poses, units.half_tank)
    track = Track(poses, scene.intervals) if len(poses) > 1 else None
    return Solid(name, near, poses[0], settings, track)


def _body(body: Body, scene: Scene, units: Units) -> Solid:
    placed, settings = units.mesh(body.mesh), body.settings
    mass = mass_properties_of(placed)
    if mass is None:
        cure = "close it or add a Solidify modifier"
        raise FlotsamError(f'"{body.name}" has no volume to weigh; {cure}', body.name)
    poses = units.poses(np.eye(4)[None] if body.poses is None else body.poses)
    mass = mass._replace(
        centre=mass.centre + poses[0, :3, :3] @ settings.centre_offset / units.spacing
    )
    pose = pose_of(mass.centre)
    density = settings.mass / units.mass / mass.volume or settings.density / scene.settings.density
    added_velocity = np.append(
        units.vector(settings.velocity), units.vector(settings.spin) * units.spacing
    )
    return Solid(
        body.name,
        Mesh(placed.vertices - mass.centre, placed.triangles),
        pose,
        settings,
        Track(poses @ np.linalg.inv(poses[0]) @ pose, scene.intervals),
        mass=mass,
        density=max(density, MIN_BODY_DENSITY),
        release=len(poses) - 1,
        added_velocity=added_velocity,
    )


def _within_tank(mesh: Mesh, poses: Floats, half_tank: Floats) -> Mesh | None:
    """The faces that can ever matter, so that a ground plane a mile wide costs nothing."""
    tank = box_corners(-half_tank - 2 * BOUNDARY_SUPPORT, half_tank + 2 * BOUNDARY_SUPPORT)
    seen = np.concatenate([transform(inverse, tank) for inverse in np.linalg.inv(poses)])
    low, high = seen.min(axis=0), seen.max(axis=0)
    corners, kept = mesh.corners, []
    while len(corners):
        corners = corners[
            ((corners.max(axis=1) >= low) & (corners.min(axis=1) <= high)).all(axis=1)
        ]
        overhang = np.maximum(corners - high, low - corners).max(axis=(1, 2), initial=0)
        split = overhang > 0.1 * np.linalg.norm(high - low)
        kept.append(corners[~split])
        points = np.concatenate([corners, (corners + np.roll(corners, -1, 1)) / 2], axis=1)[split]
        corners = points[:, [[0, 3, 5], [1, 4, 3], [2, 5, 4], [3, 4, 5]]].reshape(-1, 3, 3)
    vertices = np.concatenate(kept).reshape(-1, 3)
    near = Mesh(vertices, np.arange(len(vertices)).reshape(-1, 3))
    return near if near.area else None
