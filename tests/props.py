"""Building and reading Blender scenes in tests."""

import bpy
import flotsam
import numpy as np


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
