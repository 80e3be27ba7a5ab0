"""Blender's Ocean modifier, as the waves that it sums (Tessendorf 2001)."""

from typing import Any

import bpy
import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.errors import FlotsamError
from ...solver.parts import Ocean
from ..data.meshes import world_vertices
from ..data.objects import Context, Object, discarded, metres_per_unit

# These settings of the modifier shape its waves.
SHAPING = (
    *("size", "resolution", "spatial_size", "depth", "random_seed", "spectrum", "wind_velocity"),
    *("damping", "wave_scale", "wave_scale_min", "wave_alignment", "wave_direction"),
    *("fetch_jonswap", "sharpen_peak_jonswap"),
)
_GRAVITY = 9.81  # The modifier has its own, whatever the scene's is.
_MOST_WAVES = 6000
_TIMES = (0.9, 2.3, 5.9, 13.7, 31.1)  # They are spread widely, to tell close frequencies apart.


def ocean_modifiers(obj: Object) -> list[Any]:
    """Return the Ocean modifiers that render, with that of the highest waves first."""
    found = [each for each in obj.modifiers if each.type == "OCEAN" and each.show_render]
    if not found:
        name = obj.name_full
        raise FlotsamError(f'"{name}" has no Ocean modifier; add one, or pick another ocean', name)
    return sorted(found, key=lambda each: -each.wave_scale)


def calm_ocean(obj: Object, metres: float) -> Ocean:
    """Read an ocean without its waves, which needs nothing to be evaluated."""
    matrix = np.array(obj.matrix_world)
    name = obj.name_full
    modifier = ocean_modifiers(obj)[0]
    tilt = np.abs([*matrix[2, :2], *matrix[:2, 2]]).max()
    if not (tilt < 1e-4 * matrix[2, 2] and np.linalg.det(matrix[:2, :2])):
        raise FlotsamError(f'The ocean "{name}" does not lie level; turn it only about Z', name)
    height = 0.0
    if modifier.geometry_mode == "DISPLACE" and obj.data.vertices:
        height = obj.data.vertices[0].co.z
    level = float(metres * (matrix[2, 3] + matrix[2, 2] * height))
    return Ocean(name, level, np.empty((0, 5)), choppiness=np.array([choppiness_of(obj, modifier)]))


def choppiness_of(obj: Object, modifier: Any) -> float:
    """Return the choppiness in the world, where it grows if the object is scaled wider."""
    matrix = np.array(obj.matrix_world)
    widening = np.sqrt(abs(np.linalg.det(matrix[:2, :2]))) / matrix[2, 2]
    return float(modifier.choppiness * widening)


def waves_of(context: Context, obj: Object, scale: float) -> Floats:
    """Fit the strongest `Ocean.waves` at a Scale to the heights that render at a few times.

    Each Fourier term of the height is two waves that run opposite ways. Blender gives a harmonic
    (−i, j) the frequency of (i − 1, j), so those with j = 0 have both frequencies.
    """
    modifier = ocean_modifiers(obj)[0]
    metres = metres_per_unit(context)
    count = modifier.resolution**2
    side = modifier.size * modifier.spatial_size
    if count < 4 or not side:
        return np.empty((0, 5))
    highest = (count - 1) // 2
    i, j = (np.indices((2 * highest + 1, highest + 1)).reshape(2, -1).T - (highest, 0)).T
    numbers = 2 * np.pi * np.hypot(i + (i < 0), j) / modifier.spatial_size
    frequency = np.sqrt(_GRAVITY * numbers * np.tanh(numbers * modifier.depth))
    times = np.array([0, 2 / (frequency.max() or 1), *_TIMES], np.float32).astype(float)
    heights = _heights(context, modifier, scale, side, times.tolist())
    terms = np.fft.rfft2(heights)[:, i, j] * 2 / count**2
    both = np.column_stack([frequency, -frequency])
    turns = np.exp(-1j * both[:, None] * times[:, None])
    waves = np.zeros(both.shape, complex)
    waves[j > 0] = np.linalg.solve(turns[j > 0, :2], terms[:2, j > 0].T[..., None])[..., 0]
    on_axis = np.flatnonzero(j == 0)
    for own, other in zip(on_axis[highest + 1 :], on_axis[highest - 1 :: -1], strict=True):
        fit = np.linalg.lstsq(np.hstack(turns[[own, other]]), terms[:, own], 1e-6)[0]
        waves[own], waves[other] = fit[:2], fit[2:]
        i[other] = i[own]
    kept = np.sort(np.argsort(-np.abs(waves.ravel()), kind="stable")[:_MOST_WAVES])
    harmonics = np.column_stack([i, j])[kept // 2]
    waves = waves.flat[kept]
    matrix = np.array(obj.matrix_world)
    vectors = 2 * np.pi * harmonics / side @ np.linalg.inv(matrix[:2, :2])
    phase = np.angle(waves) + np.pi * harmonics.sum(axis=1) - vectors @ matrix[:2, 3]
    height = np.abs(waves) * matrix[2, 2] * metres
    return np.column_stack([vectors / metres, both.flat[kept], height, phase])


def _heights(
    context: Context, modifier: Any, scale: float, side: float, times: list[float]
) -> list[Floats]:
    """Read the heights (count, count) on its grid, from a copy that displaces just the nodes."""
    count = modifier.resolution**2
    nodes = np.zeros((count, count, 3), np.float32)
    nodes[..., :2] = (np.indices((count, count)).transpose(1, 2, 0) / count - 0.5) * side
    mesh = bpy.data.meshes.new("Ocean Probe")
    with discarded(mesh), discarded(bpy.data.objects.new(mesh.name, mesh)) as probe:
        mesh.vertices.add(count**2)
        mesh.vertices.foreach_set("co", nodes.ravel())
        copy = probe.modifiers.new("Ocean", "OCEAN")
        for name in SHAPING:
            setattr(copy, name, getattr(modifier, name))
        copy.geometry_mode = "DISPLACE"
        copy.viewport_resolution = modifier.resolution
        copy.wave_scale = scale
        copy.choppiness = 0
        found = []
        context.scene.collection.objects.link(probe)
        for copy.time in times:
            vertices = world_vertices(probe, context.evaluated_depsgraph_get(), 1.0)
            found.append(vertices[:, 2].reshape(count, count))
        return found
