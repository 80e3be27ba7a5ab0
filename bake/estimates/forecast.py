"""How many particles, vertices and points of whitewater each frame of a bake will have.

Calm liquid has a surface that follows from its volume and the floor under it. Drops and whitewater
come on top, from liquid and bodies that fall. The strength of such a splash is the mass that falls,
in particles, times the square root of the spacings that it falls.
"""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.features.guides.parameters import GUIDE_NODES
from ...solver.features.sea.parameters import SEA_GHOST_LAYERS
from ...solver.features.sea.water import sea_level
from ...solver.scene import Scene
from ...solver.solids.parameters import SAMPLE_AREA_IN_RADII, SAMPLE_RADII
from ..scales import Scales
from .shapes import GuideShape
from .survey import Fall, Survey

_SAMPLES_A_SQUARE_RADIUS = 1.25
# The following are calibrated on the scenes that docs/performance.md names.
_THINNEST = 1.8  # Spacings, to which a puddle spreads.
_DROP_VERTICES = 5.5  # For each unit of strength, while a splash lasts.
_POINTS = 2.8  # So many points of whitewater are born for each unit of strength.
_RUNNING_OUT = 0.07  # The share of those drops that a flood makes, if nothing stops it.
_OF_A_STREAM = 0.5  # The share of both that a steady stream makes, beside a sudden fall.
_IN_A_GLASS = 0.05  # The share of both, where surface tension holds the liquid together.
_WITH_WCSPH = 1.7  # WCSPH makes so many times as many drops.
_FADING = 0.5  # Points last this share of the Lifetime, as spray and bubbles end before foam.


class Forecast(NamedTuple):
    particles: Floats  # (frames,)
    vertices: Floats  # (frames,) as they are marched, and with a small mesh for each drop
    of_splashes: Floats  # (frames,) how many of those belong to sheets and drops in the air
    points: Floats  # (frames,)
    ghosts: int
    samples: float  # on the solids
    guide_nodes: list[float]  # in each one's grid


def forecast(survey: Survey, spacing: float) -> Forecast:
    scene = survey.scene
    settings = scene.settings
    seconds = scene.clock - (scene.start.seconds if scene.start else 0)
    indices = np.arange(len(seconds))
    flows = [(e.speeds * e.aperture.area).take(indices, mode="clip") for e in scene.inflows]
    poured = sum((_poured(scene, each) for each in flows), np.zeros(len(seconds)))
    volume = survey.volume + poured.clip(max=scene.most_volume - scene.liquid_volume)

    strength, rate = _splashes(survey, flows, seconds) / spacing**3.5
    scales = Scales(scene.fluids[0], float(scene.fluids[0].viscosities[0]), survey.g, spacing)
    breakup = max(scales.breakup, _IN_A_GLASS * scales.runniness)
    drops = _DROP_VERTICES * strength * breakup * (_WITH_WCSPH if settings.method == "WCSPH" else 1)
    area = _area(survey, volume, seconds, spacing) + _guided_area(survey, volume, spacing)
    vertices = (round(2 * settings.surface_detail) / 2 / spacing) ** 2 * area + drops
    points = _whitewater(scene, _POINTS * rate * breakup)

    areas = survey.solid_areas / spacing**2
    radii = np.clip(np.sqrt(areas / SAMPLE_AREA_IN_RADII), *SAMPLE_RADII)
    samples = _SAMPLES_A_SQUARE_RADIUS * float((areas / radii**2).sum())
    nodes = [_nodes(each, spacing) for each in survey.guides]
    frames = slice(len(settings.frames))
    particles = volume[frames] / spacing**3
    ghosts = ghosts_of(scene, spacing)
    return Forecast(
        particles, vertices[frames], drops[frames], points[frames], ghosts, samples, nodes
    )


def ghosts_of(scene: Scene, spacing: float) -> int:
    """Count the particles that an open sea has round its own, during a step."""
    if not scene.settings.use_open_sea:
        return 0
    size = np.append(scene.tank.size[:2], sea_level(scene) + scene.tank.size[2] / 2) / spacing
    return round((size + SEA_GHOST_LAYERS * np.array([2, 2, 1])).prod() - size.prod())


def _nodes(guide: GuideShape, spacing: float) -> float:
    """Count the nodes of a guide's grid, as the solver lays it out."""
    margin, pitch = (2 * spacing, spacing / 2) if guide.is_filled else (guide.reach, spacing)
    return min(float(((guide.size + 2 * margin) / pitch + 3).prod()), GUIDE_NODES)


def _poured(scene: Scene, flow: Floats) -> Floats:
    return np.append(flow[0] * scene.settings.pre_roll, flow[:-1] * scene.intervals).cumsum()


