"""The Geometry Nodes that play a bake. They need no Python, so they render without the add-on."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .materials import shade
from .nodes import Graph, Socket

_LAST_FRAME, _BY_STEP, _SHARE, _FULL_PATH = (
    "Last Frame",
    "Color by Step",
    "Viewport Share",
    "Full Path",
)
_SHARP = math.radians(65)  # Where the surface meets a wall.


@dataclass(frozen=True)
class Source:
    """Where a bake is, and how its metres and seconds become Blender's."""

    folders: tuple[str, str]  # as the cache folder names it, and where it was written
    layers: dict[str, str]
    first_frame: int
    units_per_metre: float
    time_scale: float
    spacing: float
    fast: float  # m/s, drawn white
    depth: float  # m, that light typically crosses


def build_surface_player(tree: Any, source: Source, _material: Any) -> None:
    graph = _cleared(tree)
    mesh = _read_frame(graph, source, source.layers["surface"])
    mesh = graph.add("GeometryNodeSetShadeSmooth", {0: mesh})
    is_gentle = graph.math("LESS_THAN", graph.add("GeometryNodeInputMeshEdgeAngle"), _SHARP)
    mesh = graph.add("GeometryNodeSetShadeSmooth", {0: mesh, 2: is_gentle}, domain="EDGE")
    _finish(graph, _with_own_materials(graph, mesh))


def build_particle_player(tree: Any, source: Source, material: Any) -> None:
    graph = _cleared(tree)
    mesh = _read_frame(graph, source, "particles")
    radius = 0.5 * source.spacing * source.units_per_metre
    points, step = _points(graph, mesh, radius, _named(graph, "particle")), _named(graph, "step")
    steps = graph.node("GeometryNodeAttributeStatistic", {"Geometry": points, "Attribute": step})
    shares: dict[str | int, Any] = {
        0: _value(graph, _BY_STEP),
        1: graph.math("DIVIDE", _named(graph, "speed"), source.fast),
        2: graph.math("POWER", graph.math("DIVIDE", steps.outputs["Min"], step), 1.5),
    }
    color = shade(graph, graph.add("GeometryNodeSwitch", shares, input_type="FLOAT"))
    _finish(graph, _painted(graph, _stored(graph, points, "color", "FLOAT_COLOR", color), material))


def build_whitewater_player(tree: Any, source: Source, material: Any) -> None:
    graph = _cleared(tree)
    mesh, size = _read_frame(graph, source, source.layers["whitewater"]), _named(graph, "size")
    fading = graph.math("MINIMUM", graph.math("MULTIPLY", _named(graph, "life"), 4), 1)
    radius = graph.math("MULTIPLY", graph.math("MULTIPLY", size, source.units_per_metre), fading)
    points = _points(graph, mesh, radius, graph.math("MULTIPLY", size, 1e7 / source.spacing))
    _finish(graph, _painted(graph, points, material))


def build_silent_player(tree: Any) -> None:
    _cleared(tree).node("NodeGroupOutput")


BUILDERS: dict[str, Callable[[Any, Source, Any], None]] = {
    "surface": build_surface_player,
    "particles": build_particle_player,
    "whitewater": build_whitewater_player,
}


def set_last_frame(tree: Any, frame: int) -> None:
    _set_value(tree, _LAST_FRAME, frame)


def set_options(tree: Any, by_step: bool, viewport_share: float, full_path: str) -> None:
    _set_value(tree, _BY_STEP, by_step)
    _set_value(tree, _SHARE, viewport_share)
    if node := tree.nodes.get(_FULL_PATH):
        node.inputs["folder"].default_value = full_path


def _value(graph: Graph, name: str) -> Socket:
    return graph.add("ShaderNodeValue", name=name, label=name)


def _set_value(tree: Any, name: str, value: float) -> None:
    if node := tree.nodes.get(name):
        node.outputs[0].default_value = value


