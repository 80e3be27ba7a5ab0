"""The nodes that read a frame of a bake, and where they find it."""

from typing import NamedTuple

from ...bake.formats.columns import Column
from .nodes import Graph, Socket, Varying
from .slots import Shown

# These are the names and the labels of nodes.
LAST_FRAME = "Last Frame"
PATH, FULL_PATH = "Path", "Full Path"


class PlayedBake(NamedTuple):
    """Where a bake is, and how its metres and seconds become Blender's."""

    folders: tuple[str, str]  # as the cache folder names it, and where it was written
    layers: dict[str, str]
    first_frame: int
    units_per_metre: float
    time_scale: float
    spacing: float
    fast: float  # the speed in m/s at which particles are drawn white
    depth: float  # the metres of liquid that light typically crosses
    liquids: tuple[Shown, ...] = ()  # one for each material slot, if the frames have colours
    has_rest_positions: bool = False
    coded: dict[str, list[Column]] = {}  # by layer, the columns of files that are narrowed


def read_frame(graph: Graph, bake: PlayedBake, layer: str) -> Socket:
    """Read the nearest baked frame, with `speed` in m/s and the `velocity` that Cycles blurs by."""
    now = graph.math("ROUND", graph.node("GeometryNodeInputSceneTime").outputs["Frame"])
    limits = {"Min": Varying(bake.first_frame), "Max": graph.labelled(LAST_FRAME)}
    frame = graph.add("ShaderNodeClamp", {"Value": now, **limits})
    # The first path follows a project that is moved, and the second one that is saved elsewhere.
    moved = _import(graph, PATH, bake.folders[0], layer, frame)
    written = _import(graph, FULL_PATH, bake.folders[1], layer, frame)
    mesh = first_found(graph, moved, written)
    units = Varying((bake.units_per_metre,) * 3)
    mesh = graph.add("GeometryNodeTransform", {0: mesh, "Scale": units})
    velocity = graph.combined(*(graph.named(f"v{axis}") for axis in "xyz"))
    keyed = graph.named("time_scale")
    scale = graph.switch(keyed, Varying(bake.time_scale), keyed)
    shown = graph.scaled(velocity, graph.math("MULTIPLY", scale, Varying(bake.units_per_metre)))
    mesh = graph.stored(mesh, "speed", "FLOAT", graph.vector("LENGTH", velocity))
    return graph.stored(mesh, "velocity", "FLOAT_VECTOR", shown)


def first_found(graph: Graph, first: Socket, second: Socket) -> Socket:
    """Return the first of two meshes, unless it is empty. Only then is the second one read."""
    return graph.switch(graph.add("GeometryNodeAttributeDomainSize", {0: first}), second, first)


def _import(graph: Graph, name: str, folder: str, layer: str, frame: Socket) -> Socket:
    pattern = Varying("{folder}/" + layer + "/{frame}.ply")
    path = graph.node("FunctionNodeFormatString", {"Format": pattern}, name=name, label=name)
    path.format_items.new("STRING", "folder")
    path.format_items.new("INT", "frame")
    graph.fill(path, {"folder": Varying(folder), "frame": frame})
    return graph.add("GeometryNodeImportPLY", {"Path": path.outputs[0]})
