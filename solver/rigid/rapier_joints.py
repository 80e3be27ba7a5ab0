"""A scene's joints, as Rapier's. They live in its world, so its snapshots hold their state."""

import math

import numpy as np
import rapier3d as rapier

from ..definitions.arrays import Floats
from ..definitions.parameters import BREAKING_TIME
from ..geometry.rotations import quaternion_of
from ..model.units import Units
from ..parts import Joint, on_frame
from .parameters import MOTOR_GAIN

_MASKS, _AXIS = rapier.JointAxesMask, rapier.JointAxis
_NAMES = ("LIN_X", "LIN_Y", "LIN_Z", "ANG_X", "ANG_Y", "ANG_Z")
_AXES = [getattr(_AXIS, name) for name in _NAMES]
_LOCKED = {
    "FIXED": _MASKS.LOCKED_FIXED_AXES,
    "POINT": _MASKS.LOCKED_SPHERICAL_AXES,
    "HINGE": _MASKS.LOCKED_REVOLUTE_AXES,
    "SLIDER": _MASKS.LOCKED_PRISMATIC_AXES,
}

World = rapier.PhysicsWorld
Handle = rapier.ImpulseJointHandle
Ends = list[tuple[rapier.RigidBodyHandle, Floats]]  # Two bodies, and the joint's pose in each.


def isometry(pose: Floats) -> rapier.Isometry3:
    return rapier.Isometry3(tuple(pose[:3, 3]), rapier.Rotation3(*quaternion_of(pose[:3, :3])))


