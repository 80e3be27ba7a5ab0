"""Telling how a set-up has been moved or turned since its start was taken.

A start is stored in the world, with a few points of the tank and of each part that stood still.
Moving the whole set-up moves all of these alike. Moving or resizing one part does not, and the
liquid then stays where it was.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.geometry.mesh import box_corners, transform
from ...solver.geometry.rotations import fitted_move
from ...solver.parts import Start, Tank

Landmarks = dict[str, Floats]  # Each part's name has some of its points (n, 3) in the world.

_POINTS = 8
_SLACK = 0.05  # A landmark may miss by this many spacings, as Blender keeps places in float32.
_PROBES = 1000


def landmarks_of(tank: Tank, parts: Iterable[Any]) -> Landmarks:
    """Take the tank's corners, and some vertices of each part that is not animated."""
    found = {tank.name: transform(tank.pose, box_corners(-tank.size / 2, tank.size / 2))}
    for part in filter(_is_still, parts):
        vertices = part.mesh.vertices
        found[part.name] = vertices[np.linspace(0, len(vertices) - 1, _POINTS).astype(int)]
    return {name: points for name, points in found.items() if np.isfinite(points).all()}


def set_up_move(then: Landmarks, now: Landmarks, tank: Tank, start: Start) -> Floats | None:
    """Return the rigid move (4, 4) that most landmarks have made, or None if the set-up stayed.

    A move that leaves most of the liquid outside is passed over, so a tank that is carried off a
    floor takes its liquid along. If the landmarks are evenly split, the liquid goes where the tank
    holds more of it, and else stays.
    """
    pairs = {name: (then[name], now[name]) for name in then if name in now}
    stay = np.eye(4)
    tank_pair = pairs.get(tank.name)

    def fits(move: Floats, pair: tuple[Floats, Floats]) -> bool:
        return bool(np.abs(transform(move, pair[0]) - pair[1]).max() < _SLACK * start.spacing)

    if tank_pair and fits(stay, tank_pair):
        return None
    is_same_tank = bool(tank_pair and fits(fitted_move(*tank_pair), tank_pair))
    # Of a tank that has another size, the floor counts. Its corners are every second one.
    moves = [stay, *([fitted_move(tank_pair[0][::2], tank_pair[1][::2])] if tank_pair else [])]
    if not is_same_tank:
        fitted = ((fitted_move(*pair), pair) for pair in pairs.values())
        moves += [move for move, pair in fitted if fits(move, pair) and not fits(stay, pair)]
    votes = [sum(fits(move, pair) for pair in pairs.values()) for move in moves]
    votes[0] += not is_same_tank
    held = [_count_held(tank, start, move) for move in moves]
    best = max(range(len(moves)), key=lambda k: (held[k] >= max(held) / 2, votes[k], held[k]))
    return moves[best] if best else None


def _is_still(part: Any) -> bool:
    """Tell whether a part stands still. A Fill Level's box is no object, so it does not count."""
    motions = (getattr(part, name, None) for name in ("poses", "shapes", "course"))
    is_animated = any(each is not None and len(each) > 1 for each in motions)
    return len(part.mesh.vertices) > 0 and not (is_animated or getattr(part, "is_fill", False))


def _count_held(tank: Tank, start: Start, move: Floats) -> int:
    """Count a sample of the particles in the tank, or none if they are of a travelling patch."""
    if start.patch or not tank.is_usable:
        return 0
    probes = start.position[:: len(start.position) // _PROBES + 1]
    local = transform(np.linalg.inv(tank.pose) @ move, probes)
    return int((np.abs(local) <= tank.size / 2).all(axis=1).sum())
