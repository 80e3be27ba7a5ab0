"""What the viewport shows is what is simulated."""

import bmesh
import bpy
import numpy as np
import pytest
from flotsam.bridge.display.nodes import Graph
from flotsam.solver.model.units import Units
from flotsam.solver.stepping.filling.fill import fill
from props import cache_of, cube, dam_break, empty, extracted
from scenes import run

pytestmark = pytest.mark.usefixtures("blender")


def edit(obj, change):
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    change(mesh, list(mesh.faces))
    mesh.to_mesh(obj.data)


def arrayed(obj):
    obj.scale.x /= 2
    obj.location.x -= 0.1
    obj.modifiers.new("Array", "ARRAY")


def by_nodes(obj):
    tree = obj.modifiers.new("Nodes", "NODES").node_group = bpy.data.node_groups.new(
        "Cube", "GeometryNodeTree"
    )
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    graph = Graph(tree)
    instance = graph.add("GeometryNodeGeometryToInstance", {0: graph.add("GeometryNodeMeshCube")})
    graph.node("NodeGroupOutput", {0: instance})
    obj.data.clear_geometry()


def instanced(obj):
    holder, obj.flotsam.role = empty("Instance"), "NONE"
    holder.instance_type, holder.instance_collection = "COLLECTION", bpy.data.collections.new("Kit")
    holder.instance_collection.objects.link(obj)
    bpy.context.scene.collection.objects.unlink(obj)
    holder.flotsam.role = "LIQUID"


def linked_duplicates(obj):
    obj.scale.x, obj.location.x = 0.2, 0.4
    bpy.context.collection.objects.link(twin := obj.copy())
    twin.location.x = 0.6


def mirrored(obj):
    obj.scale.y *= -1


def far_origin(obj):
    edit(obj, lambda mesh, _: bmesh.ops.translate(mesh, verts=mesh.verts, vec=(100, 0, 0)))
    obj.location.x -= 40


def inside_out(obj):
    obj.data.flip_normals()


def one_face_flipped(obj):
    edit(obj, lambda _, faces: faces[0].normal_flip())


def open_topped(obj):
    edit(obj, lambda mesh, faces: mesh.faces.remove(faces[5]))


def self_crossing(obj):
    obj.scale.x, obj.location.x = 0.3, 0.45
    obj.modifiers.new("Array", "ARRAY").relative_offset_displace[0] = 1 / 3


def non_manifold(obj):
    arrayed(obj)
    obj.modifiers[0].use_merge_vertices = True


def a_million_triangles(obj):
    edit(
        obj,
        lambda mesh, _: bmesh.ops.subdivide_edges(
            mesh, edges=mesh.edges, cuts=8, use_grid_fill=True
        ),
    )
    finer = obj.modifiers.new("Finer", "SUBSURF")
    finer.subdivision_type, finer.levels = "SIMPLE", 5


def hidden(obj):
    obj.hide_viewport = True


@pytest.mark.parametrize(
    "remake",
    [
        *(arrayed, by_nodes, instanced, linked_duplicates, mirrored, far_origin, inside_out),
        *(one_face_flipped, open_topped, self_crossing, non_manifold, a_million_triangles, hidden),
    ],
)
def test_a_cube_of_liquid_fills_alike_however_it_is_made(remake):
    remake(cube("Water", (0.5, 0.5, 0.5), 0.4, "LIQUID"))
    cube("Tank", (0.5, 0.5, 0.5), 1, "DOMAIN").flotsam.domain.spacing = 0.05
    scene = extracted()
    ((liquid, _),) = fill(scene, Units(scene))
    assert len(liquid) == 8**3
    assert np.abs(liquid.position[:, :3]).max() == pytest.approx(3.5, abs=0.01)


def test_text_and_curves_count_once():
    dam_break()
    bpy.ops.object.text_add()
    text = bpy.context.object
    text.data.body, text.data.extrude, text.flotsam.role = "I", 0.1, "OBSTACLE"
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.3)
    ring = bpy.context.object
    ring.data.bevel_depth, ring.flotsam.role = 0.05, "OBSTACLE"
    torus, letter = (each.mesh.signed_volume for each in extracted().obstacles)
    assert torus == pytest.approx(2 * np.pi**2 * 0.3 * 0.05**2, rel=0.06)
    assert letter == pytest.approx(np.prod(text.dimensions), rel=0.01)


def test_a_rotated_domain_is_a_rotated_tank():
    cube("Water", (0, 0, 0), 0.4, "LIQUID")
    tank = cube("Tank", (0, 0, 0), (1, 0.4, 1), "DOMAIN")
    tank.rotation_euler.y, tank.flotsam.domain.spacing = np.pi / 4, 0.05
    tank.flotsam.domain.frame_end = 24
    x, _, z = run(extracted())[-1].position.T
    assert z.min() < -0.6
    assert (np.abs(x) - z).max() < 0.5**0.5


def test_two_domains_keep_apart(blender):
    first = dam_break(frames=3)
    second = dam_break(frames=2)
    for obj in second:
        obj.location.y += 1
    for blender.view_layer.objects.active in (first[0], second[0]):
        bpy.ops.flotsam.bake()
    for (tank, _, crate), last in ((first, 3), (second, 2)):
        assert cache_of(tank).frames[-1] == last
        assert list(cache_of(tank).moves(last)) == [crate.name]
        assert len(cache_of(tank).particles(last).id) == 8**3
    bpy.ops.flotsam.free()
    assert [crate.flotsam.original.is_keyed for *_, crate in (first, second)] == [True, False]
