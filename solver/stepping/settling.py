"""Letting a pool come to rest before the first frame.

A lattice is not how particles lie under pressure, and it leaves gaps along curved walls. Started
from one, still water would shiver for seconds.
"""

from dataclasses import replace

import numpy as np

from ..backend.conditions import Conditions
from ..backend.interface import Backend, Densities
from ..definitions.arrays import Floats
from ..definitions.parameters import (
    DFSPH_TOLERANCE,
    POOL_BOTTOM_LAYER,
    POOL_MAX_FREE_SHARE,
    POOL_MIN_SUPPORT,
    POOL_SURFACE_DENSITY,
    POOL_TOP_LAYER,
    SAG_DAMPING,
    SETTLING_DAMPING,
    SETTLING_DOUBLE_OFFSET,
    SETTLING_EDIT_PITCH,
    SETTLING_NOISE,
    SETTLING_STEPS,
    SETTLING_STRICT_SHARE,
    SETTLING_TOP_LAYER,
)
from ..model.particles import Particles
from ..model.units import Units
from ..settings import DomainSettings
from ..solids.placement import Motion
from .time_step import cfl_rate, pressure_tolerance, time_step


def settled(
    mass: Particles,
    volume: float,
    backend: Backend,
    settings: DomainSettings,
    units: Units,
    solids: Motion,
) -> Particles:
    """One mass of liquid among solids that stand still. Only a pool changes, but for its order."""
    if not units.g or mass.velocity.any():
        return mass
    backend.load(mass)
    backend.memory = {}
    pool, found = _Pool(backend, units, solids), backend.start(solids)
    if _is_pool(found, _heights(backend.read(), units)):
        random = np.random.default_rng(0)
        backend.load(_with_count(backend.read(), found, round(volume), random))
        pool.anneal(replace(settings, method="DFSPH"), random)
        if settings.method != "DFSPH":
            pool.sag(settings)
    return backend.read()


class _Pool:
    def __init__(self, backend: Backend, units: Units, solids: Motion) -> None:
        self._backend, self._units, self._solids = backend, units, solids
        self._scales, self._steps = backend.begin_frame(()), 0

    def anneal(self, settings: DomainSettings, random: np.random.Generator) -> None:
        """Stir the lattice up, or its corners would stay crystals, and damp it ever more."""
        particles = self._backend.read()
        height = _heights(particles, self._units)
        depth = height.max() - height
        particles.pressure[:] = self._units.g * (depth + 0.5)
        # Each is stirred no more than the liquid above it holds down, or the top would splash.
        noise = SETTLING_NOISE * np.sqrt(self._units.g * (depth - SETTLING_TOP_LAYER).clip(0))
        particles.velocity[:, :3] = random.normal(0, 1, (len(depth), 3)) * noise[:, None]
        self._backend.load(particles)
        for index in range(SETTLING_STEPS):
            done = index / SETTLING_STEPS
            # Only the last steps need to be solved closely.
            tolerance = pressure_tolerance((1 - done) ** 3 / SETTLING_STRICT_SHARE)
            dt, kept = self._time_step(settings, 1.0), 1 - SETTLING_DAMPING * done**3
            self._step(settings, dt, dt >= 1, tolerance, kept)
        particles = self._backend.read()
        particles.velocity.fill(0)
        self._backend.load(particles)

    def sag(self, settings: DomainSettings) -> None:
        """WCSPH and PBF hold a pool up by compressing it. This damps that fall critically."""
        # The seconds for a wave to cover the depth.
        crossing = left = self._scales.characteristic_speed / self._units.g
        while left > 0:
            dt = self._time_step(settings, left)
            kept = 1 / (1 + SAG_DAMPING * dt / crossing)
            self._step(settings, dt, dt >= left, DFSPH_TOLERANCE, kept)
            left -= dt

    def _time_step(self, settings: DomainSettings, seconds: float) -> float:
        top = self._backend.extremes(settings.method)
        return time_step(seconds, cfl_rate(settings, self._units, self._scales, top))

    def _step(
        self, settings: DomainSettings, dt: float, is_last: bool, tolerance: float, kept: float
    ) -> None:
        solids, timing = self._solids, (dt, self._steps, is_last)
        conditions = Conditions(
            settings, self._units, self._scales, *timing, tolerance, solids, solids.velocity
        )
        settling = replace(conditions, is_settling=True, velocity_kept=kept)
        self._backend.step(settling, lambda _: solids)
        self._steps += 1


def _heights(particles: Particles, units: Units) -> Floats:
    return np.einsum("ia,a->i", particles.position[:, :3], units.up)


def _is_pool(found: Densities, height: Floats) -> bool:
    """Whether the liquid lies on something, and is free only along a level top."""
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
