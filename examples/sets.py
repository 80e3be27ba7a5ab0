"""What stands round the examples' tanks, so that the liquid has a reason to end where it does."""

from typing import Any

import numpy as np

from ..solver.settings import Triple
from . import looks
from .models import Model, block
from .stage import Stage

_INSET = 3e-4  # Walls reach this share of its length into a tank, so that no air lies between.


def walls(stage: Stage, sides: str, height: float, depth: float, face: Any, coping: Any) -> None:
    """Build walls along the tank's `sides`: x and y are the low ones, and X and Y the high ones."""
    inset = _INSET * stage.size[0]
    parts = []
    for side in sides:
        axis = "xy".index(side.lower())
        far = side.isupper()
        low, high = np.full(3, -depth, float), np.array(stage.size, float) + depth
        if axis == 0:  # It ends at the others, because faces that lie in one another render black.
            low[1], high[1] = inset, stage.size[1] - inset
        (low if far else high)[axis] = stage.size[axis] - inset if far else inset
        low[2], high[2] = 0, 0.94 * height
        parts += [(block(low, high), face)]
        parts += [(block((*low[:2], high[2]), (*high[:2], height)), coping)]
    stage.assembly("Walls", (0, 0, 0), "NONE", *parts)


def houses(stage: Stage, side: str, fronts: list[tuple[float, int, Any]], start: float) -> None:
    """Build a terrace along the side y or Y. Each front has a width, storeys and a material."""
    trim = looks.stone("Trim", (0.7, 0.68, 0.62), 1, 0.5)
    pane = looks.paint("Pane", (0.01,) * 3, 0.05)
    door = looks.wood("Door", (0.02, 0.07, 0.06))
    slate = looks.stone("Slate", (0.07,) * 3, 1)
    y, inwards = (0, 1) if side == "y" else (stage.size[1], -1)
    front = (0, y + inwards * _INSET * stage.size[0], 0)
    parts: list[tuple[Model, Any]] = []

    def add(low: Triple, high: Triple, material: Any) -> None:
        """Add a block whose Y is counted from the front, into the street."""
        ends = np.array([low, high]) * (1, inwards, 1) + front
        parts.append((block(ends.min(axis=0), ends.max(axis=0)), material))

    for width, storeys, material in fronts:
        top = 2.9 * storeys + 0.5
        bays = round(width / 2.2)
        add((start, -7, 0), (start + width, 0, top), material)
        add((start, -7, top), (start + width, 0.25, top + 0.2), slate)
        add((start, 0, top - 0.25), (start + width, 0.1, top), trim)
        add((start + 0.05, 0, 0), (start + 0.15, 0.04, top - 0.25), slate)
        for bay in range(bays):
            x = start + width * (bay + 0.5) / bays
            for storey in range(storeys):
                is_door = (bay, storey) == (bays // 2, 0)
                head = 2.9 * storey + 2.4
                sill = 0 if is_door else head - 1.4
                add((x - 0.58, 0, sill), (x + 0.58, 0.015, head + 0.1), trim)
                add((x - 0.68, 0, head + 0.1), (x + 0.68, 0.07, head + 0.22), trim)
                for left in (x - 0.5, x + 0.02):
                    for low, high in ((sill + 0.08, head - 0.5), (head - 0.45, head)):
                        add((left, 0, low), (left + 0.48, 0.02, high), door if is_door else pane)
        start += width
    stage.assembly("Houses", (0, 0, 0), "NONE", *parts)


def studio(stage: Stage, backdrop: looks.Color, glow: float) -> None:
    """Add a lit wall behind the table, a large light on the left, and a strip on the right."""
    size = stage.size[0]
    x, y, z = np.divide(stage.size, 2)
    wall = block((-15 * size, y + 5 * size, 0), (15 * size, y + 5.1 * size, 12 * size))
    stage.assembly("Backdrop", (0, 0, 0), "NONE", (wall, looks.paint("Paper", backdrop, 1)))
    lights = [((-2.6, -1.2, 2.2), (2.2, 2.6), 9), ((2.6, 1.4, 1.2), (0.6, 3.0), 14)]
    for place, (wide, tall), brightness in lights:
        at = np.multiply(place, size) + (x, y, 0)
        stage.softbox(at, (x, y, z / 2), (wide * size, tall * size), brightness)
    at, target = (x, y + 2.4 * size, 4 * size), (x, y + 5 * size, 0.5 * size)
    stage.softbox(at, target, (3 * size, 1.5 * size), glow)
