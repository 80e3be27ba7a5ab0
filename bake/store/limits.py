"""What a bake will need, and whether the machine has it."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from ...solver.devices.gpu.device.demand import Demand
from ...solver.errors import FlotsamError
from ...solver.scene import Scene
from ..estimates import costs
from ..estimates.forecast import forecast
from ..estimates.survey import Survey
from ..summary import significant

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_COARSER = 1.1
_SPACINGS_TRIED = 100


class NoDiskRoom(FlotsamError):
    """The disk cannot hold a bake, although the memory can."""

    def __init__(self, message: str, subject: str = "", lacking: float = 0.0) -> None:
        super().__init__(message, subject)
        self.lacking = lacking  # bytes


class Needs(NamedTuple):
    particles: int  # on the fullest frame
    samples: int  # on the solids
    memory: float  # bytes, at the worker's peak
    disk: float
    card: Demand  # if the device is the GPU

    def memory_with(self, is_card_shared: bool) -> float:
        """Add the card's buffers if they share the machine's memory, as an integrated card's do."""
        return self.memory + is_card_shared * self.card.memory


def needs_of(scene: Scene, spacing: float, frames: int, survey: Survey | None = None) -> Needs:
    """Forecast a bake at a spacing. The disk space is for so many of its last frames."""
    survey = survey or Survey(scene)
    counts = forecast(survey, spacing)
    device = scene.settings.device
    particles = round(counts.particles.max())
    writers = costs.writers_beside(device, particles, installed_memory())
    return Needs(
        particles,
        round(counts.samples),
        costs.memory_to_bake(survey, counts, writers),
        costs.disk_to_bake(survey, counts, frames),
        costs.card_demand(survey, counts, spacing) if device == "GPU" else Demand(),
    )


def memory_to_mesh(scene: Scene, particles: int) -> float:
    """Return the bytes that one process needs to mesh frames of at most so many particles."""
    counts = forecast(survey := Survey(scene), scene.spacing)
    scale = particles / max(counts.particles.max(), 1)
    return costs.memory_to_mesh(survey, counts._replace(particles=counts.particles * scale))


def check_room(
    scene: Scene, cache_dir: Path, stored: int = 0, is_card_shared: bool = False
) -> None:
    """Refuse a scene that this machine cannot hold, with `stored` frames on its disk already."""
    survey = Survey(scene)
    frames = max(len(scene.settings.frames) - stored, 0)
    existing = next(each for each in (cache_dir, *cache_dir.parents) if os.path.exists(each))
    memory = installed_memory()
    disk = shutil.disk_usage(existing).free

    def fits(needs: Needs) -> bool:
        return needs.memory_with(is_card_shared) <= memory and needs.disk <= disk

    if fits(needs := needs_of(scene, scene.spacing, frames, survey)):
        return
    coarser = (scene.spacing * _COARSER**turn for turn in range(1, _SPACINGS_TRIED))
    fitting = next((each for each in coarser if fits(needs_of(scene, each, frames, survey))), None)
    name = scene.tank.name
    needed = needs.memory_with(is_card_shared)
    counts = f"{needs.particles:,} particles and {needs.samples:,} boundary samples"
    fault = f'Domain "{name}" has {counts}, which need'
    cure = f"raise its spacing to {1.05 * fitting:.2g} m" if fitting else None
    if needed > memory:
        short = f"{in_bytes(needed)} of memory, and there is {in_bytes(memory)}"
        raise FlotsamError(f"{fault} {short}; {cure or 'give its objects fewer faces'}", name)
    short = f'{in_bytes(needs.disk)} in "{cache_dir}", which has {in_bytes(disk)} free'
    raise NoDiskRoom(f"{fault} {short}; {cure or 'make room'}", name, needs.disk - disk)


def in_bytes(count: float) -> str:
    if count >= 1e9:
        return f"{count / 1e9:,.1f} GB"
    return f"{max(significant(count / 1e6, 2), 1):g} MB"


def installed_memory() -> int:
    """Return the machine's bytes, or a container's limit, which psutil knows nothing of."""
    installed = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        return min(installed, int(_CONTAINER_LIMIT.read_bytes()))
    return installed


def available_memory() -> int:
    """Return the bytes that other programs have left."""
    return min(psutil.virtual_memory().available, installed_memory())
