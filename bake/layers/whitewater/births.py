"""New points, which are born where air is mixed in, or are carried over from a start."""

import numpy as np

from ....solver.definitions.arrays import Flags, Floats
from ....solver.geometry.mesh import transform
from ....solver.model.units import Units
from ....solver.parts import DiffuseParticles
from ....solver.settings import DomainSettings
from ...formats.layers import BUBBLE, FOAM, SPRAY, Whitewater
from ...scales import Scales
from ..liquid import lengths
from .potentials import Surroundings, mist_potential

# So many of each kind are born on a square spacing of full potential, while the liquid moves a
# spacing at the speed of aeration.
_RATES = np.array([13.0, 4.5, 1.6])
_BRISKEST = 12.0  # Spacings a second. Foam lasts as long at a fine spacing, and would pile up.
_MIST = 20.0  # So many points of spray are born of a lone particle in that time.
_RADIUS, _SPREAD = 0.032, 0.4  # The median in spacings, and the deviation of its logarithm.
_SIZES = np.array([1.25, 1.0, 0.8])  # By the kind that it is born as.
_SCATTER = 0.3  # The copies of a start's point lie so many of the start's spacings from it.


def median_radius(scales: Scales) -> float:
    """Return the points' median radius in spacings. A glass has few points, and large ones."""
    return _RADIUS * (4 - 3 * scales.breakup)


def new_points(
    around: Surroundings, potential: Floats, room: int, random: np.random.Generator
) -> tuple[Floats, Whitewater]:
    """Return where in the liquid each of at most `room` new points came from, and the points."""
    liquid, surface, _, settings, scales, dt = around
    misty, mist = mist_potential(around)
    amounts = np.array(settings.whitewater_amounts) * min(scales.aeration_speed, _BRISKEST) * dt
    amounts *= 0.2 + 0.8 * scales.breakup
    active = np.flatnonzero(potential > 0)
    rates = np.outer(_RATES * amounts, (potential * surface.area)[active])
    rates[SPRAY] *= scales.breakup
    rates = np.append(rates, _MIST * amounts[SPRAY] * mist)
    counts = random.poisson(rates * min(room / (rates.sum() + 1), 1))
    parent = np.arange(len(rates)).repeat(counts)[:room]
    kind = np.append(np.arange(3).repeat(len(active)), np.full(len(misty), SPRAY))[parent]
    origin, velocity, normal = (
        np.vstack([*[on_surface.take(active, axis=0)] * 3, on_particles]).take(parent, axis=0)
        for on_surface, on_particles in (
            (surface.position, liquid.position[misty, :3]),
            (surface.velocity, liquid.velocity[misty, :3]),
            (surface.normal, np.zeros((len(misty), 3))),
        )
    )
    scatter = random.standard_normal(origin.shape)
    early, out = random.random((2, len(parent), 1))
    is_spray = (kind == SPRAY)[:, None]
    speed = lengths(velocity)[:, None]
    kick = is_spray * (0.1 * scatter * speed + 1.5 * out**2 * normal * scales.aeration_speed)
    # They are born at any time since the last frame, so that they come in no waves.
    along_flow = (early - 0.5) * velocity * np.minimum(dt, 2 / speed.clip(1e-9))
    shift = 0.35 * scatter + kick * early * dt + along_flow
    shift += normal * (0.2 * is_spray - (kind == BUBBLE)[:, None] * (0.5 + 2.5 * out))
    life = settings.whitewater_lifetime * random.gamma(2, 0.5, len(parent))
    size = median_radius(scales) * np.exp(_SPREAD * random.standard_normal(len(parent)).clip(-2, 2))
    size *= liquid.units.spacing * _SIZES[kind]
    return origin, Whitewater(origin + shift, velocity + kick, kind.astype(np.uint32), life, size)


def carried_points(
    stored: DiffuseParticles, spacing: float, units: Units, settings: DomainSettings
) -> Whitewater:
    """Return a start's points, as many and as large as the present settings would have made.

    `spacing` is the one that they were made at. A square spacing of surface makes a fixed number
    of points, so their count goes by 1 / spacing².
    """
    random = np.random.default_rng(0)
    ratio = spacing / units.spacing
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
    velocity = units.vectors(stored.velocity[rows])
    size = (stored.size[rows] / ratio).astype(np.float32)
    points = Whitewater(position, velocity, kind, stored.life[rows], size)
    return points.chosen(is_in_tank(position, units))


def is_in_tank(position: Floats, units: Units) -> Flags:
    low, high = units.inside
    x, y, z = ((each >= low[k]) & (each <= high[k]) for k, each in enumerate(position.T))
    return x & y & z
