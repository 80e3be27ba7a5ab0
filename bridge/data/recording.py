"""Sampling what is animated, on each frame and as finely between them as each motion needs."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, pairwise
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

_GOLDEN = 0.381966  # No whole number of turns in a frame looks like none at this share of it.
_INSTANT = 0.01  # What still strays within this share of a frame has jumped.
_STEPS = 4  # What jumps on so many frames in a row is moving in steps.
_MOST_READS_A_FRAME = 80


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
    """This plays the frames once, for all that it was asked to `follow` or to `watch`."""

    def __init__(self, context: Context, frames: range) -> None:
        self._context = context
        self.frames = frames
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
        context = self._context
        faults = []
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
        """Sample between the played frames, wherever a path strays by this many metres."""
        paths = [e for e in self._paths if len(e.values) > 1 and self._replays(e, tolerance)]
        context = self._context
        middle = self.frames[(len(self.frames) - 1) // 2]
        if paths:
            context.scene.frame_set(middle, subframe=_GOLDEN)
        for path in paths:
            path.probe(middle, context.evaluated_depsgraph_get(), self._metres)
        jumps: dict[Path, list[int]] = {path: [] for path in paths}
        longest = max((len(path.values) for path in paths), default=1)
        for index in _counted(context, range(longest - 1)):
            due = [path for path in paths if index + 1 < len(path.values)]
            for path in self._refine_after(index, due, tolerance):
                jumps[path].append(index)
        for path, frames in jumps.items():
            _join_steps(path, frames)

    def _refine_after(self, frame: int, paths: list[Path], tolerance: float) -> set[Path]:
        """Fill in the paths' `between` after a frame counted from 0, and return those that jump.

        A jump is put off until the next frame.
        """
        known = {path: {0.0: path.values[frame], 1.0: path.values[frame + 1]} for path in paths}
        spans = deque([(0.0, 1.0, paths)])
        jumps: dict[Path, float] = {}
        for _ in range(_MOST_READS_A_FRAME):
            if not spans:
                break
            start, end, open_ones = spans.popleft()
            share = start + _GOLDEN * (end - start)
            strayed = []
            for path, value in zip(open_ones, self._read(frame + share, open_ones), strict=True):
                ends = known[path][start], known[path][end]
                if value is not None and path.stray(*ends, _GOLDEN, value) > tolerance:
                    known[path][share] = value
                    strayed.append(path)
            if strayed and end - start > _INSTANT:
                spans += [(start, share, strayed), (share, end, strayed)]
            else:
                jumps |= {path: min(start, jumps.get(path, 1.0)) for path in strayed}
        for path, values in known.items():
            if path in jumps:
                values = _up_to(jumps[path], values, path, tolerance)
            else:
                del values[1.0]
            path.between |= {frame + share: value for share, value in values.items() if share}
        return set(jumps)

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


def if_keyed(values: list[Any]) -> Floats | None:
    """Turn watched values into an array, or into None if they never change."""
    return rows if len(rows := by_frame(values)) > 1 else None


def _join_steps(path: Path, jumps: list[int]) -> None:
    """Smooth a path that jumps on many frames in a row, as it is known only on whole frames."""
    for _, run in groupby(enumerate(jumps), lambda pair: pair[1] - pair[0]):
        if len(frames := {frame for _, frame in run}) >= min(_STEPS, max(len(path.values) - 1, 2)):
            path.between = {t: v for t, v in path.between.items() if math.ceil(t) - 1 not in frames}


def _up_to(
    jump: float, values: dict[float, Floats], path: Path, tolerance: float
) -> dict[float, Floats]:
    """Keep the values before a jump, but not those that only served to find it."""
    shares = [*sorted(share for share in values if share < jump), 1.0]
    values = values | {1.0: values[jump]}
    kept = [0.0]
    for share, later in pairwise(shares[1:]):
        part = (share - kept[-1]) / (later - kept[-1])
        if path.stray(values[kept[-1]], values[later], part, values[share]) > tolerance:
            kept.append(share)
    return {share: values[share] for share in (*kept, 1.0)}
