"""Letting a pool come to rest before the first frame.

A lattice is not how particles lie under pressure, and it leaves gaps along curved walls. Started
from one, still water would shiver for seconds. Only a pool that is level and held in is settled:
any other liquid would lose its shape or run away.
"""

from dataclasses import replace

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...devices.interface import Backend, Conditions, Densities
from ...model.materials import MASS
from ...model.method import method_of
from ...model.particles import Particles
from ...model.units import Units
from ...numerics.trilinear import Stencil
from ...rigid.system import SolidSystem
from ...settings import DomainSettings
from ..time_step import finite_extremes, time_step
from .fill import Volumes
from .room import is_held_in, separate_masses

# A particle below this density, and this far under the top, is on a free side. Chosen.
POOL_SURFACE_DENSITY, POOL_TOP_LAYER = 0.9, 1.5
# The most particles on a pool's free sides, over those in its top layer. Chosen.
POOL_MAX_FREE_SHARE = 0.02
# The thickness of a pool's bottom layer, and the least solids that it touches on average. Chosen.
POOL_BOTTOM_LAYER, POOL_MIN_SUPPORT = 0.5, 0.5
# Steps, and the share of velocity that the last one damps. Calibrated: `calm`.
SETTLING_STEPS, SETTLING_DAMPING = 320, 0.1
# The random velocity that breaks the lattice up, over √(g·depth); and the top layer that it spares.
# Calibrated: `calm`.
SETTLING_NOISE, SETTLING_TOP_LAYER = 0.7, 2
# The tolerance tightens once the cube of the share of steps left is under this. Calibrated: `calm`.
SETTLING_STRICT_SHARE = 0.15
# One in so many particles may be dropped or doubled, and how far off a double starts. Chosen.
SETTLING_EDIT_PITCH, SETTLING_DOUBLE_OFFSET = 8, 0.4
# The damping of WCSPH's and PBF's first compression, over a wave's crossing. Calibrated: `calm`.
SAG_DAMPING = 20.0
# The steps that even out resampled liquid, and their CFL number at U. Chosen.
RELAXING_STEPS, RELAXING_CFL = 20, 0.1
_SMALLEST_POOL = 100  # Particles, for one of several in a mass. Each costs a start of the back end.


