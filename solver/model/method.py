"""What a method tells the rest of the solver about itself, and how its folder is found."""

from abc import ABC, abstractmethod
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from ..definitions.arrays import Floats
from ..definitions.parameters import IMPLICIT_VISCOSITY_THRESHOLD
from ..settings import DomainSettings
from .feature import subclass_in
from .scales import Scales
from .units import Units

if TYPE_CHECKING:
    from ..devices.interface import Extremes


class Method(ABC):
    """Each of the Method setting's choices has a folder, whose `method.py` defines one subclass."""

    cure = "slow the obstacles and fields, or lower the time scale"  # when a frame diverges
    is_compressible = False  # If so, a pool that has settled must still sink under its weight.
    pending_pressure = 0.0  # the share of the last pressure that acts after implicit viscosity
    max_displacement = 0.0  # the spacings by which its solve may shift a particle, besides v·dt
    correction_period = 1  # the steps that share one explicit gradient correction

    def __init__(self, settings: DomainSettings, units: Units) -> None:
        self.settings = settings
        self.units = units

    @abstractmethod
    def cfl_rate(
        self, scales: Scales, top: "Extremes", solid_speed: float = 0, driven_speed: float = 0
    ) -> float:
        """Return the steps a second, 1/dt = speed / CFL number, for the speed that needs most.

        `driven_speed` is the greatest at which a feature, such as an inflow, drives the liquid.
        """

    def is_viscosity_implicit(self, dt: float) -> bool:
        return self.units.materials.viscosity * dt > IMPLICIT_VISCOSITY_THRESHOLD

    def sync_period(self, dt: float) -> int:
        """Return the number of steps in which all particles are active together once."""
        return 1

    def particle_steps(self, step_rate: Floats, dt: float) -> Floats | None:
        """Return each particle's own step (n,), if they differ. The shortest step is `dt`."""
        return None


def method_of(settings: DomainSettings, units: Units) -> Method:
    return _method_type(settings.method)(settings, units)


@cache
def _method_type(name: str) -> type[Method]:
    return subclass_in(import_module(f"..methods.{name.lower()}.method", __package__), Method)
