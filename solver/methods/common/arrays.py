"""The arrays that most of the CPU's passes read, as one argument."""

from typing import NamedTuple

from ...definitions.arrays import Floats, Ints
from ...devices.cpu.neighbourhood import Neighbourhood
from ...model.particles import Particles
from ...numerics.simd.compiler import serial, signed


class Arrays(NamedTuple):
    position: Floats  # (n, 4)
    velocity: Floats  # (n, 4)
    pressure: Floats  # (n,)
    density: Floats  # (n,)
    boundary: Floats  # (n, 4) Σ_s ∇λ_s, which is called b, and Σ_s λ_s
    touched: Ints  # (n,) how many solids


def arrays_of(particles: Particles, near: Neighbourhood) -> Arrays:
    own = particles.position, particles.velocity, particles.pressure
    return Arrays(*own, near.density, near.contacts.total, near.contacts.touched)


@serial
def longest_row(row: Ints) -> int:
    longest = 0
    for i in range(len(row)):
        longest = max(longest, signed(row[i, 1]) - signed(row[i, 0]))
    return longest
