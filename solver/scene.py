"""What is simulated: frozen, in SI units and world space, and free of Blender."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats
from .errors import FlotsamError
from .geometry.mesh import Mesh, box_corners, transform
from .geometry.rotations import pose_of
from .settings import BodySettings, DomainSettings, SolidSettings
from .waves import Waves

LIQUID_DENSITY = 1000.0
PREVIEW_PARTICLES = 30_000
PREVIEW_SPACINGS_ACROSS = 250
MOST_PARTICLES = 50_000_000
MOST_SPACINGS_ACROSS = 20_000  # Past this, float32 is coarser than a thousandth of a spacing.


@dataclass(frozen=True, eq=False)
class Tank:
    """The closed box that holds everything."""

    name: str
    size: Floats  # (3,)
    pose: Floats  # (4, 4) rigid: the box's centre and axes

    @classmethod
    def between(cls, low: ArrayLike, high: ArrayLike, name: str = "Tank") -> "Tank":
        corners = np.array([low, high], float)
        return cls(name, corners[1] - corners[0], pose_of(corners.mean(axis=0)))

    def reaches(self, mesh: Mesh) -> bool:
        """Whether the box round a mesh, along the tank's axes, overlaps the tank."""
        low, high = mesh.transformed(np.linalg.inv(self.pose)).bounds
        return bool(((low < self.size / 2) & (high > -self.size / 2)).all())


