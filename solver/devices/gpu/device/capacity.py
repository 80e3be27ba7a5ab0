"""How many particles a card can hold."""

import math

import wgpu

from ....errors import DeviceError
from .adapters import Adapter, is_out_of_memory
from .demand import BYTES_A_CONTACT, Demand

WIDEST_ELEMENT = 48  # Bytes, in a buffer that has one for each particle and is not in pages.
_TRIAL_BYTES = 32 << 20


def check_capacity(adapter: Adapter, demand: Demand) -> None:
    """Raise a `DeviceError` if a scene does not fit on a card.

    A driver may give less than its budget, so this allocates what is needed, and then lets it go.
    """
    particles = demand.particles
    needed = demand.memory
    widest = max(WIDEST_ELEMENT * particles, BYTES_A_CONTACT * demand.contacts, 1)
    # The share of the particles that fit.
    share = min(adapter.largest_binding / widest, adapter.memory_budget() / max(needed, 1), 1)
    device = adapter.open()
    held = list[object]()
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
            cure = f"raise the spacing to {1.05 * demand.spacing / math.cbrt(share):.2g} m"
        raise DeviceError(
            f'The graphics card "{adapter.name}" has room for {int(share * particles):,} '
            f"particles, and the scene has {particles:,}; {cure}, or set the Device to CPU"
        )
