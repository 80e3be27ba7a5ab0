"""Building and reading Blender scenes in tests."""

import time
from contextlib import suppress

import bpy
import flotsam
import numpy as np
import psutil
from flotsam.bridge.data.objects import channels_of, find_domain
from flotsam.bridge.keys.baked_keys import curves_of
from flotsam.bridge.session import baking, jobs, screen
from flotsam.bridge.session import snapshot as snapshots
from jobs import bake_here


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
            if point.co.x in values and curve.data_path.endswith(path):
                point.interpolation = point.interpolation.replace("BEZIER", "LINEAR")


def extracted():
    """The scene that a bake would be given."""
    return snapshots.take_snapshot(bpy.context, find_domain(bpy.context)).scene


def problems():
    """What Check lists, a line for each, as "subject: message"."""
    with suppress(RuntimeError):
        bpy.ops.flotsam.check()
    found = screen.problems.get(find_domain(bpy.context).session_uid, [])
    return "\n".join(f"{each.subject}: {each.message}" for each in found)


def cache_of(domain):
    return flotsam.Cache(bpy.path.abspath(domain.flotsam.domain.cache_dir))


def bake_quickly():
    """Export, bake in this process, and load. Returns the cache."""
    bpy.ops.flotsam.export_job()
    cache = cache_of(find_domain(bpy.context))
    bake_here(cache.cache_dir)
    bpy.ops.flotsam.load_bake()
    return cache


def begun(domain, frames=3, plan=jobs.anew):
    """A bake that runs beside the test, once it has so many frames.

    The worker is paused while frames are shown, or a small bake could end meanwhile.
    """
    bake = baking.Bake(bpy.context, domain, plan)
    worker = psutil.Process(bake.run.worker.pid)
    while True:
        worker.suspend()
        is_going = bake.poll()
        if is_going:
            worker.resume()
        if not is_going or bake.run.done >= frames:
            break
        time.sleep(0.005)
    return bake


def activate(obj):
    bpy.context.view_layer.objects.active = obj
    return obj


def remarks(domain):
    """What the last operator warned of."""
    return "\n".join(each.message for each in screen.problems.get(domain.session_uid, []))


def reopen(path=None):
    """Save the file, under another name if one is given, and open it again."""
    path = str(path or bpy.data.filepath)
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)


def duplicate(*objects):
    """As Shift+D does. Returns the first one's copy, which is left active."""
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]
    bpy.ops.object.duplicate()
    return bpy.context.view_layer.objects.active


def poses(obj, frames):
    return np.array([bpy.context.scene.frame_set(f) or obj.matrix_world.copy() for f in frames])


def keys_of(action):
    return {
        (curve.data_path, curve.array_index): [
            (*(round(each, 4) for each in point.co), point.interpolation, point.type)
            for point in curve.keyframe_points
        ]
        for curve in curves_of(action)
    }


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