@dataclass(frozen=True, eq=False)
class Liquid:
    """A shape that starts full of liquid, less what solids take up."""

    name: str
    mesh: Mesh
    velocity: tuple[float, float, float] = (0.0, 0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Obstacle:
    """A solid that nothing can push. Its mesh is where it stands on the first frame."""

    name: str
    mesh: Mesh
    settings: SolidSettings = field(default_factory=SolidSettings)
    poses: Floats | None = None  # (frames, 4, 4) rigid: its origin and axes, if it moves

    @property
    def top_stride(self) -> float:
        """The farthest that a corner of its bounds moves from one frame to the next."""
        if self.poses is None:
            return 0.0
        corners = box_corners(*self.mesh.bounds)
        path = [transform(move, corners) for move in self.poses @ np.linalg.inv(self.poses[0])]
        return float(np.linalg.norm(np.diff(path, axis=0), axis=2).max(initial=0))


@dataclass(frozen=True, eq=False)
class Body:
    """A free rigid body. Its mesh is where it stands on the first frame."""

    name: str
    mesh: Mesh
    settings: BodySettings = field(default_factory=BodySettings)


@dataclass(frozen=True, eq=False)
class Scene:
    """Making one checks it, and raises `FlotsamError` if it cannot be simulated."""

    tank: Tank
    liquids: tuple[Liquid, ...]
    obstacles: tuple[Obstacle, ...] = ()
    bodies: tuple[Body, ...] = ()
    settings: DomainSettings = field(default_factory=DomainSettings)
    gravity: tuple[float, float, float] = (0.0, 0.0, -9.81)
    fps: float = 24.0

    def __post_init__(self) -> None:
        self._check_parts()
        self._check_size()
        self._check_waves()

    @property
    def frame_seconds(self) -> float:
        """Simulated time from one frame to the next."""
        return self.settings.time_scale / self.fps

    @cached_property
    def liquid_volume(self) -> float:
        """An estimate that takes no account of solids or of fills that overlap."""
        return sum(self._volume_in_tank(liquid.mesh) for liquid in self.liquids)

    @cached_property
    def spacing(self) -> float:
        """The set spacing, or a round one that gives a quick preview."""
        by_liquid = (self.liquid_volume / PREVIEW_PARTICLES) ** (1 / 3)
        by_tank = self.tank.size.max() / PREVIEW_SPACINGS_ACROSS
        return self.settings.spacing or float(f"{max(by_liquid, by_tank):.2g}")

    @cached_property
    def sound_speed(self) -> float:
        """The set one, or ten times the speeds to expect, which keeps compression near 1 %."""
        gravity, half = np.array(self.gravity) @ self.tank.pose[:3, :3], self.tank.size / 2
        parts: tuple[Liquid | Body, ...] = (*self.liquids, *self.bodies)
        inside = Mesh.joined([part.mesh for part in parts]).transformed(
            np.linalg.inv(self.tank.pose)
        )
        fall = np.abs(gravity) @ half - (inside.corners.clip(-half, half) @ gravity).min()
        thrown = max(math.hypot(*liquid.velocity) for liquid in self.liquids)
        pushed = max((each.top_stride for each in self.obstacles), default=0) / self.frame_seconds
        crawl = self.spacing / self.frame_seconds / 10
        return self.settings.sound_speed or 10 * max(math.sqrt(2 * fall + thrown**2), pushed, crawl)

    @cached_property
    def waves(self) -> Waves | None:
        """What the wave maker makes, if it is on."""
        if not self.settings.wave_height:
            return None
        depth = self.liquid_volume / self.tank.size[:2].prod()
        return Waves(self.settings, float(depth), -float(self.tank.pose[:3, 2] @ self.gravity))

    @property
    def particle_estimate(self) -> int:
        return round(self.liquid_volume / self.spacing**3)

    def _volume_in_tank(self, mesh: Mesh) -> float:
        # Pressing the vertices into the tank is exact for a box, and close for a fine mesh.
        half = self.tank.size / 2
        vertices = mesh.transformed(np.linalg.inv(self.tank.pose)).vertices
        return abs(Mesh(vertices.clip(-half, half), mesh.triangles).signed_volume)

    def _check_parts(self) -> None:
        tank, frames = self.tank, self.settings.frames
        if not (np.isfinite(tank.pose).all() and 0 < tank.size.min() <= tank.size.max() < np.inf):
            raise FlotsamError(f'Domain "{tank.name}" has no volume; give it a box\'s shape')
        if not frames:
            raise FlotsamError(f'Domain "{tank.name}" ends before it starts; raise its end frame')
        if not (np.isfinite(self.gravity).all() and 0 < self.fps < np.inf):
            raise FlotsamError("Gravity or the frame rate is not a usable number; set it again")
        if not self.liquids:
            raise FlotsamError(
                f'Domain "{tank.name}" holds no liquid; give a mesh inside it the Liquid role'
            )
        parts: tuple[Liquid | Obstacle | Body, ...] = (*self.liquids, *self.obstacles, *self.bodies)
        for part in parts:
            if not np.isfinite(part.mesh.vertices).all():
                raise FlotsamError(f'"{part.name}" has vertices that are not numbers; delete them')
            if not part.mesh.area:
                raise FlotsamError(f'"{part.name}" has no faces; give it some, or clear its role')
            if not (isinstance(part, Obstacle) or tank.reaches(part.mesh)):
                raise FlotsamError(
                    f'"{part.name}" lies outside "{tank.name}"; move it in, or clear its role'
                )
        for obstacle in self.obstacles:
            poses = obstacle.poses
            if poses is not None and not (len(poses) == len(frames) and np.isfinite(poses).all()):
                raise FlotsamError(f'"{obstacle.name}" lacks a pose on some frame; mend its motion')

    def _check_size(self) -> None:
        tank = self.tank
        if self.liquid_volume < 1e-12 * tank.size.prod():
            raise FlotsamError(
                f'Liquid "{self.liquids[0].name}" has no volume inside "{tank.name}"; '
                "move it in, and make it a closed shape"
            )
        by_count = (self.liquid_volume / MOST_PARTICLES) ** (1 / 3)
        finest = max(by_count, tank.size.max() / MOST_SPACINGS_ACROSS)
        if self.spacing < finest:
            raise FlotsamError(
                f'Domain "{tank.name}" is too fine at {self.particle_estimate:,} particles; '
                f"raise its spacing to {1.05 * finest:.2g} m or more"
            )
        if self.spacing > tank.size.min():
            raise FlotsamError(
                f'Domain "{tank.name}" is thinner than one particle; '
                f"lower its spacing to {tank.size.min() / 4:.2g} m or less"
            )

    def _check_waves(self) -> None:
        waves, name = self.waves, self.tank.name
        if not waves:
            return
        if waves.gravity <= 0.9 * math.hypot(*self.gravity):
            raise FlotsamError(
                f'Waves need gravity towards the floor of "{name}"; '
                "stand it upright, or set the wave height to 0"
            )
        room = min(
            self.tank.size[waves.axis] / 3,
            self.tank.size[waves.axis] * (1 - waves.depth / self.tank.size[2]),
        )
        if waves.stroke > room:
            raise FlotsamError(
                f'Domain "{name}" is too small for these waves; shorten their period, or '
                f"lower their height to {0.95 * self.settings.wave_height * room / waves.stroke:.2g} m"
            )
