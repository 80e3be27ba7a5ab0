"""What a scene is made of: frozen, in SI units and world space.

A mesh is where it stands on the first frame. `poses` (frames, 4, 4) are rigid: a part's origin and
axes on each frame, if it moves.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from .definitions.arguments import (
    DISPLAY_ONLY,
    POINT,
    REREAD,
    VECTOR,
    Argument,
    Name,
    SolidName,
    array,
    by_frame,
    one_of,
)
from .definitions.arrays import Floats, Ints
from .geometry.aperture import Aperture, aperture_of
from .geometry.mesh import Mesh, box_bounds, box_corners, transform
from .geometry.rotations import pose_of
from .settings import WATER_COLOR, BodySettings, SolidSettings, Triple

GUIDE_KINDS = ("FLOW", "FILL", "ATTRACT")
JOINT_KINDS = ("FIXED", "POINT", "HINGE", "SLIDER", "MOTOR", "ROPE", "SPRING", "GENERIC")
FIELD_KINDS = ("FORCE", "WIND", "VORTEX", "TURBULENCE", "DRAG", "GRAVITATION")
FIELD_SHAPES = ("POINT", "PLANE", "LINE")
FIELD_FALLOFFS = ("SPHERE", "TUBE", "CONE")
# Each falloff is a power, the distance at which it starts, and that at which the field ends.
FIELD_VALUES = (
    *("strength", "flow", "quadratic_drag", "size", "seed"),
    *("power", "start", "end", "radial_power", "radial_start", "radial_end"),
)

Pose = Annotated[Floats, array(4, 4, in_world="pose")]
OptionalPose = Annotated[Floats | None, array(4, 4, in_world="pose")]
# The scene's checks count the rows of these, so that Check can list several parts' faults at once.
Poses = Annotated[Floats | None, by_frame(4, 4, may_end_early=True, in_world="pose")]
DraggedPoses = Annotated[
    Floats | None, by_frame(4, 4, may_end_early=True, in_world="pose", is_dragged=True)
]
Shapes = Annotated[Floats | None, by_frame("v", 3, may_end_early=True, in_world="vector")]
Keys = Annotated[Floats, by_frame()]  # One number for each frame, or one for all.
Presence = Annotated[Floats, by_frame(is_reread=True)]  # 0 or 1
# The name of a body whose moves are added to the part's own.
Carrier = Annotated[str, Argument(names_a_solid=True, is_reread=True)]


def _constant(value: Any) -> Any:
    """Give an argument that is by frame this one row as its default."""
    return field(default_factory=lambda: np.array([value], float))


@dataclass(frozen=True, eq=False)
class Subframes:
    """More of a part's poses or shapes, where it does not move straight from frame to frame.

    One at a whole number is where the part is just before that frame, on which it jumps.
    """

    times: Floats  # (m,) rising, in frames from the first
    values: Floats  # (m, ...) like the part's own

    def rows(self, frame: int) -> slice:
        """Return the rows that lie after a frame counted from 0, up to the next frame."""
        return slice(*np.searchsorted(self.times, (frame, frame + 1), "right").tolist())


@dataclass(frozen=True, eq=False)
class RigidBody:
    """What Blender's rigid body settings add to a solid. Frictions and bounces then multiply."""

    locks: tuple[bool, ...] = (False,) * 6  # along and about the world's axes
    damping: tuple[float, float] = (0.0, 0.0)  # 1/s, linear and angular
    starts_asleep: bool = False  # it feels no gravity until something moves it
    is_dynamic: Annotated[Floats, by_frame(may_end_early=True)] = _constant(1)  # 0 holds it


