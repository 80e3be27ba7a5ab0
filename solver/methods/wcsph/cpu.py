"""Weakly compressible SPH, with fixed, adaptive or individual steps (Wang et al. 2017).

The pressure force splits into one term for each particle, −p_i/ρ_i² ∇ρ_i, which acts on it, its
neighbours and the solids that it touches. An active particle scatters its own term, for all the
time that it has waited. So both momenta are kept exactly, whoever is active.
"""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...definitions.parameters import SHEAR_GAIN
from ...devices.cpu.boundaries.contacts import Contacts
from ...devices.cpu.boundaries.coupling import (
    apply_to_bodies,
    boundary_density_rate,
    couple_impulses,
)
from ...devices.cpu.step import Step
from ...features.inflows.cpu import cap_density
from ...numerics.neighbours.kernel import laplacian_term
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.neighbours.tiles import ROUNDS, span, tiles_of
from ...numerics.simd.access import gather, load, load_lanes, scatter, store
from ...numerics.simd.compiler import chunk, chunks, helper, parallel, prange, signed
from ...numerics.simd.vectors import dot, length, total, vec, zero_lanes, zero_vecs
from ...solids.placement import Motion
from ..common.cpu import Arrays, arrays_of
from .parameters import (
    ARTIFICIAL_VISCOSITY_FACTOR,
    MAX_EXPLICIT_VISCOSITY,
    TOE_LENGTHS,
    WCSPH_BULK_VISCOSITY,
    WCSPH_CFL,
    WCSPH_COUPLING_SWEEPS,
    WCSPH_EVERY_STEP,
    WCSPH_HYSTERESIS,
    WCSPH_INFLOW_DENSITY,
    WCSPH_LOOK_AHEAD,
    WCSPH_NEIGHBOUR_RATE,
    WCSPH_PRESSURE_LIMIT,
)
from .tait import Medium, pressure_of, sound_at

_ASKED_RATE = 3  # The lane after a change of velocity.


class Terms(NamedTuple):
    """What each active particle scatters. All are (n,)."""

    impulse: Floats  # q = p/ρ² · Δt
    gain: Floats  # how much q falls for each unit of a body's separation rate
    shear: Floats  # ν·Δt/2, its half of each pair's viscosity
    pressure: Floats
    rate: Floats
    idle_time: Floats


def choose_active(step: Step) -> None:
    phase = step.conditions.phase
    period = step.dt * (phase & -phase)
    _choose(step.particles.step_rate, step.particles.idle_time, period, step.dt, step.active)
    step.elapsed = step.particles.idle_time


def find_pressure(step: Step) -> None:
    """Find the pressure from the equation of state. The bodies take their side of it at once."""
    particles = step.particles
    near = step.near
    solids = step.solids
    damping = step.settings.artificial_viscosity, SHEAR_GAIN * step.explicit_viscosity
    toe = TOE_LENGTHS if step.method.sync_period(step.dt) > 1 else (0.0, 0.0)
    medium = Medium(step.dt, step.units.sound_speed, step.settings.courant, *damping, *toe)
    impulse, gain, shear = np.zeros((3, len(particles)), np.float32)
    kept = particles.pressure, particles.step_rate, particles.idle_time
    terms = step.scratch["terms"] = Terms(impulse, gain, shear, *kept)
    # Bodies are taken one step ahead, so that a light one needs no shorter step.
    lead = step.dt * step.units.sound_speed / WCSPH_BULK_VISCOSITY
    ahead = solids.velocity + lead * (solids.velocity - step.conditions.solid_velocity)
    cap_density(step, WCSPH_INFLOW_DENSITY + sum(toe))
    arrays = arrays_of(particles, near)
    _find_terms(arrays, near.pairs, near.contacts, solids._replace(velocity=ahead), medium, terms)
    if len(coupled := step.bodies.particle):
        uncoupled = impulse[coupled]
        for _ in range(WCSPH_COUPLING_SWEEPS):
            guess = impulse[coupled]
            impulse[coupled] = uncoupled
            couple_impulses(step.bodies, guess, gain, impulse)
        apply_to_bodies(step.bodies, impulse, solids)
    step.iterations = 1


def sum_pair_forces(step: Step) -> None:
    """Sum the forces of pressure and of explicit viscosity, for `kick` to apply."""
    near = step.near
    change = step.scratch["change"] = np.empty_like(step.particles.velocity)
    arrays = arrays_of(step.particles, near)
    runs, starts = tiles_of(near.cells, near.pairs.row)
    _scatter_forces(runs, starts, arrays, near.pairs, step.scratch.pop("terms"), change)


def kick(step: Step) -> None:
    particles = step.particles
    change = step.scratch.pop("change")
    fall = step.gravity.vector * step.dt
    _kick(change, fall, step.active, particles.velocity, particles.step_rate, particles.idle_time)


@parallel
def _choose(rate: Floats, idle_time: Floats, period: float, dt: float, active: Flags) -> None:
    """Activate the particles that cannot wait for twice the `period`. A period of 0 takes all.

    So steps are the system's times a power of two, and neighbours are updated together.
    """
    for i in prange(len(rate)):
        idle_time[i] += dt
        active[i] = not (period and rate[i]) or 2 * period * rate[i] > 1


