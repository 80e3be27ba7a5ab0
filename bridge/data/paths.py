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

_ROUNDING = 2e-6  # Blender's float32 may change a coordinate by this share.
_RIGID = 1e-4  # A shape may stray from rigid motion by this share of its size.
_SHAPE_BYTES = 8  # A coordinate on a frame is held as float32 twice: in a list and in an array.
_MATCHED = 0.25  # A remeshed surface is followed by up to this share of its size in a frame.


class Path:
    """Motion is kept as poses while it is rigid, then as moved vertices, then as whole meshes."""

    def __init__(self, obj: Object, mesh: Mesh, count: int, riding: Riding) -> None:
        self.obj = obj
        self.count = count  # how many frames it is followed for
        self.deforms_on: int | None = None  # the first frame on which its shape has changed
        self.between: dict[float, Floats] = {}  # its poses or shapes at times between the frames
        self._mesh = mesh
        self._riding = riding
        self._is_soft = may_deform(obj)
        self._is_obstacle = obj.flotsam.role == "OBSTACLE"  # No other is followed as it deforms.
        self._matrices: list[Floats] = []
        self._poses: list[Floats] = []
        self._shapes: list[Floats] = []
        self._meshes: list[Floats] = []  # its triangles' corners, once the vertex count has changed

    @property
    def poses(self) -> Floats:
        """The poses (frames, 4, 4), or (1, 4, 4) if it stays where it is."""
        poses = np.array(self._poses)
        return poses if self.between or (poses != poses[0]).any() else poses[:1]

    @property
    def has_faces(self) -> bool:
        return bool(len(self._mesh.triangles))

    @property
    def values(self) -> list[Floats]:
        """These are its shapes or else its poses, by frame. A surface that is remeshed has none."""
        is_rigid = self.deforms_on is None or not self._is_obstacle
        return [] if self._meshes else self._poses if is_rigid else self._shapes

    @property
    def subframes(self) -> Subframes | None:
        times = sorted(self.between)
        values = np.array([self.between[each] for each in times])
        return Subframes(np.array(times), values) if times else None

    def as_obstacle(self) -> dict[str, Any]:
        """Return the arguments that give an `Obstacle` its mesh and its motion."""
        if self._meshes:
            return _as_triangles(self._meshes, self._poses)
        motion = {"shapes": np.array(self._shapes)} if self._shapes else {"poses": self.poses}
        return {"mesh": self._mesh, "subframes": self.subframes, **motion}

    def sample(self, frame: int, depsgraph: Any, metres: float) -> None:
        evaluated = self.obj.evaluated_get(depsgraph)
        own = pose_in_metres(evaluated, metres)
        self._poses.append(self._riding.relative(own))
        self._matrices.append(own[:3, :3].T @ np.array(evaluated.matrix_world)[:3, :3])
        first = self._matrices[0]
        is_rescaled = np.abs(self._matrices[-1] - first).max() > _RIGID * np.abs(first).max()
        if len(self._poses) == 1 or not (self._is_soft or is_rescaled or self._shapes):
            return
        vertices = world_vertices(self.obj, depsgraph, metres)
        if self._meshes or len(vertices) != len(self._mesh.vertices):
            self._add_mesh(frame, world_mesh(self.obj, depsgraph, metres))
            return
        if self.deforms_on is None and self._is_deformed(vertices, own):
            self.deforms_on = frame
        if self.deforms_on is not None and self._is_obstacle:
            self._check_memory(vertices.size)
            places = [*map(self._moved, self._poses[len(self._shapes) : -1]), vertices]
            self._shapes += map(self._shape, places)

    def probe(self, frame: int, depsgraph: Any, metres: float) -> None:
        """Look for deformation between two frames.

        A blade that a bone turns once in each frame looks still on every whole frame.
        """
        if self._shapes or self._meshes or not (self._is_soft and self._is_obstacle):
            return
        vertices = world_vertices(self.obj, depsgraph, metres)
        pose = pose_in_metres(self.obj.evaluated_get(depsgraph), metres)
        if len(vertices) == len(self._mesh.vertices) and self._is_deformed(vertices, pose):
            self._check_memory(vertices.size)
            self._shapes = [self._shape(self._moved(each)) for each in self._poses]
            self.deforms_on = frame

    def read(self, depsgraph: Any, metres: float) -> Floats | None:
        """Read one of its `values` at the current time."""
        if not self._shapes:
            return self._riding.relative(pose_in_metres(self.obj.evaluated_get(depsgraph), metres))
        vertices = world_vertices(self.obj, depsgraph, metres)
        return self._shape(vertices) if len(vertices) == len(self._mesh.vertices) else None

    def stray(self, start: Floats, end: Floats, share: float, value: Floats) -> float:
        """Measure how far a `value` lies from that share of the straight way between two others."""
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
        if not self._is_obstacle:
            fault = f'The vertex count of "{self.obj.name_full}" changes on frame {frame}'
            cure = "keep the count fixed, or make it an obstacle"
            raise FlotsamError(f"{fault}; {cure}", self.obj.name_full)
        self._check_memory(2 * mesh.triangles.size * 3)
        if not self._meshes:
            earlier = [self._mesh.vertices + shape for shape in self._shapes]
            earlier += map(self._moved, self._poses[len(earlier) : -1])
            self._meshes = [each[self._mesh.triangles].astype(np.float32) for each in earlier]
        self._meshes.append(mesh.corners.astype(np.float32))

    def _check_memory(self, coordinates: int) -> None:
        if (needed := _SHAPE_BYTES * coordinates * self.count) > self._memory:
            fault = f'"{self.obj.name_full}" deforms, and its frames need {in_bytes(needed)}'
            cure = "give it fewer vertices, or bake fewer frames"
            raise FlotsamError(f"{fault} of memory; {cure}", self.obj.name_full)

    @cached_property
    def _memory(self) -> int:
        return installed_memory()

    def _shape(self, vertices: Floats) -> Floats:
        return (vertices - self._mesh.vertices).astype(np.float32)

    def _moved(self, pose: Floats) -> Floats:
        return transform(pose @ np.linalg.inv(self._poses[0]), self._mesh.vertices)


