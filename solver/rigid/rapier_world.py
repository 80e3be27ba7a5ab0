"""Rigid body contact and joints, by Rapier. Only the `rapier_` modules import it."""

import math
from functools import partial

import numpy as np
import rapier3d as rapier

from ..definitions.arrays import Floats
from ..definitions.parameters import BREAKING_TIME, SOLID_CFL
from ..geometry.copies import ForCopies
from ..geometry.mass import MassProperties
from ..geometry.mesh import Mesh
from ..geometry.rotations import matrix_of, quaternion_of
from ..model.particles import State
from ..model.units import Units
from ..parts import Joint
from ..scene import Scene
from ..solids.enclosure import Enclosure
from ..solids.listing import Solid
from ..solids.placement import TANK
from .rapier_joints import Handle, Joints, isometry
from .rapier_shapes import FOOT_RADIUS, BodyShapes, arrays_of, body_shapes, feet_round

# The size by which Rapier scales its tolerances, and the overlap that it allows.
# Calibrated: `stack`.
RIGID_LENGTH_UNIT, RIGID_ALLOWED_OVERLAP = 10.0, 0.01
# The frequency in Hz and the damping ratio of contacts, between bodies and with still solids.
# Calibrated: `stack`.
CONTACT_SPRING, STATIC_CONTACT_SPRING = (120.0, 10.0), (240.0, 10.0)
# The least substeps, and the most g·dt² in one.
# Calibrated: `test_a_dry_stack_stands_through_pbfs_long_steps`.
RIGID_MIN_SUBSTEPS, RIGID_MAX_FALL = 4, 7e-4
# The longest substep, in seconds, while a joint can break: short beside BREAKING_TIME. Chosen.
BREAKING_SUBSTEP = BREAKING_TIME / 4
# How far a body may start through a side of the tank and still be pushed back in. Chosen.
WALL_OVERLAP = 0.1
_INWARDS = np.concatenate([np.eye(3), -np.eye(3)])  # By side of the tank.
_SOLIDS = 1 << 6  # A collision group. Each side of the tank has a bit below it.
_SIDES = _SOLIDS - 1
_PLANES = 7  # The bits of the sides' planes, which blocks meet, are shifted up by this.
# Half the width and the thickness of a side, in spacings. It is no half-space, because Rapier would
# test every foot against a half-space in every step, however far away it was.
_WALL_WIDTH, _WALL_THICKNESS = 1e5, 100.0


