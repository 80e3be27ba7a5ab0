"""The materials that a bake's objects start with."""

from typing import Any, NamedTuple

import bpy

from ....solver.settings import WATER_COLOR, Triple
from ...data.objects import metres_per_unit
from ..nodes import Graph, Socket
from .foam import attribute, lace, scattering
from .sea import build_sea

_SHADES = ((0.0, (0.01, 0.08, 0.5, 1)), (0.45, (0.05, 0.55, 0.9, 1)), (1.0, (1, 1, 1, 1)))
_CELLS, _RIPPLES = 55, 30  # Of lace, and on open water, across the liquid's own size.
_STEEPNESS = 0.16


class Look(NamedTuple):
    number: int  # Stored in .blend files: never change or reuse one.
    color: tuple[float, float, float]
    roughness: float
    ior: float
    absorption: float = 0.0  # over the liquid's own size, if it is clear
    scattering: float = 0.0  # how far light spreads in it, in that size
    least_size: float = 0.0  # m; less liquid than this is paler, as a glass of water is
    tint: Triple | None = None  # what a clear one lets through a depth of that size

    @property
    def beside_others(self) -> Triple:
        """Its Color among other liquids."""
        return self.tint or self.color


LOOKS = {
    "WATER": Look(
        0, (0.1, 0.62, 0.8), 0.0, 1.333, absorption=2.0, least_size=0.5, tint=WATER_COLOR
    ),
    "MILK": Look(1, (0.93, 0.91, 0.86), 0.15, 1.35, scattering=0.03),
    "OIL": Look(2, (0.9, 0.78, 0.08), 0.0, 1.47, absorption=4.0, tint=(0.85, 0.68, 0.08)),
    "HONEY": Look(3, (0.95, 0.55, 0.03), 0.02, 1.49, absorption=9.0, tint=(0.8, 0.3, 0.01)),
    "CHOCOLATE": Look(4, (0.06, 0.02, 0.008), 0.22, 1.45),
    "WINE": Look(5, (0.8, 0.0, 0.15), 0.0, 1.34, absorption=15.0, tint=(0.22, 0.0, 0.01)),
    "PAINT": Look(6, (0.8, 0.03, 0.02), 0.12, 1.48),
    "SYRUP": Look(7, (0.95, 0.0, 0.08), 0.0, 1.44, absorption=8.0, tint=(0.7, 0.0, 0.015)),
    "SEA": Look(8, (0.003, 0.022, 0.036), 0.04, 1.333),
}
KINDS = (*LOOKS, "particles", "whitewater")


def new_material(name: str) -> tuple[Any, Graph, Any]:
    """A material, its graph, and its Principled BSDF."""
    material: Any = bpy.data.materials.new(name)
    if material.node_tree is None:  # Blender 4.5 starts without nodes.
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    return material, Graph(material.node_tree), shader


def material_for(
    name: str, depth: float, is_first_release: bool = False, is_colored: bool = False
) -> Any:
    """For one of the KINDS. Light crosses about `depth` of liquid.

    One that `is_colored` takes its colour from the mesh.

    The first release's had no foam, and are made only to tell whether one has been edited.
    """
    material, graph, shader = new_material(f"Flotsam {name.title()}")
    if name == "particles":
        material.diffuse_color = _SHADES[1][1]
        color = graph.add(
            "ShaderNodeAttribute", attribute_name="color" if is_first_release else "shown_color"
        )
        graph.feed(shader.inputs["Base Color"], color)
    elif name == "whitewater" and is_first_release:
        glow = {"Emission Color": (1, 1, 1, 1), "Emission Strength": 0.25}
        for socket, value in (glow | {"Base Color": (0.95, 0.97, 1, 1), "Roughness": 0.4}).items():
            graph.feed(shader.inputs[socket], value)
    elif name == "whitewater":
        _build_whitewater(graph, shader)
    elif name == "SEA" and not is_colored:
        material.diffuse_color, material.roughness = (0.02, 0.1, 0.16, 1), 0.15
        build_sea(graph, shader, (*LOOKS[name].color, 1), LOOKS[name].ior, depth)
    else:
        (_build_colored if is_colored else _build_liquid)(
            material, graph, shader, LOOKS[name], depth
        )
        if LOOKS[name].absorption and not is_first_release:
            _add_ripples(graph, shader, depth)
            _add_foam(graph, LOOKS[name], depth)
    graph.arrange()
    return material


def let_light_through(
    material: Any, graph: Graph, shader: Any, shadow: Any = (0.9, 0.9, 0.9, 1)
) -> None:
    """Lamps cannot be sampled through a refracting surface, so all under it would lie in shadow."""
    material.use_raytrace_refraction = True
    graph.feed(shader.inputs["Transmission Weight"], 1.0)
    clear = graph.add("ShaderNodeBsdfTransparent", {"Color": shadow})
    is_shadow = graph.node("ShaderNodeLightPath").outputs["Is Shadow Ray"]
    mixed = graph.add("ShaderNodeMixShader", {0: is_shadow, 1: shader.outputs[0], 2: clear})
    graph.feed(material.node_tree.get_output_node("ALL").inputs["Surface"], mixed)


def _build_liquid(material: Any, graph: Graph, shader: Any, look: Look, depth: float) -> None:
    depth = max(depth, look.least_size / metres_per_unit(bpy.context))
    color, output = (*look.color, 1), material.node_tree.get_output_node("ALL")
    material.diffuse_color, material.roughness = color, 0.15
    values: dict[str, Any] = {"Base Color": color, "Roughness": look.roughness, "IOR": look.ior}
    if look.absorption:
        values["Base Color"] = [0.8 + 0.2 * part for part in color]
        let_light_through(material, graph, shader)
        tint = {"Color": color, "Density": look.absorption / depth}
        graph.feed(output.inputs["Volume"], graph.add("ShaderNodeVolumeAbsorption", tint))
    elif look.scattering:
        values |= _subsurface(look, depth)
    for socket, value in values.items():
        graph.feed(shader.inputs[socket], value)


