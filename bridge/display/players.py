"""The Geometry Nodes that play a bake. They need no Python, so they render without the add-on."""

import math
from dataclasses import dataclass
from typing import Any

import bpy

from ...solver.model.checks import MOST_SEPARATE_LIQUIDS
from .authorship import discarded, is_edited_tree
from .materials import shade
from .nodes import Graph, Socket, Varying, modifier_graph
from .slots import Shown

_LAST_FRAME, _BY_STEP, _SHARE = "Last Frame", "Color by Step", "Viewport Share"
_BY_LIQUID = "Color by Liquid"
_PATH, _FULL_PATH, _REST = "Path", "Full Path", "Object's Material"
WHITEWATER_KINDS = ("spray", "foam", "bubble")  # In the order of their numbers.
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
    liquids: tuple[Shown, ...] = ()  # one for each material slot, if the frames have colours
    has_rest_positions: bool = False


def point_at(tree: Any, kind: str, source: Source, material: Any) -> None:
    """Build a player, or give one that is there the values of this source, and keep its edits."""
    if not is_player(tree) or _is_as_made(tree, kind, True):
        _build(tree, kind, source, material)
        return
    with discarded(_new_tree()) as new:
        for (name, identifier), value in _build(new, kind, source, material).varying.items():
            for socket in tree.nodes[name].inputs if name in tree.nodes else ():
                if socket.identifier == identifier:
                    socket.default_value = value


def is_player(tree: Any) -> bool:
    return _FULL_PATH in tree.nodes


def is_edited(tree: Any, kind: str) -> bool:
    return is_player(tree) and not any(_is_as_made(tree, kind, first) for first in (False, True))


def _is_as_made(tree: Any, kind: str, is_first_release: bool) -> bool:
    source = Source(("", ""), {kind: kind}, 1, 1.0, 1.0, 1.0, 1.0, 1.0)
    with discarded(_new_tree()) as new:
        graph = _build(new, kind, source, None, is_first_release)
        return not is_edited_tree(tree, new, graph.varying)


def silence(tree: Any) -> None:
    """An empty path reads nothing, where a missing file would be an error."""
    for name in (_PATH, _FULL_PATH):
        if node := tree.nodes.get(name):
            node.inputs["Format"].default_value = node.inputs["folder"].default_value = ""


def set_last_frame(tree: Any, frame: int) -> None:
    _set_value(tree, _LAST_FRAME, frame)


def set_options(tree: Any, particle_color: str, viewport_share: float, full_path: str) -> None:
    _set_value(tree, _BY_STEP, particle_color == "STEP")
    _set_value(tree, _BY_LIQUID, particle_color == "LIQUID")
    _set_value(tree, _SHARE, viewport_share)
    if node := tree.nodes.get(_FULL_PATH):
        node.inputs["folder"].default_value = full_path


def set_iors(tree: Any, iors: list[float]) -> None:
    """Each liquid's refractive index."""
    for number, ior in enumerate(iors):
        _set_value(tree, f"IOR {number + 1}", ior)


def set_whitewater(tree: Any, sizes: list[float], materials: list[Any], rest: Any) -> bool:
    """By the WHITEWATER_KINDS. One with no material has the `rest`'s. Says if any has its own."""
    painted = {_REST: rest}
    for name, size, material in zip(WHITEWATER_KINDS, sizes, materials, strict=True):
        _set_value(tree, f"{name.title()} Size", size)
        _set_value(tree, f"{name.title()} Apart", bool(material))
        painted[f"{name.title()} Material"] = material
    for name in painted.keys() & tree.nodes.keys():
        tree.nodes[name].inputs["Material"].default_value = painted[name]
    return _REST in tree.nodes and any(materials)


def _new_tree() -> Any:
    return bpy.data.node_groups.new("Player", "GeometryNodeTree")


def _build(
    tree: Any, kind: str, source: Source, material: Any, is_first_release: bool = False
) -> Graph:
    tree.nodes.clear()
    graph = modifier_graph(tree)
    builders = {"surface": _surface, "particles": _particles, "whitewater": _whitewater}
    graph.node("NodeGroupOutput", {0: builders[kind](graph, source, material, is_first_release)})
    graph.arrange()
    return graph


def _surface(graph: Graph, source: Source, _material: Any, is_first_release: bool) -> Socket:
    mesh = _read_frame(graph, source, source.layers["surface"])
    mesh = graph.add("GeometryNodeSetShadeSmooth", {0: mesh})
    is_gentle = graph.math("LESS_THAN", graph.add("GeometryNodeInputMeshEdgeAngle"), _SHARP)
    mesh = graph.add("GeometryNodeSetShadeSmooth", {0: mesh, 2: is_gentle}, domain="EDGE")
    if is_first_release:
        return graph.add("GeometryNodeSetMaterialIndex", {0: _with_own_materials(graph, mesh)})
    for name, stored in (("liquid_color", "color"), ("depth_color", "depth_color")):
        mesh = _stored_if(graph, bool(source.liquids), mesh, name, _color(graph, stored))
    mesh = _stored_if(graph, len(source.liquids) > 1, mesh, "outer_ior", _outer_ior(graph))
    mesh = _with_own_materials(graph, _with_rest_position(graph, source, mesh))
    return graph.add("GeometryNodeSetMaterialIndex", {0: mesh, 2: _named(graph, "liquid")})