def _cleared(tree: Any) -> Graph:
    tree.nodes.clear()
    for way in () if tree.interface.items_tree else ("OUTPUT", "INPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    tree.is_modifier = True
    return Graph(tree)


def _read_frame(graph: Graph, source: Source, layer: str) -> Socket:
    """The nearest baked frame, with `speed` in m/s and the `velocity` that Cycles blurs by."""
    now = graph.math("ROUND", graph.node("GeometryNodeInputSceneTime").outputs["Frame"])
    limits: dict[str | int, Any] = {"Min": source.first_frame, "Max": _value(graph, _LAST_FRAME)}
    frame = graph.add("ShaderNodeClamp", {"Value": now, **limits})
    named, written = (
        _import(graph, name, folder, layer, frame)
        for name, folder in zip(("Path", _FULL_PATH), source.folders, strict=True)
    )
    # The first path follows a project that is moved, and the second one that is saved elsewhere.
    found = graph.add("GeometryNodeAttributeDomainSize", {0: named})
    mesh = graph.add("GeometryNodeSwitch", {0: found, 1: written, 2: named}, input_type="GEOMETRY")
    mesh = graph.add("GeometryNodeTransform", {0: mesh, "Scale": (source.units_per_metre,) * 3})
    velocity = graph.add(
        "ShaderNodeCombineXYZ", {k: _named(graph, f"v{x}") for k, x in enumerate("xyz")}
    )
    keyed = _named(graph, "time_scale")
    scale = graph.add(
        "GeometryNodeSwitch", {0: keyed, 1: source.time_scale, 2: keyed}, input_type="FLOAT"
    )
    factor = graph.math("MULTIPLY", scale, source.units_per_metre)
    shown = graph.add("ShaderNodeVectorMath", {0: velocity, "Scale": factor}, operation="SCALE")
    speed = graph.add("ShaderNodeVectorMath", {0: velocity}, operation="LENGTH")
    mesh = _stored(graph, mesh, "speed", "FLOAT", speed)
    return _stored(graph, mesh, "velocity", "FLOAT_VECTOR", shown)


def _import(graph: Graph, name: str, folder: str, layer: str, frame: Socket) -> Socket:
    pattern = "{folder}/" + layer + "/{frame}.ply"
    path = graph.node("FunctionNodeFormatString", {"Format": pattern}, name=name, label=name)
    for kind, item, value in (("STRING", "folder", folder), ("INT", "frame", frame)):
        path.format_items.new(kind, item)
        graph.feed(path.inputs[item], value)
    return graph.add("GeometryNodeImportPLY", {"Path": path.outputs[0]})


def _points(graph: Graph, mesh: Socket, radius: Socket, identity: Socket) -> Socket:
    """The viewport draws a share of them, and the same ones on every frame."""
    chance = graph.add("FunctionNodeRandomValue", {"ID": identity})
    in_viewport = graph.add("GeometryNodeIsViewport")
    share = graph.add(
        "GeometryNodeSwitch", {0: in_viewport, 1: 1, 2: _value(graph, _SHARE)}, input_type="FLOAT"
    )
    is_drawn = graph.math("SUBTRACT", 1, graph.math("GREATER_THAN", chance, share))
    return graph.add(
        "GeometryNodeMeshToPoints", {"Mesh": mesh, "Selection": is_drawn, "Radius": radius}
    )


def _named(graph: Graph, name: str) -> Socket:
    return graph.add("GeometryNodeInputNamedAttribute", {"Name": name})


def _stored(graph: Graph, geometry: Socket, name: str, kind: str, value: Socket) -> Socket:
    inputs: dict[str | int, Any] = {0: geometry, "Name": name, "Value": value}
    return graph.add("GeometryNodeStoreNamedAttribute", inputs, data_type=kind)


def _with_own_materials(graph: Graph, mesh: Socket) -> Socket:
    """Only geometry carries material slots, so the object's one vertex is joined and dropped."""
    join = graph.node("GeometryNodeJoinGeometry", {0: mesh})
    graph.feed(join.inputs[0], _stored(graph, graph.add("NodeGroupInput"), "speed", "FLOAT", -1))
    is_own = graph.math("LESS_THAN", _named(graph, "speed"), 0)
    mesh = graph.add("GeometryNodeDeleteGeometry", {0: join.outputs[0], "Selection": is_own})
    return graph.add("GeometryNodeSetMaterialIndex", {0: mesh})


def _painted(graph: Graph, points: Socket, material: Any) -> Socket:
    return graph.add("GeometryNodeSetMaterial", {0: points, "Material": material})


def _finish(graph: Graph, geometry: Socket) -> None:
    graph.node("NodeGroupOutput", {0: geometry})
    graph.arrange()
