"""Sampling what is animated, by playing the frames once."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

import bpy
import numpy as np
from tqdm import tqdm

from ...solver.definitions.arrays import Floats
from ...solver.errors import FlotsamError
from ...solver.geometry.mesh import Mesh
from .motion import Riding, may_deform, may_move
from .objects import Context, Object, lineage, metres_per_unit
from .paths import Path
from .subframes import GOLDEN, join_steps, refine


def played(context: Context, frames: range) -> Iterator[int]:
    """Go to each frame in turn."""
    for frame in _counted(context, frames):
        context.scene.frame_set(frame)
        yield frame


def _counted(context: Context, frames: range) -> Iterator[int]:
    """The pointer counts the progress, or else a bar in the terminal."""
    manager = context.window_manager
    counted: Iterable[int] = frames
    if bpy.app.background:
        counted = tqdm(frames, "Reading the scene", unit="frame", delay=1, leave=False)
    manager.progress_begin(0, max(len(frames), 1))
    try:
        for index, frame in enumerate(counted):
            manager.progress_update(index)
            yield frame
    finally:
        manager.progress_end()


class Recorder:
    """Say what to follow and what to watch, and then `play`."""

    def __init__(self, context: Context, frames: range) -> None:
        self._context, self.frames = context, frames
        self._paths: list[Path] = []
        self._watched: list[tuple[Callable[[], Any], list[Any]]] = []

    def follow(self, obj: Object, mesh: Mesh, count: int, carrier: Object | None = None) -> Path:
        riding = Riding(carrier, metres_per_unit(self._context))
        self._paths.append(Path(obj, mesh, count if may_move(obj) else 1, riding))
        return self._paths[-1]

    def watch(self, block: Any, read: Callable[[], Any]) -> list[Any]:
        """A list that will hold a value for each frame, or one if its object or scene is still."""
        values = [read()]
        if may_move(block) if isinstance(block, bpy.types.Object) else block.animation_data:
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

    def refine(self, tolerance: float) -> None:
        """After `play`: sample between the frames, wherever a path strays by this many metres."""
        paths = [
            path for path in self._paths if len(path.values) > 1 and self._replays(path, tolerance)
        ]
        context, middle = self._context, self.frames[(len(self.frames) - 1) // 2]
        if paths:
            context.scene.frame_set(middle, subframe=GOLDEN)
        for path in paths:
            path.probe(middle, context.evaluated_depsgraph_get(), metres_per_unit(context))
        jumps: dict[Path, list[int]] = {path: [] for path in paths}
        longest = max((len(path.values) for path in paths), default=1)
        for index in _counted(context, range(longest - 1)):
            due = [path for path in paths if index + 1 < len(path.values)]
            for path in refine(due, index, tolerance, self._read):
                jumps[path].append(index)
        for path, frames in jumps.items():
            join_steps(path, frames)

    def _replays(self, path: Path, tolerance: float) -> bool:
        """A simulation may not give the same again, and has nothing more to tell between frames."""
        rigid_bodies = (each.rigid_body for each in lineage(path.obj) if each.rigid_body)
        if any(each.type == "ACTIVE" and not each.kinematic for each in rigid_bodies):
            return False
        if not (path.has_faces and np.isfinite(path.values).all()):
            return False
        if not may_deform(path.obj):
            return True
        (again,), first = (
            self._read(len(path.values) // 2, [path]),
            path.values[len(path.values) // 2],
        )
        return again is not None and path.stray(first, first, 0, again) <= tolerance

    def _read(self, time: float, paths: list[Path]) -> list[Floats | None]:
        context, (frame, share) = self._context, divmod(time, 1)
        context.scene.frame_set(self.frames.start + int(frame), subframe=share)
        return [
            path.read(context.evaluated_depsgraph_get(), metres_per_unit(context)) for path in paths
        ]


def by_frame(values: list[Any]) -> Floats:
    """Watched values as an array, of one row if they never change."""
    rows = np.array(values, float)
    return rows if (rows != rows[0]).any() else rows[:1]
