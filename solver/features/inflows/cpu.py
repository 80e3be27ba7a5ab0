"""What inflows do to the particles that are at their openings."""

from ...definitions.arrays import Floats
from ...definitions.parameters import SUPPORT
from ...devices.cpu.step import Step
from ...numerics.neighbours.kernel import cubic_spline
from ...numerics.neighbours.search import Pairs
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import formula, helper, parallel, prange, serial
from ...numerics.simd.vectors import Vec, dot, double, squared, vec
from ...solids.placement import Pose, pose_at, to_local, to_tank_axes, velocity_at
from .driver import Nozzle
from .parameters import NOZZLE_BACK, NOZZLE_END, NOZZLE_FRONT


def steer_at_nozzles(step: Step) -> None:
    """Steer the liquid at each nozzle, to keep room for the next layer of particles."""
    for nozzle in step.given(Nozzle):
        _steer(nozzle, step.particles.position, step.particles.velocity)


def add_emission(step: Step, scale: float, rates: Floats) -> None:
    """Add `scale` times the dρ/dt of the liquid that is about to come out.

    Without it, a pressure solve sees a gap open at the inflow, and draws liquid in behind it.
    """
    for nozzle in step.given(Nozzle):
        _add_emission(nozzle, nozzle.speed * scale, step.particles.position, step.near.pairs, rates)


def cap_density(step: Step, most: float) -> None:
    """Cap the density round each inflow, or a new layer would send a shock into the liquid."""
    for nozzle in step.given(Nozzle):
        _cap_density(nozzle, most, step.particles.position, step.near.density)


@formula
def nozzle_pixel(at: Vec, back: float, width: float, height: float, side: int) -> int:
    """Return the mask's pixel at a local point, or −1 unless it is between `back` and the front."""
    if not (back < at.z < NOZZLE_FRONT and 0 <= at.x < width and 0 <= at.y < height):
        return -1
    return min(int(at.x / width * side), side - 1) * side + min(int(at.y / height * side), side - 1)


@formula
def steered_velocity(v: Vec, ahead: float, pose: Pose, own_velocity: Vec, speed: float) -> Vec:
    """Ahead of the opening, liquid has the inflow's velocity. Behind it, none moves forwards."""
    along = to_tank_axes(pose, vec(0.0, 0.0, 1.0))
    if ahead > NOZZLE_BACK:
        return own_velocity + along * speed
    return v - along * max(dot(v - own_velocity, along), 0.0)


@formula
def emission_rate(x_ij: Vec, speed: float) -> float:
    """Return −speed·|n·∇W_ij|, for a pair of which one is held ahead and the other is behind."""
    return speed * abs(x_ij.z) * cubic_spline(squared(x_ij))[1]


@helper
def _is_in_nozzle(nozzle: Nozzle, at: Vec, back: float) -> bool:
    pixel = nozzle_pixel(at, back, nozzle.size[0], nozzle.size[1], len(nozzle.mask))
    return pixel >= 0 and bool(nozzle.mask.flat[pixel])


@parallel
def _steer(nozzle: Nozzle, position: Floats, velocity: Floats) -> None:
    for i in prange(len(position)):
        pose = pose_at(nozzle.pose, 0)
        x_i = double(load(position, i))
        at = to_local(pose, x_i)
        if _is_in_nozzle(nozzle, at, NOZZLE_END):
            own = velocity_at(nozzle.pose, nozzle.velocity, 0, x_i)
            v_i = double(load(velocity, i))
            store(velocity, i, steered_velocity(v_i, at.z, pose, own, nozzle.speed))


@serial
def _add_emission(
    nozzle: Nozzle, speed: float, position: Floats, pairs: Pairs, rates: Floats
) -> None:
    pose = pose_at(nozzle.pose, 0)
    for i in range(len(position)):
        at = to_local(pose, double(load(position, i)))
        if _is_in_nozzle(nozzle, at, NOZZLE_BACK):
            for k in range(pairs.row[i, 0], pairs.row[i, 1]):
                j = pairs.other[k]
                other = to_local(pose, double(load(position, j)))
                if other.z <= NOZZLE_BACK:
                    rate = emission_rate(at - other, speed)
                    rates[i] -= rate
                    rates[j] -= rate


@parallel
def _cap_density(nozzle: Nozzle, most: float, position: Floats, density: Floats) -> None:
    for i in prange(len(position)):
        at = to_local(pose_at(nozzle.pose, 0), double(load(position, i)))
        if max(abs(at.z), -at.x, -at.y, at.x - nozzle.size[0], at.y - nozzle.size[1]) < SUPPORT:
            density[i] = min(density[i], most)
