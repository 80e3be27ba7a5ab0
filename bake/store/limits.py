"""What a bake will need, and whether the machine has it."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from ...solver.definitions.arrays import Floats
from ...solver.definitions.parameters import SAMPLE_AREA_IN_RADII, SAMPLE_RADII, SEA_GHOST_LAYERS
from ...solver.errors import FlotsamError
from ...solver.geometry.mesh import area_vectors, transform
from ...solver.scene import Scene

MEMORY_A_PARTICLE, _MEMORY_A_SAMPLE = 700, 1000  # Bytes at the peak, with meshing.
_SAMPLES_A_SQUARE_RADIUS = 1.25
# Of whitewater, on an average frame: in rough water, and for a square spacing of a shallow spill.
_POINTS_A_PARTICLE, _POINTS_A_SQUARE = 2, 16
_DISK_A_PARTICLE, _DISK_A_VERTEX, _FOAM_A_VERTEX = 32, 32 + 2 * 13, 28
_TRACED_A_PARTICLE, _TRACED_A_VERTEX, _ATTRIBUTES = 16, 28, 16  # The last is added to both.
# A surface has about this many square spacings for each particle to the power 2/3.
_SURFACE_AREA = 20
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


class NoDiskRoom(FlotsamError):
    """The disk cannot hold a bake, although the memory can."""

    def __init__(self, message: str, subject: str = "", lacking: float = 0.0) -> None:
        super().__init__(message, subject)
        self.lacking = lacking  # bytes


class Needs(NamedTuple):
    particles: int
    samples: int  # on the solids
    memory: float  # bytes
    disk: float


def needs_of(scene: Scene, spacing: float, frames: int) -> Needs:
    return _needs(scene, _solid_areas(scene), spacing, frames)


def check_room(scene: Scene, cache_dir: Path, stored: int = 0) -> None:
    """Refuse a scene that this machine cannot hold, with `stored` frames on its disk already."""
    frames = len(scene.settings.frames) - stored
    existing = next(each for each in (cache_dir, *cache_dir.parents) if os.path.exists(each))
    memory, disk, areas = installed_memory(), shutil.disk_usage(existing).free, _solid_areas(scene)
    spacings = (scene.spacing * 1.1 ** np.arange(200)).tolist()
    sizes = [_needs(scene, areas, spacing, frames) for spacing in spacings]
    fitting = [k for k, each in enumerate(sizes) if each.memory <= memory and each.disk <= disk]
    if 0 in fitting:
        return
    needs, name = sizes[0], scene.tank.name
    short = f'{in_bytes(needs.disk)} in "{cache_dir}", which has {in_bytes(disk)} free'
    if needs.memory > memory:
        short = f"{in_bytes(needs.memory)} of memory, and there is {in_bytes(memory)}"
    cure = f"raise its spacing to {1.05 * spacings[fitting[0]]:.2g} m" if fitting else "make room"
    counts = f"{needs.particles:,} particles and {needs.samples:,} boundary samples"
    message = f'Domain "{name}" has {counts}, which need {short}; {cure}'
    if needs.memory > memory:
        raise FlotsamError(message, name)
    raise NoDiskRoom(message, name, needs.disk - disk)


def ghosts_of(scene: Scene, spacing: float) -> int:
    """The particles that an open sea has round its own, during a step."""
    if not scene.settings.use_open_sea:
        return 0
    size = np.append(scene.tank.size[:2], scene.sea_level + scene.tank.size[2] / 2) / spacing
    return round((size + SEA_GHOST_LAYERS * np.array([2, 2, 1])).prod() - size.prod())


def in_bytes(count: float) -> str:
    if count >= 1e9:
        return f"{count / 1e9:,.1f} GB"
    return f"{max(float(f'{count / 1e6:.2g}'), 1):g} MB"


def _needs(scene: Scene, solid_areas: Floats, spacing: float, frames: int) -> Needs:
    settings, particles = scene.settings, scene.most_volume / spacing**3
    areas = solid_areas / spacing**2
    radii = np.clip(np.sqrt(areas / SAMPLE_AREA_IN_RADII), *SAMPLE_RADII)
    samples = _SAMPLES_A_SQUARE_RADIUS * float((areas / radii**2).sum())
    vertices = _SURFACE_AREA * settings.surface_detail**2 * particles ** (2 / 3)
    frame = _DISK_A_PARTICLE * particles + settings.use_surface * _DISK_A_VERTEX * vertices
    if scene.is_traced:
        more = settings.use_attributes * _ATTRIBUTES
        frame += (_TRACED_A_PARTICLE + more) * particles
        frame += settings.use_surface * (_TRACED_A_VERTEX + more) * vertices
    if settings.use_whitewater:
        wet = min(scene.tank.size[:2].prod() / spacing**2, 2 * particles)
        points = max(_POINTS_A_PARTICLE * particles, _POINTS_A_SQUARE * wet)
        own = settings.spray_amount + settings.foam_amount + settings.bubble_amount
        points = min(points * settings.whitewater_amount * own / 3, settings.whitewater_cap)
        frame += _DISK_A_PARTICLE * points + settings.use_surface * _FOAM_A_VERTEX * vertices
    memory = (
        MEMORY_A_PARTICLE * (particles + ghosts_of(scene, spacing)) + _MEMORY_A_SAMPLE * samples
    )
    return Needs(round(particles), round(samples), memory, frames * frame)


def _solid_areas(scene: Scene) -> Floats:
    """Of each body, and of each obstacle as far as it lies in the tank."""
    areas, half = [body.mesh.area for body in scene.bodies], scene.reach.size / 2
    for obstacle in scene.obstacles:
        corners = transform(np.linalg.inv(scene.reach.pose), obstacle.mesh.corners).clip(
            -half, half
        )
        inside = np.linalg.norm(area_vectors(corners), axis=1).sum()
        areas.append(obstacle.mesh.area if obstacle.displacements.any() else inside)
    return np.array(areas)


def installed_memory() -> int:
    """Bytes. psutil knows nothing of a container's limit."""
    installed = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        return min(installed, int(_CONTAINER_LIMIT.read_bytes()))
    return installed
