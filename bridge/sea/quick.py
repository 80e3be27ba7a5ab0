"""An ocean and a patch round a hull, ready to bake."""

import math
from typing import Any

import bpy
import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.errors import FlotsamError
from ...solver.geometry.mesh import Mesh
from ...solver.geometry.shapes import box_quads
from ..data.meshes import GEOMETRY_TYPES, world_mesh, world_vertices
from ..data.motion import may_move, pose_in_metres
from ..data.objects import Context, Object, frame_kept, metres_per_unit
from ..display.authorship import stamped_material
from ..setup.quick import add_mesh, make_active
from .tempo import key_time

_HULL = 6.0  # The ocean's settings suit a hull this long, and its object is scaled for others.
_OCEAN = {
    "resolution": 16,
    "viewport_resolution": 16,
    "spatial_size": 64,
    "wind_velocity": 4.0,
    "wave_scale": 0.4,
    "wave_scale_min": 0.1,
    "wave_alignment": 0.6,
    "damping": 1.0,
    "wave_direction": 2.4,
    "choppiness": 0.8,
    "geometry_mode": "DISPLACE",
}
# The ocean's mesh has fine cells along the route, and then rings that grow out to the horizon.
_CELL, _MOST_CELLS = 0.25, 150_000
_RINGS, _HORIZON = 70, 4000.0
# A hull is about so many spacings long and wide, and the patch is at least so many deep.
_SPACINGS_LONG, _SPACINGS_WIDE, _SPACINGS_DEEP = 36, 9, 10


def quick_sea(context: Context) -> Object:
    chosen = [obj for obj in context.selected_objects if obj.type in GEOMETRY_TYPES]
    chosen = [obj for obj in chosen if obj.flotsam.role != "DOMAIN" and obj.parent not in chosen]
    hull = context.object if context.object in chosen else next(iter(chosen), None)
    if not (hull and hull.is_editable):
        raise FlotsamError("Nothing selected can be a hull; select a mesh that is not linked")
    frames = range(context.scene.frame_start, context.scene.frame_end + 1)
    make_active(context, domain := sea_round(context, hull, context.collection, frames))
    return domain


def sea_round(context: Context, hull: Object, collection: Any, frames: range) -> Object:
    """Float a hull upright where it is, and return the domain. It steers by any animation."""
    metres = metres_per_unit(context)
    with frame_kept(context):
        route = _route(context, hull, frames)
        mesh = _with_riders(context, hull)
        if not mesh.area:
            raise FlotsamError(f'"{hull.name}" has no faces; select a hull that has some')
        axes = _level_axes(mesh)
        own = mesh.transformed(np.linalg.inv(axes))
        length, beam, height = np.ptp(own.bounds, axis=0)
        waterline, draft = _make_body(hull, mesh, axes, metres)
        middle = axes[:3, :3] @ own.bounds.mean(axis=0)
        ocean = _add_ocean(context, collection, middle, length, route, frames)
        ocean.location.z = waterline - _height_at(context, ocean, middle, length)
    spacing = float(f"{min(length / _SPACINGS_LONG, max(beam, length / 6) / _SPACINGS_WIDE):.2g}")
    spacing = max(spacing, float(f"{max(length, beam) / 60:.2g}"))
    steps = np.diff(route, axis=0, prepend=route[:1]) @ axes[:2, :2]
    distance = np.linalg.norm(steps, axis=1)
    speed = distance.max() * context.scene.render.fps * (len(route) - 1) / len(frames)
    # A wake feels the floor unless that is a quarter of its wavelength down.
    wake = 2 * math.pi * speed**2 * metres / 9.81
    depth = max(_SPACINGS_DEEP * spacing, 2.5 * draft, min(wake / 4, 0.45 * length))
    ahead = steps.sum(axis=0)[0] / (distance.sum() or 1)
    is_straight = abs(ahead) > 0.9
    half = length * np.array((1.6, 1.0) if is_straight else (1.3, 1.3))
    centre = own.bounds.mean(axis=0)[:2] - (0.35 * length * np.sign(ahead) * is_straight, 0)
    level = ocean.location.z
    low, high = (*centre - half, level - depth), (*centre + half, level + height + length / 4)
    domain = add_mesh(collection, "Sea Domain", *box_quads(low, high))
    domain.location = axes[:3, :3] @ np.array(domain.location)
    domain.rotation_euler.z = math.atan2(axes[1, 0], axes[0, 0])
    domain.flotsam.role = "DOMAIN"
    settings = domain.flotsam.domain
    settings.frame_start, settings.frame_end = frames[0], frames[-1]
    settings.spacing = spacing
    settings.use_open_sea = True
    settings.ocean_object = ocean
    settings.follow_object = hull
    settings.use_whitewater = True
    settings.look = "SEA"
    ocean.data.materials.append(stamped_material("SEA", float(np.cbrt(4 * half.prod() * depth))))
    hull.flotsam.body.use_steering |= bool(distance.any())
    return domain


