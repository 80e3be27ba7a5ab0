"""A scene's bad arguments raise FlotsamError as it is made, and name what is wrong."""

from dataclasses import replace

import numpy as np
import pytest
from flotsam import FlotsamError
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.shapes import box
from flotsam.solver.scene import Body, Field, Inflow, Joint, Liquid, Obstacle, Outflow, Tank
from flotsam.solver.settings import BodySettings, DomainSettings, SolidSettings
from scenes import cuboid, dam, run

BOX, STILL = cuboid((1, 0.2, 0.5), 0.2), np.tile(np.eye(4), (24, 1, 1))
WIND = np.array([[1, 0, 0, 1, 0, 0, 0, 9, 0, 0, 9]], float)
BAD = [
    ("inflows", Inflow("A", BOX, np.ones(3)), '"A", speeds has 3 for 24 frames'),
    ("inflows", Inflow("A", BOX, np.ones(0)), "speeds has 0 for 24"),
    ("inflows", Inflow("A", BOX, np.ones((24, 2))), r"speeds has the shape \(24, 2\)"),
    ("inflows", Inflow("A", BOX, "fast"), "speeds is not numeric"),
    ("inflows", Inflow("A", BOX, None), "speeds is not numeric"),
    ("inflows", Inflow("A", BOX, direction=(0, 1)), "direction has the shape"),
    ("inflows", Inflow("A", BOX, direction=(0, 0, 0)), "has no direction"),
    ("outflows", Outflow("A", BOX, np.ones(3)), "is_open has 3 for 24"),
    ("obstacles", Obstacle("A", BOX, poses=STILL[:3]), "has 3 poses for 24"),
    ("obstacles", Obstacle("A", BOX, shapes=np.zeros((30, 8, 3))), "has 30 poses for 24"),
    ("obstacles", Obstacle("A", BOX, poses=np.eye(4)), "poses has the shape"),
    ("obstacles", Obstacle("A", BOX, poses=0 * STILL), "pose with no axes"),
    ("obstacles", Obstacle("A", BOX, shapes=np.zeros((24, 5, 3))), "shapes has 5 vertices"),
    ("obstacles", Body("A", BOX), "obstacles is of type Body"),
    ("obstacles", Obstacle(BOX, "A"), "name"),
    ("bodies", Body("A", BOX, SolidSettings()), "give a BodySettings"),
    ("bodies", Body("A", BOX, poses=STILL[:0]), "poses has 0"),
    ("liquids", Liquid("A", BOX.vertices), "mesh is of type ndarray"),
    ("liquids", Liquid("A", BOX, (1, 2)), "velocity has the shape"),
    ("liquids", Liquid("A", Mesh(BOX.vertices[:, :2], BOX.triangles)), "vertices has the shape"),
    ("liquids", Liquid("A", Mesh(BOX.vertices[:7], BOX.triangles)), "triangles names no vertex"),
    ("liquids", Liquid("A", Mesh(BOX.vertices, BOX.triangles / 1)), "whole numbers"),
    ("liquids", Liquid("A", Mesh(BOX.vertices, [[0, 1, 2], [0, 1]])), "unequal length"),
    ("joints", Joint("A", "CHAIN", "", "", np.eye(4)), "pick one of FIXED"),
    ("joints", Joint("A", "HINGE", "", "", np.eye(3)), "pose has the shape"),
    ("joints", Joint("A", "HINGE", "", "", np.eye(4), (1,)), "limits has the shape"),
    ("joints", Joint("A", "HINGE", "", "", np.full((4, 4), np.nan)), "no usable pose"),
    ("joints", Joint("A", "HINGE", Body("B", BOX), "", np.eye(4)), "first is of type Body"),
    ("joints", Joint("A", "HINGE", "", "", np.eye(4), np.array([0, np.nan])), "is no number"),
    ("fields", Field("A", "GUST", STILL, WIND), "pick one of FORCE"),
    ("fields", Field("A", "WIND", STILL, WIND, shape="BALL"), "pick one of POINT"),
    ("fields", Field("A", "WIND", STILL, WIND[:, :4]), "values has the shape"),
    ("fields", Field("A", "WIND", STILL[:3], WIND), "poses has 3 for 24"),
]


@pytest.mark.parametrize(("group", "part", "sentence"), BAD)
def test_a_bad_part(group, part, sentence):
    with pytest.raises(FlotsamError, match=sentence):
        replace(dam(frames=24), **{group: (part,)})


@pytest.mark.parametrize(
    ("name", "value", "sentence"),
    [
        ("tank", BOX, "give a Tank"),
        ("tank", Tank("A", np.ones(2), np.eye(4)), "size has the shape"),
        ("liquids", Liquid("A", BOX), "give a tuple of Liquid"),
        ("settings", {"spacing": 1}, "give a DomainSettings"),
        ("gravity", -9.81, "gravity has the shape"),
        ("fps", "24", "fps is not numeric"),
        ("time_scales", np.ones(3), "time_scales has 3 for 24"),
        ("time_scales", np.zeros(24), "time scale that is not above 0"),
    ],
)
def test_a_bad_argument(name, value, sentence):
    with pytest.raises(FlotsamError, match=sentence):
        replace(dam(frames=24), **{name: value})


@pytest.mark.parametrize(
    ("kind", "values", "sentence"),
    [
        (DomainSettings, {"spacing": "fine"}, "give a number"),
        (DomainSettings, {"viscosity": (1, 2)}, "give a number"),
        (DomainSettings, {"frame_end": 2.5}, "whole number"),
        (BodySettings, {"velocity": (1, 2)}, "give 3 numbers"),
    ],
)
def test_a_bad_setting(kind, values, sentence):
    with pytest.raises(FlotsamError, match=sentence):
        kind(**values)


@pytest.mark.parametrize("make", [box, Tank.between])
@pytest.mark.parametrize("corners", [((0, 0), (1, 1)), ((0, 0, 0), (1, 1)), ("low", "high")])
def test_bad_corners(make, corners):
    with pytest.raises(FlotsamError, match="three numbers"):
        make(*corners)


def test_spare_time_scales_change_no_frame():
    parts = {
        "inflows": (Inflow("A", BOX, np.ones(4)),),
        "obstacles": (Obstacle("B", cuboid((0.8, 0.2, 0), 0.2), poses=STILL[:4]),),
    }
    exact, spare = (run(replace(dam(0.08, 4), **parts, time_scales=np.ones(n))) for n in (4, 9))
    assert np.array_equal(exact[-1].position, spare[-1].position)


def test_lists_and_plain_numbers_serve_as_arrays():
    listed = Mesh(BOX.vertices.tolist(), BOX.triangles.tolist())
    clean = replace(dam(0.08, 4), inflows=(Inflow("A", BOX, np.array([2.0]), poses=STILL[:4]),))
    loose = replace(dam(0.08, 4.0), inflows=[Inflow("A", listed, 2, poses=list(STILL[:4]))])
    assert run(clean)[-1].stats["emitted"]
    assert np.array_equal(run(loose)[-1].position, run(clean)[-1].position)


def test_one_time_scale_holds_for_all_frames():
    assert replace(dam(frames=4), time_scales=[0.5]).intervals == pytest.approx([0.5 / 24] * 3)


def test_a_body_may_be_held_past_the_last_frame():
    moves = run(dam(0.08, 4, [Body("A", BOX, poses=STILL)]))[-1].moves
    assert moves[0] == pytest.approx(np.eye(4), abs=1e-5)
