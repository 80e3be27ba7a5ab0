"""Letting a pool come to rest before the first frame.

A lattice is not how particles lie under pressure, and it leaves gaps along curved walls. Started
from one, still water would shiver for seconds. Only a pool that is level and held in is settled:
any other liquid would lose its shape or run away.
"""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...devices.conditions import Conditions
from ...devices.interface import Backend, Densities
from ...model.materials import MASS
from ...model.method import method_of
from ...model.particles import Particles
from ...model.units import Units
from ...rigid.system import SolidSystem
from ...settings import DomainSettings
from ...solids.placement import Motion
from ..time_step import finite_extremes, time_step
from .fill import Volumes
from .parameters import (
    POOL_BOTTOM_LAYER,
    POOL_MAX_FREE_SHARE,
    POOL_MIN_SUPPORT,
    POOL_SURFACE_DENSITY,
    POOL_TOP_LAYER,
    RELAXING_CFL,
    RELAXING_STEPS,
    SAG_DAMPING,
    SETTLING_DAMPING,
    SETTLING_DOUBLE_OFFSET,
    SETTLING_EDIT_PITCH,
    SETTLING_NOISE,
    SETTLING_STEPS,
    SETTLING_STRICT_SHARE,
    SETTLING_TOP_LAYER,
)
from .room import is_held_in, separate_masses

_SETTLING_METHOD = "DFSPH"  # Whatever the scene's method, this one makes the calmest pool.
_SMALLEST_POOL = 100  # Particles, for one of several in a mass. Each costs a start of the back end.


def settled(
    mass: Particles,
    volumes: Volumes,
    backend: Backend,
    settings: DomainSettings,
    units: Units,
    system: SolidSystem,
) -> Particles:
    """One mass of liquid among solids that stand still. Only a pool changes, but for its order.

    One mesh may hold a pool and a drop, or two pools at unlike levels. If the mass is no pool as
    a whole, each of its separate parts is tried.
    """
    if not units.gravity.g or mass.velocity.any():
        return mass
    settle = partial(_as_pool, backend=backend, settings=settings, units=units, system=system)
    mass, is_pool = settle(mass, volumes)
    if is_pool or len(groups := separate_masses(mass.position[:, :3])) == 1:
        return mass
    parts, has_pool = [mass.take(rows) for rows in groups], False
    for index, part in enumerate(parts):
        if len(part) >= _SMALLEST_POOL:
            whole = volumes.whole * len(part) / len(mass)
            parts[index], is_pool = settle(
                part, Volumes(whole, np.bincount(part.source) / len(part))
            )
            has_pool |= is_pool
    return Particles.joined(parts) if has_pool else mass


def _as_pool(
    mass: Particles,
    volumes: Volumes,
    backend: Backend,
    settings: DomainSettings,
    units: Units,
    system: SolidSystem,
) -> tuple[Particles, bool]:
    """The mass at rest if it is a pool, and whether it is."""
    solids = system.poses.motion()
    sources = np.flatnonzero(volumes.shares).tolist()
    lattice = mass.take(np.arange(len(mass) * (len(sources) > 1)))
    backend.load(mass)
    backend.memory = {}
    pool, found = _Pool(backend, units.unmixed(sources), solids), backend.start(solids)
    mass = backend.read()
    if not _is_level(found, _heights(mass, units)):
        return mass, False
    if not is_held_in(mass.position[:, :3], found.contacts == 0, system.interiors, units):
        return mass, False
    random = np.random.default_rng(0)
    backend.load(_with_count(mass, found, round(volumes.whole), random))
    pool.anneal(replace(settings, method=_SETTLING_METHOD), random)
    if method_of(settings, units).is_compressible:
        pool.sag(settings)
    mass = backend.read()
    if len(lattice):  # It settled as one liquid, or the stirring would have mixed them.
        mass.source[:] = _sources_at(mass.position[:, :3], lattice, volumes.shares)
    if units.materials.is_mixed:
        downwards = np.argsort(-_heights(mass, units), kind="stable")
        above = units.materials.table[mass.source[downwards], MASS].cumsum(dtype=float)
        mass.pressure[downwards] *= above / np.arange(1, len(mass) + 1)
    return mass, True


def relaxed(
    particles: Particles, backend: Backend, settings: DomainSettings, units: Units, solids: Motion
) -> Particles:
    """Evened out where they stand, in steps that are too short for anything to fall."""
    backend.load(particles)
    backend.memory = {}
    backend.start(solids)
    _Pool(backend, units.unmixed([0]), solids).relax(replace(settings, method=_SETTLING_METHOD))
    return backend.read()


