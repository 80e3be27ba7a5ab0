"""A job and its stored frames, as they would be had the whole set-up stood elsewhere."""

from dataclasses import is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...solver.definitions.arguments import arguments_of
from ...solver.definitions.arrays import Floats
from ...solver.geometry.mesh import Mesh, transform
from ...solver.scene import Scene, Start, Subframes
from ..formats.particles import read_particles, rounded, write_particles
from ..formats.records import read_record, write_record


def moved_rigidly(owner: Any, move: Floats) -> Any:
    """Move a scene or any piece of one by (4, 4). Gravity turns too, so a job keeps its frames."""
    if isinstance(owner, Mesh):
        return owner.transformed(move)
    changed: dict[str, Any] = {}
    for name, argument in arguments_of(owner).items():
        value = getattr(owner, name)
        if argument.in_world and value is not None:
            changed[name] = _moved_value(value, argument.in_world, move)
        elif argument.is_group:
            changed[name] = tuple(moved_rigidly(part, move) for part in value)
        elif isinstance(value, Subframes):  # They hold either shapes or poses.
            kind = "vector" if owner.poses is None else "pose"
            changed[name] = replace(value, values=_moved_value(value.values, kind, move))
        elif is_dataclass(value):
            changed[name] = moved_rigidly(value, move)
    if isinstance(owner, Start):
        changed["move"] = move @ move_of(owner)
    for feature in owner.features.values() if isinstance(owner, Scene) else ():
        changed |= feature.moved(owner, move)
    return replace(owner, **changed)


def move_of(start: Start) -> Floats:
    return np.eye(4) if start.move is None else start.move


def copy_moved_frame(old: Path, new: Path, frame: int, move: Floats) -> None:
    """Copy a frame's particles and its record from one folder to another, and move them.

    Raises `FileNotFoundError` or `ValueError` if they are missing or damaged.
    """
    record = f"frames/{frame}.json"
    stored = read_record(old / record)
    moves = {name: move @ each @ np.linalg.inv(move) for name, each in stored.moves.items()}
    (new / record).parent.mkdir(parents=True, exist_ok=True)
    write_record(new / record, stored._replace(moves=moves))
    columns = dict(vars(read_particles(old, frame)))
    for name, kind in (("position", "point"), ("rest_position", "point"), ("velocity", "vector")):
        if columns[name] is not None:
            columns[name] = _moved_value(columns[name], kind, move)
    # They are not rounded again, or each move would take them further from their places.
    write_particles(new, frame, rounded(columns, {}), {})


def _moved_value(value: Any, kind: str, move: Floats) -> Any:
    if kind == "pose":
        return move @ value
    rows = np.reshape(value, (-1, 3))
    rows = transform(move, rows) if kind == "point" else rows @ move[:3, :3].T
    return tuple(rows[0].tolist()) if isinstance(value, tuple) else rows.reshape(value.shape)
