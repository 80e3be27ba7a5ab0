"""The Geometry Nodes that play a bake. They need no Python, so they render without the add-on."""

import math
from typing import Any

import bpy

from ...solver.model.checks import MOST_SEPARATE_LIQUIDS
from .authorship import discarded, is_edited_tree
from .frames import FULL_PATH, LAST_FRAME, PATH, Sea, Source, labelled, named, read_frame, stored
from .nodes import Graph, Socket, Varying, modifier_graph
from .sea_clock import drive_drift
from .seam import ocean_with_hole, patch_on_ocean, points_on_ocean
from .shading.materials import shade

_BY_STEP, _BY_LIQUID, _SHARE = "Color by Step", "Color by Liquid", "Viewport Share"
_REST = "Object's Material"
WHITEWATER_KINDS = ("spray", "foam", "bubble")  # In the order of their numbers.
_SEA, _ON_OCEAN = "Sea", {"surface": patch_on_ocean, "whitewater": points_on_ocean}
_SHARP = math.radians(65)  # Where the surface meets a wall.


def point_at(tree: Any, kind: str, source: Source, material: Any) -> None:
    """Build a player, or give one that is there the values of this source, and keep its edits."""
    is_other = bool(source.sea) != any(node.name.startswith(_SEA) for node in tree.nodes)
    is_other = is_other and kind in _ON_OCEAN and not is_edited(tree, kind)
    if not is_player(tree) or is_other or (kind != "hole" and _is_as_made(tree, kind, True)):
        _build(tree, kind, source, material)
    else:
        _set_varying(tree, kind, source, material)
    drive_drift(tree, source)


def _set_varying(tree: Any, kind: str, source: Source, material: Any) -> None:
    with discarded(_new_tree()) as new:
        for (name, identifier), value in _build(new, kind, source, material).varying.items():
            for socket in tree.nodes[name].inputs if name in tree.nodes else ():
                if socket.identifier == identifier:
                    socket.default_value = value


def is_player(tree: Any) -> bool:
    return FULL_PATH in tree.nodes


def is_edited(tree: Any, kind: str) -> bool:
    variants = ((False, None), (True, None), (False, Sea()))
    return is_player(tree) and not any(_is_as_made(tree, kind, *each) for each in variants)


def _is_as_made(tree: Any, kind: str, is_first_release: bool, sea: Sea | None = None) -> bool:
    source = Source(
        ("", ""), {kind: kind, "surface": "surface"}, 1, 1.0, 1.0, 1.0, 1.0, 1.0, sea=sea
    )
    with discarded(_new_tree()) as new:
        graph = _build(new, kind, source, None, is_first_release)
        return not is_edited_tree(tree, new, graph.varying)


def silence(tree: Any) -> None:
    """An empty path reads nothing, where a missing file would be an error."""
    for node in (*_called(tree, PATH), *_called(tree, FULL_PATH)):
        node.inputs["Format"].default_value = node.inputs["folder"].default_value = ""


def set_last_frame(tree: Any, frame: int) -> None:
    _set_value(tree, LAST_FRAME, frame)


def set_options(tree: Any, particle_color: str, viewport_share: float, full_path: str) -> None:
    _set_value(tree, _BY_STEP, particle_color == "STEP")
    _set_value(tree, _BY_LIQUID, particle_color == "LIQUID")
    _set_value(tree, _SHARE, viewport_share)
    for node in _called(tree, FULL_PATH):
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
    builders = {
        "surface": _surface,
        "particles": _particles,
        "whitewater": _whitewater,
        "hole": _hole,
    }
    graph.node("NodeGroupOutput", {0: builders[kind](graph, source, material, is_first_release)})
    graph.arrange()
    return graph


def _surface(graph: Graph, source: Source, _material: Any, is_first_release: bool) -> Socket:
    mesh = read_frame(graph, source, source.layers["surface"])
    mesh = graph.add("GeometryNodeSetShadeSmooth", {0: mesh})
    is_gentle = graph.math("LESS_THAN", graph.add("GeometryNodeInputMeshEdgeAngle"), _SHARP)
    mesh = graph.add("GeometryNodeSetShadeSmooth", {0: mesh, 2: is_gentle}, domain="EDGE")
    if is_first_release:
        return graph.add("GeometryNodeSetMaterialIndex", {0: _with_own_materials(graph, mesh)})
    for name, read in (("liquid_color", "color"), ("depth_color", "depth_color")):
        mesh = _stored_if(graph, bool(source.liquids), mesh, name, _color(graph, read))
    mesh = _stored_if(graph, len(source.liquids) > 1, mesh, "outer_ior", _outer_ior(graph))
    mesh = _with_own_materials(graph, _with_rest_position(graph, source, mesh))
    mesh = graph.add("GeometryNodeSetMaterialIndex", {0: mesh, 2: named(graph, "liquid")})
    return _at_sea(graph, source, "surface", mesh)


