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
    """Show the progress on the pointer, or as a bar in the terminal if there is no window."""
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
        self._metres = metres_per_unit(context)
        self._paths: list[Path] = []
        self._watched: list[tuple[Callable[[], Any], list[Any]]] = []

    def follow(self, obj: Object, mesh: Mesh, count: int, carrier: Object | None = None) -> Path:
        riding = Riding(carrier, self._metres)
        self._paths.append(Path(obj, mesh, count if may_move(obj) else 1, riding))
        return self._paths[-1]

    def watch(self, block: Any, read: Callable[[], Any]) -> list[Any]:
        """Return a list that will get a value for each frame, or keep one if the block is still."""
        values = [read()]
        if may_move(block) if isinstance(block, bpy.types.Object) else block.animation_data:
            self._watched.append((read, values))
        return values

    def play(self) -> list[FlotsamError]:
        """Play on from the first frame, which is the current one, and return the paths' faults."""
        context, faults = self._context, []
        count = len(self.frames) if self._watched else max([1, *(p.count for p in self._paths)])
        frames = chain(self.frames[:1], played(context, self.frames[1:count]))
        for index, frame in enumerate(frames):
            for read, values in self._watched if index else ():
                values.append(read())
            for path in (each for each in self._paths if index < each.count):
                try:
                    path.sample(frame, context.evaluated_depsgraph_get(), self._metres)
                except FlotsamError as fault:
                    faults.append(fault)
                    path.count = 0
        return faults

    def refine(self, tolerance: float) -> None:
        """After `play`: sample between the frames, wherever a path strays by this many metres."""
        paths = [e for e in self._paths if len(e.values) > 1 and self._replays(e, tolerance)]
        context = self._context
        middle = self.frames[(len(self.frames) - 1) // 2]
        if paths:
            context.scene.frame_set(middle, subframe=GOLDEN)
        for path in paths:
            path.probe(middle, context.evaluated_depsgraph_get(), self._metres)
        jumps: dict[Path, list[int]] = {path: [] for path in paths}
        longest = max((len(path.values) for path in paths), default=1)
        for index in _counted(context, range(longest - 1)):
            due = [path for path in paths if index + 1 < len(path.values)]
            for path in refine(due, index, tolerance, self._read):
                jumps[path].append(index)
        for path, frames in jumps.items():
            join_steps(path, frames)

    def _replays(self, path: Path, tolerance: float) -> bool:
        """Tell whether it can be sampled again. A simulation may not give the same twice."""
        rigid_bodies = (each.rigid_body for each in lineage(path.obj) if each.rigid_body)
        if any(each.type == "ACTIVE" and not each.kinematic for each in rigid_bodies):
            return False
        if not (path.has_faces and np.isfinite(path.values).all()):
            return False
        if not may_deform(path.obj):
            return True
        first = path.values[len(path.values) // 2]
        (again,) = self._read(len(path.values) // 2, [path])
        return again is not None and path.stray(first, first, 0, again) <= tolerance

    def _read(self, time: float, paths: list[Path]) -> list[Floats | None]:
        frame, share = divmod(time, 1)
        self._context.scene.frame_set(self.frames.start + int(frame), subframe=share)
        return [path.read(self._context.evaluated_depsgraph_get(), self._metres) for path in paths]


def by_frame(values: list[Any]) -> Floats:
    """Turn watched values into an array, which has one row if they never change."""
    rows = np.array(values, float)
    return rows if (rows != rows[0]).any() else rows[:1]
