"""What inflows, outflows and the tank's open sides do to the particles that are there."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...definitions.arrays import Floats, rows_of
from ...geometry.bvh import Bvh
from ...solids.placement import frame_of
from ..step import Step
from ..sums import clear_status
from . import open_sea


def steer_at_nozzles(step: Step) -> None:
    """Keep room for the next layers, which under water would close at once."""
    for frames, velocity, mask, size, speed in step.conditions.nozzles:
        bits = _uploaded(step, mask, _bits)
        motion = tuple(frames), tuple(velocity.reshape(2, 3))
        step.each("steer", *motion, size, len(mask), speed, mask=bits)


def add_emission(step: Step, scale: float) -> None:
    """Add `scale` times the dρ/dt of the liquid that is about to come out to the source terms."""
    for frames, _, mask, size, speed in step.conditions.nozzles:
        bits = _uploaded(step, mask, _bits)
        step.each("add_emission", tuple(frames), size, len(mask), speed * scale, mask=bits)


def remove_at_outlets(step: Step) -> None:
    """Remove what touches an outflow, or has left by an open side or sea. Then measure the rest."""
    clear_status(step.queue)
    open_sea.relax(step)
    if step.units.has_open_sides:
        step.each("remove_outside", tuple(step.units.inside))
    for _, bvh, pose in step.conditions.outlets:
        frames, tree = frame_of(pose), (0, len(bvh.boxes), 0, len(bvh.boxes) // 4)
        frames[3] += frames[:3] @ _middle(bvh)
        step.each("remove_touching", tree, tuple(frames), step.dt, bvh=_uploaded(step, bvh, _tree))
    step.resident.particles.measure()


def _middle(bvh: Bvh) -> Floats:
    """The tree's origin on the device, as float32 cannot hold a far one."""
    return bvh.boxes[2:4].mean(axis=0)


def _tree(bvh: Bvh) -> Floats:
    return rows_of(np.vstack([bvh.boxes, bvh.corners]) - _middle(bvh))


def _bits(mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    return np.packbits(np.pad(mask.ravel(), (0, -mask.size % 32)), bitorder="little")


def _uploaded(step: Step, source: object, pack: Callable[[Any], NDArray[Any]]) -> str:
    """The name of the buffer for something that never changes."""
    uploads = step.resident.uploads
    if id(source) not in uploads:
        uploads[id(source)] = f"upload {len(uploads)}", source
        step.queue.write(uploads[id(source)][0], pack(source))
    return uploads[id(source)][0]
