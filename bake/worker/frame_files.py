"""The files that hold a simulated frame: its particles and its record."""

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.frame import Frame
from ...solver.scene import Scene
from ..cache import POSITION, VELOCITY, Cache
from ..formats.ply import Columns
from ..formats.records import Record, write_record


def motion_columns(position: Floats, velocity: Floats) -> Columns:
    return dict(zip(POSITION + VELOCITY, [*position.T, *velocity.T], strict=True))


def store_record(cache: Cache, scene: Scene, frame: Frame) -> None:
    moves = dict(zip((body.name for body in scene.bodies), frame.moves, strict=True))
    write_record(cache.folder / "frames" / f"{frame.number}.json", Record(frame.stats, moves))


def stored_moves(cache: Cache, number: int) -> Floats:
    """The bodies' moves (b, 4, 4) on a frame, in the scene's order."""
    return np.reshape([*cache.moves(number).values()], (-1, 4, 4))
