"""The nodes that read a frame of a bake, and where they find it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ...solver.definitions.arrays import Floats
from .nodes import Graph, Socket, Varying
from .slots import Shown

LAST_FRAME, PATH, FULL_PATH = "Last Frame", "Path", "Full Path"  # Nodes' names and labels.


class Sea(NamedTuple):
    ocean: Any = None  # the object
    heading: float = 0.0  # of the tank's X, about Z
    drift: tuple[float, float, float] = (0.0, 0.0, 0.0)  # in a second: the current's, and the time
    number: int = 1  # by which the patch knows its piece of an ocean that has several
    time_keys: Floats | None = None  # (n, 2) frames and the ocean's Time, in place of its own keys
    drifts: Floats | None = None  # (frames, 3) in place of `drift`, if the Time Scale is keyed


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
    sea: Sea | None = None


def labelled(graph: Graph, name: str) -> Socket:
    return graph.add("ShaderNodeValue", name=name, label=name)


def read_frame(graph: Graph, source: Source, layer: str) -> Socket:
    """The nearest baked frame, with `speed` in m/s and the `velocity` that Cycles blurs by."""
    now = graph.math("ROUND", graph.node("GeometryNodeInputSceneTime").outputs["Frame"])
    limits = {
        "Min": Varying(source.first_frame),
        "Max": labelled(graph, LAST_FRAME),
    }
    frame = graph.add("ShaderNodeClamp", {"Value": now, **limits})
    moved, written = (
        _import(graph, name, folder, layer, frame)
        for name, folder in zip((PATH, FULL_PATH), source.folders, strict=True)
    )
    # The first path follows a project that is moved, and the second one that is saved elsewhere.
    found = graph.add("GeometryNodeAttributeDomainSize", {0: moved})
    mesh = graph.add("GeometryNodeSwitch", {0: found, 1: written, 2: moved}, input_type="GEOMETRY")
    mesh = graph.add(
        "GeometryNodeTransform", {0: mesh, "Scale": Varying((source.units_per_metre,) * 3)}
    )
    velocity = graph.add(
        "ShaderNodeCombineXYZ", {k: named(graph, f"v{x}") for k, x in enumerate("xyz")}
    )
    keyed = named(graph, "time_scale")
    scale = graph.add(
        "GeometryNodeSwitch",
        {0: keyed, 1: Varying(source.time_scale), 2: keyed},
        input_type="FLOAT",
    )
    factor = graph.math("MULTIPLY", scale, Varying(source.units_per_metre))
    shown = graph.add("ShaderNodeVectorMath", {0: velocity, "Scale": factor}, operation="SCALE")
    speed = graph.add("ShaderNodeVectorMath", {0: velocity}, operation="LENGTH")
    mesh = stored(graph, mesh, "speed", "FLOAT", speed)
    return stored(graph, mesh, "velocity", "FLOAT_VECTOR", shown)


def _import(graph: Graph, name: str, folder: str, layer: str, frame: Socket) -> Socket:
    pattern = "{folder}/" + layer + "/{frame}.ply"
    path = graph.node(
        "FunctionNodeFormatString", {"Format": Varying(pattern)}, name=name, label=name
    )
    for kind, item, value in (("STRING", "folder", Varying(folder)), ("INT", "frame", frame)):
        path.format_items.new(kind, item)
        graph.feed(path.inputs[item], value)
    return graph.add("GeometryNodeImportPLY", {"Path": path.outputs[0]})


def named(graph: Graph, name: str, kind: str = "FLOAT") -> Socket:
    return graph.add("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)


def stored(
    graph: Graph, geometry: Socket, name: str, kind: str, value: Socket, domain: str = "POINT"
) -> Socket:
    inputs = {0: geometry, "Name": name, "Value": value}
    return graph.add("GeometryNodeStoreNamedAttribute", inputs, data_type=kind, domain=domain)