class RigidWorld:
    """Bodies and obstacles in the tank, in solver units. They are known by their solid's number."""

    def __init__(self, units: Units, open_sides: list[bool]) -> None:
        self._units = units
        self._world = rapier.PhysicsWorld(gravity=tuple(units.gravity.vector))
        self._world.set_num_threads(1)
        self._bodies: list[int] = []
        self._thin: list[int] = []  # the bodies that could pass through a face within one step
        self._shapes = ForCopies[BodyShapes]()
        self._trimeshes: dict[int, rapier.ColliderBuilder] = {}
        self._sizes: dict[int, int] = {}  # how many triangles each of those has
        parameters = self._world.integration_parameters
        parameters.length_unit = RIGID_LENGTH_UNIT
        parameters.normalized_allowed_linear_error = RIGID_ALLOWED_OVERLAP / RIGID_LENGTH_UNIT
        parameters.normalized_max_linear_velocity = 1e9
        # Stiffer than the default, and with no stale contacts: stacks stand while the step changes.
        parameters.contact_softness = rapier.SpringCoefficients(*CONTACT_SPRING)
        parameters.static_contact_softness = rapier.SpringCoefficients(*STATIC_CONTACT_SPRING)
        parameters.contact_recycling = False
        self._handles = {TANK: self._world.add_body(rapier.RigidBody.fixed(), [])}
        self._joints = Joints(units)
        self._is_closed = np.logical_not(open_sides)
        for side in np.flatnonzero(self._is_closed).tolist():
            wall = rapier.Collider.cuboid(*np.where(_INWARDS[side], _WALL_THICKNESS, _WALL_WIDTH))
            middle = -_INWARDS[side] * (units.half_tank + FOOT_RADIUS + _WALL_THICKNESS)
            wall = wall.translation(tuple(middle))
            self._world.add_collider(_with_material(wall, Solid(), group=1 << side))
            plane = rapier.Collider.halfspace(tuple(_INWARDS[side]))
            plane = plane.translation(tuple(-_INWARDS[side] * units.half_tank))
            self._world.add_collider(_with_material(plane, Solid(), group=1 << side + _PLANES))

    def add_obstacle(self, index: int, solid: Solid, mesh: Mesh | None) -> None:
        body = rapier.RigidBody.kinematic_position_based().position(isometry(solid.pose))
        self._handles[index] = self._world.add_body(body, [])
        if mesh:
            self._trimeshes[index] = _with_material(rapier.Collider.new(_trimesh(mesh)), solid)
            self._world.add_collider(self._trimeshes[index], self._handles[index])
            self._sizes[index] = len(mesh.triangles)

    def add_body(self, index: int, solid: Solid, properties: MassProperties) -> None:
        """Add a body, whose origin is its centre of mass. It is held there until its release."""
        own = Enclosure(solid.modelled) if solid.modelled else solid.enclosure(0)
        shapes, move = self._shapes.find(own.mesh, partial(body_shapes, own))
        density = solid.density * solid.mass_share
        held = properties._replace(centre=np.zeros(3))
        held = held if move is None else held.moved(np.linalg.inv(move))
        moments, axes = np.linalg.eigh(density * held.inertia)
        principal = tuple(moments), rapier.Rotation3(*quaternion_of(axes * np.linalg.det(axes)))
        mass = rapier.MassProperties(tuple(held.centre), density * held.volume, *principal)
        crossed, stubs = self._through_walls(solid, own.mesh)
        place = isometry(np.eye(4) if move is None else move)
        pieces = rapier.Collider.new(shapes.pieces).mass_properties(mass).position(place)
        sides = _SIDES ^ crossed
        if shapes.is_block:  # Its face is one contact, which has a truer friction than four feet.
            colliders = [_with_material(pieces, solid, meets=_SOLIDS | sides << _PLANES)]
        else:
            feet = rapier.Collider.new(shapes.feet).density(0.0).position(place)
            colliders = [_with_material(pieces, solid), _with_material(feet, solid, meets=sides)]
        body = rapier.RigidBody.kinematic_position_based().translation(tuple(properties.centre))
        body = body.can_sleep(False).gyroscopic_forces(True)
        if shapes.thickness < 2 * SOLID_CFL:
            self._thin.append(index)
        if not shapes.is_block:
            # Clustering keeps four of a body's contacts. That gives a block its exact friction, but
            # a ring or a stool loses a support in each step, and rocks for ever.
            self._world.integration_parameters.contact_clustering = False
        self._handles[index] = self._world.add_body(body, [*colliders, *stubs])
        self._bodies.append(index)
        if bullet := solid.rigid_body:
            added = self._body(index)
            turn = self._units.from_world[:3, :3] * self._units.spacing
            added.linear_damping, added.angular_damping = bullet.damping
            added.gravity_scale = float(not bullet.starts_asleep)
            free = (np.reshape(bullet.locks, (2, 3)) @ turn.T**2 < 0.5).tolist()
            added.enabled_translations, added.enabled_rotations = map(tuple, free)

    def _through_walls(self, solid: Solid, mesh: Mesh) -> tuple[int, list[rapier.ColliderBuilder]]:
        """Find the sides that a body starts through, as bits, and a collider for its inner part.

        That part meets those sides in the body's place. A mast through the lid stays free to rise.
        """
        half = self._units.half_tank
        place = solid.pose[:3, 3]
        points = mesh.compacted().vertices.astype(np.float32) + place
        is_crossed = (points @ -_INWARDS.T).max(axis=0) > np.tile(half, 2) + WALL_OVERLAP
        is_crossed &= self._is_closed & (solid.release == 0)
        if not is_crossed.any():
            return 0, []
        bits = 1 << np.arange(6)
        is_lid = _INWARDS @ self._units.gravity.up < -0.9
        stub = rapier.Collider.new(feet_round(points.clip(-half, half) - place)).density(0.0)
        meets = int(bits[is_crossed & ~is_lid].sum())
        return int(bits[is_crossed].sum()), [_with_material(stub, solid, meets=meets)]

    def add_joint(self, joint: Joint, ends: dict[int, Floats]) -> None:
        """Join two solids. `ends` has the joint's pose relative to each, by their numbers."""
        self._joints.add(self._world, joint, [(self._handles[k], pose) for k, pose in ends.items()])

    def reach_frame(self, frame: int) -> None:
        """Take the gravity and the joints' values with which to go to a frame, counted from 0."""
        self._world.gravity = self._units.gravity.vector.tolist()
        self._joints.reach_frame(self._world, frame)

    def set_present(self, solid: int, is_present: bool) -> None:
        self._body(solid).is_enabled = is_present

    def teleport(self, solid: int, pose: Floats) -> None:
        self._body(solid).position = isometry(pose)

    def hold(self, solid: int) -> None:
        body = self._body(solid)
        body.linvel, body.angvel = np.zeros((2, 3)).tolist()
        body.body_type = rapier.RigidBodyType.KINEMATIC_POSITION_BASED

    def is_asleep(self, solid: int) -> bool:
        return not self._body(solid).gravity_scale

    def wake(self, solid: int) -> None:
        self._body(solid).gravity_scale = 1.0

    def move(self, solid: int, pose: Floats) -> None:
        """Say where an obstacle or a held body is to be after the next step."""
        self._body(solid).set_next_kinematic_position(isometry(pose))

    def reshape(self, solid: int, mesh: Mesh) -> None:
        self._world.colliders[self._body(solid).colliders[0]].shape = _trimesh(mesh)

    def release(self, solid: int, velocity: Floats) -> None:
        body = self._body(solid)
        body.body_type = rapier.RigidBodyType.DYNAMIC
        body.linvel, body.angvel = velocity.reshape(2, 3).tolist()

    def place(self, solid: int, pose: Floats, velocity: Floats) -> None:
        self.teleport(solid, pose)
        self.wake(solid)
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
        needed = math.ceil(dt * math.sqrt(self._units.gravity.g / RIGID_MAX_FALL))
        substeps = max(needed, RIGID_MIN_SUBSTEPS)
        self._joints.slacken(self._world)
        self._sweep_thin_bodies()
        if breakable := self._joints.breakable(self._world):
            self._step_breaking(dt, max(substeps, math.ceil(dt / BREAKING_SUBSTEP)), breakable)
        else:
            self._advance(dt, substeps)
        centres = np.array([body.translation.to_tuple() for body in bodies])
        quaternions = np.array([body.rotation.quaternion for body in bodies])  # w is last.
        velocities = np.array([body.linvel.to_tuple() + body.angvel.to_tuple() for body in bodies])
        return centres, matrix_of(quaternions[:, [3, 0, 1, 2]]), velocities

    def _sweep_thin_bodies(self) -> None:
        """Detect their collisions continuously until they land, after which it would brake them."""
        for body in map(self._body, self._thin):
            pairs = self._world.narrow_phase.contact_pairs_with(body.colliders[0])
            body.ccd_enabled = not any(pair.has_any_active_contact for pair in pairs)

    def _advance(self, dt: float, substeps: int) -> None:
        parameters = self._world.integration_parameters
        parameters.dt = dt
        parameters.num_solver_iterations = substeps
        self._world.step()

    def _step_breaking(self, dt: float, substeps: int, breakable: list[Handle]) -> None:
        """Take the substeps one at a time, because Rapier reports only the last one's impulses.

        When a joint breaks, it has already passed on an impulse that it could not bear. So the
        step is taken again without it.
        """
        bodies = [*map(self._body, self._handles)]
        starts = [(body, body.position, body.linvel, body.angvel) for body in bodies]
        paths = [(each, each.position, each.next_position) for each in bodies if each.is_kinematic]
        overloads = self._joints.overloads.copy()
        done = 0
        while done < substeps:
            done += 1
            for body, start, end in paths:
                body.set_next_kinematic_position(start.lerp_slerp(end, done / substeps))
            self._advance(dt / substeps, 1)
            broken = self._joints.find_broken(self._world, breakable, dt / substeps)
            if broken is not None:
                self._world.impulse_joints.remove(broken)
                breakable.remove(broken)
                for body, position, linear, angular in starts:
                    body.position, body.linvel, body.angvel = position, linear, angular
                self._joints.overloads[:] = overloads
                done = 0

    def state(self) -> State:
        snapshot = np.frombuffer(self._world.snapshot() if self._bodies else b"", np.uint8)
        shells = np.array([*self._sizes.items()], np.int64)
        return {"rigid": snapshot, "shells": shells, "overloads": self._joints.overloads.copy()}

    def restore(self, state: State) -> None:
        if self._bodies:
            self._world = rapier.PhysicsWorld.restore(state["rigid"].tobytes())
            self._world.set_num_threads(1)
            # In a bake that was made longer, more of an obstacle may come into the tank.
            for solid, _ in sorted(self._sizes.items() - map(tuple, state["shells"].tolist())):
                for collider in self._body(solid).colliders:
                    self._world.remove_collider(collider)
                self._world.add_collider(self._trimeshes[solid], self._handles[solid])
            self._joints.restore(self._world)
            self._joints.overloads[:] = state.get("overloads", 0)

    def _body(self, solid: int) -> rapier.RigidBody:
        return self._world.rigid_bodies[self._handles[solid]]


