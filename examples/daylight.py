"""Surroundings for an artist's own domain. Clear liquid shows only what is round it."""

import math
from typing import Any

import numpy as np
from mathutils import Vector

from ..bridge.data.objects import Context, Object
from ..solver.definitions.arrays import Floats
from ..solver.errors import FlotsamError
from . import looks
from .stage import Stage

_BOUNCES = 16  # With fewer, overlapping sheets turn black.
_MOST_HITS = 20
_TOWARDS_CAMERA = np.array([0.55, -0.72, 0.42])
_LENS = 40.0


def has_sun(context: Context) -> bool:
    lights = (obj for obj in context.view_layer.objects if obj.type == "LIGHT")
    return any(obj.data.type == "SUN" and not obj.hide_render for obj in lights)


def use_cycles(scene: Any) -> None:
    scene.render.engine = "CYCLES"
    scene.render.use_motion_blur = True
    for name in ("max_bounces", "transmission_bounces", "transparent_max_bounces"):
        setattr(scene.cycles, name, max(getattr(scene.cycles, name), _BOUNCES))


def add_daylight(context: Context, domain: Object, use_camera: bool = True) -> None:
    """Add a sky, and a sun and a floor if they are lacking. The earlier world and camera stay."""
    if not hasattr(context.scene, "cycles"):
        raise FlotsamError("Cycles is turned off; enable it under Preferences > Add-ons")
    scene = context.scene
    own = domain.flotsam.domain
    stage = Stage(context, "Daylight")
    corners = np.array([domain.matrix_world @ Vector(each) for each in domain.bound_box])
    low, high = corners.min(axis=0) / stage.units, corners.max(axis=0) / stage.units
    centre, radius = (low + high) / 2, float(np.linalg.norm(high - low)) / 2
    stage.size = (2 * radius,) * 3
    if scene.world and scene.world.is_editable:
        scene.world.use_fake_user = True
    scene.world = looks.sky()
    use_cycles(scene)
    if not has_sun(context):
        stage.sun((-0.7, -0.6, 1.1))
    if not (own.use_open_sea or _has_ground(context, corners)):
        tile = (radius / 5,) * 2  # Dark tiles show reflections, and their lines show refraction.
        tiles = looks.masonry("Tiles", (0.035, 0.045, 0.055), (0.3, 0.3, 0.28), tile)
        stage.floor((*centre[:2], low[2]), 2 * radius, tiles)
    if use_camera:
        if leader := own.use_open_sea and (own.follow_object or domain):
            centre[:2] = leader.matrix_world.translation.xy / stage.units
        stage.add_camera(2000)
        size = scene.render.resolution_x, scene.render.resolution_y
        half_angle = math.atan(stage.camera.data.sensor_width / 2 / _LENS * min(size) / max(size))
        stage.view(centre + _TOWARDS_CAMERA * radius / math.sin(half_angle), centre, _LENS)
        scene.camera = stage.camera
        if leader:
            _go_along(stage.camera, leader)


def _has_ground(context: Context, corners: Floats) -> bool:
    """Tell whether something that renders lies under its four corners, just outside the tank."""
    low, high = corners.min(axis=0), corners.max(axis=0)
    size = high - low
    starts = ((low + high) / 2 + size * (0.55 * x, 0.55 * y, 0) for x, y in looks.SQUARE)
    step = Vector((0, 0, size[2] / 1e4))
    return all(_is_over_ground(context, Vector(each), step) for each in starts)


def _is_over_ground(context: Context, place: Vector, step: Vector) -> bool:
    depsgraph = context.evaluated_depsgraph_get()
    for _ in range(_MOST_HITS):
        is_hit, place, _, _, obj, _ = context.scene.ray_cast(depsgraph, place - step, (0, 0, -1))
        if not is_hit or (obj.flotsam.role in ("NONE", "OBSTACLE") and not obj.hide_render):
            return bool(is_hit)
    return False


def _go_along(camera: Object, leader: Object) -> None:
    """Make the camera follow an object on the level, without turning."""
    follow = camera.constraints.new("COPY_LOCATION")
    follow.target = leader
    follow.use_offset = True
    follow.use_z = False
    camera.location.xy -= leader.matrix_world.translation.xy