def _hole(graph: Graph, source: Source, material: Any, _is_first_release: bool) -> Socket:
    return ocean_with_hole(graph, source, material)


def _at_sea(graph: Graph, source: Source, kind: str, geometry: Socket) -> Socket:
    """These nodes are named apart, so that the others have the same names with and without them."""
    if not source.sea:
        return geometry
    with graph.numbered(_SEA):
        return _ON_OCEAN[kind](graph, source, geometry)


def _outer_ior(graph: Graph) -> Socket:
    """Where two liquids meet, a ray crosses a face of each. One of them does all the bending."""
    iors = [labelled(graph, f"IOR {number + 1}") for number in range(MOST_SEPARATE_LIQUIDS)]
    own = _picked(graph, named(graph, "liquid"), iors)
    greater = graph.math("MAXIMUM", own, _picked(graph, named(graph, "neighbor"), [1, *iors]))
    choices = {0: named(graph, "neighbor"), 1: 1, 2: greater}
    return graph.add("GeometryNodeSwitch", choices, input_type="FLOAT")


def _picked(graph: Graph, index: Socket, values: list[Any]) -> Socket:
    switch = graph.node("GeometryNodeIndexSwitch", {0: index}, data_type="FLOAT")
    for number, value in enumerate(values):
        if number == len(switch.index_switch_items):
            switch.index_switch_items.new()
        graph.feed(switch.inputs[number + 1], value)
    return switch.outputs[0]


def _color(graph: Graph, name: str) -> Socket:
    parts = {k: named(graph, f"{name}_{x}") for k, x in enumerate("rgb")}
    return graph.add("FunctionNodeCombineColor", parts)


def _with_rest_position(graph: Graph, source: Source, mesh: Socket) -> Socket:
    parts = {k: named(graph, f"rest_{x}") for k, x in enumerate("xyz")}
    metres = {0: graph.add("ShaderNodeCombineXYZ", parts), "Scale": Varying(source.units_per_metre)}
    place = graph.add("ShaderNodeVectorMath", metres, operation="SCALE")
    return _stored_if(graph, source.has_rest_positions, mesh, "rest_position", place)


def _stored_if(graph: Graph, is_there: bool, mesh: Socket, name: str, value: Socket) -> Socket:
    kind = {"RGBA": "FLOAT_COLOR", "VECTOR": "FLOAT_VECTOR", "VALUE": "FLOAT"}[value.type]
    choices = {0: Varying(is_there), 1: mesh, 2: stored(graph, mesh, name, kind, value)}
    return graph.add("GeometryNodeSwitch", choices, input_type="GEOMETRY")


def _particles(graph: Graph, source: Source, material: Any, is_first_release: bool) -> Socket:
    mesh = read_frame(graph, source, "particles")
    radius = Varying(0.5 * source.spacing * source.units_per_metre)
    points, step = _points(graph, mesh, radius, named(graph, "particle")), named(graph, "step")
    steps = graph.node("GeometryNodeAttributeStatistic", {"Geometry": points, "Attribute": step})
    shares = {
        0: labelled(graph, _BY_STEP),
        1: graph.math("DIVIDE", named(graph, "speed"), Varying(source.fast)),
        2: graph.math("POWER", graph.math("DIVIDE", steps.outputs["Min"], step), 1.5),
    }
    color = shade(graph, graph.add("GeometryNodeSwitch", shares, input_type="FLOAT"))
    if not is_first_release:
        is_own = graph.math("MULTIPLY", labelled(graph, _BY_LIQUID), Varying(len(source.liquids)))
        own = _color(graph, "color")
        color = graph.add("GeometryNodeSwitch", {0: is_own, 1: color, 2: own}, input_type="RGBA")
        points = _stored_if(graph, bool(source.liquids), points, "liquid_color", own)
        # Cycles takes the name "color" for a volume's, and finds nothing.
        points = stored(graph, points, "shown_color", "FLOAT_COLOR", color)
        points = _with_rest_position(graph, source, points)
    return _painted(graph, stored(graph, points, "color", "FLOAT_COLOR", color), material)


