"""Live's rate and delay, and Preview's time and accuracy, in Blender's module."""

import argparse
import tempfile
import time
from pathlib import Path

import bpy
import flotsam
import numpy as np
from flotsam.bridge.preview import views
from flotsam.examples import add_example
from report import table


def cube(centre, size, role):
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre)
    bpy.context.object.scale, bpy.context.object.flotsam.role = size, role
    return bpy.context.object


def live_rows(seconds=10):
    """Drag a paddle to and fro in a pool of 8,000 particles with a crate."""
    for name, stroke in (("calm", 0), ("stirred", 0.25), ("thrashed", 0.5)):
        bpy.ops.wm.read_homefile(use_empty=True)
        cube((0, 0, 0.6), (2, 1, 1.2), "DOMAIN").flotsam.domain.fill_level = 0.35
        bpy.context.object.flotsam.domain.live_particles = 8600  # The solids take some.
        cube((0.6, 0, 0.45), (0.3,) * 3, "BODY")
        paddle = cube((-0.3, 0, 0.5), (0.1, 0.5, 0.7), "OBSTACLE")
        bpy.ops.flotsam.live()
        view = views.current
        while not view.picture or view.picture["number"] < 2:
            views.poll(bpy.context)
            time.sleep(views.POLL_SECONDS)
        started, first = time.perf_counter(), view.picture["number"]
        costs, work, delays, sent = [], {}, [], {}
        while (now := time.perf_counter() - started) < seconds:
            paddle.location.x = -0.3 + stroke * np.sin(3 * now) + 1e-4 * np.sin(now)
            bpy.context.view_layer.update()
            before = time.perf_counter()
            views.poll(bpy.context)
            costs.append(time.perf_counter() - before)
            number, heard = int(view.picture["number"]), int(view.picture["serial"])
            work[number] = float(view.picture["seconds"])
            delays += [number - sent.pop(each) for each in list(sent) if each <= heard]
            sent[view.link.serial] = number
            time.sleep(views.POLL_SECONDS)
        yield (
            name,
            f"{len(view.picture['id']):,}",
            f"{(number - first) / seconds:.1f}",
            f"{1 / np.mean([*work.values()]):.1f}",
            max(delays),
            f"{1000 * np.mean(costs):.1f}, {1000 * max(costs):.0f}",
        )
        bpy.ops.flotsam.stop()


def preview_rows(names):
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            bpy.ops.wm.read_homefile(use_empty=True)
            domain = add_example(bpy.context, name)
            settings, seconds = domain.flotsam.domain, []
            settings.cache_dir = folder
            for operator in (bpy.ops.flotsam.bake, bpy.ops.flotsam.preview):
                started = time.perf_counter()
                operator()
                seconds.append(time.perf_counter() - started)
            caches = flotsam.Cache(Path(folder)), flotsam.Cache(settings.preview_dir)
            places = (
                [each.particles(frame).position for each in caches] for frame in caches[0].frames
            )
            gaps = [np.linalg.norm(a.mean(0) - b.mean(0)) for a, b in places if len(a) and len(b)]
            share, off = seconds[1] / seconds[0], max(gaps) / max(domain.dimensions)
            yield name, *(f"{each:.1f}" for each in seconds), f"{share:.1%}", f"{off:.1%}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="*", default=["crates"], help="those to preview")
    options = parser.parse_args()
    flotsam.register()
    header = ["scene", "particles", "frames a second", "unpaced", "greatest delay, frames"]
    table("Live", [*header, "Blender's thread, mean and most ms"], live_rows())
    header = ["example", "bake, s", "preview, s", "share", "centre's greatest gap, of the tank"]
    table("Preview", header, preview_rows(options.examples))
