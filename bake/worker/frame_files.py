"""Storing a simulated frame's record, and reading the frame back from a cache."""

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.frame import Frame, traced_of
from ...solver.scene import Scene
from ..cache import Cache
from ..formats.records import Record, write_record


def store_record(cache: Cache, scene: Scene, frame: Frame) -> None:
    moves = dict(zip((body.name for body in scene.bodies), frame.moves, strict=True))
    write_record(cache.folder / "frames" / f"{frame.number}.json", Record(frame.stats, moves))


def stored_frame(cache: Cache, number: int) -> Frame:
    points = cache.particles(number)
    moves = stored_moves(cache, number)
    stats = cache.stats(number)
    traced = traced_of(points)
    return Frame(number, points.id, points.position, points.velocity, moves, stats, **traced)


def stored_moves(cache: Cache, number: int) -> Floats:
    """Return the bodies' moves (b, 4, 4) on a frame, in the scene's order."""
    return np.reshape([*cache.moves(number).values()], (-1, 4, 4))
