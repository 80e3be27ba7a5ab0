"""What a new frame costs Blender's thread, early and late in a bake of 20 bodies."""

import tempfile
import time
from pathlib import Path

import bpy
import flotsam
import numpy as np
from flotsam.bake.cache import Cache
from flotsam.bake.store.job import load_job
from flotsam.bake.worker.headless import bake_job
from flotsam.bridge.session.showing import Showing
from flotsam.bridge.session.snapshot import take_snapshot

BODIES, MARKS, TIMED = 20, (250, 2500), 100


def cube(centre, size, role):
    bpy.ops.mesh.primitive_cube_add(size=size, location=centre)
    bpy.context.object.flotsam.role = role
    return bpy.context.object


def main():
    flotsam.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    cube((0, 0, -0.8), 0.4, "LIQUID")
    for index in range(BODIES):
        cube((index % 5 * 0.4 - 0.8, index // 5 * 0.4 - 0.6, 0), 0.3, "BODY")
    context, domain = bpy.context, cube((0, 0, 0), 2, "DOMAIN")
    settings = domain.flotsam.domain
    settings.spacing, settings.frame_end, settings.use_surface = 0.1, MARKS[-1], False
    with tempfile.TemporaryDirectory() as settings.cache_dir:
        bpy.ops.flotsam.export_job()
        bake_job(Path(settings.cache_dir))
        folder, snapshot = Cache(settings.cache_dir).folder, take_snapshot(context, domain)
        showing, seconds = Showing(settings.cache_dir, folder, load_job(folder), snapshot), []
        for frame in range(1, MARKS[-1] + 1):
            started = time.perf_counter()
            showing.show(context, domain, frame)
            keyed = time.perf_counter()
            context.view_layer.update()
            seconds.append((keyed - started, time.perf_counter() - keyed))
    print("| frame | keying, ms | Blender's update, ms |\n|---|---|---|")
    for mark in MARKS:
        keying, update = 1000 * np.median(seconds[mark - TIMED : mark], axis=0)
        print(f"| {mark:,} | {keying:.1f} | {update:.1f} |")