def _build_colored(material: Any, graph: Graph, shader: Any, look: Look, depth: float) -> None:
    material.diffuse_color, material.roughness = (*look.color, 1), 0.15
    color = graph.add(
        "ShaderNodeAttribute", attribute_name="depth_color" if look.absorption else "liquid_color"
    )
    outside = graph.math("MAXIMUM", attribute(graph, "outer_ior"), 1)
    values = {"Base Color": color, "Roughness": look.roughness}
    values["IOR"] = graph.math("DIVIDE", look.ior, outside)
    if look.absorption:  # Each of a ray's two crossings takes the root, as the shader's own do.
        let_light_through(material, graph, shader, graph.add("ShaderNodeGamma", {0: color, 1: 0.5}))
    elif look.scattering:
        values |= _subsurface(look, depth)
    for socket, value in values.items():
        graph.feed(shader.inputs[socket], value)


def _subsurface(look: Look, depth: float) -> dict[str, Any]:
    values = {"Subsurface Weight": 1.0, "Subsurface Scale": look.scattering * depth}
    return values | {"Subsurface Radius": (1.0, 0.8, 0.6)}


def _add_ripples(graph: Graph, shader: Any, depth: float) -> None:
    """Those too small for the mesh, where open water moves. A glass is too small to have any."""
    metres = depth * metres_per_unit(bpy.context)
    length = metres / _RIPPLES
    waves = {"Scale": 1 / length, "Detail": 2, "Roughness": 0.45}
    first, second = (
        graph.add("ShaderNodeTexNoise", waves | {"Vector": place}, noise_dimensions="2D")
        for place, _ in _rest_coordinates(graph)
    )
    height = graph.add("ShaderNodeMix", {0: attribute(graph, "rest_blend"), 2: first, 3: second})
    moving = graph.add("ShaderNodeMapRange", {0: attribute(graph, "speed"), 2: 0.5})
    is_free = graph.math("LESS_THAN", attribute(graph, "kind"), 0.5)
    bump = {
        "Strength": graph.math("MULTIPLY", moving, is_free),
        "Distance": _STEEPNESS * depth / _RIPPLES * min(max(2 * metres - 1, 0), 1),
        "Height": height,
    }
    graph.feed(shader.inputs["Normal"], graph.add("ShaderNodeBump", bump))


def _rest_coordinates(graph: Graph) -> list[tuple[Socket, Socket]]:
    """The two sets that travel with the liquid, in metres, each with its share."""
    blend = attribute(graph, "rest_blend")
    places = (
        graph.add(
            "ShaderNodeCombineXYZ",
            {k: attribute(graph, f"{name}_{x}") for k, x in enumerate("uv")},
        )
        for name in ("rest", "rest2")
    )
    return list(zip(places, (graph.math("SUBTRACT", 1, blend), blend), strict=True))


def _add_foam(graph: Graph, look: Look, depth: float) -> None:
    """Milky by `aeration`, and white by `foam`. One lace thins out while the other grows."""
    surface = graph.tree.get_output_node("ALL").inputs["Surface"]
    foam, cell = attribute(graph, "foam"), depth * metres_per_unit(bpy.context) / _CELLS
    first, second = (
        lace(graph, place, graph.math("MULTIPLY", foam, share), cell)
        for place, share in _rest_coordinates(graph)
    )
    white = graph.add("ShaderNodeMix", {0: first, 2: second, 3: 1})
    cloud = scattering(graph, [0.76 + 0.2 * part for part in look.color], 0.5, 0.5)
    froth = scattering(graph, [0.93 + 0.06 * part for part in look.color], 0.68, 0.15)
    milky = graph.math("MULTIPLY", attribute(graph, "aeration"), 0.42)
    mixed = graph.add("ShaderNodeMixShader", {0: milky, 1: surface.links[0].from_socket, 2: cloud})
    foamy = graph.add("ShaderNodeMixShader", {0: white, 1: mixed, 2: froth})
    # Cycles skips a branch that has no weight, and the textures with it.
    has_foam = graph.math("GREATER_THAN", foam, 0.03)
    graph.feed(surface, graph.add("ShaderNodeMixShader", {0: has_foam, 1: mixed, 2: foamy}))


def _build_whitewater(graph: Graph, shader: Any) -> None:
    """Spray and foam pass light on, and a bubble is half a mirror."""
    for socket, value in {"Base Color": (1, 1, 1, 1), "Metallic": 0.5, "Roughness": 0.1}.items():
        graph.feed(shader.inputs[socket], value)
    is_bubble = graph.math("GREATER_THAN", attribute(graph, "kind"), 1.5)
    # More than all the light, for that which a render's few bounces lose in a cloud.
    cloud = scattering(graph, [0.97, 0.99, 1], 0.8, 0.5)
    mixed = graph.add("ShaderNodeMixShader", {0: is_bubble, 1: cloud, 2: shader.outputs[0]})
    graph.feed(graph.tree.get_output_node("ALL").inputs["Surface"], mixed)


def shade(graph: Graph, share: Any) -> Any:
    """From deep blue at 0 to white at 1."""
    ramp = graph.node("ShaderNodeValToRGB", {0: share})
    stops = ramp.color_ramp.elements
    stops.new(_SHADES[1][0])
    for stop, (_, color) in zip(stops, _SHADES, strict=True):
        stop.color = color
    return ramp.outputs[0]
