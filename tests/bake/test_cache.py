import json

import numpy as np
import pytest
from flotsam import Cache, FlotsamError
from flotsam.bake.store.bakes import create_bake
from flotsam.bake.store.job import load_job
from flotsam.bake.worker.writer import FrameWriter
from flotsam.solver.geometry.mesh import Mesh
from scenes import body, cuboid, dam, run


@pytest.fixture
def baked(tmp_path):
    scene = dam(frames=2, bodies=[body(cuboid((1, 0.2, 0.1), 0.2), 400)])
    folder, frames = create_bake(tmp_path, scene), run(scene)
    for frame in frames:
        FrameWriter(folder).write(frame)
    return folder, frames


def test_a_folder_without_a_bake_has_no_frames(tmp_path):
    assert Cache(tmp_path / "none").frames == []
    with pytest.raises(FlotsamError, match="no frame 1; bake"):
        Cache(tmp_path).particles(1)


def test_frames_read_back_as_written(baked, tmp_path):
    frame, cache = baked[1][1], Cache(tmp_path)
    points, spacing = cache.particles(2), load_job(baked[0]).spacing
    assert np.array_equal(points.id, frame.id)
    assert np.linalg.norm(points.position - frame.position, axis=1).max() < 0.01 * spacing
    assert np.abs(points.velocity - frame.velocity).max() / 24 < 0.025 * spacing
    assert cache.stats(2).keys() >= {"steps", "solve_s", "compression", "active"}
    assert np.array_equal(cache.moves(2)["Body"], frame.moves[0])


def test_the_surface_is_closed_and_holds_the_liquid(baked, tmp_path):
    surface = Cache(tmp_path).surface(2)
    mesh = Mesh(surface.vertices, surface.triangles)
    assert mesh.is_closed
    assert mesh.signed_volume == pytest.approx(0.48 * 0.4 * 0.48, rel=0.06)


def test_a_stored_job_bakes_the_same(baked):
    folder, frames = baked
    assert np.array_equal(run(load_job(folder))[1].position, frames[1].position)


def test_a_cut_off_frame_is_named(baked, tmp_path):
    path = baked[0] / "particles" / "2.archive"
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(FlotsamError, match=r"2\.archive.* is cut off"):
        Cache(tmp_path).particles(2)


@pytest.mark.parametrize(
    ("index", "message"),
    [({"format": 999}, "newer Flotsam"), ({"format": 1, "bake": "../x"}, "not a cache's index")],
)
def test_a_foreign_index_is_refused(tmp_path, index, message):
    (tmp_path / "flotsam.json").write_text(json.dumps(index))
    with pytest.raises(FlotsamError, match=message):
        Cache(tmp_path).stats(1)
