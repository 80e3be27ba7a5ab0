"""A back end owns the particles, and takes whole steps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ..definitions.arrays import Floats, Ints
from ..model.method import Method
from ..model.particles import Particles, State
from ..model.scales import Scales
from ..model.units import Units
from ..solids.boundaries import Boundaries
from ..solids.placement import Motion

# Takes the solids with the liquid's impulses, and returns them at the step's end.
MoveSolids = Callable[[Motion], Motion]


@dataclass(frozen=True, eq=False)
class Conditions:
    """What a back end is told for one step, in solver units."""

    method: Method  # with the settings and the units
    scales: Scales
    dt: float
    number: int  # the steps before this one
    is_last: bool  # of its frame
    solids: Motion  # with the velocities predicted for the step's end. The back end changes it.
    solid_velocity: Floats  # (s, 6) before that prediction
    records: tuple[object, ...] = ()  # what the features' drivers give their stages
    is_settling: bool = False  # a pool, before the first frame
    velocity_kept: float = 1.0  # the share of it that is left after the step, while settling
    tolerance_share: float | None = None  # of the solve's loosest tolerance, while settling

    @property
    def phase(self) -> int:
        """The steps since all particles were active. It is 0 if they are now."""
        return 0 if self.is_last else self.number % self.method.sync_period(self.dt)

    def every(self, steps: int) -> float:
        """Return the seconds for which a force acts now, if it acts once in so many steps."""
        return 0.0 if self.number % steps else self.dt * steps


class Densities(NamedTuple):
    """Its arrays are in the order of the particles that `Backend.read` returns."""

    density: Floats  # (n,)
    contacts: Ints  # (n,) how many solids each particle touches
    compression: float  # the mean of max(ρ − 1, 0)


class Extremes(NamedTuple):
    speed: float  # infinite if any is not a number
    step_rate: float  # the steps a second that keep the particles within BULK_CFL and DROP_CFL
    bounds: Floats  # (2, 3) of the box round them
    asked_rate: float = 0.0  # the greatest `Particles.step_rate`, for a method that sets those


class StepReport(NamedTuple):
    compression: float  # NaN unless all particles were active
    active: float  # their share
    iterations: int  # of the pressure solve
    solids: Motion  # what `MoveSolids` returned, with the impulses that came after it


class Backend(Protocol):
    device: str  # as the Device setting names it
    memory: State  # all that it keeps between steps besides the particles, for checkpoints

    def __len__(self) -> int:
        """Count the particles."""

    def load(self, particles: Particles) -> None:
        """Replace the particles. The caller gives them up."""

    def add(self, particles: Particles) -> None:
        """Append new particles."""

    def read(self) -> Particles:
        """Lend the particles, in any order, until the next call. `load` them to keep a change."""

    def start(self, solids: Motion) -> Densities:
        """Find the densities and a first pressure in gaps, before the first step."""

    def begin_frame(self) -> Scales:
        """Measure the liquid as a frame begins."""

    def extremes(self) -> Extremes:
        """Measure the particles' top speed and their bounds, for the CFL condition."""

    def step(self, conditions: Conditions, move_solids: MoveSolids) -> StepReport:
        """Take a step. It calls `move_solids` once, between the solve and the advection."""


BackendType = Callable[[Units, Boundaries], Backend]