def _whitewater(graph: Graph, source: Source, material: Any, is_first_release: bool) -> Socket:
    mesh, size = read_frame(graph, source, source.layers["whitewater"]), named(graph, "size")
    fading = graph.math("MINIMUM", graph.math("MULTIPLY", named(graph, "life"), 4), 1)
    full = graph.math("MULTIPLY", size, Varying(source.units_per_metre))
    radius = graph.math("MULTIPLY", full, fading)
    identity = graph.math("MULTIPLY", size, Varying(1e7 / source.spacing))
    if is_first_release:
        return _painted(graph, _points(graph, mesh, radius, identity), material)
    sizes = [labelled(graph, f"{name.title()} Size") for name in WHITEWATER_KINDS]
    radius = graph.math("MULTIPLY", radius, _picked(graph, named(graph, "kind"), sizes))
    points = _at_sea(graph, source, "whitewater", _points(graph, mesh, radius, identity))
    return _by_kind(graph, points, material)


def _by_kind(graph: Graph, points: Socket, material: Any) -> Socket:
    """A point cloud has one material, so a kind with its own becomes an instance."""
    join = graph.node("GeometryNodeJoinGeometry")
    for number, name in enumerate(map(str.title, WHITEWATER_KINDS)):
        is_kind = graph.math("COMPARE", named(graph, "kind"), number, 0.5)
        own, rest = graph.node("GeometryNodeSeparateGeometry", {0: points, 1: is_kind}).outputs
        painted = _painted(graph, own, None, f"{name} Material")
        is_apart = labelled(graph, f"{name} Apart")
        instance = graph.add("GeometryNodeGeometryToInstance", {0: painted})
        chosen = graph.add("GeometryNodeSwitch", {0: is_apart, 2: instance}, input_type="GEOMETRY")
        graph.feed(join.inputs[0], chosen)
        either = {0: is_apart, 1: points, 2: rest}
        points = graph.add("GeometryNodeSwitch", either, input_type="GEOMETRY")
    graph.feed(join.inputs[0], _painted(graph, points, material, _REST))
    return join.outputs[0]


def _set_value(tree: Any, name: str, value: float) -> None:
    for node in _called(tree, name):
        node.outputs[0].default_value = value


def _called(tree: Any, name: str) -> list[Any]:
    """An ocean's tree reads two layers, so it has each of those nodes twice."""
    return [tree.nodes[each] for each in (name, f"{name}.001") if each in tree.nodes]


def _points(graph: Graph, mesh: Socket, radius: Socket, identity: Socket) -> Socket:
    """The viewport draws a share of them, and the same ones on every frame."""
    chance = graph.add("FunctionNodeRandomValue", {"ID": identity})
    in_viewport = graph.add("GeometryNodeIsViewport")
    share = graph.add(
        "GeometryNodeSwitch", {0: in_viewport, 1: 1, 2: labelled(graph, _SHARE)}, input_type="FLOAT"
    )
    is_drawn = graph.math("SUBTRACT", 1, graph.math("GREATER_THAN", chance, share))
    return graph.add(
        "GeometryNodeMeshToPoints", {"Mesh": mesh, "Selection": is_drawn, "Radius": radius}
    )


def _with_own_materials(graph: Graph, mesh: Socket) -> Socket:
    """Only geometry carries material slots, so the object's one vertex is joined and dropped."""
    join = graph.node("GeometryNodeJoinGeometry", {0: mesh})
    graph.feed(join.inputs[0], stored(graph, graph.add("NodeGroupInput"), "speed", "FLOAT", -1))
    is_own = graph.math("LESS_THAN", named(graph, "speed"), 0)
    return graph.add("GeometryNodeDeleteGeometry", {0: join.outputs[0], "Selection": is_own})


def _painted(graph: Graph, points: Socket, material: Any, name: str = "") -> Socket:
    names = {"name": name, "label": name} if name else {}
    return graph.add("GeometryNodeSetMaterial", {0: points, "Material": Varying(material)}, **names)
