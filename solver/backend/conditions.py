"""What a back end is told for one step. All is in solver units, unless it says otherwise."""

from dataclasses import dataclass
from typing import NamedTuple

from ..definitions.arrays import Flags, Floats
from ..definitions.parameters import IMPLICIT_VISCOSITY_THRESHOLD, SYNC_PERIOD
from ..geometry.bvh import Bvh
from ..geometry.mesh import Mesh
from ..model.scales import Scales
from ..model.units import Units
from ..settings import DomainSettings
from ..solids.placement import Motion


class Nozzle(NamedTuple):
    """An open inflow, at the step's start. It pours along its Z, from its mask's low corner."""

    frames: Floats  # (4, 3) as in `Placement`
    velocity: Floats  # (1, 6) its own
    mask: Flags  # (x, y)
    size: Floats  # (2,)
    speed: float


class Outlet(NamedTuple):
    """An open outflow, at the step's end."""

    mesh: Mesh  # about its pose
    bvh: Bvh
    pose: Floats  # (4, 4)


class Absorber(NamedTuple):
    """The zones at the tank's far end in which waves die out, one for each lane along their way."""

    axis: int  # of the waves' way. The lanes divide the tank evenly along the other level axis.
    frequency: float  # ω
    ramps: Floats  # (lanes, 2) each a·x + b, which rises from 0 to 1 across its zone


class WaveNodes(NamedTuple):
    """The open sea's waves, on a grid of rest positions. Its last layer but one is the level."""

    motion: Floats  # (8·nodes,) displacement and velocity, each padded; z runs fastest
    force: Floats  # (nodes, 4) for each unit of mass
    corner: Floats  # (1, 3)
    pitch: float
    nx: int
    ny: int
    nz: int


class OpenSea(NamedTuple):
    """At the step's end. Boxes (2, 3) are of rest positions."""

    nodes: WaveNodes
    patch: Floats
    kept: Floats  # liquid beside it or under it is removed
    zone: Floats  # (2,) the relaxation zone's widths
    damping: float  # σ·dt


class FieldForm(NamedTuple):
    kind: int  # in FIELD_KINDS
    shape: int  # in FIELD_SHAPES
    falloff: int  # in FIELD_FALLOFFS
    side: int
    metres: float


class ForceField(NamedTuple):
    form: FieldForm
    frames: Floats  # (4, 3)
    values: Floats  # FIELD_VALUES, in SI units


class GuideNodes(NamedTuple):
    """A grid in a guide's own frame. Its outer nodes have no weight."""

    values: Floats  # (8·nodes,) w·flow, the weight w, w·pull and padding; z runs fastest
    corner: Floats  # (1, 3)
    pitch: float
    nx: int
    ny: int
    nz: int


class GuideField(NamedTuple):
    """At the step's start."""

    nodes: GuideNodes
    frames: Floats  # (4, 3)
    velocity: Floats  # (1, 6) its own
    lift: Floats  # (1, 3) an acceleration, against gravity
    flow: float  # the speeds that the nodes' directions stand for
    pull: float
    rate: float  # 1/s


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
    nozzles: tuple[Nozzle, ...] = ()
    outlets: tuple[Outlet, ...] = ()
    fields: tuple[ForceField, ...] = ()
    guides: tuple[GuideField, ...] = ()
    absorber: Absorber | None = None
    sea: OpenSea | None = None  # with it, the particles end in ghosts, which the step removes
    is_settling: bool = False  # a pool, before the first frame
    velocity_kept: float = 1.0  # the share of it that is left after the step, while settling

    @property
    def is_viscosity_implicit(self) -> bool:
        """WCSPH decides by its acoustic time step, so that the answer is the same in each step."""
        settings, units = self.settings, self.units
        if settings.method == "WCSPH":
            per_step = units.viscosity * settings.courant / units.sound_speed
            return per_step > IMPLICIT_VISCOSITY_THRESHOLD
        return units.viscosity * self.dt > IMPLICIT_VISCOSITY_THRESHOLD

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