class Settler:
    """Runs masses of liquid on a back end of their own, among solids that stand still."""

    def __init__(
        self, backend: Backend, settings: DomainSettings, units: Units, system: SolidSystem
    ) -> None:
        self._backend = backend
        self._settings = settings
        self._calming = replace(settings, method="DFSPH")  # It makes the calmest pool.
        self._units = units
        self._interiors = system.interiors
        self._solids = system.poses.motion()

    def settled(self, mass: Particles, volumes: Volumes) -> Particles:
        """Bring a mass to rest if it is a pool. Any other mass changes only its order.

        One mesh may hold a pool and a drop, or two pools at unlike levels. If the mass is no pool
        as a whole, each of its separate parts is tried.
        """
        if not self._units.gravity.g or mass.velocity.any():
            return mass
        mass, has_pool = self._as_pool(mass, volumes)
        if has_pool or len(groups := separate_masses(mass.position[:, :3])) == 1:
            return mass
        parts = [mass.take(rows) for rows in groups]
        for index, part in enumerate(parts):
            if len(part) >= _SMALLEST_POOL:
                whole = volumes.whole * len(part) / len(mass)
                shares = np.bincount(part.source) / len(part)
                parts[index], is_pool = self._as_pool(part, Volumes(whole, shares))
                has_pool |= is_pool
        return Particles.joined(parts) if has_pool else mass

    def relaxed(self, particles: Particles) -> Particles:
        """Even particles out where they stand, in steps too short for anything to fall."""
        self._load(particles, [0])
        self._scales = self._backend.begin_frame()  # The start has sorted them.
        dt = RELAXING_CFL / max(self._scales.fastest, 1.0)
        for _ in range(RELAXING_STEPS):
            self._step(self._calming, dt, is_last=False, kept=0.0)
        return self._backend.read()

    def _load(self, particles: Particles, sources: list[int]) -> Densities:
        """Start afresh. The sources run as one liquid, or the stirring would mix them."""
        self._backend.load(particles)
        self._backend.memory = {}
        self._unmixed = self._units.unmixed(sources)
        self._scales = self._backend.begin_frame()
        self._steps = 0
        return self._backend.start(self._solids)

    def _as_pool(self, mass: Particles, volumes: Volumes) -> tuple[Particles, bool]:
        """Return the mass, which is at rest if it is a pool, and whether it is one."""
        backend, units = self._backend, self._units
        sources = np.flatnonzero(volumes.shares).tolist()
        lattice = mass.take(np.arange(len(mass) * (len(sources) > 1)))
        found = self._load(mass, sources)
        mass = backend.read()
        if not _is_level(found, _heights(mass, units)):
            return mass, False
        if not is_held_in(mass.position[:, :3], found.contacts == 0, self._interiors, units):
            return mass, False
        random = np.random.default_rng(0)
        self._anneal(_with_count(mass, found, round(volumes.whole), random), random)
        if method_of(self._settings, units).is_compressible:
            self._sag()
        mass = backend.read()
        if len(lattice):
            mass.source[:] = _sources_at(mass.position[:, :3], lattice, volumes.shares)
        if units.materials.is_mixed:
            downwards = np.argsort(-_heights(mass, units), kind="stable")
            above = units.materials.table[mass.source[downwards], MASS].cumsum(dtype=float)
            mass.pressure[downwards] *= above / np.arange(1, len(mass) + 1)
        return mass, True

    def _anneal(self, particles: Particles, random: np.random.Generator) -> None:
        """Stir the lattice up, or its corners would stay crystals, and damp it ever more."""
        height = _heights(particles, self._units)
        depth = height.max() - height
        particles.pressure[:] = self._units.gravity.g * (depth + 0.5)
        # Each is stirred no more than the liquid above it holds down, or the top would splash.
        cover = (depth - SETTLING_TOP_LAYER).clip(0)
        noise = SETTLING_NOISE * np.sqrt(self._units.gravity.g * cover)
        particles.velocity[:, :3] = random.normal(0, 1, (len(depth), 3)) * noise[:, None]
        self._backend.load(particles)
        for index in range(SETTLING_STEPS):
            done = index / SETTLING_STEPS
            dt = self._time_step(self._calming, 1.0)
            # Only the last steps need to be solved closely.
            tolerance = (1 - done) ** 3 / SETTLING_STRICT_SHARE
            self._step(self._calming, dt, dt >= 1, 1 - SETTLING_DAMPING * done**3, tolerance)
        particles = self._backend.read()
        particles.velocity.fill(0)
        self._backend.load(particles)

    def _sag(self) -> None:
        """A compressible method holds a pool up only once it has sunk. This damps that fall."""
        # The seconds for a wave to cover the depth.
        crossing = left = self._scales.characteristic_speed / self._units.gravity.g
        while left > 0:
            dt = self._time_step(self._settings, left)
            self._step(self._settings, dt, dt >= left, kept=1 / (1 + SAG_DAMPING * dt / crossing))
            left -= dt

    def _time_step(self, settings: DomainSettings, seconds: float) -> float:
        top = finite_extremes(self._backend)
        return time_step(seconds, method_of(settings, self._unmixed).cfl_rate(self._scales, top))

    def _step(
        self, settings: DomainSettings, dt: float, is_last: bool, kept: float, tolerance: float = 1
    ) -> None:
        solids = self._solids
        method = method_of(settings, self._unmixed)
        conditions = Conditions(
            method, self._scales, dt, self._steps, is_last, solids, solids.velocity
        )
        own = replace(conditions, is_settling=True, velocity_kept=kept, tolerance_share=tolerance)
        self._backend.step(own, lambda _: solids)
        self._steps += 1


def _heights(particles: Particles, units: Units) -> Floats:
    return np.einsum("ia,a->i", particles.position[:, :3], units.gravity.up)


def _is_level(found: Densities, height: Floats) -> bool:
    """Say whether the liquid lies on something, with next to no free surface deep under its top."""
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
    """Give each source its share of the points (n, 3), where most of the lattice was its own."""
    low = np.minimum(position.min(axis=0), lattice.position[:, :3].min(axis=0))
    high = np.maximum(position.max(axis=0), lattice.position[:, :3].max(axis=0))
    shape = (high - low + 2).astype(int).tolist()
    splatted, read = Stencil(lattice.position[:, :3] - low, shape), Stencil(position - low, shape)
    *smaller, largest = np.argsort(shares)[-np.count_nonzero(shares) :]
    sources = np.full(len(position), largest)
    whole = read.sample(splatted.splat(np.ones(len(lattice)))) + 1e-9
    for source in smaller:
        own = read.sample(splatted.splat(1.0 * (lattice.source == source)))
        own = np.where(sources == largest, own / whole, -1)
        sources[np.argsort(-own, kind="stable")[: round(shares[source] * len(position))]] = source
    return sources