@parallel
def _find_terms(
    arrays: Arrays, pairs: Pairs, contacts: Contacts, motion: Motion, medium: Medium, terms: Terms
) -> None:
    """Find the active particles' terms, from dρ_i/dt = Σ_j v_ij·∇W_ij + Σ_s (v_i − u_s)·∇λ_is."""
    position, velocity, _, density, _, _ = arrays
    row, other, slope = pairs
    for turn in prange(chunks(len(position))):
        first, last = chunk(turn, len(position))
        for i in range(first, last):
            if density[i]:
                x_i, v_i = load(position, i), load(velocity, i)
                lanes = zero_lanes()
                for k in row_of(row, i):
                    x_ij = x_i - gather(position, other, k)[0]
                    lanes += dot(x_ij, v_i - gather(velocity, other, k)[0]) * load_lanes(slope, k)
                rho_rate = total(lanes) + dot(v_i, load(contacts.total, i))
                rho_rate += boundary_density_rate(contacts, motion.poses, motion.velocity, i, x_i)
                _set_terms(terms, i, density[i], rho_rate, length(v_i), medium)


@helper
def _set_terms(
    terms: Terms, i: int, rho: float, rho_rate: float, speed: float, medium: Medium
) -> None:
    """Set q = Δt·(p/ρ² + β·c·dρ/dt), ν = ν₀ + α·c/10 (Monaghan 2005), and the step rate."""
    dt = medium.dt
    idle_time = terms.idle_time[i]
    sound = medium.sound * sound_at(rho, medium)
    pressure = pressure_of(rho, medium) / rho**2
    # A pinched particle that was moved in among others must not explode. So past a limit, pressure
    # rises only as fast as the velocities compress.
    rise = max(2 * rho_rate, rho_rate / 2)
    reachable = terms.pressure[i] / medium.sound**2 + idle_time * rise
    if pressure > max(reachable, WCSPH_PRESSURE_LIMIT):
        pressure = max(reachable, WCSPH_PRESSURE_LIMIT)
        sound = medium.sound
    terms.pressure[i] = pressure * medium.sound**2
    # A pressure that has only just risen has not acted for all of the wait.
    seconds = min(idle_time, max(medium.courant / sound, dt))
    if rho > 1:
        damped = terms.pressure[i] + WCSPH_BULK_VISCOSITY * sound * rho_rate
        terms.impulse[i] = seconds * max(damped, 0.0)
        terms.gain[i] = seconds * sound * (WCSPH_BULK_VISCOSITY + dt * medium.sound)
    artificial = ARTIFICIAL_VISCOSITY_FACTOR * medium.artificial * sound
    terms.shear[i] = 0.5 * seconds * (medium.viscosity + artificial)
    soon = medium.sound * min(sound_at(rho + WCSPH_LOOK_AHEAD * dt * rho_rate, medium), 1.0)
    viscous = medium.viscosity / MAX_EXPLICIT_VISCOSITY
    kept = WCSPH_HYSTERESIS * terms.rate[i] if terms.rate[i] * dt > WCSPH_EVERY_STEP else 0.0
    terms.rate[i] = max(max(sound, soon) / medium.courant, speed / WCSPH_CFL, viscous, kept)


@parallel
def _scatter_forces(
    runs: Ints, starts: Ints, arrays: Arrays, pairs: Pairs, terms: Terms, delta_v: Floats
) -> None:
    """Add q_i ∇W_ij and the viscous pull to each neighbour's `delta_v`, and take them off i's.

    Its fourth column gets the step rate that the neighbours ask for.
    """
    row, other, slope = pairs
    position, velocity, _, _, boundary, _ = arrays
    impulse, _, shear, _, rate, _ = terms
    for i in prange(len(delta_v)):
        for lane in range(4):
            delta_v[i, lane] = 0
    for stage in range(ROUNDS):
        for thread in prange(starts.shape[1] - 1):
            for run in range(starts[stage, thread], starts[stage, signed(thread) + 1]):
                for i in span(runs, run):
                    if row[i, 0] < row[i, 1]:
                        x_i, v_i = load(position, i), load(velocity, i)
                        q, nu = impulse[i], shear[i]
                        least_rate = WCSPH_NEIGHBOUR_RATE * rate[i]
                        given = zero_vecs()
                        for k in row_of(row, i):
                            x_ij = x_i - gather(position, other, k)[0]
                            g = load_lanes(slope, k)
                            v_ij = v_i - gather(velocity, other, k)[0]
                            change = x_ij * (q * g) - laplacian_term(x_ij, v_ij, g) * nu
                            scatter(delta_v, other, k, change, least_rate)
                            given += change
                        store(delta_v, i, load(delta_v, i) - total(given) - load(boundary, i) * q)


@parallel
def _kick(
    delta_v: Floats, fall: Floats, active: Flags, velocity: Floats, rate: Floats, idle_time: Floats
) -> None:
    """Add Δv (n, 4) and the `fall` g·dt (3,) to v, and raise the step rates to those asked for."""
    for i in prange(len(delta_v)):
        store(velocity, i, load(velocity, i) + load(delta_v, i) + vec(fall[0], fall[1], fall[2]))
        rate[i] = max(rate[i], delta_v[i, _ASKED_RATE])
        idle_time[i] *= not active[i]