class Joints:
    """Each of Rapier's joints has its place in the list, counted from 1, as its `user_data`."""

    def __init__(self, units: Units) -> None:
        self._units = units
        self._listed: list[tuple[Joint, Ends]] = []
        self._lengths = np.repeat([units.spacing, 1.0], 3)  # The units along and about axes.
        self._forces = units.mass * units.spacing**2 / self._lengths
        self._has_springs = False
        # For each, the impulse that it has lately borne beyond its breaking force, over that force.
        self.overloads = np.zeros(0)

    def add(self, world: World, joint: Joint, ends: Ends) -> None:
        self._listed.append((joint, ends))
        self._has_springs |= joint.kind == "SPRING"
        self.overloads = np.zeros(len(self._listed))
        (first, in_first), (second, in_second) = ends
        built = rapier.GenericJoint.builder(_LOCKED.get(joint.kind, _MASKS.empty()))
        built = built.local_frame1(isometry(in_first)).local_frame2(isometry(in_second))
        built = built.user_data(len(self._listed))
        data = built.contacts_enabled(bool(joint.use_collisions)).build()
        if joint.limits:
            axis = 3 * (joint.kind == "HINGE")
            data.set_limits(_AXES[axis], *np.divide(joint.limits, self._lengths[axis]))
        if joint.kind in ("ROPE", "SPRING"):
            data.coupled_axes = _MASKS.LIN_AXES  # X then stands for the distance.
            if joint.kind == "ROPE":
                data.set_limits(_AXIS.LIN_X, 0.0, joint.reach / self._units.spacing)
            else:
                self._add_spring(data, 0, joint.reach, *joint.spring)
        axes = [] if joint.axes is None else joint.axes.tolist()
        for axis, (low, high, *spring) in enumerate(axes):
            if low == high == 0:
                data.lock_axes(getattr(_MASKS, _NAMES[axis]))
            elif math.isfinite(high - low):
                data.set_limits(_AXES[axis], low / self._lengths[axis], high / self._lengths[axis])
            if any(spring):
                self._add_spring(data, axis, 0.0, *spring)
        self._drive(data, joint, 0)
        world.impulse_joints.insert(first, second, data)

    def reach_frame(self, world: World, frame: int) -> None:
        for handle, data, joint, _ in self._found(world):
            if joint.keyed is not None and len(joint.keyed) > 1:
                self._drive(data, joint, frame)
                world.impulse_joints[handle].data = data

    def slacken(self, world: World) -> None:
        """Before a step, turn off each spring that is not taut, since a spring only pulls."""
        for handle, data, joint, ends in self._found(world) if self._has_springs else ():
            if joint.kind == "SPRING":
                first, second = (
                    world.rigid_bodies[body].position.transform_point(tuple(pose[:3, 3])).to_tuple()
                    for body, pose in ends
                )
                is_taut = math.dist(first, second) * self._units.spacing >= joint.reach
                data.set_motor_max_force(_AXIS.LIN_X, 1e30 * is_taut)
                world.impulse_joints[handle].data = data

    def breakable(self, world: World) -> list[Handle]:
        """List the joints that can break in the next step. The others report stale impulses."""
        if all(joint.breaking_force == math.inf for joint, _ in self._listed):
            return []
        found = []
        for handle, data, joint, ends in self._found(world):
            bodies = [world.rigid_bodies[body] for body, _ in ends]
            is_solved = data.is_enabled() and all(each.is_enabled for each in bodies)
            is_loaded = any(each.is_dynamic for each in bodies)
            if is_solved and is_loaded and joint.breaking_force < math.inf:
                found.append(handle)
        return found

    def find_broken(self, world: World, handles: list[Handle], substep: float) -> Handle | None:
        """After a substep, add to these joints' overloads. Returns the worst, if it is too great.

        Rapier stops a jerk within a substep or two, so the force that it reports depends on their
        length and timing. The impulse does not. So the load beyond the breaking force is summed
        over time, a lesser load takes from that sum, and the joint breaks at BREAKING_TIME.
        As in Bullet, each axis counts alone, and a torque as a force at 1 m.
        """
        broken = None
        worst = BREAKING_TIME
        for handle in handles:
            solved = world.impulse_joints[handle]
            data = solved.data
            impulses = np.abs(solved.impulses)
            for axis, name in enumerate(_AXES):
                parts = data.limits(name), data.motor(name)
                impulses[axis] += sum(abs(each.impulse) for each in parts if each)
            index = data.user_data - 1
            limit = self._listed[index][0].breaking_force
            impulse = (impulses * self._forces).max()
            if not limit:  # Blender allows a threshold of 0.
                return handle
            self.overloads[index] = max(self.overloads[index] + impulse / limit - substep, 0.0)
            if self.overloads[index] > worst:
                broken, worst = handle, self.overloads[index]
        return broken

    def restore(self, world: World) -> None:
        """Rebuild the first release's joints, which lack numbers and have too strong motors."""
        if any(not each.data.user_data for _, each in world.impulse_joints):
            listed = self._listed
            self._listed = []
            for handle, _ in list(world.impulse_joints):
                world.impulse_joints.remove(handle)
            for each in listed:
                self.add(world, *each)

    def _found(self, world: World) -> list[tuple[Handle, rapier.GenericJoint, Joint, Ends]]:
        """List the world's joints, each with a copy of its data, the scene's joint and its ends."""
        pairs = [(handle, each.data) for handle, each in world.impulse_joints]
        return [(handle, data, *self._listed[data.user_data - 1]) for handle, data in pairs]

    def _add_spring(
        self, data: rapier.GenericJoint, axis: int, length: float, stiffness: float, damping: float
    ) -> None:
        scale = self._lengths[axis] / self._forces[axis]
        target = length / self._lengths[axis]
        data.set_motor_position(_AXES[axis], target, stiffness * scale, damping * scale)
        data.set_motor_model(_AXES[axis], rapier.MotorModel.FORCE_BASED)

    def _drive(self, data: rapier.GenericJoint, joint: Joint, frame: int) -> None:
        motors = [joint.turning, joint.sliding]
        if joint.keyed is not None:
            is_on, *values = on_frame(joint.keyed, frame).tolist()
            motors = [motors[0] and tuple(values[:2]), motors[1] and tuple(values[2:])]
            data.set_enabled(bool(is_on))
        for axis, motor in zip((3, 0), motors, strict=True):
            if motor:
                data.set_motor_velocity(_AXES[axis], motor[0] / self._lengths[axis], MOTOR_GAIN)
                data.set_motor_max_force(_AXES[axis], motor[1] / self._forces[axis])
