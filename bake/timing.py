"""How long a bake will take: a model of its work, scaled by this machine's earlier bakes."""

import math
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..solver.definitions.arrays import Floats
from ..solver.definitions.parameters import BULK_CFL
from ..solver.errors import FlotsamError
from ..solver.geometry.mesh import Mesh
from ..solver.methods.dfsph.parameters import DFSPH_WAVE_CFL
from ..solver.methods.pbf.parameters import PBF_CFL, PBF_WAVE_CFL
from ..solver.model.units import Units
from ..solver.numerics.simd.sources import user_folder
from ..solver.scene import Scene
from .estimates.forecast import ghosts_of
from .estimates.survey import Survey
from .formats.files import read_json, write_json

TIMINGS = "timings.json"
_KEPT = 40  # So many bakes are remembered.
_SHORTEST = 5.0  # A bake of fewer seconds says little about the machine.
# Seconds on two cores of a 2.1 GHz Xeon, fitted to the gallery.
_A_PARTICLE_STEP = {"DFSPH": 0.55e-6, "PBF": 0.55e-6, "WCSPH": 0.16e-6}
_A_STEP = 2.6e-3
_A_BODY_STEP = 1.2e-3
_A_START = 3.0
_A_PARTICLE_FRAME = 0.5e-6
_A_SQUARE_SPACING = 29e-6
_WITH_TENSION = 1.7
_CALMING = 12.0  # A splash has half its speed after a wave has crossed the tank so many times.


class Work(NamedTuple):
    seconds: float  # by the model
    traits: list[float]  # the same for tries of one shot, and far apart for unlike ones


def work_of(scene: Scene, with_pre_roll: bool = True, survey: Survey | None = None) -> Work:
    """Estimate a bake's work from its liquids and bodies, as they are on the first frame."""
    settings = scene.settings
    units = Units(scene)
    rolled = scene.pre_roll_frames * with_pre_roll
    shown = scene.intervals[: len(settings.frames) - 1]
    intervals = np.append(np.full(rolled, scene.pre_roll_interval), shown)
    times = intervals.cumsum()
    count = _particles(scene, (survey or Survey(scene)).volume, times)
    steps = np.ceil(intervals * _rates(scene, units, times, count))
    cost = _A_PARTICLE_STEP[settings.method] * (_WITH_TENSION if units.materials.tension else 1)
    particles = count + ghosts_of(scene, scene.spacing)
    solving = steps * (cost * particles + _A_STEP + _A_BODY_STEP * len(scene.bodies))
    layers = settings.use_surface or settings.use_whitewater
    area = np.minimum(scene.tank.size[:2].prod() / scene.spacing**2, count) + 3 * count ** (2 / 3)
    writing = _A_PARTICLE_FRAME * count + layers * _A_SQUARE_SPACING * area
    sizes = np.log([*scene.tank.size, count.max(initial=1) ** (1 / 3)]).tolist()
    traits = [*sizes, list(_A_PARTICLE_STEP).index(settings.method), math.log1p(len(scene.bodies))]
    return Work(_A_START + float(solving.sum() + writing[rolled:].sum()), traits)


def seconds_for(work: Work, device: str, kernel_dir: Path | None = None) -> float | None:
    """Return how long the work would take, or None until this machine has baked on that device."""
    if not (earlier := [each for each in _history(kernel_dir) if each[0] == device]):
        return None
    _, paces, traits = zip(*earlier, strict=True)
    gaps = np.linalg.norm(np.subtract(traits, work.traits), axis=1)
    weights = 0.9 ** np.arange(len(paces))[::-1] / (0.01 + gaps.clip(max=1) ** 2)
    return work.seconds * math.exp(np.average(np.log(paces), weights=weights))


def note_bake(work: Work, device: str, seconds: float, kernel_dir: Path | None = None) -> None:
    if seconds > _SHORTEST:
        noted = [*_history(kernel_dir), (device, seconds / work.seconds, work.traits)]
        with suppress(OSError):
            write_json(user_folder(kernel_dir) / TIMINGS, noted[-_KEPT:])


def _history(kernel_dir: Path | None) -> list[tuple[str, float, list[float]]]:
    """Return each bake's device, its seconds over the model's, and its traits, oldest first."""
    with suppress(OSError, ValueError, TypeError, FlotsamError):  # A damaged one starts anew.
        rows = read_json(user_folder(kernel_dir) / TIMINGS, list)
        valid = ((device, pace, traits) for device, pace, traits in rows if pace > 0)
        return [(d, float(pace), np.reshape(t, 6).astype(float).tolist()) for d, pace, t in valid]
    return []


def _particles(scene: Scene, volume: float, times: Floats) -> Floats:
    """Count the particles from a first `volume` on, with the inflows at their mean speeds."""
    flow = sum(each.aperture.area * float(each.speeds.mean()) for each in scene.inflows)
    most = volume + scene.most_volume - scene.liquid_volume
    if scene.outflows or scene.settings.open_sides[:, :2].any() or scene.settings.open_sides[0, 2]:
        crossing = 4 * math.sqrt(scene.tank.size.max() / (math.hypot(*scene.gravity) or 9.81))
        most = min(most, volume + flow * crossing)
    return np.minimum(volume + flow * times, most) / scene.spacing**3 + 1


def _rates(scene: Scene, units: Units, times: Floats, count: Floats) -> Floats:
    """Return the steps a second, by the CFL conditions at the speeds that falling gives."""
    settings = scene.settings
    spacing = scene.spacing
    size = scene.tank.size
    if settings.method == "WCSPH":
        return np.full(len(times), units.sound_speed / settings.courant)
    depth = (count * spacing**3 / size[:2].prod()).clip(2 * spacing)
    g = units.gravity.g * spacing
    floor = scene.tank.pose[2, 3] - size[2] / 2

    def landing(mesh: Mesh, side: int, speed: float) -> Floats:
        height = min(mesh.bounds[side, 2] - floor, size[2])
        return np.sqrt(2 * g * (height - depth).clip(0) + speed**2)

    thrown = [landing(each.mesh, 1, math.hypot(*each.velocity)) for each in scene.liquids]
    thrown += [landing(e.mesh, 0, math.hypot(*e.settings.velocity)) for e in scene.bodies]
    calmed = 1 + times * np.sqrt(g * depth) / (_CALMING * size.max())
    speeds = [each / calmed for each in thrown]
    speeds += [landing(each.mesh, 1, float(each.speeds.max())) for each in scene.inflows]
    speeds.append(np.sqrt(g * depth) * min(settings.vorticity, 2) + math.hypot(*settings.current))
    top = np.max(speeds, axis=0) / spacing
    wave = np.sqrt(g * depth / spacing**2 + 2 * np.pi * units.materials.tension)
    cfl, wave_cfl = (
        (PBF_CFL, PBF_WAVE_CFL) if settings.method == "PBF" else (BULK_CFL, DFSPH_WAVE_CFL)
    )
    return np.maximum(np.maximum(top / cfl, wave / wave_cfl), 1e-9)
