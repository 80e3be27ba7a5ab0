"""The examples' materials and sky."""

from typing import Any

import bpy

from ..bridge.display.materials import let_light_through, new_material
from ..bridge.display.nodes import Graph

Color = tuple[float, float, float]

SQUARE = ((-1, -1), (1, -1), (1, 1), (-1, 1))


def paint(name: str, color: Color, roughness: float = 0.5) -> Any:
    material, graph, shader = new_material(name)
    material.diffuse_color = (*color, 1)
    graph.feed(shader.inputs["Base Color"], (*color, 1))
    graph.feed(shader.inputs["Roughness"], roughness)
    return material


def clear(name: str, ior: float, roughness: float = 0.0) -> Any:
    material, graph, shader = new_material(name)
    material.diffuse_color = (0.8, 0.9, 1, 0.3)
    for socket, value in {"Base Color": (1, 1, 1, 1), "IOR": ior, "Roughness": roughness}.items():
        graph.feed(shader.inputs[socket], value)
    let_light_through(material, graph, shader)
    graph.arrange()
    return material


def wood(name: str, color: Color) -> Any:
    material, graph, shader = new_material(name)
    material.diffuse_color = (*color, 1)
    place = graph.node("ShaderNodeTexCoord").outputs["Generated"]
    stretched = graph.add("ShaderNodeVectorMath", {0: place, 1: (1, 1, 14)}, operation="MULTIPLY")
    grain = graph.node("ShaderNodeValToRGB", {0: graph.add("ShaderNodeTexNoise", {0: stretched})})
    for stop, brightness in zip(grain.color_ramp.elements, (0.35, 1.6), strict=True):
        stop.color = (*(brightness * part for part in color), 1)
    graph.feed(shader.inputs["Base Color"], grain.outputs[0])
    graph.arrange()
    return material


def tiles(size: float) -> Any:
    material, graph, shader = new_material("Tiles")
    material.diffuse_color = (0.55, 0.55, 0.53, 1)
    pattern: dict[str | int, Any] = {
        "Vector": graph.node("ShaderNodeNewGeometry").outputs["Position"],
        "Color1": (0.42, 0.38, 0.32, 1),
        "Color2": (0.33, 0.3, 0.26, 1),
        "Mortar": (0.12, 0.11, 0.1, 1),
        "Scale": 1 / size,
        "Mortar Size": 0.015,
        "Brick Width": 1.0,
        "Row Height": 1.0,
    }
    graph.feed(shader.inputs["Base Color"], graph.add("ShaderNodeTexBrick", pattern, offset=0.0))
    graph.feed(shader.inputs["Roughness"], 0.7)
    graph.arrange()
    return material


def sky() -> Any:
    """Pale at the horizon and blue overhead, which gives ripples something to reflect."""
    world: Any = bpy.data.worlds.new("Sky")
    if world.node_tree is None:
        world.use_nodes = True
    graph = Graph(world.node_tree)
    direction = graph.node("ShaderNodeSeparateXYZ", {0: graph.add("ShaderNodeTexCoord")})
    ramp = graph.node("ShaderNodeValToRGB", {0: direction.outputs["Z"]})
    horizon, zenith = ramp.color_ramp.elements
    horizon.color, zenith.color, zenith.position = (1.0, 1.0, 1.0, 1), (0.1, 0.22, 0.5, 1), 0.6
    background = next(node for node in world.node_tree.nodes if node.type == "BACKGROUND")
    graph.feed(background.inputs["Color"], ramp.outputs[0])
    graph.arrange()
    return world
