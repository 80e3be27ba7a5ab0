"""Giving the selected objects a role, settings, or a whole set-up that is ready to bake."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ...solver.errors import FlotsamError
from ...solver.geometry.mesh import Mesh
from ...solver.geometry.shapes import box_quads
from ..data.meshes import GEOMETRY_TYPES, world_mesh
from ..data.objects import Context, Object, frame_rate, role_settings
from ..settings.properties import SETTINGS

# The liquid gets this room to fall, to spread and to climb the walls, in sizes of the selection.
_DROP, _MARGIN, _HEADROOM = 0.75, 0.6, 0.75
_SECONDS = 3  # A first try lasts this long, and Resume can go on from there.


def add_mesh(collection: Any, name: str, vertices: ArrayLike, faces: Iterable[Any]) -> Object:
    """Add an object with its origin in the middle of its vertices, which are in world space."""
    points = np.asarray(vertices, float)
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata((points - centre).tolist(), [], [list(face) for face in faces])
    obj: Object = bpy.data.objects.new(name, mesh)
    obj.location = centre
    collection.objects.link(obj)
    return obj


def make_active(context: Context, obj: Object) -> None:
    context.view_layer.update()
    for other in context.view_layer.objects:
        other.select_set(other == obj)
    context.view_layer.objects.active = obj


def quick_liquid(context: Context) -> Object:
    """Make the selection liquid, apart from solids that have their role, and build its tank."""
    chosen = [obj for obj in context.selected_objects if obj.type in GEOMETRY_TYPES]
    chosen = [obj for obj in chosen if obj.flotsam.role != "DOMAIN"]
    liquids = [obj for obj in chosen if obj.flotsam.role in ("NONE", "LIQUID")]
    if not liquids:
        raise FlotsamError("Nothing selected can become liquid; select a mesh that has no role")
    depsgraph = context.evaluated_depsgraph_get()
    meshes = {obj: world_mesh(obj, depsgraph, 1.0) for obj in chosen}
    for obj, mesh in meshes.items():
        if not mesh.area or (obj in liquids and not mesh.signed_volume):
            cure = "make it a closed shape, or deselect it"
            raise FlotsamError(f'"{obj.name}" has no volume; {cure}')
    low, high = Mesh.joined([meshes[obj] for obj in liquids]).bounds
    size = (high - low).max()
    low -= size * np.array([_MARGIN, _MARGIN, _DROP])
    high += size * np.array([_MARGIN, _MARGIN, _HEADROOM])
    for body in (obj for obj in chosen if obj.flotsam.role == "BODY"):
        low = np.minimum(low, meshes[body].bounds[0])
        high = np.maximum(high, meshes[body].bounds[1])
    for obj in liquids:
        obj.flotsam.role = "LIQUID"
        obj.display_type = "WIRE"
    domain = add_mesh(context.collection, "Liquid Domain", *box_quads(low, high))
    domain.flotsam.role = "DOMAIN"
    settings = domain.flotsam.domain
    last = settings.frame_start + round(_SECONDS * frame_rate(context)) - 1
    settings.frame_end = min(settings.frame_end, last)
    make_active(context, domain)
    return domain


def can_take_role(obj: Object) -> bool:
    return bool(obj.type in GEOMETRY_TYPES or obj.is_instancer)


def set_role(context: Context, role: str) -> None:
    for obj in _selected(context):
        obj.flotsam.role = role


def copy_settings(context: Context) -> None:
    """Copy the active object's role and its settings to the others that are selected."""
    role = context.object.flotsam.role
    for obj in _selected(context):
        obj.flotsam.role = role
        names = [*SETTINGS[role].declarations()] if role in SETTINGS else []
        for name in names + ["look"] * (role in ("LIQUID", "INFLOW")):
            setattr(role_settings(obj), name, getattr(role_settings(context.object), name))


def _selected(context: Context) -> list[Object]:
    chosen = [obj for obj in context.selected_objects if can_take_role(obj) and obj.is_editable]
    if not chosen:
        raise FlotsamError("Nothing selected can take a role; select some meshes, texts or curves")
    return chosen
