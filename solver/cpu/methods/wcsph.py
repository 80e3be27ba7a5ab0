"""Weakly compressible SPH, with fixed, adaptive or individual steps (Wang et al. 2017).

The pressure force splits into one term for each particle, −p_i/ρ_i² ∇ρ_i, which acts on it, its
neighbours and the solids that it touches. An active particle deals out its own term, for all the
time that it has waited. So both momenta are kept exactly, whoever is active.
"""

from typing import NamedTuple

import numpy as np

from ...backend.interface import Step, UnstableError
from ...definitions.arrays import Flags, Floats, Ints
from ...neighbours.search import Pairs, row_of
from ...neighbours.tiles import ROUNDS, tiles_of
from ...simd.access import gather, load, load_lanes, scatter, store
from ...simd.compiler import chunk, chunks, helper, parallel, prange, signed
from ...simd.vectors import dot, length, no_lanes, no_vecs, total, vec
from ..backend import BEAT, World
from ..boundaries.contacts import Contacts
from ..boundaries.coupling import (
    Links,
    Motion,
    let_bodies_answer,
    link_bodies,
    press_bodies,
    squeeze,
)
from ..forces.implicit_viscosity import THICK, thicken
from ..forces.stress import LARGEST_VISCOUS, SHEAR_GAIN, laplacian_term
from ..forces.surface_tension import pull_surface
from ..forces.wall_friction import rub
from ..pipeline import soften_for_bodies
from .tait import NO_TOE, SOFT_TOE, Toe, pressure_of, sound_at

_STRIDE = 0.5  # Spacings that a particle may cover between two updates.
_FORESIGHT = 2.0  # Steps over which a rising density is carried on, to wake a particle in time.
# A particle that switches steps in time with its own ringing is pumped up. So one that needs every
# step keeps this share of that need for the next.
_LINGERING = 0.9
_FIXED_MARGIN = 1.25  # For impacts, which compress the liquid and so speed its sound up.
_DENSEST = 1.01  # What the expected speeds compress the liquid to.
_USUAL_PRESSURE = 0.02  # Of ρc².
_BULK_VISCOSITY = 0.15  # Times c·d. It damps sound and leaves shear alone.


class Medium(NamedTuple):
    dt: float
    sound: float
    courant: float
    artificial: float  # Monaghan's α
    viscosity: float


class Terms(NamedTuple):
    """What each active particle deals out. All are (n,)."""

    impulse: Floats  # q = p/ρ² · Δt
    gain: Floats  # how much q falls for each unit of speed at which a body yields
    shear: Floats  # ν·Δt/2, its half of each pair's viscosity
    pressure: Floats
    rate: Floats


