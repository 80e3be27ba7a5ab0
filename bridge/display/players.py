"""The Geometry Nodes that play a bake. They need no Python, so they render without the add-on."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import bpy

from ...solver.model.checks import MOST_SEPARATE_LIQUIDS
from ..data.objects import discarded
from . import authorship
from .frames import FULL_PATH, PATH, PlayedBake, read_frame
from .nodes import Graph, Socket, Varying, modifier_graph
from .shading.materials import SPEED_COLORS
from .unpacking import LIGHT_VIEWPORT, splice

_BY_STEP, _BY_LIQUID = "Color by Step", "Color by Liquid"
_SHARE = "Viewport Share"
_OBJECTS_MATERIAL = "Object's Material"
WHITEWATER_KINDS = ("spray", "foam", "bubble")  # They are in the order of their numbers.
_SHARP = math.radians(65)  # An edge is sharp beyond this angle, as where the surface meets a wall.


class Layer(NamedTuple):
    """What the player of one layer is built from."""

    kind: str
    bake: PlayedBake
    material: Any
    placed: Callable[[Graph, Socket], Socket]  # fits the geometry to what surrounds the tank

    def build(self, graph: Graph) -> Socket:
        builders = {"surface": _surface, "particles": _particles, "whitewater": _whitewater}
        return builders[self.kind](graph, self)


def point_at(tree: Any, kind: str, bake: PlayedBake, build: Callable[[Graph], Socket]) -> None:
    """Make a tree play a bake. One that the artist has edited gets only the bake's values.

    If a release before format 3 made it, it also gets the nodes that unpack this format.
    """
    if not is_player(tree):
        _build(tree, kind, bake, build)
        return
    with discarded(bpy.data.node_groups.new("Player", "GeometryNodeTree")) as new:
        varying = _build(new, kind, bake, build).varying
        if not (authorship.are_made_alike(tree, new) or is_edited(tree, kind)):
            _build(tree, kind, bake, build)
    for (name, identifier), value in varying.items():
        for socket in tree.nodes[name].inputs if name in tree.nodes else ():
            if socket.identifier == identifier:
                socket.default_value = value
    count = len(tree.nodes)
    splice(graph := Graph(tree), bake)
    graph.arrange_below(count)


def is_player(tree: Any) -> bool:
    return FULL_PATH in tree.nodes


def is_edited(tree: Any, kind: str) -> bool:
    return is_player(tree) and authorship.is_artists_tree(tree, kind)


def silence(tree: Any) -> None:
    """Empty the paths. Then the nodes read nothing, whereas a missing file would be an error."""
    for node in (*_called(tree, PATH), *_called(tree, FULL_PATH)):
        node.inputs["Format"].default_value = node.inputs["folder"].default_value = ""


def set_value(tree: Any, name: str, value: float) -> None:
    for node in _called(tree, name):
        node.outputs[0].default_value = value


def set_options(tree: Any, settings: Any) -> None:
    set_value(tree, _BY_STEP, settings.particle_color == "STEP")
    set_value(tree, _BY_LIQUID, settings.particle_color == "LIQUID")
    set_value(tree, LIGHT_VIEWPORT, settings.use_light_viewport)
    set_value(tree, _SHARE, settings.viewport_share)
    for node in _called(tree, FULL_PATH):
        node.inputs["folder"].default_value = settings.bake_folder


def set_whitewater(tree: Any, settings: Any, objects_material: Any) -> bool:
    """Give each kind its size and material, and tell whether any has a material of its own."""
    own = {}
    for kind in WHITEWATER_KINDS:
        own[f"{kind.title()} Material"] = material = getattr(settings, f"{kind}_material")
        set_value(tree, f"{kind.title()} Size", getattr(settings, f"{kind}_size"))
        set_value(tree, f"{kind.title()} Apart", bool(material))
    for name, material in (own | {_OBJECTS_MATERIAL: objects_material}).items():
        if name in tree.nodes:
            tree.nodes[name].inputs["Material"].default_value = material
    return _OBJECTS_MATERIAL in tree.nodes and any(own.values())


def _build(tree: Any, kind: str, bake: PlayedBake, build: Callable[[Graph], Socket]) -> Graph:
    tree.nodes.clear()
    graph = modifier_graph(tree)
    graph.node("NodeGroupOutput", {0: build(graph)})
    splice(graph, bake)
    graph.arrange()
    names = tree.nodes.keys()
    authorship.stamp(tree, kind, [f"{names.index(name)}.{each}" for name, each in graph.varying])
    return graph


def _surface(graph: Graph, layer: Layer) -> Socket:
    bake = layer.bake
    mesh = read_frame(graph, bake, bake.layers["surface"])
    mesh = graph.add("GeometryNodeSetShadeSmooth", {0: mesh})
    is_gentle = graph.math("LESS_THAN", graph.add("GeometryNodeInputMeshEdgeAngle"), _SHARP)
    mesh = graph.add("GeometryNodeSetShadeSmooth", {0: mesh, 2: is_gentle}, domain="EDGE")
    for name, read in (("liquid_color", "color"), ("depth_color", "depth_color")):
        mesh = _stored_if(graph, bool(bake.liquids), mesh, name, _color(graph, read))
    mesh = _stored_if(graph, len(bake.liquids) > 1, mesh, "outer_ior", _outer_ior(graph))
    mesh = _with_own_materials(graph, _with_rest_position(graph, bake, mesh))
    mesh = graph.add("GeometryNodeSetMaterialIndex", {0: mesh, 2: graph.named("liquid")})
    return layer.placed(graph, mesh)


def _outer_ior(graph: Graph) -> Socket:
    """Return the index of refraction that a face's own is divided by, which is 1 towards air.

    Where two liquids meet, a ray crosses a face of each. Both take the greater index, so that only
    one of them bends the ray.
    """
    iors = [graph.labelled(f"IOR {number + 1}") for number in range(MOST_SEPARATE_LIQUIDS)]
    own = graph.picked(graph.named("liquid"), iors)
    greater = graph.math("MAXIMUM", own, graph.picked(graph.named("neighbor"), [1, *iors]))
    return graph.switch(graph.named("neighbor"), 1, greater)


def _color(graph: Graph, name: str) -> Socket:
    parts = {k: graph.named(f"{name}_{x}") for k, x in enumerate("rgb")}
    return graph.add("FunctionNodeCombineColor", parts)


def _with_rest_position(graph: Graph, bake: PlayedBake, mesh: Socket) -> Socket:
    metres = graph.combined(*(graph.named(f"rest_{axis}") for axis in "xyz"))
    place = graph.scaled(metres, Varying(bake.units_per_metre))
    return _stored_if(graph, bake.has_rest_positions, mesh, "rest_position", place)


def _stored_if(graph: Graph, is_there: bool, mesh: Socket, name: str, value: Socket) -> Socket:
    kind = {"RGBA": "FLOAT_COLOR", "VECTOR": "FLOAT_VECTOR", "VALUE": "FLOAT"}[value.type]
    return graph.switch(Varying(is_there), mesh, graph.stored(mesh, name, kind, value))


def _particles(graph: Graph, layer: Layer) -> Socket:
    bake = layer.bake
    mesh = read_frame(graph, bake, "particles")
    radius = Varying(0.5 * bake.spacing * bake.units_per_metre)
    points = _points(graph, mesh, radius, graph.named("particle"))
    step = graph.named("step")
    steps = graph.node("GeometryNodeAttributeStatistic", {"Geometry": points, "Attribute": step})
    share = graph.switch(
        graph.labelled(_BY_STEP),
        graph.math("DIVIDE", graph.named("speed"), Varying(bake.fast)),
        graph.math("POWER", graph.math("DIVIDE", steps.outputs["Min"], step), 1.5),
    )
    color = graph.ramp(share, *SPEED_COLORS)
    is_own = graph.math("MULTIPLY", graph.labelled(_BY_LIQUID), Varying(len(bake.liquids)))
    own = _color(graph, "color")
    color = graph.switch(is_own, color, own)
    points = _stored_if(graph, bool(bake.liquids), points, "liquid_color", own)
    # Cycles takes the name "color" for a volume's, and finds nothing.
    points = graph.stored(points, "shown_color", "FLOAT_COLOR", color)
    points = _with_rest_position(graph, bake, points)
    return _painted(graph, graph.stored(points, "color", "FLOAT_COLOR", color), layer.material)


def _whitewater(graph: Graph, layer: Layer) -> Socket:
    bake = layer.bake
    mesh = read_frame(graph, bake, bake.layers["whitewater"])
    size = graph.named("size")
    fading = graph.math("MINIMUM", graph.math("MULTIPLY", graph.named("life"), 4), 1)
    full = graph.math("MULTIPLY", size, Varying(bake.units_per_metre))
    radius = graph.math("MULTIPLY", full, fading)
    identity = graph.math("MULTIPLY", size, Varying(1e7 / bake.spacing))
    sizes = [graph.labelled(f"{name.title()} Size") for name in WHITEWATER_KINDS]
    radius = graph.math("MULTIPLY", radius, graph.picked(graph.named("kind"), sizes))
    points = layer.placed(graph, _points(graph, mesh, radius, identity))
    return _by_kind(graph, points, layer.material)


def _by_kind(graph: Graph, points: Socket, material: Any) -> Socket:
    """Paint whitewater. A point cloud has one material, so a kind with its own is an instance."""
    join = graph.node("GeometryNodeJoinGeometry")
    for number, name in enumerate(map(str.title, WHITEWATER_KINDS)):
        is_kind = graph.math("COMPARE", graph.named("kind"), number, 0.5)
        own, others = graph.node("GeometryNodeSeparateGeometry", {0: points, 1: is_kind}).outputs
        painted = _painted(graph, own, None, f"{name} Material")
        is_apart = graph.labelled(f"{name} Apart")
        instance = graph.add("GeometryNodeGeometryToInstance", {0: painted})
        graph.fill(join, {0: graph.switch(is_apart, None, instance)})
        points = graph.switch(is_apart, points, others)
    graph.fill(join, {0: _painted(graph, points, material, _OBJECTS_MATERIAL)})
    return join.outputs[0]


def _called(tree: Any, name: str) -> list[Any]:
    """Find the nodes of a name. A tree that reads two layers has each of the reading ones twice."""
    return [tree.nodes[each] for each in (name, f"{name}.001") if each in tree.nodes]


def _points(graph: Graph, mesh: Socket, radius: Socket, identity: Socket) -> Socket:
    """Make points, of which the viewport draws a share: the same ones on every frame."""
    chance = graph.add("FunctionNodeRandomValue", {"ID": identity})
    share = graph.switch(graph.add("GeometryNodeIsViewport"), 1, graph.labelled(_SHARE))
    is_drawn = graph.math("SUBTRACT", 1, graph.math("GREATER_THAN", chance, share))
    return graph.add("GeometryNodeMeshToPoints", {0: mesh, "Selection": is_drawn, "Radius": radius})


def _with_own_materials(graph: Graph, mesh: Socket) -> Socket:
    """Give a mesh the object's material slots, by joining its one vertex and deleting that."""
    join = graph.node("GeometryNodeJoinGeometry", {0: mesh})
    graph.fill(join, {0: graph.stored(graph.add("NodeGroupInput"), "speed", "FLOAT", -1)})
    is_own = graph.math("LESS_THAN", graph.named("speed"), 0)
    return graph.add("GeometryNodeDeleteGeometry", {0: join.outputs[0], "Selection": is_own})


def _painted(graph: Graph, points: Socket, material: Any, name: str = "") -> Socket:
    names = {"name": name, "label": name} if name else {}
    return graph.add("GeometryNodeSetMaterial", {0: points, "Material": Varying(material)}, **names)
