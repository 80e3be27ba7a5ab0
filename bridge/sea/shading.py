"""Deep water, for an ocean and its patch. All its textures go by the place in the world."""

from typing import Any

import bpy

from ..data.objects import metres_per_unit
from ..display.nodes import Graph, Socket
from ..display.shading.foam import foam_pattern, scattering

_MILKY = (0.07, 0.27, 0.27, 1)  # This is the colour of water with air in it.
# So many of the longest ripples, of the foam's holes and of its streaks lie across the patch.
_RIPPLES, _CELLS, _STREAKS = 7, 30, 5
_STEEPNESS = 0.17
_ROUGHENING = 30  # So many patches away, ripples are too small to see, and roughness replaces them.


def build_sea(graph: Graph, shader: Any, color: Any, ior: float, size: float) -> None:
    """Build an opaque material, because the sea has no floor and its mesh has no inside."""
    x, y, seconds = graph.separated(graph.attribute("sea_drift", "Vector"))
    world = graph.node("ShaderNodeNewGeometry").outputs["Position"]
    flat = graph.vector("MULTIPLY", world, (1, 1, 0))
    place = graph.vector("SUBTRACT", flat, graph.combined(x, y))
    grain = {"Vector": place, "Scale": _STREAKS / size, "Detail": 2, "Distortion": 1.0}
    streaks = {0: graph.add("ShaderNodeTexNoise", grain, noise_dimensions="2D"), 1: 0.3, 2: 0.7}
    # Thin foam gathers in streaks, and thick foam covers all.
    power = graph.add("ShaderNodeMapRange", streaks | {3: 2.6, 4: 0.85})
    foam = graph.math("POWER", graph.attribute("foam"), power)
    aeration = graph.attribute("aeration")
    air = graph.math("MULTIPLY_ADD", aeration, 0.5, graph.math("MULTIPLY", foam, 0.8))
    tinted = graph.add("ShaderNodeMix", {0: air, 6: color, 7: _MILKY}, data_type="RGBA")
    away = {0: graph.node("ShaderNodeCameraData").outputs["View Distance"], 2: _ROUGHENING * size}
    normal = _ripples(graph, place, seconds, size)
    roughness = graph.add("ShaderNodeMapRange", away | {3: 0.04, 4: 0.25})
    graph.fill(shader, {"Base Color": tinted, "IOR": ior, "Normal": normal, "Roughness": roughness})
    froth = scattering(graph, [0.95, 0.98, 1], 0.8, 0.0)
    white = foam_pattern(graph, place, foam, size / _CELLS)
    # Cycles skips a branch that has no weight, and the textures with it.
    has_foam = graph.math("GREATER_THAN", graph.attribute("foam"), 0.01)
    foamy = graph.mixed(white, shader.outputs[0], froth)
    graph.fill(graph.output, {"Surface": graph.mixed(has_foam, shader.outputs[0], foamy)})


def _ripples(graph: Graph, place: Socket, seconds: Socket, size: float) -> Socket:
    length = size / _RIPPLES
    speed = 0.15 * (9.81 * length / metres_per_unit(bpy.context)) ** 0.5
    moving = graph.vector("MULTIPLY_ADD", seconds, (0, 0, speed), place)
    waves = {"Vector": moving, "Scale": 1 / length, "Detail": 3, "Roughness": 0.45}
    bump = {"Distance": _STEEPNESS * length, "Height": graph.add("ShaderNodeTexNoise", waves)}
    return graph.add("ShaderNodeBump", bump)