@dataclass(frozen=True, eq=False)
class Tank:
    """The box that holds everything."""

    name: Name
    size: Annotated[Floats, array(3)]
    pose: Pose  # rigid: the box's centre and axes

    @classmethod
    def between(cls, low: ArrayLike, high: ArrayLike, name: str = "Tank") -> "Tank":
        corners = box_bounds(low, high)
        return cls(name, corners[1] - corners[0], pose_of(corners.mean(axis=0)))

    @property
    def is_usable(self) -> bool:
        has_axes = np.isfinite(self.pose).all() and np.linalg.det(self.pose)
        return bool(has_axes and 0 < self.size.min() <= self.size.max() < np.inf)

    def comes_near(self, points: Floats, poses: Floats | None, margin: float | Floats) -> bool:
        """Tell whether the box round points (n, 3) comes within a margin of the tank, in metres.

        The points are where they stand on the first of the `poses` (frames, 4, 4). The way from
        each frame to the next counts too.
        """
        moves = np.eye(4)[None]
        if poses is not None:
            moves = poses @ np.linalg.pinv(np.nan_to_num(poses[0]))
        into_tank = np.linalg.inv(self.pose) @ moves
        first = points @ self.pose[:3, :3]  # The box is taken along the tank's axes.
        corners = box_corners(first.min(axis=0), first.max(axis=0)) @ self.pose[:3, :3].T
        local = corners @ into_tank[:, :3, :3].swapaxes(1, 2) + into_tank[:, None, :3, 3]
        swept = np.concatenate([local, np.concatenate([local[1:], local[-1:]])], axis=1)
        half = self.size / 2 + margin
        is_apart = (swept.min(axis=1) > half) | (swept.max(axis=1) < -half)
        return not is_apart.any(axis=1).all()

    def reaches(self, mesh: Mesh, poses: Floats | None = None) -> bool:
        """Tell whether the box round a mesh's faces ever touches the tank."""
        points = mesh.corners.reshape(-1, 3)
        return math.isfinite(points.sum()) and self.comes_near(points, poses, 1e-5 * self.size)

    def volume_of(self, mesh: Mesh) -> float:
        """Estimate a mesh's volume within the tank, by pressing its vertices in."""
        vertices = mesh.transformed(np.linalg.inv(self.pose)).vertices
        return abs(Mesh(vertices.clip(-self.size / 2, self.size / 2), mesh.triangles).signed_volume)


@dataclass(frozen=True, eq=False)
class Fluid:
    """What a liquid is made of."""

    density: float = 1000.0
    viscosities: Keys = _constant(0.001)
    surface_tension: float = 0.072
    # Linear RGB, of the liquid that begins on each frame
    colors: Annotated[Floats, by_frame(3)] = _constant(WATER_COLOR)
    look: Annotated[str, DISPLAY_ONLY] = ""  # the name of its material

    @property
    def physics(self) -> tuple[float, ...]:
        """The numbers that decide how it moves, as opposed to how it looks."""
        return self.density, self.surface_tension, *self.viscosities.tolist()


@dataclass(frozen=True, eq=False)
class Liquid:
    """A shape that starts full of liquid, less what solids take up."""

    name: Name
    mesh: Mesh
    velocity: Annotated[Triple, VECTOR] = (0.0, 0.0, 0.0)
    fluid: Fluid | None = None  # in place of the domain's
    is_fill: bool = False  # made by a Fill Level: only what the solid of its name holds counts
    is_in_start: bool = False  # the scene's `start` has its liquid, so it is not filled again


@dataclass(frozen=True, eq=False)
class Inflow:
    """An inflow pours liquid through its outline, as seen along `direction`."""

    name: Name
    mesh: Mesh
    speeds: Annotated[Floats, by_frame(is_live=True, setting="speed", switch="use_flow")] = (
        _constant(1)
    )
    direction: Annotated[Triple, VECTOR] = (0.0, 0.0, -1.0)
    poses: DraggedPoses = None
    whitewater_amount: Annotated[float, DISPLAY_ONLY] = 1.0
    subframes: Annotated[Subframes | None, REREAD] = None
    carrier: Carrier = ""
    fluid: Fluid | None = None  # in place of the domain's
    poured: float = 0.0  # the length of its stream before the scene's `start`

    @cached_property
    def aperture(self) -> Aperture:
        return aperture_of(self.mesh, np.array(self.direction, float))


@dataclass(frozen=True, eq=False)
class Outflow:
    """An outflow removes the liquid that is in it or touches it."""

    name: Name
    mesh: Mesh
    is_open: Annotated[Floats, by_frame(is_live=True, setting="use_flow")] = _constant(1)
    poses: DraggedPoses = None
    subframes: Annotated[Subframes | None, REREAD] = None
    carrier: Carrier = ""


@dataclass(frozen=True, eq=False)
class Obstacle:
    """A solid that nothing can push. It moves by `poses` or by `shapes`."""

    name: Name
    mesh: Mesh
    settings: SolidSettings = field(default_factory=SolidSettings)
    poses: DraggedPoses = None
    shapes: Shapes = None  # each vertex's offset from its first place
    subframes: Annotated[Subframes | None, REREAD] = None
    is_present: Presence = _constant(1)
    rigid_body: Annotated[RigidBody | None, REREAD] = None

    @cached_property
    def displacements(self) -> Floats:
        """How far at most a point of it would move from each frame to the next, at its fastest."""
        motion = self.shapes if self.poses is None else self.poses
        found = []
        for frame in range(0 if motion is None else len(motion) - 1):
            shares, path = pieces(motion, self.subframes, frame)  # type: ignore[arg-type]
            if self.poses is not None:
                corners = transform(np.linalg.inv(self.poses[0]), box_corners(*self.mesh.bounds))
                path = np.array([transform(pose, corners) for pose in path])
            moved = np.linalg.norm(np.diff(path, axis=0), axis=2).max(axis=1) / np.diff(shares)
            found.append(moved.max() * on_frame(self.is_present, frame))
        return np.array(found)


