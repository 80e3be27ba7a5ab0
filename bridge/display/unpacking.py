"""The nodes that turn a frame's narrow files into the mesh or the points that the players expect.

They are spliced in where a tree has read its file, after the rest of it is built. So a tree that
the artist has edited gets them too, and its other nodes keep their names.
"""

from typing import Any

from ...bake.formats.codes import SUFFIX
from ...bake.formats.columns import Column
from ...bake.formats.layers import DERIVED, PARTICLES, SURFACE
from ...bake.formats.shown import DROPS, LIGHT
from .drops import instanced
from .frames import FULL_PATH, PATH, PlayedBake, first_found
from .nodes import Graph, Socket, Varying

LIGHT_VIEWPORT = "Light Viewport"
_PREFIX = "Unpack"
_LAYERS = (PARTICLES, *DERIVED)


def splice(graph: Graph, bake: PlayedBake) -> None:
    """Add the nodes after each place where the tree reads a layer, unless it has them."""
    nodes = graph.tree.nodes
    for suffix in ("", ".001"):  # A tree may read two layers.
        paths = [nodes.get(name + suffix) for name in (PATH, FULL_PATH)]
        if not all(paths) or not (read := _read_by(paths[0])):
            continue
        folder = paths[0].inputs["Format"].default_value.split("/")[-2]
        layer = next(each for each in _LAYERS if folder.startswith(each.name))
        prefix = f"{_PREFIX} {layer.name.title()}"
        if not any(each.name.startswith(prefix) for each in nodes):
            readers = [link.to_socket for link in read.links]
            with graph.prefixed(prefix, counts_anew=True):
                unpacked = _unpacked(graph, bake, layer, read, [each.outputs[0] for each in paths])
            for socket in readers:
                graph.tree.links.new(unpacked, socket)


def _read_by(path: Any) -> Socket | None:
    """Return the output of the switch that picks the file, past any nodes of the artist's.

    If that has been deleted, return the file as it is imported.
    """
    later = [path]
    for node in later:
        links = (link for output in node.outputs for link in output.links)
        later += {link.to_node: None for link in links if link.to_node not in later}
    importers = [each for each in later if each.bl_idname == "GeometryNodeImportPLY"]
    # The switch is told how many points the first file has.
    counters = [each for each in later if each.bl_idname == "GeometryNodeAttributeDomainSize"][:1]
    switches = [link.to_node for each in counters for link in each.outputs[0].links]
    switches = [each for each in switches if each.type == "SWITCH"]
    return next((each.outputs[0] for each in switches + importers), None)


def _unpacked(
    graph: Graph, bake: PlayedBake, layer: Any, read: Socket, paths: list[Socket]
) -> Socket:
    columns = bake.coded.get(layer.name, [])
    if layer is PARTICLES:
        return _decoded(graph, read, layer, columns)
    is_playing = graph.add("FunctionNodeStringLength", {0: paths[0]})
    is_coded = graph.math("MULTIPLY", is_playing, Varying(float(bool(columns))))
    is_wanted = graph.math(
        "MULTIPLY", graph.add("GeometryNodeIsViewport"), graph.labelled(LIGHT_VIEWPORT)
    )
    light = graph.switch(
        graph.math("MULTIPLY", is_coded, is_wanted), None, _beside(graph, paths, LIGHT)
    )
    is_light = graph.math(
        "GREATER_THAN", graph.add("GeometryNodeAttributeDomainSize", {0: light}), 1
    )
    main = _decoded(graph, graph.switch(is_light, read, light), layer, columns)
    if layer is not SURFACE:
        return main
    has_drops = graph.math("MULTIPLY", is_coded, graph.math("SUBTRACT", 1, is_light))
    points = graph.switch(has_drops, None, _beside(graph, paths, DROPS))
    of_drops = [*columns, SURFACE.columns["radius"], SURFACE.columns["squash"]]
    drops = instanced(graph, _decoded(graph, points, layer, of_drops), 1.0)
    join = graph.node("GeometryNodeJoinGeometry", {0: drops})
    graph.fill(join, {0: main})
    # A file without drops has a blank row, which has no radius.
    radius = graph.named(f"radius{SUFFIX}")
    first = graph.add("GeometryNodeSampleIndex", {0: points, "Value": radius})
    return graph.switch(first, main, join.outputs[0])


def _beside(graph: Graph, paths: list[Socket], ending: str) -> Socket:
    """Read the file whose name ends so, in place of `.ply`."""
    others = []
    for path in paths:
        length = graph.math("SUBTRACT", graph.add("FunctionNodeStringLength", {0: path}), 4)
        other = graph.node("FunctionNodeFormatString", {"Format": "{stem}" + ending})
        other.format_items.new("STRING", "stem")
        graph.fill(other, {"stem": graph.add("FunctionNodeSliceString", {0: path, 2: length})})
        others.append(graph.add("GeometryNodeImportPLY", {"Path": other.outputs[0]}))
    return first_found(graph, *others)


def _decoded(graph: Graph, geometry: Socket, layer: Any, columns: list[Column]) -> Socket:
    """Replace each coded attribute by its value, as `Code` gives it, in a loop over a table.

    A value that the file has as a float is added, since a bake of format 2 may have been resumed.
    """
    rows = [(name, e.step, e.knee) for column in columns for name, e in column.codes.items() if e]
    size = sum(bool(code) for each in layer.columns.values() for code in each.codes.values())
    start = graph.node("GeometryNodeRepeatInput", {"Iterations": Varying(len(rows))})
    end = graph.node("GeometryNodeRepeatOutput")
    start.pair_with_output(end)
    graph.fill(start, {"Geometry": geometry})
    table = zip(*rows, *[("", 0.0, 0.0)] * (size - len(rows)), strict=True)
    name, step, knee = (
        graph.picked(start.outputs["Iteration"], [Varying(each) for each in values], kind)
        for values, kind in zip(table, ("STRING", "FLOAT", "FLOAT"), strict=True)
    )
    coded = graph.node("FunctionNodeFormatString", {"Format": "{name}" + SUFFIX})
    coded.format_items.new("STRING", "name")
    graph.fill(coded, {"name": name})
    linear = graph.math("MULTIPLY", graph.named(coded.outputs[0]), step)
    value = graph.switch(knee, linear, graph.math("MULTIPLY", graph.math("SINH", linear), knee))
    value = graph.math("ADD", value, graph.named(name))
    stored = graph.stored(start.outputs["Geometry"], name, "FLOAT", value)
    removed = graph.add("GeometryNodeRemoveAttribute", {0: stored, "Name": coded.outputs[0]})
    graph.fill(end, {"Geometry": removed})
    return end.outputs["Geometry"]
