"""The Geometry Nodes that play a bake. They need no Python, so they render without the add-on."""

from dataclasses import dataclass
from typing import Any

from .materials import shade
from .nodes import Graph, Socket

_LAST_FRAME, _BY_STEP = "Last Frame", "Color by Step"


@dataclass(frozen=True)
class Source:
    """Where a bake is, and how its metres and seconds become Blender's."""

    folders: tuple[str, str]  # as the cache folder names it, and where it was written
    first_frame: int
    units_per_metre: float
    time_scale: float
    spacing: float
    fast: float  # m/s, drawn white


def build_surface_player(tree: Any, source: Source, material: Any) -> None:
    graph = _cleared(tree)
    mesh, _ = _read_frame(graph, source, "surface")
    _finish(graph, graph.add("GeometryNodeSetShadeSmooth", {0: mesh}), material)


def build_particle_player(tree: Any, source: Source, material: Any) -> None:
    graph = _cleared(tree)
    mesh, velocity = _read_frame(graph, source, "particles")
    radius = 0.5 * source.spacing * source.units_per_metre
    points = graph.add("GeometryNodeMeshToPoints", {"Mesh": mesh, "Radius": radius})
    speed = graph.add("ShaderNodeVectorMath", {0: velocity}, operation="LENGTH")
    points = _stored(graph, points, "speed", "FLOAT", speed)
    step = graph.add("GeometryNodeInputNamedAttribute", {"Name": "step"})
    steps = graph.node("GeometryNodeAttributeStatistic", {"Geometry": points, "Attribute": step})
    shares: dict[str | int, Any] = {
        0: graph.add("ShaderNodeValue", name=_BY_STEP, label=_BY_STEP),
        1: graph.math("DIVIDE", speed, source.fast),
        2: graph.math("POWER", graph.math("DIVIDE", steps.outputs["Min"], step), 1.5),
    }
    color = shade(graph, graph.add("GeometryNodeSwitch", shares, input_type="FLOAT"))
    _finish(graph, _stored(graph, points, "color", "FLOAT_COLOR", color), material)


def set_last_frame(tree: Any, frame: int) -> None:
    _set_value(tree, _LAST_FRAME, frame)


def set_color_by_step(tree: Any, by_step: bool) -> None:
    _set_value(tree, _BY_STEP, by_step)


def _set_value(tree: Any, name: str, value: float) -> None:
    if node := tree.nodes.get(name):
        node.outputs[0].default_value = value


def _cleared(tree: Any) -> Graph:
    tree.nodes.clear()
    if not tree.interface.items_tree:
        tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    tree.is_modifier = True
    return Graph(tree)


def _read_frame(graph: Graph, source: Source, kind: str) -> tuple[Socket, Socket]:
    """The nearest baked frame's mesh, with the `velocity` that Cycles blurs by; and it in m/s."""
    now = graph.math("ROUND", graph.node("GeometryNodeInputSceneTime").outputs["Frame"])
    last = graph.add("ShaderNodeValue", name=_LAST_FRAME, label=_LAST_FRAME)
    frame = graph.add("ShaderNodeClamp", {"Value": now, "Min": source.first_frame, "Max": last})
    named, written = (_import(graph, f"{folder}/{kind}", frame) for folder in source.folders)
    # The first path follows a project that is moved, and the second one that is saved elsewhere.
    found = graph.add("GeometryNodeAttributeDomainSize", {0: named})
    mesh = graph.add("GeometryNodeSwitch", {0: found, 1: written, 2: named}, input_type="GEOMETRY")
    mesh = graph.add("GeometryNodeTransform", {0: mesh, "Scale": (source.units_per_metre,) * 3})
    axes = [graph.add("GeometryNodeInputNamedAttribute", {"Name": f"v{axis}"}) for axis in "xyz"]
    velocity = graph.add("ShaderNodeCombineXYZ", dict(enumerate(axes)))
    factor = source.units_per_metre * source.time_scale
    shown = graph.add("ShaderNodeVectorMath", {0: velocity, "Scale": factor}, operation="SCALE")
    return _stored(graph, mesh, "velocity", "FLOAT_VECTOR", shown), velocity


def _import(graph: Graph, folder: str, frame: Socket) -> Socket:
    path = graph.node("FunctionNodeFormatString", {"Format": "{folder}/{frame}.ply"})
    for kind, name, value in (("STRING", "folder", folder), ("INT", "frame", frame)):
        path.format_items.new(kind, name)
        graph.feed(path.inputs[name], value)
    return graph.add("GeometryNodeImportPLY", {"Path": path.outputs[0]})


def _stored(graph: Graph, geometry: Socket, name: str, kind: str, value: Socket) -> Socket:
    inputs: dict[str | int, Any] = {0: geometry, "Name": name, "Value": value}
    return graph.add("GeometryNodeStoreNamedAttribute", inputs, data_type=kind)


def _finish(graph: Graph, geometry: Socket, material: Any) -> None:
    painted = graph.add("GeometryNodeSetMaterial", {0: geometry, "Material": material})
    graph.node("NodeGroupOutput", {0: painted})
    graph.arrange()
