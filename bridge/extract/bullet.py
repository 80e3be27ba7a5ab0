"""What Blender's rigid body settings mean to a solid, and which of them are not honoured."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ...solver.errors import Problem
from ...solver.geometry.mesh import Mesh
from ...solver.parts import RigidBody
from ..data.meshes import world_mesh
from ..data.objects import Context, Object, warning, with_role
from ..data.recording import Recorder, by_frame
from ..keys.animation import curves_on, is_keyed
from ..settings.declared import as_typed

_KEPT = 1e-6  # At a damping of 1, a body keeps this share of its speed after a second.
_UNKEYED = ("mass", "friction", "restitution", "linear_damping", "angular_damping")
# Each shape fills this share of its box.
_PRIMITIVES = {"BOX": 1.0, "SPHERE": 0.52, "CAPSULE": 0.68, "CYLINDER": 0.79, "CONE": 0.26}


def watch_rigid_body(obj: Object, recorder: Recorder) -> Callable[[], RigidBody | None]:
    """Return a function that gives its settings, once the recorder has played."""
    if not (rigid := obj.rigid_body):
        return lambda: None
    if obj.flotsam.role != "BODY" or rigid.type != "ACTIVE":
        return RigidBody
    locks = (*obj.lock_location, *obj.lock_rotation)
    dampings = rigid.linear_damping, rigid.angular_damping
    linear, angular = (-math.log(max(1 - as_typed(each), _KEPT)) for each in dampings)
    is_asleep = bool(rigid.use_deactivation and rigid.use_start_deactivated)
    is_switched = is_keyed(obj, "rigid_body.enabled")
    is_dynamic = recorder.watch(obj, lambda: rigid.enabled) if is_switched else [1]
    return lambda: RigidBody(locks, (linear, angular), is_asleep, by_frame(is_dynamic))


def unhonoured(context: Context) -> Iterator[Problem]:
    solids = [obj for obj in with_role(context, "OBSTACLE", "BODY") if obj.rigid_body]
    bodies = [obj for obj in solids if obj.flotsam.role == "BODY"]
    world = context.scene.rigidbody_world
    if not (bodies and world):
        return
    weights = world.effector_weights
    names = [p.identifier for p in weights.bl_rna.properties if p.type == "FLOAT"]
    if world.time_scale != 1:
        cure = "use the domain's Time Scale"
        yield warning(bodies[0], f"ignores the Rigid Body World's Speed; {cure}")
    if weights.collection or any(getattr(weights, name) != 1 for name in names):
        cure = "change the scene's gravity, or the fields' strengths"
        yield warning(bodies[0], f"ignores the Rigid Body World's Field Weights; {cure}")
    layers = np.array([obj.rigid_body.collision_collections for obj in solids])
    for obj, own in zip(solids, layers, strict=True):
        if obj in bodies and not (layers @ own).all():
            yield warning(obj, "meets every solid, whatever its Collision Collections")
        if keyed := [name for name in _UNKEYED if is_keyed(obj, f"rigid_body.{name}")]:
            label = obj.rigid_body.bl_rna.properties[keyed[0]].name
            yield warning(obj, f"keeps one {label}, although that is keyed")
        if obj in bodies and _is_taken_back(obj):
            reason = "stays free once it is released, although Animated is keyed on again"
            yield warning(obj, reason)
        if _is_unlike_its_primitive(obj, world_mesh(obj, context.evaluated_depsgraph_get(), 1.0)):
            yield warning(obj, "collides as its mesh, and not as its rigid body's Shape")


def _is_taken_back(obj: Object) -> bool:
    curves = curves_on(obj, "rigid_body.kinematic")
    return any((np.diff([key.co.y for key in each.keyframe_points]) > 0).any() for each in curves)


def _is_unlike_its_primitive(obj: Object, mesh: Mesh) -> bool:
    share = _PRIMITIVES.get(obj.rigid_body.collision_shape)
    box = math.prod(obj.dimensions)
    return bool(share and box and mesh.area and abs(abs(mesh.signed_volume) / box - share) > 0.15)