class _Pool:
    def __init__(self, backend: Backend, units: Units, solids: Motion) -> None:
        self._backend, self._units, self._solids = backend, units, solids
        self._scales, self._steps = backend.begin_frame(), 0

    def anneal(self, settings: DomainSettings, random: np.random.Generator) -> None:
        """Stir the lattice up, or its corners would stay crystals, and damp it ever more."""
        particles = self._backend.read()
        height = _heights(particles, self._units)
        depth = height.max() - height
        particles.pressure[:] = self._units.gravity.g * (depth + 0.5)
        # Each is stirred no more than the liquid above it holds down, or the top would splash.
        noise = SETTLING_NOISE * np.sqrt(
            self._units.gravity.g * (depth - SETTLING_TOP_LAYER).clip(0)
        )
        particles.velocity[:, :3] = random.normal(0, 1, (len(depth), 3)) * noise[:, None]
        self._backend.load(particles)
        for index in range(SETTLING_STEPS):
            done = index / SETTLING_STEPS
            # Only the last steps need to be solved closely.
            tolerance = (1 - done) ** 3 / SETTLING_STRICT_SHARE
            dt, kept = self._time_step(settings, 1.0), 1 - SETTLING_DAMPING * done**3
            self._step(settings, dt, dt >= 1, tolerance, kept)
        particles = self._backend.read()
        particles.velocity.fill(0)
        self._backend.load(particles)

    def relax(self, settings: DomainSettings) -> None:
        dt = RELAXING_CFL / max(self._scales.fastest, 1.0)
        for _ in range(RELAXING_STEPS):
            self._step(settings, dt, False, 1.0, 0.0)

    def sag(self, settings: DomainSettings) -> None:
        """WCSPH and PBF hold a pool up by compressing it. This damps that fall critically."""
        # The seconds for a wave to cover the depth.
        crossing = left = self._scales.characteristic_speed / self._units.gravity.g
        while left > 0:
            dt = self._time_step(settings, left)
            kept = 1 / (1 + SAG_DAMPING * dt / crossing)
            self._step(settings, dt, dt >= left, 1.0, kept)
            left -= dt

    def _time_step(self, settings: DomainSettings, seconds: float) -> float:
        top = finite_extremes(self._backend)
        return time_step(seconds, method_of(settings, self._units).cfl_rate(self._scales, top))

    def _step(
        self, settings: DomainSettings, dt: float, is_last: bool, tolerance: float, kept: float
    ) -> None:
        solids, timing = self._solids, (dt, self._steps, is_last)
        conditions = Conditions(
            settings, self._units, self._scales, *timing, solids, solids.velocity
        )
        settling = replace(
            conditions, is_settling=True, velocity_kept=kept, tolerance_share=tolerance
        )
        self._backend.step(settling, lambda _: solids)
        self._steps += 1


def _heights(particles: Particles, units: Units) -> Floats:
    return np.einsum("ia,a->i", particles.position[:, :3], units.gravity.up)


def _is_level(found: Densities, height: Floats) -> bool:
    """Whether the liquid lies on something, and has next to no free surface deep under its top."""
    free = (found.density < POOL_SURFACE_DENSITY) & (found.contacts == 0)
    deep = height < height.max() - POOL_TOP_LAYER
    bottom = found.contacts[height < height.min() + POOL_BOTTOM_LAYER]
    is_held_up = bottom.mean(dtype=float) > POOL_MIN_SUPPORT
    return bool(is_held_up and (free & deep).sum() < POOL_MAX_FREE_SHARE * (~deep).sum())


def _with_count(
    particles: Particles, found: Densities, count: int, random: np.random.Generator
) -> Particles:
    """Drop or double some inner particles, since a lattice seldom has just the right number."""
    inner, everyone = np.flatnonzero(found.contacts == 0), np.arange(len(particles))
    lack = count - len(particles)
    chosen = random.permutation(inner)[: min(abs(lack), len(inner) // SETTLING_EDIT_PITCH)]
    if lack <= 0:
        return particles.take(np.delete(everyone, chosen))
    more = particles.take(np.append(everyone, chosen))
    more.position[len(everyone) :, :3] += SETTLING_DOUBLE_OFFSET
    return more


def _sources_at(position: Floats, lattice: Particles, shares: Floats) -> Ints:
    """Each source gets its share of the points (n, 3): those where most of the lattice is its."""
    low = np.minimum(position.min(axis=0), lattice.position[:, :3].min(axis=0))
    shape = (
        np.maximum(position.max(axis=0), lattice.position[:, :3].max(axis=0)) - low + 2
    ).astype(int)

    def corners(points: Floats) -> list[tuple[Ints, Floats]]:
        """The nodes of a grid round each, with their trilinear weights."""
        cell, across = np.divmod(points - low, 1)
        return [
            (
                np.ravel_multi_index(tuple((cell + at).astype(int).T), shape),
                abs(1 - across - at).prod(1),
            )
            for at in product((0, 1), repeat=3)
        ]

    def spread(values: Floats) -> Floats:
        grid = sum(np.bincount(node, weight * values, shape.prod()) for node, weight in splatted)
        return np.sum([np.take(grid, node) * weight for node, weight in read], axis=0)

    splatted, read = corners(lattice.position[:, :3]), corners(position)
    *smaller, largest = np.argsort(shares)[-np.count_nonzero(shares) :]
    sources, whole = np.full(len(position), largest), spread(np.ones(len(lattice))) + 1e-9
    for source in smaller:
        own = np.where(sources == largest, spread(1.0 * (lattice.source == source)) / whole, -1)
        sources[np.argsort(-own, kind="stable")[: round(shares[source] * len(position))]] = source
    return sources
