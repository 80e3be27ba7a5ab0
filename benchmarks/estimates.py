"""The panel's time, memory and disk space, beside those of the bake. It needs Linux.

With no names it bakes the whole gallery and the scenes below, which takes half an hour. It starts
with no record of earlier bakes, and makes the README's first splash for one. The memory is the
worker's peak, so run `flotsam compile` first: compiling takes more.
"""

import argparse
import os
import re
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import bpy
import flotsam
import numpy as np
import psutil
from flotsam.bake.timing import TIMINGS
from flotsam.bridge.preview.estimates import estimate
from flotsam.bridge.session import adapter
from flotsam.examples import EXAMPLES, add_example
from flotsam.solver.numerics.simd.sources import user_folder
from report import table


def first_splash():
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.flotsam.quick_liquid()
    return bpy.context.object


def with_role(role):
    bpy.context.object.flotsam.role = role
    return bpy.context.object


def pool(depth, spacing, frames):
    """Add a pool and return its domain, which is 2 m square and 1 m high."""
    for role, height in (("LIQUID", depth), ("DOMAIN", 1)):
        bpy.ops.mesh.primitive_cube_add(location=(0, 0, height / 2), scale=(1, 1, height / 2))
        domain = with_role(role)
    domain.flotsam.domain.spacing, domain.flotsam.domain.frame_end = spacing, frames
    return domain


def add_ball(role, triangles):
    rings = round((triangles / 4) ** 0.5)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=2 * rings, y_subdivisions=rings)
    vertices = (mesh := bpy.context.object.data).vertices
    x, y, _ = np.array([each.co for each in vertices]).T * np.array([[np.pi], [np.pi / 2], [0]])
    points = np.column_stack([np.cos(x) * np.cos(y), np.sin(x) * np.cos(y), np.sin(y)])
    vertices.foreach_set("co", (0.3 * points.round(6) + (0, 0, 0.45)).ravel())
    mesh.update()
    return with_role(role)


def terrain(triangles=1_000_000):
    """Add hills and a shore, under which most of the water's box lies."""
    side = round((triangles / 2) ** 0.5)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=2.1)
    vertices = with_role("OBSTACLE").data.vertices
    x, y, _ = np.array([each.co for each in vertices]).T
    z = 0.4 + 0.3 * x + 0.05 * np.sin(7 * x) * np.cos(5 * y)
    vertices.foreach_set("co", np.column_stack([x, y, z]).ravel())
    return pool(0.5, 0.03, 12)


def boulder(triangles=1_000_000, role="OBSTACLE"):
    add_ball(role, triangles)
    return pool(0.3, 0.04, 12)


def deforming(triangles=100_000, frames=72):
    """Add a ball that ripples."""
    wave = add_ball("OBSTACLE", triangles).modifiers.new("Wave", "WAVE")
    wave.height, wave.width, wave.narrowness, wave.speed = 0.05, 0.3, 5, 0.02
    return pool(0.3, 0.05, frames)


def on_the_gpu():
    """Add the splash's first fall, with 300,000 particles. A card's memory is not measured."""
    settings = (domain := first_splash()).flotsam.domain
    settings.device, settings.spacing, settings.frame_end = "GPU", 0.03, 3
    return domain


SCENES = {
    "splash": first_splash,
    **{name: partial(add_example, bpy.context, name) for name in EXAMPLES},
    "terrain": terrain,
    "boulder": boulder,
    "float": partial(boulder, role="BODY"),
    "deforming": deforming,
    "gpu": on_the_gpu,
}


@contextmanager
def watched_peaks():
    """Yield a list that gathers the peak bytes of the workers that run meanwhile."""
    peaks, is_over = [], threading.Event()

    def watch():
        while not is_over.wait(0.1):
            for child in psutil.Process().children():
                with suppress(psutil.Error, OSError):
                    if "worker.process" in child.cmdline():
                        status = Path(f"/proc/{child.pid}/status").read_text()
                        peaks.extend(1024 * int(k) for k in re.findall(r"VmHWM:\s*(\d+)", status))

    threading.Thread(target=watch).start()
    try:
        yield peaks
    finally:
        is_over.set()


def compared(expected, measured, unit=1):
    if expected is None:
        return "", f"{measured / unit:,.0f}", ""
    return f"{expected / unit:,.0f}", f"{measured / unit:,.0f}", f"{expected / measured:.2f}"


def rows(names):
    for name in dict.fromkeys(("splash", *names)):
        with tempfile.TemporaryDirectory() as folder:
            bpy.ops.wm.read_homefile(use_empty=True)
            domain = SCENES[name]()
            domain.flotsam.domain.cache_dir = folder
            while domain.flotsam.domain.device == "GPU" and not adapter.found():
                time.sleep(0.1)
            expected = estimate(bpy.context, domain)
            expected_seconds, started = expected.seconds, time.perf_counter()
            with watched_peaks() as peaks:
                bpy.ops.flotsam.bake()
            seconds = time.perf_counter() - started
            disk = sum(each.stat().st_size for each in Path(folder).rglob("*") if each.is_file())
            yield (
                name,
                *compared(expected_seconds, seconds),
                *compared(expected.memory, max(peaks), 1e6),
                *compared(expected.needs.disk, disk, 1e6),
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(SCENES), help=", ".join(SCENES))
    names = parser.parse_args().names
    if unknown := [each for each in names if each not in SCENES]:
        parser.error(f'"{unknown[0]}" is not one of {", ".join(SCENES)}')
    os.environ["FLOTSAM_SOFTWARE_GPU"] = "1"  # A real card is still taken first.
    flotsam.register()
    record = user_folder() / TIMINGS
    kept = record.read_bytes() if record.exists() else b"[]"
    record.unlink(missing_ok=True)
    measures = ("s", "memory, MB", "disk, MB")
    header = [word for each in measures for word in (f"{each}: said", "measured", "ratio")]
    try:
        table("Estimates", ["scene", *header], rows(names))
    finally:
        record.write_bytes(kept)