def step(world: World, seconds: float) -> Step:
    """Advance by the shortest step that any particle needs."""
    settings, units, particles, solids = world.settings, world.units, world.particles, world.solids
    is_thick = units.viscosity * settings.courant / units.sound_speed > THICK
    individual = settings.has_individual_steps and not is_thick
    dt, viscosity = world.step_within(seconds, _system_rate(world)), SHEAR_GAIN * units.viscosity
    tick = world.ticks % BEAT if individual and dt < seconds else 0

    def choose() -> Flags:
        active = np.empty(len(particles), np.bool_)
        _choose(particles.rate, particles.waited, dt * (tick & -tick), dt, active)
        return active

    near, motion = world.survey(choose, is_glance=tick % 2 == 1), solids.begin_step(dt)
    position, velocity, contacts = particles.position, particles.velocity, near.contacts
    links = link_bodies(position, contacts, motion)
    damping = settings.artificial_viscosity, 0.0 if is_thick else viscosity
    medium = Medium(dt, units.sound_speed, settings.courant, *damping)
    scratch = np.zeros((3, len(particles)), np.float32)
    terms = Terms(scratch[0], scratch[1], scratch[2], particles.pressure, particles.rate)
    # Bodies are taken one step ahead, so that a light one needs no shorter step.
    lead = dt * units.sound_speed / _BULK_VISCOSITY
    ahead = motion._replace(velocity=motion.velocity + lead * (motion.velocity - solids.velocity))
    toe = SOFT_TOE if individual else NO_TOE
    if world.flows:
        world.flows.ease(particles, near.density, _DENSEST + sum(toe))
    _find_terms(
        position,
        velocity,
        near.pairs,
        contacts,
        near.density,
        particles.waited,
        ahead,
        medium,
        toe,
        terms,
    )
    if len(links.particle):
        _yield_to_bodies(links, position, terms, motion)

    if not individual or world.ticks % BEAT == 0:
        pull_surface(world, near, dt * (BEAT if individual else 1))
    if world.ticks % BEAT == 0:
        soften_for_bodies(world, near, motion, links, dt * BEAT)
    kick, tiles = np.empty_like(velocity), tiles_of(near.cells, near.pairs.row)
    _deal(*tiles, position, velocity, near.pairs, contacts.wall, terms, kick)
    rub(world, near, motion, links, particles.waited, is_thick)
    _kick(kick, units.gravity * dt, near.active, velocity, particles.rate, particles.waited)
    if is_thick:
        thicken(world, near, motion, dt, np.zeros_like(particles.pressure))
    world.move(dt, motion, kick)
    share = np.count_nonzero(near.active) / len(particles)
    return Step(dt, near.compression if share == 1 else np.nan, share, 1)


def step_sizes(rate: Floats, dt: float) -> Floats:
    """The steps that particles with these rates take, when the system's is dt."""
    return dt * (2 ** np.floor(-np.log2(np.where(rate, rate * dt, 1)))).clip(1, BEAT)


def _system_rate(world: World) -> float:
    sound, top = world.units.sound_speed, world.top_speed()
    least = sound / world.settings.courant
    if world.settings.time_stepping != "FIXED":
        return max(top / _STRIDE, least, float(world.particles.rate.max()))
    if top > 2 * sound:
        raise UnstableError
    return _FIXED_MARGIN * least


def _yield_to_bodies(links: Links, position: Floats, terms: Terms, motion: Motion) -> None:
    wet, impulse = links.particle, terms.impulse
    wish = impulse[wet]
    for _ in range(2):
        position[wet, 3], impulse[wet] = impulse[wet], wish
        let_bodies_answer(links, position, terms.gain, impulse)
    press_bodies(links, impulse, motion)


@parallel
def _choose(rate: Floats, waited: Floats, beat: float, dt: float, active: Flags) -> None:
    """Those that cannot wait for twice this tick's `beat` are active; all are, if it is 0.

    So steps are the system's times a power of two, and neighbours are updated together.
    """
    for i in prange(len(rate)):
        waited[i] += dt
        active[i] = not (beat and rate[i]) or 2 * beat * rate[i] > 1


@parallel
def _find_terms(
    position: Floats,
    velocity: Floats,
    pairs: Pairs,
    contacts: Contacts,
    density: Floats,
    waited: Floats,
    motion: Motion,
    medium: Medium,
    toe: Toe,
    terms: Terms,
) -> None:
    """The terms of the active, from dρ_i/dt = Σ_j v_ij·∇W_ij + Σ_s (v_i − u_s)·∇λ_is."""
    row, other, slope = pairs
    for turn in prange(chunks(len(position))):
        first, last = chunk(turn, len(position))
        for i in range(first, last):
            if density[i]:
                x_i, v_i, lanes = load(position, i), load(velocity, i), no_lanes()
                for k in row_of(row, i):
                    x_ij = x_i - gather(position, other, k)[0]
                    lanes += dot(x_ij, v_i - gather(velocity, other, k)[0]) * load_lanes(slope, k)
                closing = total(lanes) + dot(v_i, load(contacts.wall, i))
                closing += squeeze(contacts, motion.frames, motion.velocity, i, x_i)
                _set_terms(terms, i, density[i], closing, length(v_i), waited[i], medium, toe)


