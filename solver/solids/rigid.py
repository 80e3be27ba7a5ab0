"""Rigid body contact, by Rapier. No other module imports it."""

import numpy as np
import rapier3d as rapier

from ..arrays import Floats, Ints
from ..geometry.mass import Bulk
from ..geometry.mesh import Mesh
from ..geometry.rotations import matrix_of, quaternion_of
from ..settings import SolidSettings

_TYPICAL_SIZE = 10.0  # Spacings; Rapier scales its tolerances by this.


class RigidWorld:
    """Bodies and obstacles in a closed box, in solver units."""

    def __init__(self, half_tank: Floats, gravity: Floats, tank: SolidSettings) -> None:
        self._world = rapier.PhysicsWorld(gravity=tuple(gravity))
        self._world.set_num_threads(1)
        self._bodies: list[rapier.RigidBody] = []
        parameters = self._world.integration_parameters
        parameters.length_unit = _TYPICAL_SIZE
        parameters.normalized_allowed_linear_error = 0.01 / _TYPICAL_SIZE
        parameters.normalized_max_linear_velocity = 1e9
        # Stiffer than the default, and with no stale contacts: stacks stand while the step changes.
        parameters.contact_softness = rapier.SpringCoefficients(120.0, 10.0)
        parameters.static_contact_softness = rapier.SpringCoefficients(240.0, 10.0)
        parameters.contact_recycling = False
        for inward in np.concatenate([np.eye(3), -np.eye(3)]):
            wall = rapier.Collider.halfspace(tuple(inward)).translation(tuple(-inward * half_tank))
            self._world.add_collider(wall.friction(tank.friction))

    def add_obstacle(
        self, mesh: Mesh, pose: Floats, settings: SolidSettings
    ) -> rapier.RigidBodyHandle:
        flags = rapier.TriMeshFlags
        cleaned = flags.MERGE_DUPLICATE_VERTICES | flags.DELETE_DEGENERATE_TRIANGLES
        collider = rapier.Collider.trimesh(*_arrays(mesh), cleaned).friction(settings.friction)
        body = rapier.RigidBody.kinematic_position_based().position(_isometry(pose))
        return self._world.add_body(body, [collider])

    def add_body(self, mesh: Mesh, bulk: Bulk, density: float, settings: SolidSettings) -> None:
        """`mesh` is about the centre of mass, which starts at `bulk.centre`."""
        shape = rapier.SharedShape.convex_hull(_arrays(mesh)[0])
        if shape.mass_properties(1.0).mass > 1.03 * bulk.volume:
            shape = rapier.SharedShape.convex_decomposition(*_arrays(mesh))
        moments, axes = np.linalg.eigh(density * bulk.inertia)
        frame = rapier.Rotation3(*quaternion_of(axes * np.linalg.det(axes)))
        mass = rapier.MassProperties((0, 0, 0), density * bulk.volume, tuple(moments), frame)
        collider = rapier.Collider.new(shape).mass_properties(mass).friction(settings.friction)
        body = rapier.RigidBody.dynamic().translation(tuple(bulk.centre)).can_sleep(False)
        handle = self._world.add_body(body.gyroscopic_forces(True), [collider])
        self._bodies.append(self._world.rigid_bodies[handle])

    def move_obstacle(self, handle: rapier.RigidBodyHandle, pose: Floats) -> None:
        self._world.rigid_bodies[handle].set_next_kinematic_position(_isometry(pose))

    def step(self, dt: float, impulses: Floats) -> tuple[Floats, Floats, Floats]:
        """Spread linear and angular impulses (b, 6) over a step.

        Returns the bodies' centres (b, 3), rotations (b, 3, 3) and velocities (b, 6).
        """
        for body, load in zip(self._bodies, (impulses / dt).tolist(), strict=True):
            body.reset_forces()
            body.reset_torques()
            body.add_force(load[:3])
            body.add_torque(load[3:])
        self._world.integration_parameters.dt = dt
        self._world.step()
        state = np.array(
            [
                body.translation.to_tuple()
                + body.rotation.quaternion
                + body.linvel.to_tuple()
                + body.angvel.to_tuple()
                for body in self._bodies
            ]
        )
        return state[:, :3], matrix_of(state[:, [6, 3, 4, 5]]), state[:, 7:]


def _arrays(mesh: Mesh) -> tuple[Floats, Ints]:
    used, triangles = np.unique(mesh.triangles, return_inverse=True)
    return mesh.vertices[used].astype(np.float32), triangles.reshape(-1, 3).astype(np.uint32)


def _isometry(pose: Floats) -> rapier.Isometry3:
    return rapier.Isometry3(tuple(pose[:3, 3]), rapier.Rotation3(*quaternion_of(pose[:3, :3])))
