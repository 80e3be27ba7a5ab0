"""A short way to write node trees."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

import bpy

Socket = Any

_COLUMN, _ROW = 220, 210


class Varying(NamedTuple):
    """An input's value that is not the same in every tree of its kind."""

    value: Any


class Graph:
    def __init__(self, tree: Any) -> None:
        self.tree = tree
        self.varying: dict[tuple[str, str], Any] = {}  # by node's name and socket's identifier
        self._prefix = ""

    @contextmanager
    def numbered(self, prefix: str) -> Iterator[None]:
        """Nodes that are made meanwhile are named by this and a number."""
        self._prefix = prefix
        yield
        self._prefix = ""

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, **options: Any) -> Any:
        """A new node. An input, by name or by index, takes a value or a socket to link from."""
        node = self.tree.nodes.new(kind)
        if self._prefix:
            node.name = f"{self._prefix} {len(self.tree.nodes)}"
        for name, value in options.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            self.feed(node.inputs[key], value)
        return node

    def add(self, kind: str, inputs: dict[Any, Any] | None = None, **options: Any) -> Socket:
        """A new node's first output."""
        return next(each for each in self.node(kind, inputs, **options).outputs if each.enabled)

    def math(self, operation: str, *inputs: Any) -> Socket:
        return self.add("ShaderNodeMath", dict(enumerate(inputs)), operation=operation)

    def feed(self, socket: Socket, value: Any) -> None:
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        elif isinstance(value, Varying):
            socket.default_value = self.varying[socket.node.name, socket.identifier] = value.value
        else:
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
        for node in nodes:
            node.location, node.select = (-_COLUMN * depth[node], -_ROW * above[depth[node]]), False
            above[depth[node]] += 1


def modifier_graph(tree: Any) -> Graph:
    """Of a Geometry Nodes tree, which gets a modifier's sockets if it has none."""
    for way in () if tree.interface.items_tree else ("OUTPUT", "INPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    tree.is_modifier = True
    return Graph(tree)
