"""The examples' materials and worlds."""

from typing import Any

import bpy

from ..bridge.data.objects import metres_per_unit
from ..bridge.display.nodes import Graph
from ..bridge.display.shading.materials import let_light_through, new_material

Color = tuple[float, float, float]

SQUARE = ((-1, -1), (1, -1), (1, 1), (-1, 1))


def paint(name: str, color: Color, roughness: float = 0.5, metallic: float = 0.0) -> Any:
    material, graph, shader = new_material(name, color)
    graph.fill(shader, {"Base Color": (*color, 1), "Roughness": roughness, "Metallic": metallic})
    return material


def clear(name: str, ior: float, roughness: float = 0.0, color: Color = (1, 1, 1)) -> Any:
    material, graph, shader = new_material(name)
    material.diffuse_color = (0.8, 0.9, 1, 0.3)
    graph.fill(shader, {"Base Color": (*color, 1), "IOR": ior, "Roughness": roughness})
    let_light_through(material, graph, shader)
    graph.arrange()
    return material


def wood(name: str, color: Color, planks: int = 0, grain_along: int = 1) -> Any:
    """Make wood with so many `planks` from its bottom to its top, and its grain along an axis."""
    material, graph, shader = new_material(name, color)
    place = graph.node("ShaderNodeTexCoord").outputs["Generated"]
    x, _, z = graph.separated(place)
    across = graph.math("MULTIPLY_ADD", graph.math("ADD", z, x), planks, 0.5)
    plank = graph.math("FLOOR", across)
    own = graph.math("ADD", plank, graph.node("ShaderNodeObjectInfo").outputs["Random"])
    stretch = [1 if axis == grain_along else 16 + 24 * (not planks) for axis in range(3)]
    stretched = graph.vector("MULTIPLY_ADD", place, stretch, graph.math("MULTIPLY", own, 37))
    grain = graph.add("ShaderNodeTexNoise", {0: stretched, "Scale": 1.5, "Detail": 3})
    tone = graph.add("ShaderNodeTexWhiteNoise", {"W": own}, noise_dimensions="1D")
    shade = graph.math("MULTIPLY", graph.math("MULTIPLY_ADD", tone, 0.9, 1.5), grain)
    is_board = graph.math("GREATER_THAN", graph.math("FRACT", across), 0.07)
    shade = graph.math("MULTIPLY", shade, graph.math("MAXIMUM", is_board, 0.15))
    graph.fill(shader, {"Base Color": graph.scaled(color, shade)})
    graph.arrange()
    return material


def stone(name: str, color: Color, size: float, roughness: float = 0.75) -> Any:
    """Make concrete, plaster or asphalt, mottled in patches of about `size`."""
    material, graph, shader = new_material(name, color)
    _weather(graph, shader, color, size, roughness)
    return material


def masonry(
    name: str, color: Color, joint: Color, size: tuple[float, float], is_floor: bool = False
) -> Any:
    """Make bricks or flagstones of a width and a height. Square ones are glazed tiles in a grid."""
    material, graph, shader = new_material(name, color)
    is_tile = size[0] == size[1]
    x, y, z = graph.separated(_position_in_metres(graph))
    facing = graph.node("ShaderNodeNewGeometry").outputs["True Normal"]
    is_level = graph.math("ABSOLUTE", graph.separated(facing)[2])
    upright = graph.combined(graph.math("ADD", x, y), z)
    level = graph.combined(y, x) if is_floor else graph.combined(x, y)
    either = {0: graph.math("ROUND", is_level), 4: upright, 5: level}
    pattern = {
        "Vector": graph.add("ShaderNodeMix", either, data_type="VECTOR"),
        "Color1": (*color, 1),
        "Color2": (*((0.85 if is_tile else 0.5) * part for part in color), 1),
        "Mortar": (*joint, 1),
        "Scale": 1 / size[1],
        "Mortar Size": 0.025 if is_tile else 0.05,
        "Mortar Smooth": 0.4,
        "Brick Width": size[0] / size[1],
        "Row Height": 1.0,
    }
    bricks = graph.node("ShaderNodeTexBrick", pattern, offset=0.0 if is_tile else 0.5)
    _weather(graph, shader, bricks.outputs[0], 8 * size[0], 0.25 if is_tile else 0.7)
    return material


def sky() -> Any:
    """Make a sky with a hazy horizon and with clouds, which give ripples something to reflect."""
    world, graph, background = _new_world("Sky")
    direction = graph.add("ShaderNodeTexCoord")
    height = graph.separated(direction)["Z"]
    blue = graph.ramp(height, (0, (0.75, 0.83, 0.92)), (0.45, (0.12, 0.27, 0.62)))
    flat = graph.vector("MULTIPLY", direction, (1, 1, 3.5))
    noise = graph.add("ShaderNodeTexNoise", {0: flat, "Scale": 2.2, "Detail": 4, "Roughness": 0.6})
    cloudy = graph.ramp(noise, (0.5, (0, 0, 0)), (0.7, (1, 1, 1)))
    both = {0: cloudy, 6: blue, 7: (1.7, 1.66, 1.6, 1)}
    graph.fill(background, {"Color": graph.add("ShaderNodeMix", both, data_type="RGBA")})
    world.cycles.sampling_method = "NONE"  # It is too even to be worth a map.
    graph.arrange()
    return world


def studio() -> Any:
    world, graph, background = _new_world("Studio")
    graph.fill(background, {"Color": (0.06, 0.06, 0.065, 1)})
    return world


def _new_world(name: str) -> tuple[Any, Graph, Any]:
    world: Any = bpy.data.worlds.new(name)
    if world.node_tree is None:
        world.use_nodes = True
    background = next(node for node in world.node_tree.nodes if node.type == "BACKGROUND")
    return world, Graph(world.node_tree), background


def _position_in_metres(graph: Graph) -> Any:
    place = graph.node("ShaderNodeNewGeometry").outputs["Position"]
    return graph.scaled(place, metres_per_unit(bpy.context))


def _weather(graph: Graph, shader: Any, color: Any, size: float, roughness: float) -> None:
    stains = {0: _position_in_metres(graph), "Scale": 1 / size, "Roughness": 0.75, "Detail": 5}
    noise = graph.add("ShaderNodeTexNoise", stains)
    shade = graph.math("MULTIPLY_ADD", noise, 2 * roughness, 1 - roughness)
    graph.fill(shader, {"Base Color": graph.scaled(color, shade), "Roughness": roughness})
    graph.arrange()
