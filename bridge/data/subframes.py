"""Sampling between the frames, as finely as each motion needs."""

import math
from collections import deque
from collections.abc import Callable
from itertools import groupby, pairwise

from ...solver.definitions.arrays import Floats
from .paths import Path

Read = Callable[[float, list[Path]], list[Floats | None]]  # The time is in frames from the first.

GOLDEN = 0.381966  # No whole number of turns in a frame looks like none at this share of it.
_INSTANT = 0.01  # What still strays within this share of a frame has jumped.
_STEPS = 4  # What jumps on so many frames in a row is moving in steps.
_MOST_READS_A_FRAME = 80


def refine(paths: list[Path], frame: int, tolerance: float, read: Read) -> set[Path]:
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
        share = start + GOLDEN * (end - start)
        strayed = []
        for path, value in zip(open_ones, read(frame + share, open_ones), strict=True):
            ends = known[path][start], known[path][end]
            if value is not None and path.stray(*ends, GOLDEN, value) > tolerance:
                known[path][share] = value
                strayed.append(path)
        if strayed and end - start > _INSTANT:
            spans += [(start, share, strayed), (share, end, strayed)]
        else:
            jumps |= {path: min(start, jumps.get(path, 1.0)) for path in strayed}
    for path, values in known.items():
        if path in jumps:
            values = _up_to(jumps[path], values, path, tolerance)
        kept = (share for share in values if 0 < share < 1 or (share == 1 and path in jumps))
        path.between |= {frame + share: values[share] for share in kept}
    return set(jumps)


def join_steps(path: Path, jumps: list[int]) -> None:
    """What jumps on many frames in a row is only known on whole ones, and moves between them."""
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
