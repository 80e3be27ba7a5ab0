"""How many particles a card can hold."""

import wgpu

from ...errors import DeviceError
from .adapters import Adapter, is_out_of_memory

BYTES_A_PARTICLE = 500  # In all buffers together.
WIDEST_ELEMENT = 48  # Bytes, in a buffer that has one for each particle and is not in pages.
_TRIAL_BYTES = 32 << 20


def check_capacity(adapter: Adapter, particles: int, spacing: float) -> None:
    """wgpu does not tell a card's free memory, so this takes what is needed, and lets it go."""
    device, held = adapter.open(), list[object]()
    most = min(particles, adapter.largest_binding // WIDEST_ELEMENT)
    try:
        while len(held) * _TRIAL_BYTES < most * BYTES_A_PARTICLE:
            held.append(device.create_buffer(size=_TRIAL_BYTES, usage=wgpu.BufferUsage.STORAGE))
    except wgpu.GPUError as error:
        if not is_out_of_memory(error):
            raise
        most = len(held) * _TRIAL_BYTES // BYTES_A_PARTICLE
    if most < particles:
        coarser = 1.05 * spacing * (particles / max(most, 1)) ** (1 / 3)
        cure = f"raise the spacing to {coarser:.2g} m" if most else "close other programs"
        raise DeviceError(
            f'The graphics card "{adapter.name}" has room for {most:,} particles, and the scene '
            f"has {particles:,}; {cure}, or set the Device to CPU"
        )