def _as_triangles(meshes: list[Floats], poses: list[Floats]) -> dict[str, Any]:
    """Return an `Obstacle`'s arguments for a surface that has new triangles (t, 3, 3) each frame.

    They move onto the next surface, and then jump to its own triangles. All frames are
    padded to one count, with triangles of no area.
    """
    count = max(max(map(len, meshes)), 1)
    spare = next((each[0, 0] for each in meshes if len(each)), np.zeros(3))

    def padded(corners: Floats) -> Floats:
        point = corners[0, 0] if len(corners) else spare
        filler = np.broadcast_to(point, (count - len(corners), 3, 3))
        return np.concatenate([corners, filler]).reshape(-1, 3).astype(np.float32)

    moves = (later @ np.linalg.inv(pose) for pose, later in pairwise(poses))
    ends = map(_matched, map(transform, moves, meshes), meshes[1:])
    first = padded(meshes[0])
    shapes = np.array([padded(each) - first for each in meshes])
    jumps = Subframes(np.arange(1.0, len(meshes)), np.array([padded(e) - first for e in ends]))
    mesh = Mesh.of_corners(first.reshape(-1, 3, 3).astype(float))
    return {"mesh": mesh, "shapes": shapes, "subframes": jumps}


def _matched(corners: Floats, later: Floats) -> Floats:
    """Move each corner to the nearest place on a later surface, if that is near."""
    if not all(len(each) and np.isfinite(each).all() for each in (corners, later)):
        return corners
    whole = Mesh.of_corners(later)
    tree: Any = BVHTree.FromPolygons(whole.vertices.tolist(), whole.triangles.tolist())
    points, same = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    reach = _MATCHED * float(np.ptp(points, axis=0).max())
    found = [tree.find_nearest(point, reach)[0] or point for point in points.tolist()]
    return np.array(found)[same.ravel()].reshape(-1, 3, 3)
