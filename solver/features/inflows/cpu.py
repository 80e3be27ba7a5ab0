"""What inflows, outflows and the tank's open sides do to the particles that are there."""

import math
from collections.abc import Sequence

from ...definitions.arrays import Flags, Floats
from ...definitions.parameters import SUPPORT
from ...devices.cpu.step import Step
from ...numerics.neighbours.search import Pairs
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import helper, parallel, prange, serial
from ...numerics.simd.vectors import Vec, dot, double, length, vec
from ...solids.placement import pose_at, to_local, to_tank_axes, velocity_at
from .conditions import Nozzle
from .parameters import NOZZLE_BACK, NOZZLE_END, NOZZLE_FRONT


def steer_at_nozzles(step: Step) -> None:
    """Keep room for the next layers, which under water would close at once."""
    for nozzle in step.given(Nozzle):
        _steer(step.particles.position, *nozzle, step.particles.velocity)


def add_emission(step: Step, scale: float, rates: Floats) -> None:
    """Add `scale` times the dρ/dt of the liquid that is about to come out.

    Without it, a pressure solve sees a gap open at the inflow, and draws liquid in behind it.
    """
    for frames, _, mask, size, speed in step.given(Nozzle):
        position, pairs = step.particles.position, step.near.pairs
        _add_emission(position, pairs, frames, mask, size, speed * scale, rates)


def cap_density(position: Floats, nozzles: Sequence[Nozzle], most: float, density: Floats) -> None:
    """Round each inflow, where a new layer would strike compressible liquid as a shock."""
    for nozzle in nozzles:
        _cap_density(position, nozzle.frames, nozzle.size, most, density)


@parallel
def _steer(
    position: Floats,
    frames: Floats,
    nozzle_velocity: Floats,
    mask: Flags,
    size: Floats,
    speed: float,
    velocity: Floats,
) -> None:
    """Ahead of the opening, v is the inflow's own. Behind it, no liquid moves forwards."""
    for i in prange(len(position)):
        x_i = double(load(position, i))
        at = to_local(pose_at(frames, 0), x_i)
        if not (NOZZLE_END < at.z < NOZZLE_FRONT and 0 <= at.x < size[0] and 0 <= at.y < size[1]):
            continue
        if mask[int(at.x / size[0] * len(mask)), int(at.y / size[1] * len(mask))]:
            along, v_i = (
                to_tank_axes(pose_at(frames, 0), vec(0.0, 0.0, 1.0)),
                double(load(velocity, i)),
            )
            carried = velocity_at(frames, nozzle_velocity, 0, x_i)
            excess = dot(v_i - carried, along)
            held = carried + along * speed if at.z > NOZZLE_BACK else v_i - along * max(excess, 0.0)
            store(velocity, i, held)


@helper
def _slope(distance: float) -> float:
    """∇W / x_ij of the cubic spline."""
    outer, inner = max(2 - distance, 0.0), max(1 - distance, 0.0)
    return (4 * inner * inner - outer * outer) * (0.75 / math.pi) / distance


@helper
def _is_held(at: Vec, mask: Flags, size: Floats) -> bool:
    if not (NOZZLE_BACK < at.z < NOZZLE_FRONT and 0 <= at.x < size[0] and 0 <= at.y < size[1]):
        return False
    return bool(mask[int(at.x / size[0] * len(mask)), int(at.y / size[1] * len(mask))])


@serial
def _add_emission(
    position: Floats,
    pairs: Pairs,
    frames: Floats,
    mask: Flags,
    size: Floats,
    speed: float,
    rates: Floats,
) -> None:
    """Σ_j speed·|n·∇W_ij|, over the pairs of which one is held ahead and the other is behind."""
    for i in range(len(position)):
        at = to_local(pose_at(frames, 0), double(load(position, i)))
        if _is_held(at, mask, size):
            for k in range(pairs.row[i, 0], pairs.row[i, 1]):
                j = pairs.other[k]
                other = to_local(pose_at(frames, 0), double(load(position, j)))
                if other.z <= NOZZLE_BACK:
                    rate = speed * (at.z - other.z) * _slope(length(at - other))
                    rates[i] -= rate
                    rates[j] -= rate


@parallel
def _cap_density(
    position: Floats, frames: Floats, size: Floats, most: float, density: Floats
) -> None:
    for i in prange(len(position)):
        at = to_local(pose_at(frames, 0), double(load(position, i)))
        if max(abs(at.z), -at.x, -at.y, at.x - size[0], at.y - size[1]) < SUPPORT:
            density[i] = min(density[i], most)
