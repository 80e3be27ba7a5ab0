"""The panel's time for each example, beside the bake's. It takes half an hour.

It starts with no record of earlier bakes, and makes the README's first splash for one.
"""

import argparse
import tempfile
import time

import bpy
import flotsam
from flotsam.bake.timing import TIMINGS
from flotsam.bridge.preview.estimates import estimate
from flotsam.examples import EXAMPLES, add_example
from flotsam.solver.simd.sources import user_folder
from report import table


def first_splash():
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.flotsam.quick_liquid()
    return bpy.context.object


def rows(names):
    for name in ("first splash", *names):
        with tempfile.TemporaryDirectory() as folder:
            bpy.ops.wm.read_homefile(use_empty=True)
            domain = add_example(bpy.context, name) if name in EXAMPLES else first_splash()
            domain.flotsam.domain.cache_dir = folder
            expected, started = estimate(bpy.context, domain).seconds, time.perf_counter()
            bpy.ops.flotsam.bake()
            seconds = time.perf_counter() - started
            if expected:
                yield name, f"{expected:.0f}", f"{seconds:.0f}", f"{expected / seconds:.2f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="*", default=list(EXAMPLES))
    flotsam.register()
    record = user_folder() / TIMINGS
    kept = record.read_bytes() if record.exists() else b"[]"
    record.unlink(missing_ok=True)
    try:
        table(
            "Estimates",
            ["example", "estimate, s", "bake, s", "ratio"],
            rows(parser.parse_args().examples),
        )
    finally:
        record.write_bytes(kept)