def _outer_ior(graph: Graph) -> Socket:
    """Where two liquids meet, a ray crosses a face of each. One of them does all the bending."""
    iors = [_value(graph, f"IOR {number + 1}") for number in range(MOST_SEPARATE_LIQUIDS)]
    own = _picked(graph, _named(graph, "liquid"), iors)
    greater = graph.math("MAXIMUM", own, _picked(graph, _named(graph, "neighbor"), [1, *iors]))
    choices = {0: _named(graph, "neighbor"), 1: 1, 2: greater}
    return graph.add("GeometryNodeSwitch", choices, input_type="FLOAT")


def _picked(graph: Graph, index: Socket, values: list[Any]) -> Socket:
    switch = graph.node("GeometryNodeIndexSwitch", {0: index}, data_type="FLOAT")
    for number, value in enumerate(values):
        if number == len(switch.index_switch_items):
            switch.index_switch_items.new()
        graph.feed(switch.inputs[number + 1], value)
    return switch.outputs[0]


def _color(graph: Graph, name: str) -> Socket:
    parts = {k: _named(graph, f"{name}_{x}") for k, x in enumerate("rgb")}
    return graph.add("FunctionNodeCombineColor", parts)


def _with_rest_position(graph: Graph, source: Source, mesh: Socket) -> Socket:
    parts = {k: _named(graph, f"rest_{x}") for k, x in enumerate("xyz")}
    metres = {0: graph.add("ShaderNodeCombineXYZ", parts), "Scale": Varying(source.units_per_metre)}
    place = graph.add("ShaderNodeVectorMath", metres, operation="SCALE")
    return _stored_if(graph, source.has_rest_positions, mesh, "rest_position", place)


def _stored_if(graph: Graph, is_there: bool, mesh: Socket, name: str, value: Socket) -> Socket:
    kind = {"RGBA": "FLOAT_COLOR", "VECTOR": "FLOAT_VECTOR", "VALUE": "FLOAT"}[value.type]
    choices = {0: Varying(is_there), 1: mesh, 2: _stored(graph, mesh, name, kind, value)}
    return graph.add("GeometryNodeSwitch", choices, input_type="GEOMETRY")


def _particles(graph: Graph, source: Source, material: Any, is_first_release: bool) -> Socket:
    mesh = _read_frame(graph, source, "particles")
    radius = Varying(0.5 * source.spacing * source.units_per_metre)
    points, step = _points(graph, mesh, radius, _named(graph, "particle")), _named(graph, "step")
    steps = graph.node("GeometryNodeAttributeStatistic", {"Geometry": points, "Attribute": step})
    shares = {
        0: _value(graph, _BY_STEP),
        1: graph.math("DIVIDE", _named(graph, "speed"), Varying(source.fast)),
        2: graph.math("POWER", graph.math("DIVIDE", steps.outputs["Min"], step), 1.5),
    }
    color = shade(graph, graph.add("GeometryNodeSwitch", shares, input_type="FLOAT"))
    if not is_first_release:
        is_own = graph.math("MULTIPLY", _value(graph, _BY_LIQUID), Varying(len(source.liquids)))
        own = _color(graph, "color")
        color = graph.add("GeometryNodeSwitch", {0: is_own, 1: color, 2: own}, input_type="RGBA")
        points = _stored_if(graph, bool(source.liquids), points, "liquid_color", own)
        # Cycles takes the name "color" for a volume's, and finds nothing.
        points = _stored(graph, points, "shown_color", "FLOAT_COLOR", color)
        points = _with_rest_position(graph, source, points)
    return _painted(graph, _stored(graph, points, "color", "FLOAT_COLOR", color), material)


def _whitewater(graph: Graph, source: Source, material: Any, is_first_release: bool) -> Socket:
    mesh, size = _read_frame(graph, source, source.layers["whitewater"]), _named(graph, "size")
    fading = graph.math("MINIMUM", graph.math("MULTIPLY", _named(graph, "life"), 4), 1)
    full = graph.math("MULTIPLY", size, Varying(source.units_per_metre))
    radius = graph.math("MULTIPLY", full, fading)
    identity = graph.math("MULTIPLY", size, Varying(1e7 / source.spacing))
    if is_first_release:
        return _painted(graph, _points(graph, mesh, radius, identity), material)
    sizes = [_value(graph, f"{name.title()} Size") for name in WHITEWATER_KINDS]
    radius = graph.math("MULTIPLY", radius, _picked(graph, _named(graph, "kind"), sizes))
    return _by_kind(graph, _points(graph, mesh, radius, identity), material)


