"""What a back end is told for one step. All is in solver units, unless it says otherwise."""

from dataclasses import dataclass

from ..definitions.arrays import Floats
from ..model.method import Method
from ..model.scales import Scales
from ..solids.placement import Motion


@dataclass(frozen=True, eq=False)
class Conditions:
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
