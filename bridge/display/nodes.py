"""A short way to write node trees."""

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

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, **options: Any) -> Any:
        """A new node. An input, by name or by index, takes a value or a socket to link from."""
        node = self.tree.nodes.new(kind)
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
        depth = dict.fromkeys(nodes, 0)
        links = [(link.from_node, link.to_node) for link in self.tree.links]
        for _ in nodes:
            for source, reader in links:
                depth[source] = max(depth[source], depth[reader] + 1)
        for index, node in enumerate(nodes):
            above = sum(depth[other] == depth[node] for other in nodes[:index])
            node.location, node.select = (-_COLUMN * depth[node], -_ROW * above), False


def modifier_graph(tree: Any) -> Graph:
    """Of a Geometry Nodes tree, which gets a modifier's sockets if it has none."""
    for way in () if tree.interface.items_tree else ("OUTPUT", "INPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    tree.is_modifier = True
    return Graph(tree)
