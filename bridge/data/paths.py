"""One object's motion, as it is sampled."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ...bake.store.limits import in_bytes, installed_memory
from ...solver.definitions.arrays import Floats
from ...solver.errors import FlotsamError
from ...solver.geometry.mesh import Mesh, box_corners, transform
from ...solver.geometry.rotations import move_between, moved
from ...solver.parts import Subframes
from .meshes import world_mesh, world_vertices
from .motion import Riding, may_deform, pose_in_metres
from .objects import Object

_ROUNDING = 2e-6  # Of a coordinate, in Blender's float32.
_RIGID = 1e-4  # How far, for its size, a shape may stray from rigid motion.
_SHAPE_BYTES = 8  # For a coordinate on a frame: float32, in a list and then in an array.
_MATCHED = 0.25  # Of its size: how far a remeshed surface is followed from one frame to the next.


class Path:
    """Rigid for as long as that describes it; then vertex by vertex; then mesh by mesh."""

    def __init__(self, obj: Object, mesh: Mesh, count: int, riding: Riding) -> None:
        self.obj, self.count = obj, count  # frames to follow it for
        self.deforms_on: int | None = None  # the first such frame
        self.between: dict[float, Floats] = {}  # its poses or shapes at times between the frames
        self._mesh, self._riding, self._is_soft = mesh, riding, may_deform(obj)
        self._matrices: list[Floats] = []
        self._poses: list[Floats] = []
        self._shapes: list[Floats] = []
        self._meshes: list[Floats] = []  # their corners

    @property
    def poses(self) -> Floats:
        """(frames, 4, 4), or one alone if it stays."""
        poses = np.array(self._poses)
        return poses if self.between or (poses != poses[0]).any() else poses[:1]

    @property
    def has_faces(self) -> bool:
        return bool(len(self._mesh.triangles))

    @property
    def values(self) -> list[Floats]:
        """Its shapes or else its poses, by frame; none if there is no way from one to the next."""
        is_rigid = self.deforms_on is None or self.obj.flotsam.role != "OBSTACLE"
        return [] if self._meshes else self._poses if is_rigid else self._shapes

    @property
    def subframes(self) -> Subframes | None:
        times = sorted(self.between)
        return (
            Subframes(np.array(times), np.array([self.between[t] for t in times]))
            if times
            else None
        )

    def as_obstacle(self) -> dict[str, Any]:
        """The arguments that give its mesh and its motion."""
        if self._meshes:
            return _as_triangles(self._meshes, self._poses)
        motion = {"shapes": np.array(self._shapes)} if self._shapes else {"poses": self.poses}
        return {"mesh": self._mesh, "subframes": self.subframes, **motion}

    def sample(self, frame: int, depsgraph: Any, metres: float) -> None:
        evaluated = self.obj.evaluated_get(depsgraph)
        own, first_vertices = pose_in_metres(evaluated, metres), self._mesh.vertices
        self._poses.append(self._riding.relative(own))
        self._matrices.append(own[:3, :3].T @ np.array(evaluated.matrix_world)[:3, :3])
        first, now = self._matrices[0], self._matrices[-1]
        is_rescaled = np.abs(now - first).max() > _RIGID * np.abs(first).max()
        if len(self._poses) == 1 or not (self._is_soft or is_rescaled or self._shapes):
            return
        vertices = world_vertices(self.obj, depsgraph, metres)
        if self._meshes or len(vertices) != len(first_vertices):
            self._add_mesh(frame, world_mesh(self.obj, depsgraph, metres))
            return
        if self.deforms_on is None and self._is_deformed(vertices, own):
            self.deforms_on = frame
        if self.deforms_on is not None and self.obj.flotsam.role == "OBSTACLE":
            self._check_memory(vertices.size)
            places = [*map(self._moved, self._poses[len(self._shapes) : -1]), vertices]
            self._shapes += [(each - first_vertices).astype(np.float32) for each in places]

    def probe(self, frame: int, depsgraph: Any, metres: float) -> None:
        """Between two frames. A blade that a bone turns once in each looks still on all of them."""
        if (
            self._is_soft
            and self.obj.flotsam.role == "OBSTACLE"
            and not (self._shapes or self._meshes)
        ):
            vertices, first = world_vertices(self.obj, depsgraph, metres), self._mesh.vertices
            pose = pose_in_metres(self.obj.evaluated_get(depsgraph), metres)
            if len(vertices) == len(first) and self._is_deformed(vertices, pose):
                self._check_memory(vertices.size)
                self._shapes = [
                    (self._moved(each) - first).astype(np.float32) for each in self._poses
                ]
                self.deforms_on = frame

    def read(self, depsgraph: Any, metres: float) -> Floats | None:
        """One of its `values`, as it is now."""
        if not self._shapes:
            return self._riding.relative(pose_in_metres(self.obj.evaluated_get(depsgraph), metres))
        vertices, first = world_vertices(self.obj, depsgraph, metres), self._mesh.vertices
        return (vertices - first).astype(np.float32) if len(vertices) == len(first) else None

    def stray(self, start: Floats, end: Floats, share: float, value: Floats) -> float:
        """How far a `value` lies from that share of the straight way between two others."""
        if self._shapes:
            return float(np.abs(start + (end - start) * share - value).max(initial=0))
        corners = transform(np.linalg.inv(self._poses[0]), box_corners(*self._mesh.bounds))
        expected = moved(start, move_between(start, end) * share)
        return float(np.abs(transform(expected, corners) - transform(value, corners)).max())

    def _is_deformed(self, vertices: Floats, pose: Floats) -> bool:
        if not len(vertices):
            return False
        noise = _RIGID * np.ptp(vertices, axis=0).max() + _ROUNDING * np.abs(vertices).max()
        return not np.abs(vertices - self._moved(pose)).max() <= noise

    def _add_mesh(self, frame: int, mesh: Mesh) -> None:
        name = self.obj.name_full
        if self.obj.flotsam.role != "OBSTACLE":
            cure = "keep the count fixed, or make it an obstacle"
            raise FlotsamError(
                f'The vertex count of "{name}" changes on frame {frame}; {cure}', name
            )
        self._check_memory(2 * mesh.triangles.size * 3)
        if not self._meshes:
            earlier = [self._mesh.vertices + shape for shape in self._shapes]
            earlier += map(self._moved, self._poses[len(earlier) : -1])
            self._meshes = [each[self._mesh.triangles].astype(np.float32) for each in earlier]
        self._meshes.append(mesh.corners.astype(np.float32))

    def _check_memory(self, coordinates: int) -> None:
        if (needed := _SHAPE_BYTES * coordinates * self.count) > self._memory:
            raise FlotsamError(
                f'"{self.obj.name_full}" deforms, and its frames need {in_bytes(needed)} of '
                "memory; give it fewer vertices, or bake fewer frames",
                self.obj.name_full,
            )

    @cached_property
    def _memory(self) -> int:
        return installed_memory()

    def _moved(self, pose: Floats) -> Floats:
        return transform(pose @ np.linalg.inv(self._poses[0]), self._mesh.vertices)


def _as_triangles(meshes: list[Floats], poses: list[Floats]) -> dict[str, Any]:
    """Each frame's triangles (t, 3, 3) move onto the next surface, and then jump to its own.

    All are padded to one count, with triangles of no area.
    """
    count = max(max(map(len, meshes)), 1)
    spare = next((each[0, 0] for each in meshes if len(each)), np.zeros(3))

    def padded(corners: Floats) -> Floats:
        filler = np.broadcast_to(
            corners[0, 0] if len(corners) else spare, (count - len(corners), 3, 3)
        )
        return np.concatenate([corners, filler]).reshape(-1, 3).astype(np.float32)

    moves = (later @ np.linalg.inv(pose) for pose, later in pairwise(poses))
    ends = map(_matched, map(transform, moves, meshes), meshes[1:])
    first = padded(meshes[0])
    return {
        "mesh": Mesh.of_corners(first.reshape(-1, 3, 3).astype(float)),
        "shapes": np.array([padded(each) - first for each in meshes]),
        "subframes": Subframes(
            np.arange(1.0, len(meshes)), np.array([padded(each) - first for each in ends])
        ),
    }


def _matched(corners: Floats, later: Floats) -> Floats:
    """Each corner's nearest place on a later surface, if that is near."""
    if not (
        len(corners) and len(later) and np.isfinite(corners).all() and np.isfinite(later).all()
    ):
        return corners
    whole = Mesh.of_corners(later)
    tree: Any = BVHTree.FromPolygons(whole.vertices.tolist(), whole.triangles.tolist())
    points, same = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    reach = _MATCHED * float(np.ptp(points, axis=0).max())
    found = [tree.find_nearest(point, reach)[0] or point for point in points.tolist()]
    return np.array(found)[same.ravel()].reshape(-1, 3, 3)
