"""Laying a grid round a guide, along its own axes, and filling its nodes."""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats
from ...numerics.trilinear import Grid
from .parameters import GUIDE_FADING


class GuideNodes(NamedTuple):
    grid: Grid  # along the guide's own axes. Its outer nodes have no weight.
    values: Floats  # (8·nodes,) a padded `GuideNode` for each


def grid_round(bounds: Floats, margin: float, finest: float, most: int) -> Grid:
    """Lay a grid of at most so many nodes, whose outer ones lie past a box (2, 3) and a margin."""
    size = np.ptp(bounds, axis=0) + 2 * margin
    pitch = finest
    while (shape := np.ceil(size / pitch) + 3).prod() > most:
        pitch *= 1.05
    # A node exactly on a face would be inside or out by rounding alone.
    corner = bounds.mean(axis=0) - (shape - 1) * pitch / 2 + (1e-4, 2e-4, 3e-4)
    return Grid.of(corner, pitch, shape.astype(int))


def nodes_of(grid: Grid, weight: Floats, flow: Floats | float, pull: Floats | float) -> GuideNodes:
    """Pack the nodes' weights (nodes,), and the directions (nodes, 3) of their flow and pull."""
    rows = np.zeros((len(weight), 8), np.float32)
    rows[:, :3] = flow
    rows[:, 3] = 1
    rows[:, 4:7] = pull
    rows *= weight[:, None]
    return GuideNodes(grid, rows.ravel())


def fading(distance: Floats, reach: float) -> Floats:
    """Return a weight that falls from 1 near a guide to 0 at its reach."""
    return ((1 - distance / reach) / (1 - GUIDE_FADING)).clip(0, 1)


def unit(vectors: Floats, least: float = 1e-12) -> Floats:
    """Divide vectors (n, 3) by their lengths, or by `least` if they are shorter than that."""
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(least)