def build_rigid_world(solids: list[Solid], scene: Scene, units: Units) -> RigidWorld:
    rigid = RigidWorld(units, scene.settings.open_sides.ravel().tolist())
    for index, solid in enumerate(solids[1:], 1):
        if solid.mass:
            rigid.add_body(index, solid, solid.mass)
        else:
            mesh = solid.mesh if scene.bodies else None  # Only a body could hit it.
            rigid.add_obstacle(index, solid, mesh)
        if not solid.is_present(0):
            rigid.set_present(index, False)
    numbers = {solid.name: index for index, solid in enumerate(solids)} | {"": TANK}
    for joint in scene.joints:
        ends = numbers[joint.first], numbers[joint.second]
        if ends[0] != ends[1]:
            within = np.linalg.inv([solids[end].pose for end in ends]) @ units.poses(joint.places)
            rigid.add_joint(joint, dict(zip(ends, within, strict=True)))
    return rigid


def _with_material(
    collider: rapier.ColliderBuilder, solid: Solid, group: int = _SOLIDS, meets: int = _SOLIDS
) -> rapier.ColliderBuilder:
    """Give a collider a solid's friction and bounce, its own `group` and the groups that it meets.

    Where two rules meet, Rapier prefers the greater value, then the product, then the mean.
    """
    rules = rapier.CoefficientCombineRule
    rubbing, bouncing = (rules.MULTIPLY,) * 2 if solid.rigid_body else (rules.AVERAGE, rules.MAX)
    collider = collider.restitution(solid.settings.bounce).restitution_combine_rule(bouncing)
    collider = collider.friction(solid.settings.friction).friction_combine_rule(rubbing)
    groups = rapier.InteractionGroups(rapier.Group.from_bits(group), rapier.Group.from_bits(meets))
    return collider.collision_groups(groups)


def _trimesh(mesh: Mesh) -> rapier.SharedShape:
    if not mesh.area:  # It has yet to grow.
        return rapier.SharedShape.ball(1e-6)
    flags = rapier.TriMeshFlags
    cleaned = flags.MERGE_DUPLICATE_VERTICES | flags.DELETE_DEGENERATE_TRIANGLES
    cleaned |= flags.FIX_INTERNAL_EDGES_TWO_SIDED  # Or a sliding body trips on the flat seams.
    return rapier.SharedShape.trimesh(*arrays_of(mesh.compacted()), cleaned)