@dataclass(frozen=True, eq=False)
class Body:
    """A rigid body. It follows its `poses` until they end, and is free from then on."""

    name: Name
    mesh: Mesh
    settings: BodySettings = field(default_factory=BodySettings)
    poses: Poses = None
    subframes: Annotated[Subframes | None, REREAD] = None
    is_present: Presence = _constant(1)  # it waits where it vanished
    rigid_body: Annotated[RigidBody | None, REREAD] = None
    loads: Annotated[Floats | None, by_frame(6)] = None  # keys for its thrust and torque
    # Poses that it follows loosely, in heading and along the level.
    course: Annotated[Floats | None, by_frame(4, 4, in_world="pose")] = None
    start_pose: OptionalPose = None  # where a `Start` has taken it
    start_velocity: Annotated[Floats | None, array(6, in_world="vector")] = None  # linear, angular

    @property
    def start_move(self) -> Floats:
        """The move (4, 4) from where it is modelled to where it starts."""
        if self.start_pose is None:
            return np.eye(4)
        first = np.eye(4) if self.poses is None else self.poses[0]
        return self.start_pose @ np.linalg.inv(first)


@dataclass(frozen=True, eq=False)
class Joint:
    """A joint ties two solids by name, where no name is the world. Its axis is its pose's X.

    Angles, distances and speeds are the second solid's, as seen from the first.
    """

    name: Name
    kind: Annotated[str, one_of(JOINT_KINDS)]
    first: SolidName
    second: SolidName
    pose: Pose  # rigid
    limits: tuple[float, float] | None = None  # a hinge's or a slider's
    turning: Annotated[tuple[float, float] | None, REREAD] = None  # a motor's rad/s and most torque
    sliding: Annotated[tuple[float, float] | None, REREAD] = None  # a motor's m/s and most force
    use_collisions: bool = False
    # On each frame, 0 if it is off; and `turning` and `sliding`, in place of those that it has
    keyed: Annotated[Floats | None, by_frame(5, is_reread=True)] = None
    breaking_force: Annotated[float, REREAD] = math.inf  # along any axis; or that torque at 1 m
    # For a generic one, along and about each axis: two limits, a stiffness and a damping
    axes: Annotated[Floats | None, array(6, 4)] = None
    # A rope or a spring runs from the pose's origin, on the first solid, to `end`, on the second.
    end: Annotated[Triple | None, POINT] = None
    length: float = 0.0  # under which it is slack
    spring: tuple[float, float] = (0.0, 0.0)  # N/m and N·s/m
    # Its pose on the second solid, if a start has parted the two.
    second_pose: OptionalPose = None

    @property
    def places(self) -> Floats:
        """Its pose (2, 4, 4) on each solid."""
        far = self.pose if self.end is None else pose_of(np.array(self.end), self.pose[:3, :3])
        return np.stack([self.pose, far if self.second_pose is None else self.second_pose])

    @property
    def span(self) -> float:
        return math.dist(*self.places[:, :3, 3])

    @property
    def reach(self) -> float:
        """A rope that is too short for its span is let out. A spring starts stretched."""
        is_let_out = self.kind == "ROPE" and self.second_pose is None
        return max(self.length, self.span) if is_let_out else self.length


@dataclass(frozen=True, eq=False)
class Field:
    """A force field. Its axis is its pose's Z."""

    name: Name
    kind: Annotated[str, one_of(FIELD_KINDS, is_reread=True)]
    poses: Annotated[Floats, by_frame(4, 4, is_live=True, in_world="pose")]
    values: Annotated[Floats, by_frame(len(FIELD_VALUES), is_live=True, is_reread=True)]
    shape: Annotated[str, one_of(FIELD_SHAPES)] = "POINT"  # what distance is measured from
    falloff: Annotated[str, one_of(FIELD_FALLOFFS)] = "SPHERE"
    side: int = 0  # +1 or −1 keeps it to one side along its axis
    metres: float = 1.0  # the unit of length in its falloff, (1 + distance)^−power
    carrier: Carrier = ""


