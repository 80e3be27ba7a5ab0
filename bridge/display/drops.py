"""The nodes that turn the loose vertices of a surface's drops into meshes."""

import math

from ...bake.formats.drops import BALLS, CORNER_RADII
from .nodes import Graph, Socket, Varying

# Blender's icosahedron stands on a corner. This turn about y stands it on an edge, as in `BALLS`.
_TURN = (0, -math.atan(2 / (1 + math.sqrt(5))), math.pi / 2)


def instanced(graph: Graph, points: Socket, units_per_metre: float) -> Socket:
    """Make one mesh of the drops at these vertices. Each one's corners get its attributes."""
    inputs = {
        "Points": points,
        "Instance": _balls(graph),
        "Pick Instance": True,
        "Instance Index": graph.named("roundness"),
    }
    drops = graph.add("GeometryNodeInstanceOnPoints", inputs)
    placing = {0: drops, "Transform": _transform(graph, units_per_metre)}
    drops = graph.add("GeometryNodeSetInstanceTransform", placing)
    return graph.add("GeometryNodeRealizeInstances", {0: drops})


def _balls(graph: Graph) -> Socket:
    """Return an instance for each roundness, with the volume of a sphere of radius 1."""
    balls = graph.node("GeometryNodeGeometryToInstance")
    for roundness in reversed(range(len(BALLS))):  # The last link gives the first instance.
        size = {"Radius": CORNER_RADII[roundness], "Subdivisions": roundness + 1}
        ball = graph.add("GeometryNodeMeshIcoSphere", size)
        graph.fill(balls, {0: graph.add("GeometryNodeTransform", {0: ball, "Rotation": _TURN})})
    return balls.outputs[0]


def _transform(graph: Graph, units_per_metre: float) -> Socket:
    """Return a drop's matrix, which scales by 1 − |squash| along that and keeps the volume."""
    squash = graph.combined(*(graph.named(f"squash_{axis}") for axis in "xyz"))
    normal = graph.vector("NORMALIZE", squash)
    radius = graph.math("MULTIPLY", graph.named("radius"), Varying(units_per_metre))
    height = graph.math("SUBTRACT", 1, graph.vector("LENGTH", squash))
    width = graph.math("INVERSE_SQRT", height)
    along = graph.scaled(normal, graph.math("SUBTRACT", height, width))
    columns = []
    for axis, part in enumerate(graph.separated(normal)):
        across = graph.combined(*(width if each == axis else 0 for each in range(3)))
        column = graph.vector("MULTIPLY_ADD", along, part, across)
        columns.append(graph.scaled(column, radius))
    entries = {
        4 * column + row: entry
        for column, vector in enumerate([*columns, graph.position()])
        for row, entry in enumerate(graph.separated(vector))
    }
    return graph.add("FunctionNodeCombineMatrix", entries)
