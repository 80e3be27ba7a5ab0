"""What a release stored opens in every later one. The fixtures are never made again."""

import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from flotsam.bake.cli import main
from flotsam.solver.geometry.mesh import Mesh
from props import cache_of, problems, shown


@pytest.fixture
def tank(blender, tmp_path):
    project = shutil.copytree(Path(__file__).with_name("fixtures") / "format-1", tmp_path / "old")
    bpy.ops.wm.open_mainfile(filepath=str(project / "shot.blend"))
    return bpy.data.objects["Tank"]


def test_format_1_is_read_whole(tank):
    cache, settings = cache_of(tank), tank.flotsam.domain
    points, surface = cache.particles(3), cache.surface(3)
    assert cache.frames == [1, 2, 3]
    assert len(points.id) == cache.stats(3)["particles"] == 132
    assert points.position.mean(axis=0) == pytest.approx((0.3837, 0.1998, 0.2025), abs=1e-4)
    assert Mesh(surface.vertices, surface.triangles).signed_volume == pytest.approx(
        0.0709, abs=1e-4
    )
    assert len(cache.whitewater(3).life) == 55
    assert cache.moves(3)["Crate"][0, 3] == pytest.approx(0.1327, abs=1e-4)
    assert (settings.method, settings.vorticity, settings.use_wall_pos_x) == ("PBF", 0.5, False)
    assert bpy.data.objects["Crate"].flotsam.body.density == 300
    assert main(["info", str(cache.cache_dir)]) == 0


def test_format_1_plays_resumes_and_is_freed(tank):
    cache, settings, crate = cache_of(tank), tank.flotsam.domain, bpy.data.objects["Crate"]
    third = cache.particles(3).position
    assert np.allclose(shown(settings.particles_object, 3), third)
    assert len(shown(settings.surface_object, 3)) == len(cache.surface(3).vertices)
    assert crate.matrix_world.translation[:] == pytest.approx(
        (cache.moves(3)["Crate"] @ (0.55, 0.2, 0.12, 1))[:3], abs=1e-5
    )
    assert problems() == ""
    settings.frame_end = 5
    bpy.ops.flotsam.resume()
    assert cache.frames == [1, 2, 3, 4, 5]
    assert np.array_equal(cache.particles(3).position, third)
    bpy.ops.flotsam.free()
    assert cache.frames == []
    assert crate.location[:] == pytest.approx((0.55, 0.2, 0.12))
