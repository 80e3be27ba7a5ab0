"""Storing a simulated frame's record, and reading the frame back from a cache."""

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.errors import FlotsamError
from ...solver.frame import Frame, traced_of
from ...solver.scene import Scene
from ..cache import Cache
from ..formats.records import Record, write_record


def store_record(cache: Cache, scene: Scene, frame: Frame) -> None:
    moves = dict(zip((body.name for body in scene.bodies), frame.moves, strict=True))
    write_record(cache.folder / "frames" / f"{frame.number}.json", Record(frame.stats, moves))


def require_same_course(cache: Cache, frame: Frame) -> None:
    """Refuse a frame that was simulated again, unless it fits the record that stays.

    Without stored particles, nothing can bring another device or version back on course.
    """
    number = frame.number
    if cache.has_record(number):
        stats, own = (each | {"solve_s": 0} for each in (cache.stats(number), frame.stats))
        if stats != own or not np.array_equal(stored_moves(cache, number), frame.moves):
            fault = f"Frame {number} comes out otherwise than it was baked, and has no particles"
            raise FlotsamError(f"{fault}; resume where it was baked, or bake again")


def stored_frame(cache: Cache, number: int) -> Frame:
    points = cache.particles(number)
    moves = stored_moves(cache, number)
    stats = cache.stats(number)
    traced = traced_of(points)
    return Frame(number, points.id, points.position, points.velocity, moves, stats, **traced)


def stored_moves(cache: Cache, number: int) -> Floats:
    """Return the bodies' moves (b, 4, 4) on a frame, in the scene's order."""
    return np.reshape([*cache.moves(number).values()], (-1, 4, 4))
