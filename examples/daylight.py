"""Surroundings for an artist's own domain. Clear liquid shows only what is round it."""

import math
from typing import Any

import numpy as np
from mathutils import Vector

from ..bridge.data.objects import Context, Object
from ..solver.definitions.arrays import Floats
from . import looks
from .stage import Stage

_BOUNCES = 16  # With fewer, overlapping sheets turn black.
_TOWARDS_CAMERA, _LENS = np.array([0.55, -0.72, 0.42]), 40.0


def has_sun(context: Context) -> bool:
    return any(obj.type == "LIGHT" and obj.data.type == "SUN" for obj in context.scene.objects)


def use_cycles(scene: Any) -> None:
    scene.render.engine, scene.render.use_motion_blur = "CYCLES", True
    for name in ("max_bounces", "transmission_bounces", "transparent_max_bounces"):
        setattr(scene.cycles, name, max(getattr(scene.cycles, name), _BOUNCES))


def add_daylight(context: Context, domain: Object, use_camera: bool = True) -> None:
    """The earlier world and camera stay in the file. A sun and a floor are added if lacking."""
    scene, own, stage = context.scene, domain.flotsam.domain, Stage(context, "Daylight")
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
        tile = (radius / 5,) * 2  # Dark, for reflections to show, and with lines to refract.
        tiles = looks.masonry("Tiles", (0.035, 0.045, 0.055), (0.3, 0.3, 0.28), tile)
        stage.floor((*centre[:2], low[2]), 2 * radius, tiles)
    if use_camera:
        stage.add_camera(2000)
        size = scene.render.resolution_x, scene.render.resolution_y
        half_angle = math.atan(stage.camera.data.sensor_width / 2 / _LENS * min(size) / max(size))
        stage.view(centre + _TOWARDS_CAMERA * radius / math.sin(half_angle), centre, _LENS)
        scene.camera = stage.camera
        if own.use_open_sea:
            _go_along(stage.camera, own.follow_object or domain)


def _has_ground(context: Context, corners: Floats) -> bool:
    """Whether something that renders lies under its four corners, just outside the tank."""
    low, high = corners.min(axis=0), corners.max(axis=0)
    depsgraph, size = context.evaluated_depsgraph_get(), high - low
    starts = ((low + high) / 2 + size * (0.55 * x, 0.55 * y, 0) for x, y in looks.SQUARE)
    hits = (context.scene.ray_cast(depsgraph, each, (0, 0, -1))[4] for each in starts)
    return all(obj and not obj.hide_render for obj in hits)


def _go_along(camera: Object, leader: Object) -> None:
    """On the level, and without turning."""
    follow = camera.constraints.new("COPY_LOCATION")
    follow.target, follow.use_offset, follow.use_z = leader, True, False
    camera.location.xy -= leader.matrix_world.translation.xy
