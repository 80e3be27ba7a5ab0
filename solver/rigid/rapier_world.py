"""Rigid body contact and joints, by Rapier. No other module imports it."""

import math

import numpy as np
import rapier3d as rapier

from ..definitions.arrays import Floats, Ints
from ..definitions.parameters import (
    CONTACT_SPRING,
    CONVEX_VOLUME_RATIO,
    MOTOR_GAIN,
    RIGID_ALLOWED_OVERLAP,
    RIGID_LENGTH_UNIT,
    RIGID_MAX_FALL,
    RIGID_MIN_SUBSTEPS,
    STATIC_CONTACT_SPRING,
)
from ..geometry.mass import MassProperties
from ..geometry.mesh import Mesh
from ..geometry.rotations import matrix_of, quaternion_of
from ..model.particles import State
from ..model.units import Units
from ..parts import Joint
from ..scene import Scene
from ..settings import SolidSettings
from ..solids.listing import Solid
from ..solids.placement import TANK

_MASKS, _AXES = rapier.JointAxesMask, rapier.JointAxis
_LOCKED = {
    "FIXED": _MASKS.LOCKED_FIXED_AXES,
    "POINT": _MASKS.LOCKED_SPHERICAL_AXES,
    "HINGE": _MASKS.LOCKED_REVOLUTE_AXES,
    "SLIDER": _MASKS.LOCKED_PRISMATIC_AXES,
    "MOTOR": _MASKS.empty(),
}


class RigidWorld:
    """Bodies and obstacles in the tank, in solver units. They are known by their solid's number."""

    def __init__(self, units: Units, open_sides: list[bool]) -> None:
        self._units, self._world = units, rapier.PhysicsWorld(gravity=tuple(units.gravity))
        self._world.set_num_threads(1)
        self._bodies: list[int] = []
        self._trimeshes: dict[int, rapier.ColliderBuilder] = {}
        self._sizes: dict[int, int] = {}  # their triangles
        parameters = self._world.integration_parameters
        parameters.length_unit = RIGID_LENGTH_UNIT
        parameters.normalized_allowed_linear_error = RIGID_ALLOWED_OVERLAP / RIGID_LENGTH_UNIT
        parameters.normalized_max_linear_velocity = 1e9
        # Stiffer than the default, and with no stale contacts: stacks stand while the step changes.
        parameters.contact_softness = rapier.SpringCoefficients(*CONTACT_SPRING)
        parameters.static_contact_softness = rapier.SpringCoefficients(*STATIC_CONTACT_SPRING)
        parameters.contact_recycling = False
        self._handles = {TANK: self._world.add_body(rapier.RigidBody.fixed(), [])}
        for inward in np.concatenate([np.eye(3), -np.eye(3)])[np.logical_not(open_sides)]:
            wall = rapier.Collider.halfspace(tuple(inward))
            wall = wall.translation(tuple(-inward * units.half_tank))
            self._world.add_collider(_with_material(wall, SolidSettings()))

    def add_obstacle(
        self, solid: int, mesh: Mesh | None, pose: Floats, settings: SolidSettings
    ) -> None:
        body = rapier.RigidBody.kinematic_position_based().position(_isometry(pose))
        self._handles[solid] = self._world.add_body(body, [])
        if mesh:
            self._trimeshes[solid] = _with_material(rapier.Collider.new(_trimesh(mesh)), settings)
            self._world.add_collider(self._trimeshes[solid], self._handles[solid])
            self._sizes[solid] = len(mesh.triangles)

    def add_body(
        self,
        solid: int,
        mesh: Mesh,
        properties: MassProperties,
        density: float,
        settings: SolidSettings,
    ) -> None:
        """`mesh` is about the centre of mass. The body is held there until its release."""
        shape = rapier.SharedShape.convex_hull(_arrays(mesh)[0])
        if shape.mass_properties(1.0).mass > CONVEX_VOLUME_RATIO * properties.volume:
            shape = rapier.SharedShape.convex_decomposition(*_arrays(mesh))
        moments, axes = np.linalg.eigh(density * properties.inertia)
        frame = rapier.Rotation3(*quaternion_of(axes * np.linalg.det(axes)))
        mass = rapier.MassProperties((0, 0, 0), density * properties.volume, tuple(moments), frame)
        collider = _with_material(rapier.Collider.new(shape).mass_properties(mass), settings)
        body = rapier.RigidBody.kinematic_position_based().translation(tuple(properties.centre))
        body = body.can_sleep(False).gyroscopic_forces(True)
        self._handles[solid] = self._world.add_body(body, [collider])
        self._bodies.append(solid)

    def add_joint(self, joint: Joint, ends: dict[int, Floats]) -> None:
        """`ends` has the joint's pose in the frame of each of its two solids."""
        (first, in_first), (second, in_second) = ends.items()
        spacing, mass = self._units.spacing, self._units.mass
        built = rapier.GenericJoint.builder(_LOCKED[joint.kind])
        built = built.local_frame1(_isometry(in_first)).local_frame2(_isometry(in_second))
        if joint.limits:
            axis, unit = (_AXES.ANG_X, 1.0) if joint.kind == "HINGE" else (_AXES.LIN_X, spacing)
            built = built.limits(axis, joint.limits[0] / unit, joint.limits[1] / unit)
        for axis, motor, unit in (
            (_AXES.ANG_X, joint.turning, 1),
            (_AXES.LIN_X, joint.sliding, spacing),
        ):
            if motor:
                built = built.motor_velocity(axis, motor[0] / unit, MOTOR_GAIN)
                built = built.motor_max_force(axis, motor[1] * unit / (mass * spacing**2))
        built = built.contacts_enabled(bool(joint.use_collisions))
        self._world.impulse_joints.insert(
            self._handles[first], self._handles[second], built.build()
        )

    def move(self, solid: int, pose: Floats) -> None:
        """Say where an obstacle or a held body is to be after the next step."""
        self._body(solid).set_next_kinematic_position(_isometry(pose))

    def reshape(self, solid: int, mesh: Mesh) -> None:
        self._world.colliders[self._body(solid).colliders[0]].shape = _trimesh(mesh)

    def release(self, solid: int, velocity: Floats) -> None:
        body = self._body(solid)
        body.body_type = rapier.RigidBodyType.DYNAMIC
        body.linvel, body.angvel = velocity.reshape(2, 3).tolist()

    def place(self, solid: int, pose: Floats, velocity: Floats) -> None:
        self._body(solid).position = _isometry(pose)
        self.release(solid, velocity)

    def step(self, dt: float, impulses: Floats) -> tuple[Floats, Floats, Floats]:
        """Spread linear and angular impulses (b, 6) over a step.

        Returns the bodies' centres (b, 3), rotations (b, 3, 3) and velocities (b, 6).
        """
        bodies = [self._body(solid) for solid in self._bodies]
        for body, load in zip(bodies, (impulses / dt).tolist(), strict=True):
            body.reset_forces()
            body.reset_torques()
            body.add_force(load[:3])
            body.add_torque(load[3:])
        substeps = math.ceil(dt * math.sqrt(self._units.g / RIGID_MAX_FALL))
        parameters = self._world.integration_parameters
        parameters.dt, parameters.num_solver_iterations = dt, max(substeps, RIGID_MIN_SUBSTEPS)
        self._world.step()
        state = np.array(
            [
                body.translation.to_tuple()
                + body.rotation.quaternion
                + body.linvel.to_tuple()
                + body.angvel.to_tuple()
                for body in bodies
            ]
        )
        return state[:, :3], matrix_of(state[:, [6, 3, 4, 5]]), state[:, 7:]

    def state(self) -> State:
        snapshot = np.frombuffer(self._world.snapshot() if self._bodies else b"", np.uint8)
        return {"rigid": snapshot, "shells": np.array([*self._sizes.items()], np.int64)}

    def restore(self, state: State) -> None:
        if self._bodies:
            self._world = rapier.PhysicsWorld.restore(state["rigid"].tobytes())
            self._world.set_num_threads(1)
            # In a bake that was made longer, more of an obstacle may come into the tank.
            for solid, _ in sorted(self._sizes.items() - map(tuple, state["shells"].tolist())):
                for collider in self._body(solid).colliders:
                    self._world.remove_collider(collider)
                self._world.add_collider(self._trimeshes[solid], self._handles[solid])

    def _body(self, solid: int) -> rapier.RigidBody:
        return self._world.rigid_bodies[self._handles[solid]]


