"""Solids that hold liquid, because it is modelled within them or they have a Fill Level."""

from dataclasses import replace

import numpy as np

from ..definitions.arrays import Flags, Floats
from ..geometry.mesh import Mesh
from ..geometry.rotations import pose_of
from ..geometry.shapes import box
from ..parts import Body, Inflow, Liquid, Obstacle
from .description import Description

_PROBES = 320  # Points of a part, which must all lie in a solid.
_AT_ONCE = 16  # So many are tested together, and the first that is outside ends the test.


def with_fills(scene: Description) -> tuple[Liquid, ...]:
    """Return the liquids, and a level box for the tank and each solid that has a Fill Level."""
    tank = scene.tank
    fills = {}
    solids: tuple[Obstacle | Body, ...] = (*scene.obstacles, *scene.bodies)
    vessels = [(tank.name, box(-tank.size / 2, tank.size / 2).transformed(tank.pose))]
    vessels += [(each.name, each.mesh) for each in solids]
    levels = [scene.settings.fill_level, *(each.settings.fill_level for each in solids)]
    for (name, mesh), level in zip(vessels, levels, strict=True):
        if level and mesh.area > 0:
            pose = _level_pose(scene)
            low, high = mesh.transformed(pose.T).bounds
            water = box(low, (*high[:2], low[2] + level * (high - low)[2])).transformed(pose)
            if tank.reaches(water):  # An obstacle may stand in another tank.
                fills[name] = Liquid(name, water, is_fill=True)
    # A scene that is made from another has them already, and keeps their order.
    kept = [
        replace(each, mesh=fills.pop(each.name).mesh) if each.is_fill else each
        for each in scene.liquids
        if not each.is_fill or each.name in fills
    ]
    return (*kept, *fills.values())


def _level_pose(scene: Description) -> Floats:
    """Return a pose whose Z is against gravity, and whose X is nearest to an axis of the tank."""
    down = scene.gravity if any(scene.gravity) else scene.nearest_gravity(0)
    axes = scene.tank.pose[:3, :3].T
    up = -np.nan_to_num(down)
    up = up / np.linalg.norm(up) if np.linalg.norm(up) else axes[2]
    across = np.cross(up, axes[np.abs(axes @ up).argmin()])
    across /= np.linalg.norm(across)
    return pose_of(np.zeros(3), np.column_stack([np.cross(across, up), across, up]))


def held_by(solid: Obstacle | Body, scene: Description) -> list[Liquid | Inflow]:
    """Return the sources in a solid. A closed body holds none, unless it is called a container."""
    if solid.settings.inside not in ("AUTO", "CONTAINER") or not solid.mesh.area:
        return []
    # An inflow gets no slack, because one that is as large as the solid coats it.
    liquids = [each for each in scene.liquids if not (each.is_fill or each.is_in_start)]
    found: list[Liquid | Inflow] = []
    found += (each for each in liquids if _lies_in(each.mesh, solid.mesh, scene.spacing))
    found += (each for each in scene.inflows if _lies_in(each.mesh, solid.mesh, 0.0))
    is_weighed = isinstance(solid, Body) and solid.settings.inside == "AUTO"
    return [] if found and is_weighed and solid.mesh.is_closed else found


def is_hollow(solid: Obstacle | Body, scene: Description) -> bool:
    """Tell whether there may be liquid in a solid even if it is closed."""
    return solid.settings.inside in ("SHELL", "CONTAINER") or bool(held_by(solid, scene))


def _lies_in(part: Mesh, solid: Mesh, slack: float) -> bool:
    """Tell whether a part lies in a solid. It may poke through a wall by about `slack`."""
    (low, high), (least, most) = part.bounds, solid.bounds
    if (low < least - slack).any() or (high > most + slack).any():
        return False
    random = np.random.default_rng(0)
    areas = part.areas
    faces = part.corners[random.choice(len(areas), _PROBES, p=areas / areas.sum())]
    points = np.einsum("pc,pca->pa", random.dirichlet((1, 1, 1), _PROBES), faces)
    inward = (low + high) / 2 - points
    deep = np.arange(_PROBES) % 2 * random.random(_PROBES)  # Or it may fill a cavity in the solid.
    points += inward * (deep + 2 * slack / np.linalg.norm(inward, axis=1)).clip(0, 1)[:, None]
    return all(_contains(solid, some).all() for some in points.reshape(-1, _AT_ONCE, 3))


def _contains(mesh: Mesh, points: Floats) -> Flags:
    """Test which points (n, 3) are inside, by the solid angle (Van Oosterom & Strackee 1983)."""
    angles = []
    for point in points:
        arms = mesh.corners - point
        size = np.linalg.norm(arms, axis=2)
        dots = (np.roll(arms, 1, axis=1) * np.roll(arms, 2, axis=1)).sum(axis=2)
        spread = size.prod(axis=1) + (dots * size).sum(axis=1)
        angles.append(2 * np.arctan2(np.linalg.det(arms), spread).sum())
    return np.abs(angles) > 2 * np.pi