def _route(context: Context, hull: Object, frames: range) -> Floats:
    """Sample a hull's moves (n, 2) on evenly spread frames, and leave the scene on the first."""
    count = min(len(frames), 40) if may_move(hull) else 1
    places = []
    for frame in np.linspace(frames[-1] if count > 1 else frames[0], frames[0], count):
        context.scene.frame_set(math.floor(frame), subframe=frame % 1)
        places.append(np.array(hull.matrix_world)[:2, 3])
    return np.array(places[::-1]) - places[-1]


def _level_axes(mesh: Mesh) -> Floats:
    """Find the turn (4, 4) about Z that makes a hull narrowest, and so takes X along it."""
    angles = np.radians(np.arange(-90, 90))
    points = mesh.vertices[:: max(len(mesh.vertices) // 5000, 1), :2]
    widths = np.ptp(points @ [-np.sin(angles), np.cos(angles)], axis=0)
    angle = angles[np.argmin(widths * (1 + 1e-3 * np.abs(angles)))]
    axes = np.eye(4)
    axes[:2, :2] = [[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]]
    return axes


def _with_riders(context: Context, hull: Object) -> Mesh:
    """Read a hull with the obstacles among its children, which will be parts of its body."""
    riders = [obj for obj in hull.children_recursive if obj.flotsam.role == "OBSTACLE"]
    parts = hull, *(obj for obj in riders if obj.flotsam.obstacle.use_collision)
    return Mesh.joined([world_mesh(obj, context.evaluated_depsgraph_get(), 1.0) for obj in parts])


def _make_body(hull: Object, mesh: Mesh, axes: Floats, metres: float) -> tuple[float, float]:
    """Make a hull a body, and return its waterline and its draft.

    It gets the mass for that draft and ballast that keeps it upright, unless it has its own.
    """
    from ...solver.geometry.mass import mass_properties_of  # Only now is Numba loaded.
    from .trim import trim_of

    aligned = mesh.transformed(np.linalg.inv(axes))
    size = np.ptp(aligned.bounds, axis=0)
    if size.min() <= 1e-4 * size.max():
        raise FlotsamError(f'"{hull.name}" is flat, so it cannot float; give it some depth')
    cure = "close it or add a Solidify modifier"
    if not (trim := trim_of(aligned)):
        raise FlotsamError(f'"{hull.name}" keeps no water out; {cure}')
    if not (solid := mass_properties_of(mesh)):
        raise FlotsamError(f'"{hull.name}" has no volume to weigh; {cure}')
    hull.flotsam.role = "BODY"
    body = hull.flotsam.body
    if not (body.is_property_set("density") or body.mass):
        body.mass = float(f"{1000 * trim.volume * metres**3:.3g}")
    if not body.is_property_set("centre_offset"):
        offset = axes[:3, :3] @ trim.centre - solid.centre
        body.centre_offset = offset @ pose_in_metres(hull, 1.0)[:3, :3]
    return trim.waterline, trim.draft


def _add_ocean(
    context: Context, collection: Any, middle: Floats, length: float, route: Floats, frames: range
) -> Object:
    """Add an ocean whose faces are fine along the route, and grow from there to the horizon."""
    scale = length / _HULL
    mesh = bpy.data.meshes.new("Ocean")
    margin = _HULL * (4 if route.any() else 8)
    low, high = route.min(axis=0) / scale - margin, route.max(axis=0) / scale + margin
    cell = max(_CELL, math.sqrt((high - low).prod() / _MOST_CELLS))
    mesh.from_pydata(*_graded_grid((low + high) / 2, np.ceil((high - low) / 2 / cell), cell))
    mesh.shade_smooth()
    ocean: Object = bpy.data.objects.new(mesh.name, mesh)
    ocean.location = (*middle[:2], 0)
    ocean.scale = (scale,) * 3
    collection.objects.link(ocean)
    modifier = ocean.modifiers.new("Ocean", "OCEAN")
    for name, value in _OCEAN.items():
        setattr(modifier, name, value)
    rate = 1 / math.sqrt(scale * metres_per_unit(context))  # Larger waves are slower.
    key_time(context, ocean, modifier, frames[0], rate)
    return ocean


def _graded_grid(centre: Floats, half: Floats, cell: float) -> tuple[Any, Any, Any]:
    """Return vertices, edges and faces for `half` (2,) cells each way, and then growing rings."""
    counts = 2 * (half.astype(int) + _RINGS) + 1
    index = np.indices(counts).reshape(2, -1).T - half - _RINGS
    ring = (np.abs(index) - half).max(axis=1, keepdims=True).clip(0)
    farther = (_HORIZON - _RINGS * cell) * (ring / _RINGS) ** 3 * 400.0 ** (ring / _RINGS - 1)
    places = centre + index * (cell + farther / (half + ring))
    first = np.arange(counts.prod()).reshape(counts)[:-1, :-1].reshape(-1, 1)
    faces = first + np.array([0, counts[1], counts[1] + 1, 1])
    return np.pad(places, ((0, 0), (0, 1))).tolist(), [], faces.tolist()


def _height_at(context: Context, ocean: Object, middle: Floats, length: float) -> float:
    vertices = world_vertices(ocean, context.evaluated_depsgraph_get(), 1.0)
    distance = np.linalg.norm(vertices[:, :2] - middle[:2], axis=1)
    return float(vertices[distance <= max(length / 3, distance.min()), 2].mean())
