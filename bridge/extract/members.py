"""Which objects belong to a domain, and their shapes on the current frame."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ...solver.errors import FlotsamError
from ...solver.geometry.mesh import Mesh, transform
from ...solver.geometry.rotations import pose_of
from ...solver.scene import Tank
from ...solver.settings import WATER_COLOR, Triple
from ..data.meshes import world_mesh
from ..data.motion import pose_in_metres
from ..data.objects import Context, Object, lineage, metres_per_unit, role_settings, with_role
from ..display.shading.materials import LOOKS
from ..keys.reach import may_reach, may_reach_box
from ..settings.declared import as_typed

PART_ROLES = ("LIQUID", "INFLOW", "OUTFLOW", "OBSTACLE", "BODY")
# `Scene` lists the parts of each role under this name.
GROUPS = {role: f"{role.lower()}s" for role in PART_ROLES} | {"BODY": "bodies"}


def members(context: Context, domain: Object, *roles: str) -> dict[Object, Mesh]:
    """Read the objects with these roles, less those that lie in other domains alone."""
    depsgraph = context.evaluated_depsgraph_get()
    metres = metres_per_unit(context)
    meshes = {obj: world_mesh(obj, depsgraph, metres) for obj in with_role(context, *roles)}
    tanks = tanks_of(context, domain)

    def belongs(obj: Object, mesh: Mesh) -> bool:
        if len(tanks) == 1:
            return True
        if not mesh.area:  # The tank that it stands in should report its fault.
            return may_reach(obj, domain) or not any(may_reach_box(obj, each) for each in tanks)
        if obj.flotsam.role in ("OBSTACLE", "OUTFLOW"):
            return True
        homes = [each for each, tank in tanks.items() if tank.reaches(mesh)]
        if obj.flotsam.role != "LIQUID":  # It may lie against the wall between two tanks.
            shrunk = {each: replace(tanks[each], size=0.999 * tanks[each].size) for each in homes}
            homes = [each for each in homes if shrunk[each].reaches(mesh)] or homes
        nearest = min(tanks, key=lambda each: _distance(tanks[each], mesh))
        return domain in (homes or [nearest])

    return {obj: mesh for obj, mesh in meshes.items() if belongs(obj, mesh)}


def tanks_of(context: Context, domain: Object) -> dict[Object, Tank]:
    """Read every domain's tank. Another's faulty one is left out, and does not refuse this one."""
    depsgraph = context.evaluated_depsgraph_get()
    metres = metres_per_unit(context)
    tanks = {}
    for each in with_role(context, "DOMAIN"):
        with suppress(FlotsamError):
            if (tank := tank_of(each, depsgraph, metres)).is_usable:
                tanks[each] = tank
    return tanks | {domain: tank_of(domain, depsgraph, metres)}


def whitewater_amounts(context: Context) -> dict[str, float]:
    """Return the Whitewater Amount of every inflow and solid, by name."""
    objects = with_role(context, "INFLOW", "OBSTACLE", "BODY")
    return {obj.name_full: as_typed(role_settings(obj).whitewater_amount) for obj in objects}


def carrier_of(obj: Object) -> Object | None:
    """Return the nearest body among its ancestors."""
    return next((each for each in lineage(obj.parent) if each.flotsam.role == "BODY"), None)


def tank_of(domain: Object, depsgraph: Any, metres: float) -> Tank:
    """Find the box round the domain's faces, along its own axes."""
    name = domain.name_full
    vertices = world_mesh(domain, depsgraph, metres).corners.reshape(-1, 3)
    if not len(vertices):
        raise FlotsamError(f'Domain "{name}" has no faces; give it a box\'s shape', name)
    axes = pose_of(np.zeros(3), pose_in_metres(domain.evaluated_get(depsgraph), metres)[:3, :3])
    along = transform(axes.T, vertices)
    low, high = along.min(axis=0), along.max(axis=0)
    return Tank(name, high - low, axes @ pose_of((low + high) / 2))


def direction_of(obj: Object) -> Any:
    """Return the unit vector, in the world, along which an inflow pours."""
    sign, _, axis = obj.flotsam.inflow.direction.partition("_")
    along = np.array(obj.matrix_world)[:3, "XYZ".index(axis)] * (1 if sign == "POS" else -1)
    return tuple((along / (np.linalg.norm(along) or 1)).tolist())


def _distance(tank: Tank, mesh: Mesh) -> float:
    middle = transform(np.linalg.inv(tank.pose), mesh.bounds.mean(axis=0))
    return float(np.linalg.norm(np.maximum(np.abs(middle) - tank.size / 2, 0)))


def is_own_liquid(source: Object) -> bool:
    return bool(role_settings(source).use_own_liquid)


def has_fill_level(context: Context, domain: Object) -> bool:
    """Tell whether the domain or one of its solids is filled with the domain's liquid."""
    filled = [e for e in with_role(context, "OBSTACLE", "BODY") if role_settings(e).fill_level]
    if len(with_role(context, "DOMAIN")) > 1:
        filled = [obj for obj in filled if may_reach(obj, domain)]
    return bool(filled or domain.flotsam.domain.fill_level)


def color_beside(context: Context, domain: Object, sources: Iterable[Object]) -> Triple:
    """Return the colour of the domain's liquid. Its Material counts only beside an Own Liquid."""
    kinds = {is_own_liquid(obj) for obj in sources}
    kinds |= {False} if has_fill_level(context, domain) else set()
    return LOOKS[domain.flotsam.domain.look].beside_others if len(kinds) > 1 else WATER_COLOR