def _by_kind(graph: Graph, points: Socket, material: Any) -> Socket:
    """A point cloud has one material, so a kind with its own becomes an instance."""
    join = graph.node("GeometryNodeJoinGeometry")
    for number, name in enumerate(map(str.title, WHITEWATER_KINDS)):
        is_kind = graph.math("COMPARE", _named(graph, "kind"), number, 0.5)
        own, rest = graph.node("GeometryNodeSeparateGeometry", {0: points, 1: is_kind}).outputs
        painted = _painted(graph, own, None, f"{name} Material")
        is_apart = _value(graph, f"{name} Apart")
        instance = graph.add("GeometryNodeGeometryToInstance", {0: painted})
        chosen = graph.add("GeometryNodeSwitch", {0: is_apart, 2: instance}, input_type="GEOMETRY")
        graph.feed(join.inputs[0], chosen)
        either = {0: is_apart, 1: points, 2: rest}
        points = graph.add("GeometryNodeSwitch", either, input_type="GEOMETRY")
    graph.feed(join.inputs[0], _painted(graph, points, material, _REST))
    return join.outputs[0]


def _value(graph: Graph, name: str) -> Socket:
    return graph.add("ShaderNodeValue", name=name, label=name)


def _set_value(tree: Any, name: str, value: float) -> None:
    if node := tree.nodes.get(name):
        node.outputs[0].default_value = value


def _read_frame(graph: Graph, source: Source, layer: str) -> Socket:
    """The nearest baked frame, with `speed` in m/s and the `velocity` that Cycles blurs by."""
    now = graph.math("ROUND", graph.node("GeometryNodeInputSceneTime").outputs["Frame"])
    limits = {
        "Min": Varying(source.first_frame),
        "Max": _value(graph, _LAST_FRAME),
    }
    frame = graph.add("ShaderNodeClamp", {"Value": now, **limits})
    named, written = (
        _import(graph, name, folder, layer, frame)
        for name, folder in zip((_PATH, _FULL_PATH), source.folders, strict=True)
    )
    # The first path follows a project that is moved, and the second one that is saved elsewhere.
    found = graph.add("GeometryNodeAttributeDomainSize", {0: named})
    mesh = graph.add("GeometryNodeSwitch", {0: found, 1: written, 2: named}, input_type="GEOMETRY")
    mesh = graph.add(
        "GeometryNodeTransform", {0: mesh, "Scale": Varying((source.units_per_metre,) * 3)}
    )
    velocity = graph.add(
        "ShaderNodeCombineXYZ", {k: _named(graph, f"v{x}") for k, x in enumerate("xyz")}
    )
    keyed = _named(graph, "time_scale")
    scale = graph.add(
        "GeometryNodeSwitch",
        {0: keyed, 1: Varying(source.time_scale), 2: keyed},
        input_type="FLOAT",
    )
    factor = graph.math("MULTIPLY", scale, Varying(source.units_per_metre))
    shown = graph.add("ShaderNodeVectorMath", {0: velocity, "Scale": factor}, operation="SCALE")
    speed = graph.add("ShaderNodeVectorMath", {0: velocity}, operation="LENGTH")
    mesh = _stored(graph, mesh, "speed", "FLOAT", speed)
    return _stored(graph, mesh, "velocity", "FLOAT_VECTOR", shown)


def _import(graph: Graph, name: str, folder: str, layer: str, frame: Socket) -> Socket:
    pattern = "{folder}/" + layer + "/{frame}.ply"
    path = graph.node(
        "FunctionNodeFormatString", {"Format": Varying(pattern)}, name=name, label=name
    )
    for kind, item, value in (("STRING", "folder", Varying(folder)), ("INT", "frame", frame)):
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
    inputs = {0: geometry, "Name": name, "Value": value}
    return graph.add("GeometryNodeStoreNamedAttribute", inputs, data_type=kind)


def _with_own_materials(graph: Graph, mesh: Socket) -> Socket:
    """Only geometry carries material slots, so the object's one vertex is joined and dropped."""
    join = graph.node("GeometryNodeJoinGeometry", {0: mesh})
    graph.feed(join.inputs[0], _stored(graph, graph.add("NodeGroupInput"), "speed", "FLOAT", -1))
    is_own = graph.math("LESS_THAN", _named(graph, "speed"), 0)
    return graph.add("GeometryNodeDeleteGeometry", {0: join.outputs[0], "Selection": is_own})


def _painted(graph: Graph, points: Socket, material: Any, name: str = "") -> Socket:
    named = {"name": name, "label": name} if name else {}
    return graph.add("GeometryNodeSetMaterial", {0: points, "Material": Varying(material)}, **named)
