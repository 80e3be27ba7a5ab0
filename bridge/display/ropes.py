"""The Geometry Nodes that draw a rope, from its object's origin to its other end."""

from typing import Any

import bpy

from ..data.objects import Object
from .nodes import modifier_graph

_LENGTH, _END, _LONGEST = "Length", "Other End", "Longest"
_SEGMENTS = 32


def draw_rope(rope: Object) -> None:
    """Pass a rope's settings to its nodes. An empty curve with no modifier is first given nodes."""
    found = (each for each in rope.modifiers if each.type == "NODES" and each.node_group)
    if not (modifier := next((each for each in found if _END in each.node_group.nodes), None)):
        if rope.modifiers or rope.type != "CURVE" or rope.data.splines:
            return
        modifier = rope.modifiers.new("Flotsam Rope", "NODES")
        modifier.node_group = _new_tree(rope.flotsam.rope.length / 150)
    if modifier.node_group.users > 1:
        modifier.node_group = modifier.node_group.copy()
    nodes = modifier.node_group.nodes
    settings = rope.flotsam.rope
    nodes[_END].inputs[0].default_value = settings.end
    # A rope that is longer than it can stretch has broken.
    can_break = settings.breaking_force and settings.kind == "ROPE"
    for name, value in {_LENGTH: settings.length, _LONGEST: 1.05 if can_break else 1e9}.items():
        if name in nodes:
            nodes[name].outputs[0].default_value = value


def _new_tree(radius: float) -> Any:
    tree: Any = bpy.data.node_groups.new("Flotsam Rope", "GeometryNodeTree")
    graph = modifier_graph(tree)
    length, longest = graph.labelled(_LENGTH), graph.labelled(_LONGEST)
    end = graph.node("GeometryNodeObjectInfo", name=_END, label=_END).outputs["Location"]
    own = graph.node("GeometryNodeObjectInfo", {0: graph.add("GeometryNodeSelfObject")}).outputs
    span = graph.vector("DISTANCE", own["Location"], end)
    line = graph.add("GeometryNodeCurvePrimitiveLine", {"Start": own["Location"], "End": end})
    line = graph.add("GeometryNodeResampleCurve", {0: line, "Count": _SEGMENTS + 1})
    # A parabola that sags by s is about √(span² + 16s²/3) long.
    spare = graph.math("SUBTRACT", graph.math("POWER", length, 2), graph.math("POWER", span, 2))
    along = graph.add("GeometryNodeSplineParameter")
    arch = graph.math("MULTIPLY", along, graph.math("SUBTRACT", along, 1))
    sag = graph.math("MULTIPLY", arch, graph.math("SQRT", graph.math("MULTIPLY", spare, 3)))
    line = graph.moved_to(line, None, graph.combined(0, 0, sag))
    ring = graph.add("GeometryNodeCurvePrimitiveCircle", {"Resolution": 8, "Radius": radius})
    tube = graph.add("GeometryNodeCurveToMesh", {0: line, 1: ring})
    into_own = graph.add("FunctionNodeInvertMatrix", {0: own["Transform"]})
    moved = graph.add("FunctionNodeTransformPoint", {0: graph.position(), 1: into_own})
    tube = graph.add("GeometryNodeSetMaterial", {0: graph.moved_to(tube, moved)})
    is_broken = graph.math("GREATER_THAN", span, graph.math("MULTIPLY", length, longest))
    shown = graph.add("GeometryNodeSwitch", {0: is_broken, 1: tube}, input_type="GEOMETRY")
    graph.node("NodeGroupOutput", {0: shown})
    graph.arrange()
    return tree