def build_rigid_world(solids: list[Solid], scene: Scene, units: Units) -> RigidWorld:
    rigid = RigidWorld(units, scene.settings.open_sides.ravel().tolist())
    for index, solid in enumerate(solids[1:], 1):
        if solid.mass and solid.mesh:
            rigid.add_body(index, solid.mesh, solid.mass, solid.density, solid.settings)
        else:
            mesh = solid.mesh if scene.bodies else None  # Only a body could hit it.
            rigid.add_obstacle(index, mesh, solid.pose, solid.settings)
    numbers = {solid.name: index for index, solid in enumerate(solids)} | {"": TANK}
    for joint in scene.joints:
        pose, ends = units.poses(joint.pose), (numbers[joint.first], numbers[joint.second])
        if ends[0] != ends[1]:
            rigid.add_joint(joint, {end: np.linalg.inv(solids[end].pose) @ pose for end in ends})
    return rigid


def _with_material(
    collider: rapier.ColliderBuilder, settings: SolidSettings
) -> rapier.ColliderBuilder:
    bouncing = collider.restitution(settings.bounce)
    return bouncing.restitution_combine_rule(rapier.CoefficientCombineRule.MAX).friction(
        settings.friction
    )


def _trimesh(mesh: Mesh) -> rapier.SharedShape:
    flags = rapier.TriMeshFlags
    cleaned = flags.MERGE_DUPLICATE_VERTICES | flags.DELETE_DEGENERATE_TRIANGLES
    return rapier.SharedShape.trimesh(*_arrays(mesh), cleaned)


def _arrays(mesh: Mesh) -> tuple[Floats, Ints]:
    used, triangles = np.unique(mesh.triangles, return_inverse=True)
    return mesh.vertices[used].astype(np.float32), triangles.reshape(-1, 3).astype(np.uint32)


def _isometry(pose: Floats) -> rapier.Isometry3:
    return rapier.Isometry3(tuple(pose[:3, 3]), rapier.Rotation3(*quaternion_of(pose[:3, :3])))
