"""Curves and texts as guides, and fill levels, as artists make them."""

import bpy
import numpy as np
import pytest
from flotsam.bridge.preview.estimates import estimate
from flotsam.bridge.session import checking
from props import bake_quickly, cube, dam_break, extracted, key, problems, snapshot

pytestmark = pytest.mark.usefixtures("blender")


@pytest.mark.parametrize("add", ["bezier_circle", "nurbs_path", "bezier_curve"])
def test_a_curve_is_its_line_with_a_bevel_or_without(blender, add):
    dam_break()
    getattr(bpy.ops.curve, f"primitive_{add}_add")(radius=0.2, location=(0.6, 0.2, 0.5))
    curve = blender.object
    curve.flotsam.role = "GUIDE"
    (bare,) = extracted().guides
    curve.data.bevel_depth = 0.05
    before = snapshot(), len(bpy.data.curves)
    (thick,) = extracted().guides
    assert (snapshot(), len(bpy.data.curves)) == before
    assert bare.kind == thick.kind == "FLOW"
    assert np.allclose(thick.mesh.vertices[thick.edges], bare.mesh.vertices[bare.edges])
    ends = bare.mesh.vertices[bare.edges]
    assert np.allclose(ends[1:, 0], ends[:-1, 1])
    assert "circle" in add or ends[0, 0, 0] < 0.6 < ends[-1, 1, 0]


def test_a_text_is_filled_as_keyed_and_an_edit_makes_the_bake_stale(blender):
    tank, *_ = dam_break(frames=3)
    bpy.ops.object.text_add(radius=0.3, location=(0.5, 0.2, 0.5))
    text = blender.object
    text.data.extrude, text.flotsam.role = 0.05, "GUIDE"
    key(text.flotsam.guide, "strength", {1: 0.0, 3: 2.0})
    (guide,) = extracted().guides
    assert (guide.kind, guide.strengths.tolist()) == ("FILL", [0, 1, 2])
    bake_quickly()
    assert text.hide_render
    blender.scene.frame_set(3)
    assert checking.staleness(blender, tank) == ""
    text.flotsam.guide.reach *= 2
    assert '"Text" changed' in checking.staleness(blender, tank)
    bpy.ops.flotsam.free()
    assert not text.hide_render
    key(text, "scale", {1: 1.0, 3: 2.0}, 0)
    assert "keeps the shape and the size" in problems()


def test_a_glass_needs_no_modelled_liquid(blender):
    tank = cube("Tank", (0, 0, 0.5), 1, "DOMAIN")
    tank.flotsam.domain.spacing, tank.flotsam.domain.frame_end = 0.05, 2
    bpy.ops.mesh.primitive_cylinder_add(
        radius=0.3, depth=0.6, location=(0, 0, 0.3), end_fill_type="NOTHING"
    )
    glass = blender.object
    glass.flotsam.role, glass.flotsam.obstacle.fill_level = "OBSTACLE", 0.5
    count = np.pi * 0.3**3 / 0.05**3
    assert estimate(blender, tank).needs.particles == pytest.approx(count, rel=0.25)
    assert len(bake_quickly().particles(2).id) == pytest.approx(count, rel=0.03)
    glass.name, tank.flotsam.domain.frame_end = "Tumbler", 3
    bpy.ops.flotsam.resume()
    glass.flotsam.obstacle.fill_level = 0.7
    assert estimate(blender, tank).needs.particles > count
    assert '"Tumbler" changed' in checking.staleness(blender, tank)


def test_a_filled_glass_in_another_tank_is_left_to_that(blender):
    tank, *_ = dam_break()
    cube("Other", (5, 0, 0), 1, "DOMAIN")
    cube("Glass", (5, 0, 0), 0.5, "OBSTACLE").flotsam.obstacle.fill_level = 0.5
    blender.view_layer.objects.active = tank
    assert [each.name for each in extracted().liquids] == ["Water"]


def test_check_says_that_a_bodys_child_is_not_filled():
    *_, crate = dam_break()
    bucket = cube("Bucket", (0, 0, 1), 1, "OBSTACLE")
    bucket.parent, bucket.flotsam.obstacle.fill_level = crate, 0.5
    assert 'Bucket: "Bucket" is a part of "Crate", and so is not filled' in problems()


@pytest.mark.parametrize("kind", ["guide", "field"])
def test_check_says_that_a_constraint_does_not_follow_a_body(blender, kind):
    *_, crate = dam_break()
    if kind == "guide":
        cube("Guide", (0, 0, 0), 0.3, "GUIDE")
    else:
        bpy.ops.object.effector_add(type="WIND")
    blender.object.constraints.new("COPY_LOCATION").target = crate
    assert 'will not follow the body "Crate"' in problems()
