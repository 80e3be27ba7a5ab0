"""The materials that a bake's objects start with."""

from typing import Any

import bpy

from .nodes import Graph

_SHADES = ((0.0, (0.01, 0.08, 0.5, 1)), (0.45, (0.05, 0.55, 0.9, 1)), (1.0, (1, 1, 1, 1)))


def new_material(name: str) -> tuple[Any, Graph, Any]:
    """A material, its graph, and its Principled BSDF."""
    material: Any = bpy.data.materials.new(name)
    if material.node_tree is None:  # Blender 4.5 starts without nodes.
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    return material, Graph(material.node_tree), shader


def water_material() -> Any:
    material, graph, shader = new_material("Flotsam Water")
    material.diffuse_color, material.roughness = (0.12, 0.42, 0.75, 1), 0.15
    material.use_raytrace_refraction = True
    looks = {"Base Color": (0.5, 0.82, 0.95, 1), "Roughness": 0.02, "IOR": 1.333}
    for name, value in (looks | {"Transmission Weight": 1.0}).items():
        graph.feed(shader.inputs[name], value)
    # Lamps cannot be sampled through a refracting surface, so all under it would lie in shadow.
    clear = graph.add("ShaderNodeBsdfTransparent", {"Color": (0.6, 0.84, 0.93, 1)})
    is_shadow = graph.node("ShaderNodeLightPath").outputs["Is Shadow Ray"]
    mixed = graph.add("ShaderNodeMixShader", {0: is_shadow, 1: shader.outputs[0], 2: clear})
    graph.feed(material.node_tree.get_output_node("ALL").inputs["Surface"], mixed)
    graph.arrange()
    return material


def particle_material() -> Any:
    material, graph, shader = new_material("Flotsam Particles")
    material.diffuse_color = _SHADES[1][1]
    color = graph.add("ShaderNodeAttribute", attribute_name="color")
    graph.feed(shader.inputs["Base Color"], color)
    graph.arrange()
    return material


def shade(graph: Graph, share: Any) -> Any:
    """From deep blue at 0 to white at 1."""
    ramp = graph.node("ShaderNodeValToRGB", {0: share})
    stops = ramp.color_ramp.elements
    stops.new(_SHADES[1][0])
    for stop, (_, color) in zip(stops, _SHADES, strict=True):
        stop.color = color
    return ramp.outputs[0]
