"""The two halves of check_extension.py that run inside Blender, each in a process of its own."""

import importlib.util
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np

blender: Any = bpy


def bake(blend: str, archive: str) -> None:
    assert not importlib.util.find_spec("numba"), "this Blender was to have no Numba"
    blender.ops.extensions.package_install_files(
        filepath=archive, repo="user_default", enable_on_install=True
    )
    blender.ops.flotsam.quick_liquid()
    settings = blender.context.object.flotsam.domain
    settings.spacing, settings.frame_end, settings.cache_dir = 0.15, 12, "//cache"
    blender.ops.mesh.primitive_cube_add(size=0.8, location=(1.6, 0, 0))
    blender.context.object.flotsam.role = "BODY"
    blender.ops.wm.save_as_mainfile(filepath=blend)
    blender.ops.flotsam.bake()
    assert tuple(settings.baked_frames) == (1, 12)
    settings.device = "GPU"
    blender.ops.flotsam.bake()
    cache = importlib.import_module("bl_ext.user_default.flotsam").Cache(
        Path(blend).with_name("cache")
    )
    assert b'"device": "GPU"' in (cache.folder / "job.npz").read_bytes()
    assert list(cache.frames) == list(range(1, 13))
    assert not {"numba", "wgpu"} & set(sys.modules), "only helper processes are to load these"
    blender.ops.wm.save_mainfile()


def render(blend: str) -> None:
    blender.ops.wm.open_mainfile(filepath=blend)
    assert not hasattr(bpy.types.Object, "flotsam"), "this Blender was to have no add-on"
    scene, body = blender.context.scene, blender.data.objects["Cube.001"]
    scene.frame_set(10)
    assert body.matrix_world.translation.z < -0.5, "the body has not fallen"
    body.hide_render = True
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.render.resolution_percentage, scene.render.motion_blur_shutter = 15, 1.0
    scene.cycles.samples, scene.cycles.use_denoising = 32, False
    soft: list[int] = []
    for scene.render.use_motion_blur in (False, True):
        blender.ops.render.render()
        path = str(Path(blend).with_name(f"{len(soft)}.png"))
        blender.data.images["Render Result"].save_render(path)
        alpha = np.array(blender.data.images.load(path).pixels)[3::4]
        assert alpha.mean() > 0.02, "the liquid is missing from the picture"
        soft.append(int(((alpha > 0.05) & (alpha < 0.95)).sum()))
    print(f"Pixels on the liquid's outline: {soft[0]} sharp, {soft[1]} with motion blur")
    assert soft[1] > 2 * soft[0], "the liquid is not blurred"


if __name__ == "__main__":
    steps: dict[str, Any] = {"bake": bake, "render": render}
    steps[sys.argv[1]](*sys.argv[2:])
