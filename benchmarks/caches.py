"""Measure caches on disk and in the viewport.

caches.py dam FRAMES_DIR       the dam breaks of meshing.py, with and without their particles
caches.py river OUT_DIR        a river with and without a camera, and a render of each
caches.py large FRAMES_DIR OUT_DIR    save a .blend that plays two million particles
caches.py play BLEND           the time to evaluate each frame of a saved bake, as the viewport does
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import bpy
import flotsam
import meshing
import numpy as np
from flotsam.bake.store.bakes import create_bake, latest_bake
from flotsam.bake.worker.writer import FrameWriter
from flotsam.examples.demo import render_still, set_up_render
from report import table

_CHECKPOINT = 52  # Bytes a particle. These frames come without the solver's state.
_COPIES = 3


def megabytes(folder, pattern):
    return sum(each.stat().st_size for each in folder.glob(pattern) if each.is_file()) / 1e6


def dam(frames):
    rows = []
    for name in ("dam90k", "dam720k"):
        meshing.simulate(frames, name)
        scene = meshing.SCENES[name][0]
        with tempfile.TemporaryDirectory() as scratch:
            writer = FrameWriter(folder := create_bake(Path(scratch), scene))
            for number in scene.settings.frames:
                writer.write(frame := meshing.kept_frame(frames, name, number))
            sizes = [megabytes(folder, each) for each in ("particles/*", "surface*/*")]
        sizes.append(_CHECKPOINT * len(frame.id) / 1e6)
        rows.append((name, *(f"{each:.1f}" for each in (*sizes, sum(sizes), sum(sizes[1:])))))
    header = ["scene", "particles", "surface", "checkpoint", "all", "without particles"]
    table("MB of 24 frames", header, rows)


def box(role, low, high):
    bpy.ops.mesh.primitive_cube_add(size=1, location=np.add(low, high) / 2)
    bpy.context.object.scale = np.subtract(high, low)
    bpy.context.object.flotsam.role = role
    return bpy.context.object


def new_file(out, name):
    flotsam.register()
    out.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(out / f"{name}.blend"))


def river(out):
    """Water runs down 16 m of channel among rocks, and the camera frames 4 m of it from a bank."""
    new_file(out, "river")
    box("LIQUID", (0, 0, 0), (16, 2, 0.35)).flotsam.liquid.velocity = (3, 0, 0)
    random = np.random.default_rng(0)
    for x in np.arange(0.8, 16, 0.8):
        place = x, random.uniform(0.2, 1.8), 0.05
        bpy.ops.mesh.primitive_ico_sphere_add(radius=random.uniform(0.25, 0.4), location=place)
        bpy.context.object.flotsam.role = "OBSTACLE"
    settings = box("DOMAIN", (0, 0, 0), (16, 2, 1.5)).flotsam.domain
    settings.spacing, settings.frame_end, settings.use_whitewater = 0.055, 24, True
    settings.use_wall_pos_x = False
    domain, scene = bpy.context.object, bpy.context.scene
    bpy.ops.object.camera_add(location=(9, -2.9, 3), rotation=(np.radians(55), 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.lens = 44
    bpy.ops.mesh.primitive_plane_add(size=60, location=(8, 1, -0.01))
    set_up_render(scene, range(1, 25))
    scene.render.resolution_percentage = 50
    bpy.context.view_layer.objects.active = domain
    rows = []
    for name, camera in (("none", None), ("a quarter", scene.camera)):
        settings.camera_object = camera
        (bpy.ops.flotsam.remesh if camera else bpy.ops.flotsam.bake)()
        cache = flotsam.Cache(bpy.path.abspath(settings.cache_dir))
        sizes = [megabytes(cache.folder, f"{each}/*") for each in cache.layers.values()]
        rows.append((name, *(f"{each:.1f}" for each in (*sizes, sum(sizes)))))
        render_still(scene, 22, out / f"{name}.png")
    table("MB of a river", ["camera", "surface", "whitewater", "both"], rows)


def large(frames, out):
    """Lay copies of the dam break of 720,000 side by side, which saves simulating for an hour."""
    meshing.simulate(frames, "dam720k")
    new_file(out, "large")
    box("LIQUID", (0, 0, 0), (1.2, _COPIES, 0.6))
    settings = box("DOMAIN", (0, 0, 0), (3.2, _COPIES, 1.6)).flotsam.domain
    settings.spacing, settings.frame_end, settings.use_whitewater = 0.01, 24, True
    bpy.ops.flotsam.export_job()
    writer = FrameWriter(latest_bake(Path(bpy.path.abspath(settings.cache_dir))))
    for number in range(1, 25):
        frame = meshing.kept_frame(frames, "dam720k", number)
        position = np.vstack([frame.position + np.float32((0, k, 0)) for k in range(_COPIES)])
        ids = np.arange(len(position), dtype=np.uint32)
        velocity = np.tile(frame.velocity, (_COPIES, 1))
        writer.write(replace(frame, id=ids, position=position, velocity=velocity))
    bpy.ops.flotsam.load_bake()
    bpy.context.scene.frame_end = 24
    bpy.ops.wm.save_mainfile()


def play(blend):
    """Each frame is read for the first time, with no add-on."""
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    scene, times = bpy.context.scene, []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        started = time.perf_counter()
        scene.frame_set(frame)
        times.append(1000 * (time.perf_counter() - started))
    row = blend.name, *(f"{each(times[1:]):.1f}" for each in (np.mean, np.median, max))
    table("Evaluating a frame, ms", ["file", "mean", "median", "slowest"], [row])


if __name__ == "__main__":
    parts = {each.__name__: each for each in (dam, river, large, play)}
    if len(sys.argv) < 3 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](*(Path(each).resolve() for each in sys.argv[2:]))
    sys.stdout.flush()
    os._exit(0)  # The bpy module may hang as Python ends.
