"""A frame's particles on disk: how finely they are kept, and which file holds them.

They are in an archive, and also in a PLY file where Blender shows them. Formats 1 and 2 have only
the PLY file, whose values are not coded.
"""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .archive import is_whole_archive, read_archive, write_archive
from .layers import PARTICLES, Points
from .ply import is_coded, is_whole

Steps = dict[str, float]  # by the name of a member of `Points`

# These are the coarsest steps. Each is then lowered to a power of two, which float32 holds exactly.
_POSITION = 1 / 90  # Spacings. So a particle is less than 0.01 spacings from its place.
_VELOCITY = 1 / 24  # Of a spacing in a frame, or of the speed that a fall of half a spacing gives.
_OF_SLOW_LIQUID = 1 / 32  # Of its RMS speed, but down to an eighth of the step above at most.
_COLOR = 2**-16
_GRAVITY = 9.81
_LARGEST_COUNT = 2**30


def archive_path(bake: Path, frame: int) -> Path:
    return bake / PARTICLES.name / f"{frame}.archive"


def shown_path(bake: Path, frame: int) -> Path:
    return bake / PARTICLES.name / f"{frame}.ply"


def steps_for(members: Mapping[str, Any], spacing: float, interval: float) -> Steps:
    """Return the steps to which a frame's columns are rounded. `interval` is a frame's seconds."""
    velocity = members["velocity"].reshape(-1)
    speed = math.sqrt(3 * float(np.square(velocity).sum(dtype=float)) / max(len(velocity), 1))
    usual = _VELOCITY * min(spacing / interval, math.sqrt(_GRAVITY * spacing))
    wanted = {
        "position": _POSITION * spacing,
        "rest_position": _POSITION * spacing,
        "velocity": min(max(_OF_SLOW_LIQUID * speed, usual / 8), usual),
        "color": _COLOR,
    }
    steps = {}
    for name, step in wanted.items():
        if (values := members.get(name)) is not None:
            largest = max(values.max(initial=0), -values.min(initial=0))
            steps[name] = 2.0 ** math.floor(math.log2(max(step, largest / _LARGEST_COUNT)))
    return steps


def rounded(members: Mapping[str, Any], steps: Steps) -> dict[str, Any]:
    """Return the particles' columns as the archive will give them back."""
    columns = PARTICLES.as_stored(members)
    for name, step in steps.items():
        counts = columns[name] * np.float32(1 / step)
        np.rint(counts, out=counts)
        counts *= np.float32(step)
        counts += 0  # This turns −0 into the 0 that is read back.
        columns[name] = counts
    return columns


def write_particles(bake: Path, frame: int, columns: Mapping[str, Any], steps: Steps) -> None:
    """Store columns that have been `rounded` to these steps. One without a step is exact."""
    (bake / PARTICLES.name).mkdir(parents=True, exist_ok=True)
    write_archive(archive_path(bake, frame), columns, steps)


def read_particles(bake: Path, frame: int) -> Points:
    """Raises `FileNotFoundError`, or `ValueError` or `TypeError` if the file is damaged."""
    try:
        return Points(**read_archive(archive_path(bake, frame)))
    except FileNotFoundError:
        return PARTICLES.read(shown_path(bake, frame))


def has_particles(bake: Path, frame: int, *, by_length: bool = False) -> bool:
    """Tell whether they are whole, and as exact as they were stored. Coded ones are not."""
    if os.path.lexists(archive := archive_path(bake, frame)):
        return is_whole_archive(archive, by_length=by_length)
    released = shown_path(bake, frame)
    return is_whole(released, by_length=by_length) and not is_coded(released)
