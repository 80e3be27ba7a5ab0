"""A start's points, as many and as large as the present spacing and amounts would have made."""

import numpy as np

from ....solver.geometry.mesh import transform
from ....solver.model.units import Units
from ....solver.parts import DiffuseParticles
from ....solver.settings import DomainSettings
from ...formats.layers import BUBBLE, FOAM, Whitewater
from .points import chosen

_SCATTER = 0.3  # Of the start's spacing: how far the copies of a point lie from it.


def carried_points(
    stored: DiffuseParticles, spacing: float, units: Units, settings: DomainSettings
) -> Whitewater:
    """Return those within the tank. `spacing` is the one that they were made at.

    A square spacing of surface makes a fixed number of points, so their count goes by 1 / spacing².
    """
    random, ratio = np.random.default_rng(0), spacing / units.spacing
    rows = np.flatnonzero(stored.kind <= BUBBLE)
    shares = ratio**2 * np.array(settings.whitewater_amounts) / np.maximum(stored.amounts, 1e-9)
    counts = shares[stored.kind[rows]]
    counts *= min(settings.whitewater_cap / max(counts.sum(), 1), 1)
    rows = rows.repeat((counts + random.random(len(rows))).astype(int))[: settings.whitewater_cap]
    kind = stored.kind[rows].astype(np.uint32)
    scatter = random.normal(0, _SCATTER * ratio, (len(rows), 3))
    scatter[kind == FOAM] -= np.outer(scatter[kind == FOAM] @ units.gravity.up, units.gravity.up)
    is_copy = np.diff(rows, prepend=-1) == 0
    position = transform(units.from_world, stored.position[rows]) + scatter * is_copy[:, None]
    velocity = stored.velocity[rows] @ units.from_world[:3, :3].T
    size = (stored.size[rows] / ratio).astype(np.float32)
    points = Whitewater(position, velocity, kind, stored.life[rows], size)
    low, high = units.inside
    return chosen(points, ((position >= low) & (position <= high)).all(axis=1))
