"""Curves and shapes that direct the liquid, for the solver."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from ...solver.definitions.arrays import Ints
from ...solver.geometry.mesh import Mesh, transform
from ...solver.scene import Guide
from ..data.meshes import world_mesh
from ..data.motion import Riding, pose_in_metres
from ..data.objects import Context, Object
from ..data.recording import by_frame
from ..data.structs import column
from ..settings.declared import as_typed
from .parts import Reading, settings_of


def watch_guide(context: Context, obj: Object, reading: Reading) -> Callable[[], Guide]:
    """Return a function that gives the guide in its first shape, once the recorder has played."""
    recorder, metres, _, carrier = reading
    own = obj.flotsam.guide
    settings = settings_of(obj, metres)
    depsgraph = context.evaluated_depsgraph_get()
    mesh, edges = world_mesh(obj, depsgraph, metres), None
    kind = settings.kind.replace("AUTO", "FILL")
    if settings.kind == "AUTO" and (obj.type == "CURVE" or (obj.type == "MESH" and not mesh.area)):
        mesh, edges = _wire(obj.evaluated_get(depsgraph), metres)
        kind = "FLOW"
    riding = Riding(carrier, metres)
    poses = recorder.watch(obj, lambda: riding.relative(pose_in_metres(obj, metres)))
    strengths = recorder.watch(obj, lambda: as_typed(own.strength))
    speeds = recorder.watch(obj, lambda: as_typed(own.speed * metres))
    return lambda: Guide(
        obj.name_full,
        mesh,
        kind,
        settings.reach,
        reading.while_shown(strengths),
        by_frame(speeds),
        edges,
        by_frame(poses),
        reading.carrier_name,
    )


def _wire(evaluated: Object, metres: float) -> tuple[Mesh, Ints]:
    """A curve that has a bevel or a filling gives its bare line, without its modifiers."""
    data = evaluated.to_mesh()
    made: list[Any] = []
    try:
        if data and data.polygons:
            made.append(bare := evaluated.original.data.copy())
            bare.dimensions, bare.bevel_mode, bare.bevel_depth, bare.extrude = "3D", "ROUND", 0, 0
            made.append(bpy.data.objects.new(bare.name, bare))
            data = made[-1].to_mesh()
        vertices = column(data.vertices, "co", 3) if data else np.empty((0, 3))
        edges = column(data.edges, "vertices", 2, np.int32) if data else np.empty((0, 2), int)
    finally:
        evaluated.to_mesh_clear()
        bpy.data.batch_remove(made)
    world = transform(np.array(evaluated.matrix_world), vertices.astype(float)) * metres
    return Mesh(world, np.empty((0, 3), np.int32)), edges
