"""A scene's arguments, and what follows from them."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

import numpy as np

from .. import parts
from ..definitions import parameters
from ..definitions.arguments import DISPLAY_ONLY, Argument, arguments_of, by_frame
from ..definitions.arrays import Floats
from ..geometry.mesh import Mesh, box_corners
from ..settings import WATER_COLOR, DomainSettings, Triple
from .feature import Feature, OpenBoundary, features

# The most of a pre-roll that is kept for its whitewater. Foam lasts 2 s by default.
_KEPT_SECONDS, _KEPT_FRAMES = 10.0, 480


@dataclass(frozen=True, eq=False)
class Description:
    """A `Scene` before its checks. What only one feature needs is worked out in its folder."""

    tank: parts.Tank
    liquids: tuple[parts.Liquid, ...] = ()
    obstacles: tuple[parts.Obstacle, ...] = ()
    bodies: tuple[parts.Body, ...] = ()
    settings: DomainSettings = field(default_factory=DomainSettings)
    gravity: Annotated[Triple, Argument(label="Gravity", in_world="vector")] = (0.0, 0.0, -9.81)
    fps: Annotated[float, Argument(label="Frame Rate")] = 24.0
    inflows: tuple[parts.Inflow, ...] = ()
    outflows: tuple[parts.Outflow, ...] = ()
    joints: tuple[parts.Joint, ...] = ()
    fields: tuple[parts.Field, ...] = ()
    time_scales: Annotated[Floats | None, by_frame(setting="time_scale")] = None
    # These settings were left at 0, and now hold what was picked.
    picked: Annotated[tuple[str, ...], DISPLAY_ONLY] = ()
    # These stand in for `gravity` after the first frame.
    gravities: Annotated[
        Floats | None,
        by_frame(
            3, label="Gravity", fallback="gravity", in_world="vector", is_live=True, is_reread=True
        ),
    ] = None
    # A job that the first release stored lacks what that release did not read.
    is_first_release: Annotated[bool, DISPLAY_ONLY] = False
    viscosities: Annotated[Floats | None, by_frame(setting="viscosity", is_live=True)] = None
    color: Annotated[Triple, Argument(label="Material")] = WATER_COLOR  # of the domain's liquid
    # An open sea takes these waves in place of the settings', and travels with a body or a route.
    ocean: Annotated[parts.Ocean | None, Argument(label="Ocean")] = None
    followed: Annotated[str, Argument(label="Follow", names_a_solid=True)] = ""
    route: Annotated[
        Floats | None, by_frame(3, label="Follow", fallback=(0, 0, 0), in_world="point")
    ] = None
    guides: tuple[parts.Guide, ...] = ()
    # The start's `source` counts in this scene's `sources`.
    start: Annotated[parts.Start | None, Argument(label="Start")] = None
    # It was read without its animation, so what is outside may yet come in.
    is_one_frame: Annotated[bool, DISPLAY_ONLY] = False
    camera: Annotated[parts.Camera | None, DISPLAY_ONLY] = field(default=None, kw_only=True)

    @classmethod
    def groups(cls) -> list[str]:
        """Name the arguments that are tuples of parts. Solids come before what names them."""
        return [name for name, each in arguments_of(cls).items() if each.is_group]

    @classmethod
    def keyed_settings(cls) -> dict[str, str]:
        """For each setting that can be keyed, name the argument that holds its keys."""
        return {each.setting: name for name, each in arguments_of(cls).items() if each.setting}

    @cached_property
    def features(self) -> dict[str, Feature]:
        """The features that it uses, by their folders' names."""
        return {name: each for name, each in features().items() if each.is_used(self)}

    @property
    def sources(self) -> tuple[parts.Liquid | parts.Inflow, ...]:
        """The liquids and then the inflows. A particle's `source` is its place among these."""
        return (*self.liquids, *self.inflows)

    @cached_property
    def fluids(self) -> tuple[parts.Fluid, ...]:
        """What each source's liquid is made of."""
        settings = self.settings
        unkeyed = np.array([settings.viscosity])
        viscosities = unkeyed if self.viscosities is None else self.viscosities
        colors = np.array([self.color])
        own = parts.Fluid(settings.density, viscosities, settings.surface_tension, colors)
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
        """The settings of the domain's liquid, if every source has a liquid of its own."""
        is_used = not all(each.fluid for each in self.sources)
        return () if is_used else DomainSettings.of_liquid()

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
        """How many frames the pre-roll takes. None is shown, so none is in slow motion."""
        shown = self._pre_roll_as_shown
        return min(shown, math.ceil(shown * self.first_time_scale))

    @property
    def kept_pre_roll_frames(self) -> int:
        """How many of the pre-roll's last frames a bake stores the particles of."""
        needed = math.ceil(_KEPT_SECONDS / self.pre_roll_interval)
        return min(self.pre_roll_frames, needed, _KEPT_FRAMES)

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
        """The simulated seconds on each frame, with those of an earlier bake and a pre-roll."""
        pre_roll = self.pre_roll_frames * self.pre_roll_interval
        earlier = sum(each.seconds_before(self) for each in self.features.values())
        return np.cumsum([pre_roll + earlier, *self.intervals])

    @property
    def needs_filled_liquid(self) -> bool:
        """Whether all of its liquid must come from filling its Liquids."""
        return not any(each.brings_liquid for each in self.features.values())

    @cached_property
    def liquid_volume(self) -> float:
        """The first frame's liquid, estimated with no regard to solids or to overlaps."""
        volume = sum(each.first_volume(self) for each in self.features.values())
        for liquid in (each for each in self.liquids if not each.is_in_start):
            is_held = liquid.is_fill and liquid.name != self.tank.name
            volume += self.tank.volume_of(liquid.mesh) * (parameters.FILLED_SHARE if is_held else 1)
        return volume

    @cached_property
    def most_volume(self) -> float:
        """An estimate of the most liquid at any time."""
        return self.liquid_volume + sum(each.later_volume(self) for each in self.features.values())

    @cached_property
    def spacing(self) -> float:
        """The set spacing, or a round one that gives a quick preview."""
        by_liquid = (self.most_volume / parameters.PREVIEW_PARTICLES) ** (1 / 3)
        by_tank = self.tank.size.max() / parameters.PREVIEW_SPACINGS_ACROSS
        return self.settings.spacing or float(f"{max(by_liquid, by_tank):.2g}")

    @cached_property
    def sound_speed(self) -> float:
        """The set sound speed, or ten times the speeds to expect, for a compression near 1 %."""
        gravity = np.array(self.gravity) @ self.tank.pose[:3, :3]
        half = self.tank.size / 2
        meshes = [each.mesh for each in self.sources] + [each.mesh for each in self.bodies]
        to_tank = np.linalg.inv(self.tank.pose)
        inside = Mesh.joined(meshes).transformed(to_tank)
        fall = np.abs(gravity) @ half - (inside.corners.clip(-half, half) @ gravity).min()
        if self.gravities is not None:  # It may come to fall any way.
            turned = np.linalg.norm(self.gravities - self.gravity, axis=1).max()
            fall += turned * np.linalg.norm(self.tank.size)
        thrown = max(
            *(math.hypot(*liquid.velocity) for liquid in self.liquids),
            *(math.hypot(*body.settings.velocity) for body in self.bodies),
            *(speed for each in self.features.values() for speed in each.speeds(self)),
            *(math.sqrt(e.surface_tension / e.density / self.spacing) for e in self.fluids),
        )
        moves = (each.displacements for each in self.obstacles if self.may_meet(each))
        speeds = (self.by_interval(each) / self.intervals for each in moves if len(each))
        pushed = max((each.max() for each in speeds), default=0)
        crawl = self.spacing / self.intervals.max() / 10
        expected = max(math.sqrt(2 * fall + thrown**2), pushed, crawl)
        return self.settings.sound_speed or parameters.SOUND_SPEED_FACTOR * float(expected)

    def nearest_gravity(self, index: int) -> Floats:
        """Return which way is down (3,) on a frame counted from 0, even if that is weightless.

        It is the last gravity that was not zero, or else the first to come. It is zero if all are.
        """
        gravities = np.array([self.gravity], float) if self.gravities is None else self.gravities
        heavy = np.flatnonzero(gravities.any(axis=1))
        row = heavy[max(np.searchsorted(heavy, index, side="right") - 1, 0)] if len(heavy) else 0
        return gravities[row]

    def may_meet(self, obstacle: parts.Obstacle) -> bool:
        """Return False if an obstacle stays so far from the tank that no particle can feel it."""
        margin = (parameters.OPEN_SIDE_MARGIN + 2 * parameters.BOUNDARY_SUPPORT) * self.spacing
        return obstacle_may_act(obstacle, self.reach, margin)

    @cached_property
    def open_boundary(self) -> OpenBoundary | None:
        """What stands in for the tank's walls, if a feature takes them away."""
        return next(filter(None, (e.open_boundary(self) for e in self.features.values())), None)

    @property
    def reach(self) -> parts.Tank:
        """The box round all that the liquid may come to."""
        return self.open_boundary.reach if self.open_boundary else self.tank

    @property
    def particle_estimate(self) -> int:
        return round(self.most_volume / self.spacing**3)

    def by_interval(self, values: Floats) -> Floats:
        """Return one of these values by frame for each of the `intervals`."""
        return values.take(np.arange(len(self.intervals)), mode="clip")


def obstacle_may_act(obstacle: parts.Obstacle, tank: parts.Tank, margin: float) -> bool:
    """Return False if an obstacle is sure never to come within a margin of the tank."""
    points = obstacle.mesh.vertices
    if (shapes := obstacle.shapes) is not None:
        motions = [shapes, *([obstacle.subframes.values] if obstacle.subframes else [])]
        extremes = (pick(each, axis=0) for each in motions for pick in (np.min, np.max))
        low_and_high = np.concatenate([points + each for each in extremes])
        points = box_corners(low_and_high.min(axis=0), low_and_high.max(axis=0))
    return tank.comes_near(points, obstacle.poses, margin)
