"""The shader nodes that draw foam."""

from ..nodes import Graph, Socket


def foam_pattern(graph: Graph, place: Socket, foam: Socket, cell: float) -> Socket:
    """Return how white a place is. The holes grow as `foam` thins, until only walls are left."""
    grain = {"Vector": place, "Scale": 0.22 / cell, "Detail": 5, "Roughness": 0.7}
    noise = graph.node("ShaderNodeTexNoise", grain, noise_dimensions="2D")
    warped = graph.vector("MULTIPLY_ADD", noise.outputs[1], (2.6 * cell,) * 3, place)
    options = {"feature": "DISTANCE_TO_EDGE", "voronoi_dimensions": "2D"}
    gap = graph.add("ShaderNodeTexVoronoi", {"Vector": warped, "Scale": 1 / cell}, **options)
    patches = graph.math("MULTIPLY_ADD", noise.outputs[0], 3.6, -1.15)
    width = graph.math("MULTIPLY", foam, patches)
    walls = {0: gap, 2: width, 3: graph.math("POWER", foam, 0.3), 4: 0}
    white = graph.add("ShaderNodeMapRange", walls, interpolation_type="SMOOTHSTEP")
    return graph.math("MULTIPLY", white, graph.math("GREATER_THAN", width, 0))


def scattering(graph: Graph, color: list[float], back: float, through: float) -> Socket:
    diffuse = graph.add("ShaderNodeBsdfDiffuse", {0: (*(back * part for part in color), 1)})
    passed = graph.add("ShaderNodeBsdfTranslucent", {0: (*(through * part for part in color), 1)})
    return graph.add("ShaderNodeAddShader", {0: diffuse, 1: passed})