def _area(survey: Survey, volume: Floats, seconds: Floats, spacing: float) -> Floats:
    """Return the surface's area on each frame, in m², as the top, bottom and sides of slabs."""
    scene = survey.scene
    if scene.settings.use_open_sea:  # Only its top is kept.
        return np.full(len(seconds), survey.floor)
    poured = volume - survey.volume
    slabs = [(poured, poured / (_THINNEST * spacing))]  # Each is a volume and the floor under it.
    for pool in survey.pools:
        spread = max(min(pool.spread, pool.volume / (_THINNEST * spacing)), pool.footprint)
        left = np.exp(-seconds / max(pool.fall.delay, 1e-9))
        floor = spread + (pool.footprint - spread) * left
        slabs.append((np.full(len(seconds), pool.volume), floor))
    volumes, floors = np.swapaxes(slabs, 0, 1)
    if not scene.settings.use_separate_surfaces:
        volumes, floors = volumes.sum(axis=0, keepdims=True), floors.sum(axis=0, keepdims=True)
    floors = floors.clip(spacing**2, survey.floor)
    return (2 * floors + 4 * volumes / np.sqrt(floors)).sum(axis=0)


def _guided_area(survey: Survey, volume: Floats, spacing: float) -> Floats:
    """Return the m² of the shapes that guides fill, and of streams half as wide as their reach."""
    area = sum(each.area + each.length * math.pi * each.reach for each in survey.guides)
    return np.minimum(area, 2 * volume / (_THINNEST * spacing))


def _splashes(survey: Survey, flows: list[Floats], seconds: Floats) -> Floats:
    """Return (2, frames) the strength of all that are under way, in m³·√m, and its rate."""
    strength, rate = np.zeros((2, len(seconds)))
    for fall, course in (*_liquid_splashes(survey, seconds), *_body_splashes(survey, seconds)):
        own = fall.volume * math.sqrt(fall.height) * course
        stopped = max(fall.stopped, _RUNNING_OUT)
        strength += own * stopped
        rate += own * math.sqrt(stopped) / fall.duration  # A flood foams along its bed too.
    for inflow, flow in zip(survey.scene.inflows, flows, strict=True):
        velocity = np.multiply(inflow.direction, inflow.speeds.max())
        fall = survey.fall(0, survey.height_of(inflow.mesh), velocity.tolist())
        landing = np.interp(seconds - fall.delay, seconds, flow) * (seconds > fall.delay)
        own = _OF_A_STREAM * landing * math.sqrt(fall.height)
        strength += own * fall.duration
        rate += own
    return np.stack([strength, rate])


def _liquid_splashes(survey: Survey, seconds: Floats) -> Iterator[tuple[Fall, Floats]]:
    """Yield each fall and its course (frames,), whose integral over time is the fall's duration.

    Such a splash is at its height one and a half durations after the landing.
    """
    for fall in (each.fall for each in survey.pools if each.fall.duration):
        age = (seconds - fall.delay).clip(0) / (0.75 * fall.duration)
        yield fall, age**2 * np.exp(-age) / 1.5


def _body_splashes(survey: Survey, seconds: Floats) -> Iterator[tuple[Fall, Floats]]:
    """Yield the same for the bodies, which throw all of their splash as they enter the liquid."""
    for body in (each for each in survey.scene.bodies if each.mesh.area):
        own = body.settings
        mass = own.mass or own.density * abs(body.mesh.signed_volume)
        volume = mass / survey.scene.fluids[0].density
        if (fall := survey.fall(volume, survey.height_of(body.mesh), own.velocity)).duration:
            age = (seconds - fall.delay).clip(0)
            entering = np.ptp(body.mesh.bounds, axis=0).mean() / (survey.g * fall.duration)
            fading = np.exp(-age / (1.5 * fall.duration)) / 1.5
            yield fall, -np.expm1(-age / entering) * fading


def _whitewater(scene: Scene, births: Floats) -> Floats:
    """Count the points on each frame, from the `births` in a second at the default amounts."""
    settings = scene.settings
    if not settings.use_whitewater:
        return np.zeros(len(births))
    own = settings.spray_amount + settings.foam_amount + settings.bubble_amount
    lifetime = _FADING * settings.whitewater_lifetime
    steady = births * lifetime * settings.whitewater_amount * own / 3
    kept = math.exp(-scene.intervals.mean() / lifetime)
    points = accumulate(steady, lambda last, goal: goal + (last - goal) * kept, initial=0.0)
    return np.array([*points][1:]).clip(max=settings.whitewater_cap)
