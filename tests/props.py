"""Building and reading Blender scenes in tests."""

from contextlib import suppress

import bpy
import flotsam
import numpy as np
from flotsam.bridge import snapshot as snapshots
from flotsam.bridge.objects import channels_of, find_domain


def cube(name, centre, size, role):
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre)
    obj = bpy.context.object
    obj.name, obj.scale, obj.flotsam.role = name, np.broadcast_to(size, 3), role
    return obj


def dam_break(frames=10):
    """The tank, the water and a crate that the wave reaches."""
    water = cube("Water", (0.2, 0.2, 0.2), 0.4, "LIQUID")
    crate = cube("Crate", (0.6, 0.2, 0.08), 0.16, "BODY")
    tank = cube("Tank", (0.6, 0.2, 0.4), (1.2, 0.4, 0.8), "DOMAIN")
    tank.flotsam.domain.spacing, tank.flotsam.domain.frame_end = 0.05, frames
    return tank, water, crate


def empty(name, location=(0, 0, 0), rotation=(0, 0, 0)):
    bpy.ops.object.empty_add(location=location, rotation=rotation)
    bpy.context.object.name = name
    return bpy.context.object


def key(owner, path, values, index=-1):
    """Keys from `values` by frame, joined by straight lines."""
    for frame, value in sorted(values.items(), reverse=True):
        if index < 0:
            setattr(owner, path, value)
        else:
            getattr(owner, path)[index] = value
        owner.keyframe_insert(path, index=index, frame=frame)
    for curve in channels_of(owner.id_data.animation_data).fcurves:
        for point in curve.keyframe_points:
            point.interpolation = point.interpolation.replace("BEZIER", "LINEAR")


def extracted():
    """The scene that a bake would be given."""
    return snapshots.take_snapshot(bpy.context, find_domain(bpy.context)).scene


def problems():
    """What Check lists, a line for each, as "subject: message"."""
    with suppress(RuntimeError):
        bpy.ops.flotsam.check()
    found = snapshots.problems[find_domain(bpy.context).session_uid]
    return "\n".join(f"{each.subject}: {each.message}" for each in found)


def cache_of(domain):
    return flotsam.Cache(bpy.path.abspath(domain.flotsam.domain.cache_dir))


def shown(obj, frame, attribute="position"):
    """A vector attribute of what an object shows on a frame."""
    obj.hide_viewport = False
    bpy.context.scene.frame_set(frame)
    geometry = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).evaluated_geometry()
    data = (geometry.pointcloud or geometry.mesh).attributes[attribute].data
    values = np.empty((len(data), 3), np.float32)
    data.foreach_get("vector", values.ravel())
    return values


def snapshot():
    """All that a bake could disturb."""
    bpy.context.view_layer.update()
    objects = {
        obj.name: (
            np.round(obj.matrix_world, 5).tolist(),
            obj.rotation_mode,
            obj.hide_render,
            obj.display_type,
            obj.animation_data and obj.animation_data.action and obj.animation_data.action.name,
            [each.enabled for each in obj.constraints],
        )
        for obj in bpy.data.objects
    }
    kinds = ("meshes", "materials", "node_groups", "actions")
    names = [sorted(getattr(bpy.data, kind).keys()) for kind in kinds]
    return objects, names, bpy.context.scene.frame_current
