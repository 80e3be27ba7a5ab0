"""Deep water, for an ocean and its patch. All its textures go by the place in the world."""

from typing import Any

import bpy

from ...data.objects import metres_per_unit
from ..nodes import Graph, Socket
from .foam import attribute, lace, scattering

_MILKY = (0.07, 0.27, 0.27, 1)  # Water with air in it.
_RIPPLES, _CELLS = 7, 30  # The longest ripples and the lace's holes, across the patch's size.
_PATCHES = 5  # Of foam, across that size.
_STEEPNESS = 0.17
_ROUGHENING = 30  # Sizes away at which ripples are too small to see, and roughness stands for them.


def build_sea(graph: Graph, shader: Any, color: Any, ior: float, size: float) -> None:
    """It is opaque, because the sea has no floor and its mesh no inside."""
    x, y, seconds = graph.node("ShaderNodeSeparateXYZ", {0: _drift(graph)}).outputs
    world = graph.node("ShaderNodeNewGeometry").outputs["Position"]
    flat = graph.add("ShaderNodeVectorMath", {0: world, 1: (1, 1, 0)}, operation="MULTIPLY")
    drifted = {0: flat, 1: graph.add("ShaderNodeCombineXYZ", {0: x, 1: y})}
    place = graph.add("ShaderNodeVectorMath", drifted, operation="SUBTRACT")
    grain = {"Vector": place, "Scale": _PATCHES / size, "Detail": 2, "Distortion": 1.0}
    patches = {0: graph.add("ShaderNodeTexNoise", grain, noise_dimensions="2D"), 1: 0.3, 2: 0.7}
    # Thin foam gathers in streaks, and thick foam covers all.
    power = graph.add("ShaderNodeMapRange", patches | {3: 2.6, 4: 0.85})
    foam = graph.math("POWER", attribute(graph, "foam"), power)
    air = graph.math(
        "MULTIPLY_ADD", attribute(graph, "aeration"), 0.5, graph.math("MULTIPLY", foam, 0.8)
    )
    tinted = graph.add("ShaderNodeMix", {0: air, 6: color, 7: _MILKY}, data_type="RGBA")
    away = {0: graph.node("ShaderNodeCameraData").outputs["View Distance"], 2: _ROUGHENING * size}
    values = {"Base Color": tinted, "IOR": ior, "Normal": _ripples(graph, place, seconds, size)}
    values["Roughness"] = graph.add("ShaderNodeMapRange", away | {3: 0.04, 4: 0.25})
    for socket, value in values.items():
        graph.feed(shader.inputs[socket], value)
    froth = scattering(graph, [0.95, 0.98, 1], 0.8, 0.0)
    white = {0: lace(graph, place, foam, size / _CELLS), 1: shader.outputs[0], 2: froth}
    # Cycles skips a branch that has no weight, and the textures with it.
    has_foam = graph.math("GREATER_THAN", attribute(graph, "foam"), 0.01)
    either = {0: has_foam, 1: shader.outputs[0], 2: graph.add("ShaderNodeMixShader", white)}
    surface = graph.tree.get_output_node("ALL").inputs["Surface"]
    graph.feed(surface, graph.add("ShaderNodeMixShader", either))


def _drift(graph: Graph) -> Socket:
    return graph.node("ShaderNodeAttribute", attribute_name="sea_drift").outputs["Vector"]


def _ripples(graph: Graph, place: Socket, seconds: Socket, size: float) -> Socket:
    length = size / _RIPPLES
    speed = 0.15 * (9.81 * length / metres_per_unit(bpy.context)) ** 0.5
    later = {0: seconds, 1: (0, 0, speed), 2: place}
    moving = graph.add("ShaderNodeVectorMath", later, operation="MULTIPLY_ADD")
    waves = {"Vector": moving, "Scale": 1 / length, "Detail": 3, "Roughness": 0.45}
    bump = {"Distance": _STEEPNESS * length, "Height": graph.add("ShaderNodeTexNoise", waves)}
    return graph.add("ShaderNodeBump", bump)
