"""The nodes that instance drops, against the meshes that `flotsam.Cache` gives."""

import bpy
import numpy as np
import pytest
from flotsam.bake.formats.drops import with_drop_meshes
from flotsam.bake.formats.layers import DROP, Surface
from flotsam.bridge.display.drops import instanced
from flotsam.bridge.display.nodes import modifier_graph
from flotsam.solver.geometry.mesh import Mesh


def random_drops(count):
    random = np.random.default_rng(0)
    normal = random.normal(size=(count, 3))
    normal /= np.linalg.norm(normal, axis=1, keepdims=True)
    return Surface(
        np.float32(random.uniform(-1, 1, (count, 3))),
        np.empty((0, 3), np.int32),
        np.float32(random.normal(size=(count, 3))),
        np.float32(random.random(count)),
        kind=np.full(count, DROP, np.uint32),
        radius=np.float32(random.uniform(0.01, 0.1, count)),
        squash=np.float32(normal * random.uniform(-0.3, 0.6, (count, 1)).clip(0)),
        roundness=np.arange(count, dtype=np.uint32) % 3,
    )


def evaluated(drops, units_per_metre):
    """The mesh that the nodes make of these drops."""
    bpy.ops.wm.read_homefile(use_empty=True)
    points = bpy.data.meshes.new("Drops")
    points.from_pydata(drops.vertices * units_per_metre, [], [])
    numbers = {name: getattr(drops, name) for name in ("radius", "roundness", "vorticity")}
    numbers |= {f"squash_{axis}": drops.squash[:, k] for k, axis in enumerate("xyz")}
    for name, values in numbers.items():
        points.attributes.new(name, "FLOAT", "POINT").data.foreach_set("value", np.float32(values))
    velocity = points.attributes.new("velocity", "FLOAT_VECTOR", "POINT")
    velocity.data.foreach_set("vector", drops.velocity.ravel())
    tree = bpy.data.node_groups.new("Drops", "GeometryNodeTree")
    graph = modifier_graph(tree)
    made = instanced(graph, graph.add("NodeGroupInput"), units_per_metre)
    graph.node("NodeGroupOutput", {0: made})
    player = bpy.data.objects.new("Drops", points)
    player.modifiers.new("Drops", "NODES").node_group = tree
    bpy.context.collection.objects.link(player)
    return player.evaluated_get(bpy.context.evaluated_depsgraph_get()).data


def read(items, name, *shape, kind=np.float32):
    values = np.empty((len(items), *shape), kind)
    items.foreach_get(name, values.ravel())
    return values


@pytest.mark.parametrize("units_per_metre", [1, 100])
def test_the_nodes_make_the_drops_that_a_script_reads(units_per_metre):
    drops = random_drops(30)
    wanted, shown = with_drop_meshes(drops), evaluated(drops, units_per_metre)
    vertices = read(shown.vertices, "co", 3) / units_per_metre
    triangles = read(shown.loops, "vertex_index", kind=np.int32).reshape(-1, 3)
    assert (vertices.shape, triangles.shape) == (wanted.vertices.shape, wanted.triangles.shape)
    assert np.array_equal(read(shown.attributes["velocity"].data, "vector", 3), wanted.velocity)
    assert np.array_equal(read(shown.attributes["vorticity"].data, "value"), wanted.vorticity)
    for radius, vorticity in zip(drops.radius, drops.vorticity, strict=True):
        is_own = wanted.vorticity == vorticity
        volume = Mesh(vertices, triangles[is_own[triangles[:, 0]]]).signed_volume
        assert volume == pytest.approx(4 / 3 * np.pi * radius**3, rel=1e-3)
    assert np.abs(vertices - wanted.vertices).max() < 1e-6


def test_a_frame_without_drops_gets_none():
    assert not evaluated(random_drops(0), 1).vertices
