"""The nodes that turn the loose vertices of a surface's drops into meshes."""

import math

from ...bake.formats.drops import BALLS, CORNER_RADII, SORTING_AXIS
from .nodes import Graph, Socket, Varying

_GOLDEN = (1 + math.sqrt(5)) / 2
# Blender's icosahedron stands on a corner. This turn about y stands it on an edge, as in `BALLS`.
_TURN = (0, -math.atan(1 / _GOLDEN), math.pi / 2)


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
    shapes: list[Socket] = []
    for roundness in range(len(BALLS)):
        ball = graph.add("GeometryNodeMeshIcoSphere", {"Subdivisions": roundness + 1})
        ball = graph.add("GeometryNodeTransform", {0: ball, "Rotation": _TURN})
        shapes.append(_on_midpoints(graph, ball, shapes[-1]) if shapes else _exact(graph, ball))
    for ball, radius in reversed([*zip(shapes, CORNER_RADII, strict=True)]):
        height = graph.vector("DOT_PRODUCT", graph.position(), SORTING_AXIS)
        ordered = graph.add("GeometryNodeSortElements", {0: ball, "Sort Weight": height})
        scaled = graph.moved_to(ordered, graph.scaled(graph.position(), radius))
        graph.fill(balls, {0: scaled})  # The last link gives the first instance.
    return balls.outputs[0]


def _exact(graph: Graph, icosahedron: Socket) -> Socket:
    """Put the corners where `BALLS` has them. Blender's are right to only five digits.

    Each has the coordinates 0, ±a and ±φa, for the golden ratio φ.
    """
    short = 1 / math.hypot(1, _GOLDEN)
    sizes = []
    for each in graph.separated(graph.vector("ABSOLUTE", graph.position())):
        index = graph.math("ROUND", graph.math("DIVIDE", each, _GOLDEN * short / 2))
        sizes.append(graph.picked(index, [0, short, _GOLDEN * short]))
    signs = graph.vector("DIVIDE", graph.position(), graph.vector("ABSOLUTE", graph.position()))
    return graph.moved_to(icosahedron, graph.vector("MULTIPLY", graph.combined(*sizes), signs))


def _on_midpoints(graph: Graph, ball: Socket, coarser: Socket) -> Socket:
    """Move a ball's corners over those of a coarser one and over its edges' midpoints."""
    places = graph.node("GeometryNodeJoinGeometry")
    for mode in ("VERTICES", "EDGES"):
        graph.fill(places, {0: graph.add("GeometryNodeMeshToPoints", {0: coarser}, mode=mode)})
    nearest = graph.node("GeometryNodeProximity", {0: places.outputs[0]}, target_element="POINTS")
    return graph.moved_to(ball, graph.vector("NORMALIZE", nearest.outputs["Position"]))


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
