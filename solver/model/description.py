"""A scene's arguments, and what follows from them."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..definitions.arrays import Floats
from ..definitions.parameters import (
    BOUNDARY_SUPPORT,
    DRAINED_SHARE,
    FILLED_SHARE,
    OPEN_SIDE_MARGIN,
    PREVIEW_PARTICLES,
    PREVIEW_SPACINGS_ACROSS,
    SEA_REACH,
    SOUND_SPEED_FACTOR,
)
from ..geometry.mesh import Mesh
from ..geometry.rotations import pose_of
from ..parts import (
    Body,
    Field,
    Fluid,
    Guide,
    Inflow,
    Joint,
    Liquid,
    Obstacle,
    Ocean,
    Outflow,
    Start,
    Tank,
)
from ..settings import WATER_COLOR, DomainSettings, Triple
from .influence import guide_may_act, obstacle_may_act
from .still_water import still_water
from .waves import Waves

# The settings that can be keyed, and the arguments that hold their keys.
KEYED = {"time_scale": "time_scales", "viscosity": "viscosities"}
DOMAIN_LIQUID = ("density", "viscosity", "surface_tension")
# The most of a pre-roll that is kept for its whitewater. Foam lasts 2 s by default.
_KEPT_SECONDS, _KEPT_FRAMES = 10.0, 480


@dataclass(frozen=True, eq=False)
class Description:
    """A `Scene` before its checks."""

    tank: Tank
    liquids: tuple[Liquid, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()
    bodies: tuple[Body, ...] = ()
    settings: DomainSettings = field(default_factory=DomainSettings)
    gravity: Triple = (0.0, 0.0, -9.81)
    fps: float = 24.0
    inflows: tuple[Inflow, ...] = ()
    outflows: tuple[Outflow, ...] = ()
    joints: tuple[Joint, ...] = ()
    fields: tuple[Field, ...] = ()
    time_scales: Floats | None = None  # (frames or 1,) in place of the settings' time scale
    picked: tuple[str, ...] = ()  # the settings that were left at 0, and now hold what was picked
    gravities: Floats | None = None  # (frames or 1, 3) in place of `gravity`, after the first frame
    is_first_release: bool = False  # of a stored job, which lacks what that did not read
    viscosities: Floats | None = None  # (frames or 1,) in place of the settings' viscosity
    color: Triple = WATER_COLOR  # of the domain's liquid, beside others
    # With an open sea:
    ocean: Ocean | None = None  # in place of the settings' waves
    followed: str = ""  # the body that the patch travels with
    route: Floats | None = None  # (frames or 1, 3) or else a place that it travels with
    guides: tuple[Guide, ...] = ()
    start: Start | None = None  # its `source` counts in this scene's
    is_one_frame: bool = False  # read without its animation, so what is outside may yet come in

    @property
    def sources(self) -> tuple[Liquid | Inflow, ...]:
        """A particle's `source` counts in these."""
        return (*self.liquids, *self.inflows)

    @cached_property
    def fluids(self) -> tuple[Fluid, ...]:
        """Each source's."""
        settings, keyed = self.settings, self.viscosities
        viscosities = np.array([settings.viscosity]) if keyed is None else keyed
        own = Fluid(settings.density, viscosities, settings.surface_tension, np.array([self.color]))
        return tuple(each.fluid or own for each in self.sources)

    @cached_property
    def liquid_numbers(self) -> list[int]:
        """For each source, which of the unlike liquids it gives, in the order of their first."""
        kinds = [(each.physics, each.colors.tobytes(), each.look) for each in self.fluids]
        return [list(dict.fromkeys(kinds)).index(each) for each in kinds]

    @property
    def has_own_fluids(self) -> bool:
        return any(each.fluid for each in self.sources)

    @property
    def unused_settings(self) -> tuple[str, ...]:
        """Those of the domain's liquid, if no source gives that."""
        is_used = not all(each.fluid for each in self.sources)
        return () if is_used else DOMAIN_LIQUID

    @property
    def is_traced(self) -> bool:
        """Whether the particles carry tracers, which the surface then shows."""
        return self.has_own_fluids or self.settings.use_attributes

    @property
    def is_mixed(self) -> bool:
        """Whether its liquids differ in more than colour."""
        return len({each.physics for each in self.fluids}) > 1

    @cached_property
    def intervals(self) -> Floats:
        """Simulated seconds from each frame to the next. There is at least one."""
        scales = self.time_scales
        if scales is None or len(scales) < 2:
            constant = self.settings.time_scale if scales is None else scales[0]
            scales = np.full(max(len(self.settings.frames), 2), constant)
        return (scales[1:] + scales[:-1]) / 2 / self.fps

    @property
    def first_time_scale(self) -> float:
        return float(self.settings.time_scale if self.time_scales is None else self.time_scales[0])

    @property
    def pre_roll_frames(self) -> int:
        """None of them is shown, so they are not in slow motion."""
        shown = self._pre_roll_as_shown
        return min(shown, math.ceil(shown * self.first_time_scale))

    @property
    def kept_pre_roll_frames(self) -> int:
        """How many of the pre-roll's last frames a bake stores the particles of."""
        return min(
            self.pre_roll_frames, math.ceil(_KEPT_SECONDS / self.pre_roll_interval), _KEPT_FRAMES
        )

    @property
    def pre_roll_interval(self) -> float:
        """The mean of the pre-roll's simulated seconds from frame to frame."""
        speed_up = self._pre_roll_as_shown / self.pre_roll_frames if self.pre_roll_frames else 1
        return speed_up * self.first_time_scale / self.fps

    @property
    def _pre_roll_as_shown(self) -> int:
        """The frames that the pre-roll would take at the first frame's time scale."""
        return round(self.settings.pre_roll / (self.first_time_scale / self.fps))

    @cached_property
    def clock(self) -> Floats:
        """The simulated seconds on each frame, with those of a start and a pre-roll."""
        before = self.pre_roll_frames * self.pre_roll_interval
        return np.cumsum([before + (self.start.seconds if self.start else 0), *self.intervals])

    @cached_property
    def liquid_volume(self) -> float:
        """At the start. An estimate that takes no account of solids or of fills that overlap."""
        volume = self.start.volume if self.start else 0.0
        for liquid in (each for each in self.liquids if not each.is_in_start):
            is_held = liquid.is_fill and liquid.name != self.tank.name
            volume += self.tank.volume_of(liquid.mesh) * (FILLED_SHARE if is_held else 1)
        return volume

    @cached_property
    def most_volume(self) -> float:
        """An estimate of the most liquid at any time."""
        poured = sum(
            each.aperture.area * (self._by_interval(each.speeds) * self.intervals).sum()
            + each.aperture.area * each.speeds[0] * self.settings.pre_roll
            for each in self.inflows
        )
        has_exit = bool(self.outflows or self.settings.open_sides[:, :2].any())
        room = self.tank.size.prod() * (DRAINED_SHARE if has_exit else 1)
        return float(self.liquid_volume + min(poured, room))

    @cached_property
    def spacing(self) -> float:
        """The set spacing, or a round one that gives a quick preview."""
        by_liquid = (self.most_volume / PREVIEW_PARTICLES) ** (1 / 3)
        by_tank = self.tank.size.max() / PREVIEW_SPACINGS_ACROSS
        return self.settings.spacing or float(f"{max(by_liquid, by_tank):.2g}")

    @cached_property
    def sound_speed(self) -> float:
        """The set one, or ten times the speeds to expect, which keeps compression near 1 %."""
        gravity, half = np.array(self.gravity) @ self.tank.pose[:3, :3], self.tank.size / 2
        parts: tuple[Liquid | Inflow | Body, ...] = (*self.liquids, *self.inflows, *self.bodies)
        inside = Mesh.joined([each.mesh for each in parts]).transformed(
            np.linalg.inv(self.tank.pose)
        )
        fall = np.abs(gravity) @ half - (inside.corners.clip(-half, half) @ gravity).min()
        if self.gravities is not None:  # It may come to fall any way.
            turned = np.linalg.norm(self.gravities - self.gravity, axis=1).max()
            fall += turned * np.linalg.norm(self.tank.size)
        guides = [each for each in self.guides if guide_may_act(each, self.reach)]
        thrown = max(
            *(math.hypot(*liquid.velocity) for liquid in self.liquids),
            *(math.hypot(*body.settings.velocity) for body in self.bodies),
            *(float(inflow.speeds.max()) for inflow in self.inflows),
            *(float(np.abs(guide.speeds).max()) for guide in guides),
            *(
                math.sqrt(each.surface_tension / each.density / self.spacing)
                for each in self.fluids
            ),
        )
        moves = (each.displacements for each in self.obstacles if self.may_meet(each))
        speeds = (self._by_interval(each) / self.intervals for each in moves if len(each))
        pushed = max((each.max() for each in speeds), default=0)
        crawl = self.spacing / self.intervals.max() / 10
        expected = max(math.sqrt(2 * fall + thrown**2), pushed, crawl)
        return self.settings.sound_speed or SOUND_SPEED_FACTOR * float(expected)

    def may_meet(self, obstacle: Obstacle) -> bool:
        """False if it stays so far from the tank that no particle can feel it."""
        margin = (OPEN_SIDE_MARGIN + 2 * BOUNDARY_SUPPORT) * self.spacing
        return obstacle_may_act(obstacle, self.reach, margin)

    @cached_property
    def waves(self) -> Waves | None:
        """What the wave maker makes, if it is on."""
        if not (self.settings.wave_height and self.liquid_volume):
            return None
        gravity = -float(self.tank.pose[:3, 2] @ self.gravity)
        waves = Waves(self.settings, math.inf, gravity)
        return waves if self.settings.use_open_sea else self._in_still_water(waves)

    def _in_still_water(self, waves: Waves) -> Waves:
        """The same waves, with the depth and the level of the tank's water."""
        size, order = self.tank.size, [waves.axis, 1 - waves.axis, 2]
        if not (obstacles := [each for each in self.obstacles if each.is_present[0]]):
            return replace(waves, depth=float(self.liquid_volume / size[:2].prod()))
        scale = np.diag(np.append(1 / size, 1))[[*order, 3]]
        scale[0] *= waves.heading
        to_unit_cube = pose_of(np.full(3, 0.5)) @ scale @ np.linalg.inv(self.tank.pose)
        liquid = Mesh.joined([each.mesh for each in self.liquids]).transformed(to_unit_cube)
        solid = Mesh.joined([each.mesh for each in obstacles]).transformed(to_unit_cube)
        level, depth = still_water(liquid, solid, self.liquid_volume / size.prod())
        return replace(waves, depth=float(depth * size[2]), bed=float((level - depth) * size[2]))

    @property
    def has_piston(self) -> bool:
        return bool(self.waves) and not self.settings.use_open_sea

    @property
    def pool(self) -> int | None:
        """Which liquid is the open sea: the first that lies on over half of the floor."""
        half = self.tank.size / 2
        for index, liquid in enumerate(self.liquids if self.settings.use_open_sea else ()):
            low, high = self._in_tank(liquid.mesh)
            is_deep = low[2] + half[2] < 0.25 * (high[2] + half[2])
            if is_deep and (high - low)[:2].prod() > 2 * half[:2].prod():
                return index
        return None

    @property
    def sea_level(self) -> float:
        """Over the tank's middle."""
        return float(self._in_tank(self.liquids[self.pool or 0].mesh)[1, 2])

    @cached_property
    def reach(self) -> Tank:
        """All that the liquid may come to: the tank, or an open sea's voyage."""
        tank, size = self.tank, self.tank.size
        if not self.settings.use_open_sea:
            return tank
        places = np.zeros((1, 3)) if self.route is None else self.route
        margin = np.full(3, SEA_REACH * size.max())
        body = next((each for each in self.bodies if each.name == self.followed), None)
        if body and body.course is not None:
            places = body.course[:, :3, 3]
        elif body:
            fastest = math.sqrt(math.hypot(*self.gravity) * size.max())
            margin[:2] += (fastest + math.hypot(*self.settings.current)) * self.intervals.sum()
        begun = (
            np.subtract(self.start.patch, tank.pose[:3, 3])
            if self.start and self.start.patch
            else 0
        )
        moves = (places - places[0] + begun) @ tank.pose[:3, :3] * (1, 1, 0)
        low, high = moves.min(axis=0), moves.max(axis=0)
        return Tank(
            tank.name, size + high - low + 2 * margin, tank.pose @ pose_of((low + high) / 2)
        )

    @property
    def particle_estimate(self) -> int:
        return round(self.most_volume / self.spacing**3)

    def _in_tank(self, mesh: Mesh) -> Floats:
        """Its bounds (2, 3) within the tank, along that one's axes."""
        if not len(mesh.triangles):
            return np.zeros((2, 3))
        half = self.tank.size / 2
        return mesh.transformed(np.linalg.inv(self.tank.pose)).bounds.clip(-half, half)

    def _by_interval(self, values: Floats) -> Floats:
        return values.take(np.arange(len(self.intervals)), mode="clip")
