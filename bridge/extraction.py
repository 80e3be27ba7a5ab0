"""Taking a snapshot of Blender's scene for the solver."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..solver.arrays import Floats
from ..solver.errors import FlotsamError
from ..solver.geometry.mesh import Mesh, transform
from ..solver.geometry.rotations import axes_of, pose_of
from ..solver.scene import Body, Liquid, Obstacle, Scene, Tank
from ..solver.settings import BodySettings, DomainSettings, SolidSettings
from .meshes import world_mesh
from .motion import obstacle_poses
from .objects import Context, Object, metres_per_unit, with_role
from .properties import read_settings

PART_ROLES = ("LIQUID", "OBSTACLE", "BODY")


def extract(context: Context, domain: Object) -> tuple[Scene, list[Object]]:
    """The domain's scene, and the objects in it. This changes the current frame."""
    context.scene.frame_set(domain.flotsam.domain.frame_start)
    outline = outline_scene(context, domain)
    metres, frames = metres_per_unit(context), outline.settings.frames
    meshes = _members(context, domain, *PART_ROLES)
    obstacles = [obj for obj in meshes if obj.flotsam.role == "OBSTACLE"]
    bodies = [obj for obj in meshes if obj.flotsam.role == "BODY"]
    poses = obstacle_poses(context, obstacles, frames)
    scene = replace(
        outline,
        obstacles=tuple(
            Obstacle(
                obj.name_full,
                meshes[obj],
                read_settings(SolidSettings, obj.flotsam.obstacle, metres),
                poses.get(obj),
            )
            for obj in obstacles
        ),
        bodies=tuple(
            Body(obj.name_full, meshes[obj], read_settings(BodySettings, obj.flotsam.body, metres))
            for obj in bodies
        ),
    )
    return scene, list(meshes)


def outline_scene(context: Context, domain: Object) -> Scene:
    """The tank and the liquid as they are now, which is enough for estimates."""
    scene, metres = context.scene, metres_per_unit(context)
    liquids = _members(context, domain, "LIQUID")
    x, y, z = np.array(scene.gravity) * metres * scene.use_gravity
    return Scene(
        _tank(domain, context.evaluated_depsgraph_get(), metres),
        tuple(Liquid(obj.name_full, mesh) for obj, mesh in liquids.items()),
        settings=read_settings(DomainSettings, domain.flotsam.domain, metres),
        gravity=(float(x), float(y), float(z)),
        fps=scene.render.fps / scene.render.fps_base,
    )


def _members(context: Context, domain: Object, *roles: str) -> dict[Object, Mesh]:
    """The objects with these roles, less those that lie in other domains alone."""
    depsgraph, metres = context.evaluated_depsgraph_get(), metres_per_unit(context)
    meshes = {obj: world_mesh(obj, depsgraph, metres) for obj in with_role(context, *roles)}
    tanks = {each: _tank(each, depsgraph, metres) for each in with_role(context, "DOMAIN")}

    def belongs(obj: Object, mesh: Mesh) -> bool:
        if len(tanks) == 1 or obj.flotsam.role == "OBSTACLE" or not mesh.area:
            return True
        homes = [each for each, tank in tanks.items() if tank.reaches(mesh)]
        return domain in homes or not homes

    return {obj: mesh for obj, mesh in meshes.items() if belongs(obj, mesh)}


def _tank(domain: Object, depsgraph: Any, metres: float) -> Tank:
    """The box round the domain's faces, along its own axes."""
    vertices = world_mesh(domain, depsgraph, metres).corners.reshape(-1, 3)
    matrix: Floats = np.array(domain.evaluated_get(depsgraph).matrix_world)
    if not (len(vertices) and np.isfinite(vertices).all()):
        raise FlotsamError(f'Domain "{domain.name}" has no faces; give it a box\'s shape')
    axes = pose_of(np.zeros(3), axes_of(matrix))
    along = transform(axes.T, vertices)
    low, high = along.min(axis=0), along.max(axis=0)
    return Tank(domain.name, high - low, axes @ pose_of((low + high) / 2))