@dataclass(frozen=True, eq=False)
class Ocean:
    """Waves in deep water, of the height `level` + scale·Σ a·cos(k·x − ω·time + φ)."""

    name: Name
    level: float
    waves: Annotated[Floats, array("m", 5)]  # k along X and Y, ω, a and φ
    times: Annotated[Floats | None, by_frame()] = None  # in place of the simulated seconds
    scales: Keys = _constant(1)
    # How far its points move sideways, over how far Gerstner's do
    choppiness: Keys = _constant(1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Camera:
    """The camera that a shot is rendered with. It looks down its pose's −Z.

    What it cannot see is stored coarsely, or left out. It changes nothing that is simulated.
    """

    name: Name
    poses: Annotated[Floats, by_frame(4, 4, in_world="pose")]
    # Each takes a point along the camera's own axes, in metres, to clip space, as in OpenGL.
    projections: Annotated[Floats, by_frame(4, 4)]
    pixels: int = 1920  # across the picture
    # Cameras with one token are alike on the frames that both have. With none, their arrays tell.
    token: str = ""


@dataclass(frozen=True, eq=False)
class Guide:
    """Liquid flows along its `edges`, or fills its mesh, or is drawn to that."""

    name: Name
    mesh: Mesh
    kind: Annotated[str, one_of(GUIDE_KINDS)] = "FILL"
    reach: float = 0.5
    strengths: Annotated[Floats, by_frame(is_live=True, setting="strength")] = _constant(1)
    speeds: Annotated[Floats, by_frame(is_live=True, setting="speed")] = _constant(1)
    edges: Annotated[Ints | None, array("e", 2)] = None  # of a curve, from vertex to vertex
    poses: Annotated[Floats | None, by_frame(4, 4, in_world="pose", is_dragged=True)] = None
    carrier: Carrier = ""

    @classmethod
    def along(cls, name: str, points: ArrayLike, **others: Any) -> "Guide":
        """Make a guide that liquid flows along, from a curve's points (n, 3)."""
        curve = Mesh(np.asarray(points), np.empty((0, 3), int))
        edges = np.arange(len(curve.vertices) - 1)[:, None] + (0, 1)
        return cls(name, curve, "FLOW", edges=edges, **others)


@dataclass(frozen=True, eq=False)
class DiffuseParticles:
    """A frame's spray, foam and bubbles, as a cache has them. The solver never reads them."""

    position: Annotated[Floats, array("n", 3, in_world="point")]
    velocity: Annotated[Floats, array("n", 3, in_world="vector")]
    kind: Annotated[Ints, array("n")]  # spray, foam, a bubble or a sea's wake, from 0 to 3
    life: Annotated[Floats, array("n")]  # s that are left
    size: Annotated[Floats, array("n")]  # its radius
    foam: Annotated[Floats, array("n")]  # how white a cell of the wake is
    amounts: Triple = (1.0, 1.0, 1.0)  # the settings' `whitewater_amounts` that made them


@dataclass(frozen=True, eq=False)
class Start:
    """The liquid that a scene starts with, from a frame of another bake. See `Frame`."""

    spacing: float
    position: Annotated[Floats, array("n", 3, in_world="point")]
    velocity: Annotated[Floats, array("n", 3, in_world="vector")]
    id: Annotated[Ints | None, array("n")] = None  # rising
    source: Annotated[Ints | None, array("n")] = None
    color: Annotated[Floats | None, array("n", 3)] = None  # without it, each has its source's
    age: Annotated[Floats | None, array("n")] = None
    rest_position: Annotated[Floats | None, array("n", 3, in_world="point")] = None
    seconds: float = 0.0  # simulated before it, by which waves keep their phase
    steps: int = 0  # taken before it
    removed: int = 0  # particles, before it
    patch: Annotated[Triple | None, POINT] = None  # where an open sea has come to
    whitewater: DiffuseParticles | None = None
    move: OptionalPose = None  # from where it was baked to here

    @property
    def volume(self) -> float:
        return len(self.position) * self.spacing**3


def on_frame(values: Floats, index: int) -> Floats:
    """Return the row for a frame counted from 0. The last one holds from then on."""
    return values[min(index, len(values) - 1)]


def pieces(values: Floats, subframes: Subframes | None, frame: int) -> tuple[Floats, Floats]:
    """Return a motion's turning points, as shares of the way to the next frame, and its values."""
    shares, found = [0.0], [on_frame(values, frame)]
    if subframes:
        shares += (subframes.times[subframes.rows(frame)] - frame).tolist()
        found += list(subframes.values[subframes.rows(frame)])
    if shares[-1] < 1:
        shares, found = [*shares, 1.0], [*found, on_frame(values, frame + 1)]
    return np.array(shares), np.array(found)


def jumps_on(subframes: Subframes | None, frame: int) -> bool:
    return bool(subframes and frame in subframes.times)
