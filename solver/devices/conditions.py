"""What a back end is told for one step. All is in solver units, unless it says otherwise."""

from dataclasses import dataclass

from ..definitions.arrays import Floats
from ..definitions.parameters import IMPLICIT_VISCOSITY_THRESHOLD, SYNC_PERIOD
from ..model.scales import Scales
from ..model.units import Units
from ..settings import DomainSettings
from ..solids.placement import Motion


@dataclass(frozen=True, eq=False)
class Conditions:
    settings: DomainSettings
    units: Units
    scales: Scales
    dt: float
    number: int  # the steps before this one
    is_last: bool  # of its frame
    tolerance: float  # DFSPH's mean change of density in the step
    solids: Motion  # with the velocities predicted for the step's end. The back end changes it.
    solid_velocity: Floats  # (s, 6) before that prediction
    records: tuple[object, ...] = ()  # what the features' drivers give their stages
    is_settling: bool = False  # a pool, before the first frame
    velocity_kept: float = 1.0  # the share of it that is left after the step, while settling

    @property
    def is_viscosity_implicit(self) -> bool:
        """WCSPH decides by its acoustic time step, so that the answer is the same in each step."""
        settings, units = self.settings, self.units
        if settings.method == "WCSPH":
            per_step = units.materials.viscosity * settings.courant / units.sound_speed
            return per_step > IMPLICIT_VISCOSITY_THRESHOLD
        return units.materials.viscosity * self.dt > IMPLICIT_VISCOSITY_THRESHOLD

    @property
    def has_individual_steps(self) -> bool:
        return self.settings.has_individual_steps and not self.is_viscosity_implicit

    @property
    def phase(self) -> int:
        """Steps since all particles were active; 0 if they are now."""
        return self.number % SYNC_PERIOD if self.has_individual_steps and not self.is_last else 0

    def every(self, steps: int) -> float:
        """The seconds for which a force acts now, if it acts once in so many steps."""
        return 0.0 if self.number % steps else self.dt * steps
