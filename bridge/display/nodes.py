"""A short way to write node trees."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

import bpy

Socket = Any

_COLUMN, _ROW = 220, 210
_NODES_A_ROW = 16


class Varying(NamedTuple):
    """An input's value that is not the same in every tree of its kind."""

    value: Any


class Graph:
    def __init__(self, tree: Any) -> None:
        self.tree = tree
        self.varying: dict[tuple[str, str], Any] = {}  # by node's name and socket's identifier
        self._prefix = ""
        self._uncounted = 0

    @contextmanager
    def prefixed(self, prefix: str, counts_anew: bool = False) -> Iterator[None]:
        """Name new nodes by a prefix and a number, so that they change no other node's name.

        The number counts all the tree's nodes, or with `counts_anew` only the new ones.
        """
        self._prefix = prefix
        self._uncounted = len(self.tree.nodes) * counts_anew
        yield
        self._prefix = ""

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, **options: Any) -> Any:
        """Add a node, set its options, and `fill` its inputs."""
        node = self.tree.nodes.new(kind)
        if self._prefix:
            node.name = f"{self._prefix} {len(self.tree.nodes) - self._uncounted}"
        for name, value in options.items():
            setattr(node, name, value)
        self.fill(node, inputs or {})
        return node

    def add(self, kind: str, inputs: dict[Any, Any] | None = None, **options: Any) -> Socket:
        """Add a node, and return its first output."""
        return next(each for each in self.node(kind, inputs, **options).outputs if each.enabled)

    def math(self, operation: str, *inputs: Any) -> Socket:
        return self.add("ShaderNodeMath", dict(enumerate(inputs)), operation=operation)

    def vector(self, operation: str, *inputs: Any) -> Socket:
        return self.add("ShaderNodeVectorMath", dict(enumerate(inputs)), operation=operation)

    def scaled(self, vector: Any, factor: Any) -> Socket:
        return self.add("ShaderNodeVectorMath", {0: vector, "Scale": factor}, operation="SCALE")

    def combined(self, *parts: Any) -> Socket:
        return self.add("ShaderNodeCombineXYZ", dict(enumerate(parts)))

    def separated(self, vector: Socket) -> Any:
        return self.node("ShaderNodeSeparateXYZ", {0: vector}).outputs

    def labelled(self, name: str) -> Socket:
        """Add a number that can be found by its name and set later."""
        return self.add("ShaderNodeValue", name=name, label=name)

    def switch(self, condition: Any, if_false: Any, if_true: Socket) -> Socket:
        inputs = {0: condition, 1: if_false, 2: if_true}
        kind = if_true.type.replace("VALUE", "FLOAT")
        return self.add("GeometryNodeSwitch", inputs, input_type=kind)

    def picked(self, index: Socket, values: list[Any], kind: str = "FLOAT") -> Socket:
        switch = self.node("GeometryNodeIndexSwitch", {0: index}, data_type=kind)
        while len(switch.index_switch_items) < len(values):
            switch.index_switch_items.new()
        self.fill(switch, dict(enumerate(values, 1)))
        return switch.outputs[0]

    def position(self) -> Socket:
        return self.add("GeometryNodeInputPosition")

    def moved_to(self, geometry: Socket, place: Socket, offset: Socket = None) -> Socket:
        return self.add("GeometryNodeSetPosition", {0: geometry, 2: place, "Offset": offset})

    def named(self, name: Any, kind: str = "FLOAT") -> Socket:
        """Read an attribute in Geometry Nodes."""
        return self.add("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)

    def stored(self, mesh: Socket, name: Any, kind: str, value: Any, on: str = "POINT") -> Socket:
        inputs = {0: mesh, "Name": name, "Value": value}
        return self.add("GeometryNodeStoreNamedAttribute", inputs, data_type=kind, domain=on)

    def attribute(self, name: str, output: str | int = 2) -> Socket:
        """Read an attribute in a material: as a number, unless another output is named."""
        return self.node("ShaderNodeAttribute", attribute_name=name).outputs[output]

    def mixed(self, share: Socket, first: Socket, second: Socket) -> Socket:
        return self.add("ShaderNodeMixShader", {0: share, 1: first, 2: second})

    def ramp(self, value: Socket, *stops: tuple[float, tuple[float, ...]]) -> Socket:
        """Turn a value into a colour, by stops that each have a position and an RGB colour."""
        ramp = self.node("ShaderNodeValToRGB", {0: value})
        for position, _ in stops[1:-1]:
            ramp.color_ramp.elements.new(position)
        for stop, (position, color) in zip(ramp.color_ramp.elements, stops, strict=True):
            stop.position, stop.color = position, (*color, 1)
        return ramp.outputs[0]

    @property
    def output(self) -> Any:
        return self.tree.get_output_node("ALL")

    def fill(self, node: Any, inputs: dict[Any, Any]) -> None:
        """Give inputs, by name or index, a value or a socket to link from. None leaves one open."""
        for key, value in inputs.items():
            socket = node.inputs[key]
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, socket)
            elif isinstance(value, Varying):
                socket.default_value = self.varying[node.name, socket.identifier] = value.value
            elif value is not None:
                socket.default_value = value

    def arrange(self) -> None:
        """Put each node one column left of the leftmost that reads it."""
        nodes = list(self.tree.nodes)
        readers: dict[Any, list[Any]] = {node: [] for node in nodes}
        for link in self.tree.links:
            readers[link.from_node].append(link.to_node)
        depth: dict[Any, int] = {}
        for node in TopologicalSorter(readers).static_order():
            depth[node] = max((depth[each] + 1 for each in readers[node]), default=0)
        above = Counter[int]()
        places = []
        for node in nodes:
            places += [-_COLUMN * depth[node], -_ROW * above[depth[node]]]
            above[depth[node]] += 1
        # Setting them one by one would update the whole tree each time.
        self.tree.nodes.foreach_set("location", places)
        self.tree.nodes.foreach_set("select", [False] * len(nodes))

    def arrange_below(self, count: int) -> None:
        """Put the nodes after the first `count` in rows under those, which stay where they are."""
        nodes = list(self.tree.nodes)
        left = min(each.location.x for each in nodes[:count])
        bottom = min(each.location.y for each in nodes[:count])
        for number, node in enumerate(nodes[count:]):
            row, column = divmod(number, _NODES_A_ROW)
            node.location = left + _COLUMN * column, bottom - _ROW * (row + 2)
            node.select = False


def modifier_graph(tree: Any) -> Graph:
    """Begin a Geometry Nodes tree, and give it a modifier's sockets if it has none."""
    for way in () if tree.interface.items_tree else ("OUTPUT", "INPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    tree.is_modifier = True
    return Graph(tree)
