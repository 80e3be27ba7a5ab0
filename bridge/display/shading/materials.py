"""The materials that a bake's objects start with."""

from typing import Any, NamedTuple

import bpy

from ....solver.settings import WATER_COLOR, Triple
from ...data.objects import metres_per_unit
from ...sea.shading import build_sea
from ..nodes import Graph, Socket
from .foam import foam_pattern, scattering

SPEED_COLORS = ((0.0, (0.01, 0.08, 0.5)), (0.45, (0.05, 0.55, 0.9)), (1.0, (1, 1, 1)))
_CELLS, _RIPPLES = 55, 30  # So many of the foam's holes, and ripples, lie across the liquid.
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
        """The Color that a liquid of this look has when it is mixed with others."""
        return self.tint or self.color


LOOKS = {
    "WATER": Look(0, (0.1, 0.62, 0.8), 0.0, 1.333, absorption=2, least_size=0.5, tint=WATER_COLOR),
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


def new_material(name: str, color: Any = None) -> tuple[Any, Graph, Any]:
    """Return a new material with a viewport colour, its graph, and its Principled BSDF."""
    material: Any = bpy.data.materials.new(name)
    material.diffuse_color = (*color, 1) if color else material.diffuse_color
    if material.node_tree is None:  # Blender 4.5 starts without nodes.
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    return material, Graph(material.node_tree), shader


def material_for(name: str, depth: float, is_colored: bool = False) -> Any:
    """Build one of the KINDS, for light that crosses about `depth` of liquid.

    A material that `is_colored` takes its colour from the mesh.
    """
    material, graph, shader = new_material(f"Flotsam {name.title()}")
    if name == "particles":
        material.diffuse_color = (*SPEED_COLORS[1][1], 1)
        graph.fill(shader, {"Base Color": graph.attribute("shown_color", "Color")})
    elif name == "whitewater":
        _build_whitewater(graph, shader)
    elif name == "SEA" and not is_colored:
        material.diffuse_color = (0.02, 0.1, 0.16, 1)
        material.roughness = 0.15
        build_sea(graph, shader, (*LOOKS[name].color, 1), LOOKS[name].ior, depth)
    else:
        look = LOOKS[name]
        material.diffuse_color = (*look.color, 1)
        material.roughness = 0.15
        if is_colored:
            _build_colored(material, graph, shader, look)
        else:
            _build_liquid(material, graph, shader, look, depth)
        if look.absorption:
            _add_ripples(graph, shader, depth)
            _add_foam(graph, look, depth)
        elif look.scattering:
            graph.fill(shader, {"Subsurface Weight": 1.0, "Subsurface Radius": (1.0, 0.8, 0.6)})
            graph.fill(shader, {"Subsurface Scale": look.scattering * depth})
    graph.arrange()
    return material


def let_light_through(
    material: Any, graph: Graph, shader: Any, shadow: Any = (0.9, 0.9, 0.9, 1)
) -> None:
    """Make a material refract but pass shadow rays, or all that is under it would lie dark."""
    material.use_raytrace_refraction = True
    graph.fill(shader, {"Transmission Weight": 1.0})
    clear = graph.add("ShaderNodeBsdfTransparent", {"Color": shadow})
    is_shadow = graph.node("ShaderNodeLightPath").outputs["Is Shadow Ray"]
    graph.fill(graph.output, {"Surface": graph.mixed(is_shadow, shader.outputs[0], clear)})


def _build_liquid(material: Any, graph: Graph, shader: Any, look: Look, depth: float) -> None:
    depth = max(depth, look.least_size / metres_per_unit(bpy.context))
    color = (*look.color, 1)
    graph.fill(shader, {"Base Color": color, "Roughness": look.roughness, "IOR": look.ior})
    if look.absorption:
        graph.fill(shader, {"Base Color": [0.8 + 0.2 * part for part in color]})
        let_light_through(material, graph, shader)
        tint = {"Color": color, "Density": look.absorption / depth}
        graph.fill(graph.output, {"Volume": graph.add("ShaderNodeVolumeAbsorption", tint)})


def _build_colored(material: Any, graph: Graph, shader: Any, look: Look) -> None:
    color = graph.attribute("depth_color" if look.absorption else "liquid_color", "Color")
    ior = graph.math("DIVIDE", look.ior, graph.math("MAXIMUM", graph.attribute("outer_ior"), 1))
    graph.fill(shader, {"Base Color": color, "Roughness": look.roughness, "IOR": ior})
    if look.absorption:  # A ray crosses two faces, so each passes the square root of the colour.
        let_light_through(material, graph, shader, graph.add("ShaderNodeGamma", {0: color, 1: 0.5}))


def _add_ripples(graph: Graph, shader: Any, depth: float) -> None:
    """Add ripples too small for the mesh, where open water moves. A glass is too small for any."""
    metres = depth * metres_per_unit(bpy.context)
    length = metres / _RIPPLES
    waves = {"Scale": 1 / length, "Detail": 2, "Roughness": 0.45}
    first, second = (
        graph.add("ShaderNodeTexNoise", waves | {"Vector": place}, noise_dimensions="2D")
        for place, _ in _rest_coordinates(graph)
    )
    height = graph.add("ShaderNodeMix", {0: graph.attribute("rest_blend"), 2: first, 3: second})
    moving = graph.add("ShaderNodeMapRange", {0: graph.attribute("speed"), 2: 0.5})
    is_free = graph.math("LESS_THAN", graph.attribute("kind"), 0.5)
    bump = {
        "Strength": graph.math("MULTIPLY", moving, is_free),
        "Distance": _STEEPNESS * depth / _RIPPLES * min(max(2 * metres - 1, 0), 1),
        "Height": height,
    }
    graph.fill(shader, {"Normal": graph.add("ShaderNodeBump", bump)})


def _rest_coordinates(graph: Graph) -> list[tuple[Socket, Socket]]:
    """Return the two sets of coordinates that travel with the liquid, each with its share."""
    blend = graph.attribute("rest_blend")
    names = ("rest_u", "rest_v"), ("rest2_u", "rest2_v")
    places = (graph.combined(*map(graph.attribute, each)) for each in names)
    return list(zip(places, (graph.math("SUBTRACT", 1, blend), blend), strict=True))


def _add_foam(graph: Graph, look: Look, depth: float) -> None:
    """Cloud it by `aeration` and whiten it by `foam`, in two patterns that take turns."""
    water = graph.output.inputs["Surface"].links[0].from_socket
    foam = graph.attribute("foam")
    cell = depth * metres_per_unit(bpy.context) / _CELLS
    first, second = (
        foam_pattern(graph, place, graph.math("MULTIPLY", foam, share), cell)
        for place, share in _rest_coordinates(graph)
    )
    white = graph.add("ShaderNodeMix", {0: first, 2: second, 3: 1})
    cloud = scattering(graph, [0.76 + 0.2 * part for part in look.color], 0.5, 0.5)
    froth = scattering(graph, [0.93 + 0.06 * part for part in look.color], 0.68, 0.15)
    milky = graph.math("MULTIPLY", graph.attribute("aeration"), 0.42)
    clouded = graph.mixed(milky, water, cloud)
    foamy = graph.mixed(white, clouded, froth)
    # Cycles skips a branch that has no weight, and the textures with it.
    has_foam = graph.math("GREATER_THAN", foam, 0.03)
    graph.fill(graph.output, {"Surface": graph.mixed(has_foam, clouded, foamy)})


def _build_whitewater(graph: Graph, shader: Any) -> None:
    """Make spray and foam scatter light, and make bubbles half metallic so that they glint."""
    graph.fill(shader, {"Base Color": (1, 1, 1, 1), "Metallic": 0.5, "Roughness": 0.1})
    is_bubble = graph.math("GREATER_THAN", graph.attribute("kind"), 1.5)
    # It gives back more light than it gets, to make up for what a render's few bounces lose.
    cloud = scattering(graph, [0.97, 0.99, 1], 0.8, 0.5)
    graph.fill(graph.output, {"Surface": graph.mixed(is_bubble, cloud, shader.outputs[0])})
