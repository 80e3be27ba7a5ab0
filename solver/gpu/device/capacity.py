"""How many particles a card can hold."""

import math
from typing import NamedTuple

import wgpu

from ...errors import DeviceError
from .adapters import Adapter, is_out_of_memory

BYTES_A_PARTICLE = 500  # In all buffers together, with surface tension and room to grow.
WIDEST_ELEMENT = 48  # Bytes, in a buffer that has one for each particle and is not in pages.
_BYTES_A_CONTACT = 80  # With room to grow.
_BYTES_A_SAMPLE, _BYTES_A_TRIANGLE = 72, 320  # The last is a deforming one's, in a padded tree.
_TRIAL_BYTES = 32 << 20


class Demand(NamedTuple):
    spacing: float = 1.0  # m
    particles: int = 0
    contacts: int = 0  # the most to expect
    samples: int = 0
    triangles: int = 0


def check_capacity(adapter: Adapter, demand: Demand) -> None:
    """A driver may give less than its budget, so this takes what is needed, and lets it go."""
    spacing, particles, contacts, samples, triangles = demand
    needed = BYTES_A_PARTICLE * particles + _BYTES_A_CONTACT * contacts
    needed += _BYTES_A_SAMPLE * samples + _BYTES_A_TRIANGLE * triangles
    widest = max(WIDEST_ELEMENT * particles, _BYTES_A_CONTACT * contacts, 1)
    # The share of the particles that fit.
    share = min(adapter.largest_binding / widest, adapter.memory_budget() / max(needed, 1), 1)
    device, held = adapter.open(), list[object]()
    try:
        while len(held) * _TRIAL_BYTES < share * needed:
            held.append(device.create_buffer(size=_TRIAL_BYTES, usage=wgpu.BufferUsage.STORAGE))
    except wgpu.GPUError as error:
        if not is_out_of_memory(error):
            raise
        share = len(held) * _TRIAL_BYTES / needed
    if share < 1:
        cure = "close other programs"
        if share:
            cure = f"raise the spacing to {1.05 * spacing / math.cbrt(share):.2g} m"
        raise DeviceError(
            f'The graphics card "{adapter.name}" has room for {int(share * particles):,} '
            f"particles, and the scene has {particles:,}; {cure}, or set the Device to CPU"
        )
