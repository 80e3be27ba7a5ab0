"""Sampling what is animated, by playing the frames once."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

import bpy
import numpy as np
from tqdm import tqdm

from ...bake.store.limits import in_bytes, installed_memory
from ...solver.definitions.arrays import Floats
from ...solver.errors import FlotsamError
from ...solver.geometry.mesh import Mesh, transform
from ...solver.geometry.rotations import axes_of, pose_of
from .meshes import world_vertices
from .objects import Context, Object, lineage, metres_per_unit

_ROUNDING = 2e-6  # Of a coordinate, in Blender's float32.
_RIGID = 1e-4  # How far, for its size, a shape may stray from rigid motion.
_SHAPE_BYTES = 8  # For a coordinate on a frame: float32, in a list and then in an array.
_TIMELESS = {
    *("BEVEL", "DECIMATE", "EDGE_SPLIT", "MULTIRES", "REMESH", "SOLIDIFY", "SUBSURF"),
    *("TRIANGULATE", "WEIGHTED_NORMAL", "WELD", "COLLISION"),
}


def may_move(obj: Object) -> bool:
    """False only if nothing could move or deform it, so that still scenes are never played."""
    return any(
        each.animation_data or each.constraints or each.rigid_body or may_deform(each)
        for each in lineage(obj)
    )


def may_deform(obj: Object) -> bool:
    return bool(
        obj.is_instancer
        or any(each.type not in _TIMELESS for each in obj.modifiers)
        or (obj.modifiers and obj.animation_data)
        or (obj.parent and obj.parent_type in ("ARMATURE", "LATTICE"))
        or getattr(obj.data, "shape_keys", None)
        or getattr(obj.data, "animation_data", None)
    )


def played(context: Context, frames: range) -> Iterator[int]:
    """Go to each frame in turn. The pointer counts the progress, or else a bar in the terminal."""
    manager = context.window_manager
    counted: Iterable[int] = frames
    if bpy.app.background:
        counted = tqdm(frames, "Reading the scene", unit="frame", delay=1, leave=False)
    manager.progress_begin(0, max(len(frames), 1))
    try:
        for index, frame in enumerate(counted):
            manager.progress_update(index)
            context.scene.frame_set(frame)
            yield frame
    finally:
        manager.progress_end()


def pose_in_metres(obj: Object, metres: float) -> Floats:
    """An object's origin, and the axes that its rotation gives, however its scale mirrors it."""
    matrix = np.array(obj.matrix_world)
    upright = matrix[:3, :3] * np.where(np.array(obj.scale) < 0, -1, 1)
    upright[:, 0] *= -1 if np.linalg.det(np.nan_to_num(upright)) < 0 else 1
    return pose_of(matrix[:3, 3] * metres, axes_of(upright))


class Path:
    """One object's motion: rigid for as long as that describes it, and then vertex by vertex."""

    def __init__(self, obj: Object, mesh: Mesh, count: int) -> None:
        self.obj, self.count = obj, count  # frames to follow it for
        self.deforms_on: int | None = None  # the first such frame
        self._vertices, self._is_soft = mesh.vertices, may_deform(obj)
        self._matrices: list[Floats] = []
        self._poses: list[Floats] = []
        self._shapes: list[Floats] = []

    @property
    def poses(self) -> Floats:
        """(frames, 4, 4), or one alone if it stays."""
        poses = np.array(self._poses)
        return poses if (poses != poses[0]).any() else poses[:1]

    @property
    def shapes(self) -> Floats | None:
        return np.array(self._shapes) if self._shapes else None

    def sample(self, frame: int, depsgraph: Any, metres: float) -> None:
        evaluated = self.obj.evaluated_get(depsgraph)
        self._poses.append(pose_in_metres(evaluated, metres))
        self._matrices.append(np.array(evaluated.matrix_world)[:3, :3])
        first, now = (self._poses[k][:3, :3].T @ self._matrices[k] for k in (0, -1))
        is_rescaled = np.abs(now - first).max() > _RIGID * np.abs(first).max()
        if len(self._poses) == 1 or not (self._is_soft or is_rescaled or self._shapes):
            return
        vertices, name = world_vertices(self.obj, depsgraph, metres), self.obj.name_full
        if len(vertices) != len(self._vertices):
            cure = "keep the count fixed, by applying or removing what changes it"
            raise FlotsamError(
                f'The vertex count of "{name}" changes on frame {frame}; {cure}', name
            )
        if self.deforms_on is None and len(vertices):
            noise = _RIGID * np.ptp(vertices, axis=0).max() + _ROUNDING * np.abs(vertices).max()
            if not np.abs(vertices - self._moved(self._poses[-1])).max() <= noise:
                self.deforms_on = frame
        if self.deforms_on is not None and self.obj.flotsam.role == "OBSTACLE":
            if (
                not self._shapes
                and (needed := _SHAPE_BYTES * vertices.size * self.count) > installed_memory()
            ):
                raise FlotsamError(
                    f'"{name}" deforms, and its frames need {in_bytes(needed)} of memory; '
                    "give it fewer vertices, or bake fewer frames",
                    name,
                )
            places = [*map(self._moved, self._poses[len(self._shapes) : -1]), vertices]
            self._shapes += [(each - self._vertices).astype(np.float32) for each in places]

    def _moved(self, pose: Floats) -> Floats:
        return transform(pose @ np.linalg.inv(self._poses[0]), self._vertices)


class Recorder:
    """Say what to follow and what to watch, and then `play`."""

    def __init__(self, context: Context, frames: range) -> None:
        self._context, self.frames = context, frames
        self._paths: list[Path] = []
        self._watched: list[tuple[Callable[[], Any], list[Any]]] = []

    def follow(self, obj: Object, mesh: Mesh, count: int) -> Path:
        self._paths.append(Path(obj, mesh, count if may_move(obj) else 1))
        return self._paths[-1]

    def watch(self, obj: Object, read: Callable[[], Any]) -> list[Any]:
        """A list that will hold a value for each frame, or one if the object is still."""
        values = [read()]
        if may_move(obj):
            self._watched.append((read, values))
        return values

    def play(self) -> list[FlotsamError]:
        """It starts on the first frame and leaves it. Returns what could not be followed."""
        context, faults = self._context, []
        count = len(self.frames) if self._watched else max([1, *(p.count for p in self._paths)])
        for index, frame in enumerate(
            chain(self.frames[:1], played(context, self.frames[1:count]))
        ):
            paths = [path for path in self._paths if index < path.count]
            for read, values in self._watched if index else ():
                values.append(read())
            for path in paths:
                try:
                    path.sample(frame, context.evaluated_depsgraph_get(), metres_per_unit(context))
                except FlotsamError as fault:
                    faults.append(fault)
                    path.count = 0
        return faults


def by_frame(values: list[Any]) -> Floats:
    """Watched values as an array, of one row if they never change."""
    rows = np.array(values, float)
    return rows if (rows != rows[0]).any() else rows[:1]