@helper
def _set_terms(
    terms: Terms,
    i: int,
    rho: float,
    closing: float,
    speed: float,
    waited: float,
    medium: Medium,
    toe: Toe,
) -> None:
    """q = Δt·(p/ρ² + β·c·dρ/dt), ν = ν₀ + α·c/10 (Monaghan 2005), and the steps a second needed."""
    dt, sound = medium.dt, medium.sound * sound_at(rho, toe)
    pressure = pressure_of(rho, toe) / rho**2
    # A pinched particle is set down among others. That is no compression, and must not explode,
    # so a pressure past the usual can only be built up by closing in.
    earned = terms.pressure[i] / medium.sound**2 + waited * max(2 * closing, closing / 2)
    if pressure > max(earned, _USUAL_PRESSURE):
        pressure, sound = max(earned, _USUAL_PRESSURE), medium.sound
    terms.pressure[i] = pressure * medium.sound**2
    # A pressure that has only just risen has not acted for all of the wait.
    held = min(waited, max(medium.courant / sound, dt))
    if rho > 1:
        terms.impulse[i] = held * max(terms.pressure[i] + _BULK_VISCOSITY * sound * closing, 0.0)
        terms.gain[i] = held * sound * (_BULK_VISCOSITY + dt * medium.sound)
    terms.shear[i] = 0.5 * held * (medium.viscosity + 0.1 * medium.artificial * sound)
    soon = medium.sound * min(sound_at(rho + _FORESIGHT * dt * closing, toe), 1.0)
    thickness = medium.viscosity / LARGEST_VISCOUS
    lingering = _LINGERING * terms.rate[i] if terms.rate[i] * dt > 0.5 else 0.0
    terms.rate[i] = max(max(sound, soon) / medium.courant, speed / _STRIDE, thickness, lingering)


@parallel
def _deal(
    runs: Ints,
    starts: Ints,
    position: Floats,
    velocity: Floats,
    pairs: Pairs,
    wall: Floats,
    terms: Terms,
    kick: Floats,
) -> None:
    """Add q_i ∇W_ij and the viscous pull to each neighbour's `kick`, and take them off i's.

    The fourth lane gets the rate that the neighbours ask for: none may wait over twice as long.
    """
    row, other, slope = pairs
    impulse, _, shear, _, rate = terms
    for i in prange(len(kick)):
        for lane in range(4):
            kick[i, lane] = 0
    for stage in range(ROUNDS):
        for thread in prange(starts.shape[1] - 1):
            for run in range(starts[stage, thread], starts[stage, signed(thread) + 1]):
                for i in range(runs[run, 0], runs[run, 1]):
                    if row[i, 0] < row[i, 1]:
                        x_i, v_i, given = load(position, i), load(velocity, i), no_vecs()
                        q, nu, alarm = impulse[i], shear[i], 0.49 * rate[i]
                        for k in row_of(row, i):
                            x_ij, g = x_i - gather(position, other, k)[0], load_lanes(slope, k)
                            v_ij = v_i - gather(velocity, other, k)[0]
                            change = x_ij * (q * g) - laplacian_term(x_ij, v_ij, g) * nu
                            scatter(kick, other, k, change, alarm)
                            given += change
                        store(kick, i, load(kick, i) - total(given) - load(wall, i) * q)


@parallel
def _kick(
    kick: Floats, fall: Floats, active: Flags, velocity: Floats, rate: Floats, waited: Floats
) -> None:
    for i in prange(len(kick)):
        store(velocity, i, load(velocity, i) + load(kick, i) + vec(fall[0], fall[1], fall[2]))
        rate[i] = max(rate[i], kick[i, 3])
        waited[i] *= not active[i]
