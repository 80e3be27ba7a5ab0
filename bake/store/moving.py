"""A job and its stored frames, as they would be had the whole set-up stood elsewhere."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.geometry.mesh import transform
from ...solver.geometry.rotations import pose_of
from ...solver.scene import Ocean, Scene, Start
from ..formats.layers import PARTICLES
from ..formats.ply import read_ply, write_ply
from ..formats.records import read_record, write_record
from .changes import GROUPS

# The arguments of a scene and of its parts that are in world space, by what they are.
_POSES = ("pose", "second_pose", "poses", "course", "start_pose")
_POINTS = ("position", "rest_position", "patch", "end", "route")
_VECTORS = ("velocity", "start_velocity", "direction", "shapes", "current", "gravity", "gravities")


def moved_job(job: Scene, move: Floats) -> Scene:
    """By a rigid move (4, 4). Gravity turns along, so that the job still gives its frames."""
    changed = _moved_arguments(job, move)
    changed |= {name: tuple(_moved(each, move) for each in getattr(job, name)) for name in GROUPS}
    return replace(
        job,
        tank=_moved(job.tank, move),
        settings=_moved(job.settings, move) if job.settings.use_open_sea else job.settings,
        ocean=job.ocean and _moved_ocean(job.ocean, move),
        start=job.start and moved_start(job.start, move),
        **changed,
    )


def moved_start(start: Start, move: Floats) -> Start:
    return replace(
        _moved(start, move),
        whitewater=start.whitewater and _moved(start.whitewater, move),
        move=move @ move_of(start),
    )


def move_of(start: Start) -> Floats:
    return np.eye(4) if start.move is None else start.move


def copy_moved_frame(source: Path, target: Path, frame: int, move: Floats) -> None:
    """Its particles and its record, from one folder to another.

    Raises `FileNotFoundError` or `ValueError` if they are missing or damaged.
    """
    particles, record = f"particles/{frame}.ply", f"frames/{frame}.json"
    rows, _ = read_ply(source / particles)
    columns = {name: rows[name] for name in rows.dtype.names or ()}
    turn = _turn_of(move)
    for member, matrix in (("position", move), ("rest_position", move), ("velocity", turn)):
        names = PARTICLES.columns[member].properties
        if names[0] in columns:
            values = transform(matrix, np.column_stack([columns[name] for name in names]))
            columns |= dict(zip(names, values.T, strict=True))
    stored = read_record(source / record)
    moves = {name: move @ each @ np.linalg.inv(move) for name, each in stored.moves.items()}
    for name in (particles, record):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
    write_ply(target / particles, columns)
    write_record(target / record, stored._replace(moves=moves))


def _moved(part: Any, move: Floats) -> Any:
    changed = _moved_arguments(part, move)
    if hasattr(part, "mesh"):
        changed["mesh"] = part.mesh.transformed(move)
    if subframes := getattr(part, "subframes", None):
        kind = "shapes" if part.poses is None else "poses"
        changed["subframes"] = replace(subframes, values=_moved_value(kind, subframes.values, move))
    return replace(part, **changed)


def _moved_arguments(owner: Any, move: Floats) -> dict[str, Any]:
    found = {name: getattr(owner, name, None) for name in (*_POSES, *_POINTS, *_VECTORS)}
    return {
        name: _moved_value(name, each, move) for name, each in found.items() if each is not None
    }


def _moved_value(name: str, value: Any, move: Floats) -> Any:
    if name in _POSES:
        return move @ value
    rows = transform(move if name in _POINTS else _turn_of(move), np.reshape(value, (-1, 3)))
    return tuple(rows[0].tolist()) if isinstance(value, tuple) else rows.reshape(value.shape)


def _moved_ocean(ocean: Ocean, move: Floats) -> Ocean:
    """An open sea is upright, so the move can only turn it about Z."""
    waves = ocean.waves.astype(float)
    waves[:, :2] = waves[:, :2] @ move[:2, :2].T
    waves[:, 4] -= waves[:, :2] @ move[:2, 3]
    return replace(ocean, level=ocean.level + float(move[2, 3]), waves=waves)


def _turn_of(move: Floats) -> Floats:
    return pose_of(np.zeros(3), move[:3, :3])
