"""The GPU beside the CPU: steps by pass, with and without 50 bodies; PBF's pace; and whole bakes.

It needs no Blender. The scene is the reference dam break, at the spacing for each size.
"""

import argparse
import os
import platform
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

sys.path.append(str(Path(__file__).with_name("performance")))
from flotsam import FlotsamError
from flotsam.bake.devices.inquiry import check_machine
from flotsam.bake.store.bakes import create_bake
from flotsam.bake.worker.writer import FrameWriter
from flotsam.solver import stages
from flotsam.solver.devices.gpu.device.adapters import choose_adapter
from flotsam.solver.devices.gpu.device.constants import GROUP, ROW_WORDS
from flotsam.solver.devices.gpu.device.layouts import element_of
from flotsam.solver.devices.gpu.device.queue import Queue
from flotsam.solver.simulation import Simulation
from reference import WATER
from report import table
from scenes import body, cuboid, reference_dam, spacing_for
from timing import bake_seconds

DEVICES = ("CPU", "GPU")
# A stage belongs to the first pass with a word of its name.
PASSES = {
    "sort, contacts, neighbours": ("sort", "neighbours"),
    "prediction": ("predict",),
    "tension": ("tension",),
    "pressure": ("solve_pressure",),
    "Rapier, advection, collisions": ("move",),
    "other stages": ("",),
}
NOT_BY_PARTICLE = {"status", "solids", "bodies", "bvh", "samples", "sample_cells", "sums"}
NOT_BY_PARTICLE |= {"contacts", "couplings"}


def dam_break(particles, device, bodies=0, frames=25, **settings):
    length, width, depth = WATER
    places = [((k % 10 + 0.5) / 10 * length, (k // 10 + 0.5) / 5 * width) for k in range(bodies)]
    cubes = [body(cuboid((*at, depth), 0.09), 300 + 8 * k, str(k)) for k, at in enumerate(places)]
    scene = reference_dam(spacing_for(particles), frames, device=device, **settings)
    return replace(scene, bodies=tuple(cubes))


@contextmanager
def timed_stages(finish):
    """Count each pass's seconds. `finish` waits for the device, which a bake does not."""
    seconds = Counter()
    function_of = stages.function_of

    def timed(stage, device):
        function = function_of(stage, device)
        label = next(k for k, words in PASSES.items() if any(word in stage.path for word in words))

        def run(step):
            started = time.perf_counter()
            function(step)
            finish()
            seconds[label] += time.perf_counter() - started

        return function and run

    with patch.object(stages, "function_of", timed):
        yield seconds


@contextmanager
def counted_passes(queue):
    """Count the bytes of the particles' buffers that kernels bind, as if each read them once."""

    def run(name, count, *arguments, **options):
        shader = queue.device.kernel(name).shader
        names = set(shader.buffers) - NOT_BY_PARTICLE
        sizes = (4 * ROW_WORDS if k == "pairs" else element_of(k).itemsize for k in names)
        queue.traffic["bytes bound"] += count * sum(sizes) * (GROUP if shader.is_by_group else 1)
        Queue.run(queue, name, count, *arguments, **options)

    with patch.object(queue, "run", run):
        yield


class Steps:
    """This takes steps from a state, in a frame that is drawn out for as long as they need."""

    def __init__(self, scene, state):
        self.stepper, self.interval = Simulation(scene, state).stepper, scene.intervals[0]
        self.stepper.begin_frame(int(state["frame"]) - 1)
        self.take(2)  # They compile, and make room.
        if scene.settings.device == "GPU":
            self.stepper.backend.resident.queue.traffic.clear()

    def take(self, count):
        """Return the mean step's seconds, its seconds on this thread, its dt and its sweeps."""
        started, own = time.perf_counter(), time.thread_time()
        steps = [self.stepper.step(self.interval) for _ in range(count)]
        spent = time.perf_counter() - started, time.thread_time() - own
        sums = (*spent, sum(each.dt for each in steps), sum(each.iterations for each in steps))
        return [each / count for each in sums]


def developed(particles, options, **scene):
    """Return the state some frames in, from whichever device is the faster."""
    device = "CPU" if choose_adapter().kind == "software" else "GPU"
    simulation = Simulation(dam_break(particles, device, **scene))
    for _ in range(options.after):
        simulation.advance()
    return simulation.state()


def step_figures(scene, state, count):
    """Take the same steps twice, since timing the passes slows a card down."""
    steps, is_gpu = Steps(scene, state), scene.settings.device == "GPU"
    seconds, on_host, _, sweeps = steps.take(count)
    figures = {"ms a step": f"{1000 * seconds:.1f}", "sweeps": f"{sweeps:.1f}"}
    if is_gpu:
        queue = steps.stepper.backend.resident.queue
        figures["ms on the host"] = f"{1000 * on_host:.1f}"
        figures |= {name: f"{queue.traffic[name] / count:,.0f}" for name in sorted(queue.traffic)}
        figures["bytes a particle"] = f"{queue.allocated / len(steps.stepper.backend):.0f}"
        del queue
    del steps
    steps = Steps(scene, state)
    if is_gpu:
        queue = steps.stepper.backend.resident.queue
        with timed_stages(lambda: queue.request("status")()) as passes, counted_passes(queue):
            steps.take(count)
        figures["MB through kernels"] = f"{queue.traffic['bytes bound'] / count / 1e6:,.0f}"
    else:
        with timed_stages(lambda: None) as passes:
            steps.take(count)
    return {f"ms: {name}": f"{1000 * passes[name] / count:.1f}" for name in PASSES} | figures


def compare_steps(particles, options):
    columns = {}
    for bodies in (0, 50):
        state = developed(particles, options, bodies=bodies)
        for device in DEVICES:
            scene = dam_break(particles, device, bodies)
            columns[f"{device}, {bodies} bodies"] = step_figures(scene, state, options.steps)
    names = columns["GPU, 0 bodies"]
    rows = ([name, *(each.get(name, "") for each in columns.values())] for name in names)
    table(f"A DFSPH step of {len(state['particle_id']):,} particles", ["", *columns], rows)


def compare_pace(particles, options):
    state, rows = developed(particles, options, method="PBF"), []
    for device in DEVICES:
        steps = Steps(dam_break(particles, device, method="PBF"), state)
        seconds, _, dt, _ = steps.take(options.steps)
        rows.append((device, f"{1000 * seconds:.1f}", f"{1000 * dt:.2f}", f"{dt / seconds:.3g}"))
    header = ["device", "ms a step", "dt, ms", "share of real time"]
    table(f"PBF, {len(state['particle_id']):,} particles", header, rows)


def compare_bakes(particles, options):
    """The writer's time for a frame is the least that a frame can take."""
    scenes = [dam_break(particles, device, frames=options.frames) for device in DEVICES]
    cpu, gpu = map(bake_seconds, scenes)
    with tempfile.TemporaryDirectory() as folder:
        writer = FrameWriter(create_bake(Path(folder), scenes[0]))
        frame = Simulation(scenes[0]).frame()
        writer.write(frame)
        started = time.perf_counter()
        writer.write(frame)
        writing = time.perf_counter() - started
    header = ["CPU, s", "GPU, s", "times as fast", "meshing and writing a frame, s"]
    row = f"{cpu:.1f}", f"{gpu:.1f}", f"{cpu / gpu:.3g}", f"{writing:.2f}"
    table(f"{options.frames} frames of {particles:,} particles, with the surface", header, [row])


def main():
    parts = {"steps": compare_steps, "pace": compare_pace, "bakes": compare_bakes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--particles", type=int, nargs="+", default=[10**5, 10**6, 10**7])
    parser.add_argument("--pbf-particles", type=int, default=250_000)
    parser.add_argument("--after", type=int, default=6, help="frames before steps are timed")
    parser.add_argument("--steps", type=int, default=20, help="that are timed")
    parser.add_argument("--frames", type=int, default=13, help="of a whole bake")
    options = parser.parse_args()
    print(f"{choose_adapter().name}, beside {os.cpu_count()} cores; {platform.platform()}")
    for device in DEVICES if "bakes" in options.only else ():
        bake_seconds(reference_dam(0.1, 3, size=0.05, device=device))  # Compiles.
    for name in options.only:
        for particles in [options.pbf_particles] if name == "pace" else options.particles:
            try:
                check_machine(dam_break(particles, "GPU", frames=options.frames), Path.cwd())
            except FlotsamError as error:
                print(f"\n{particles:,} particles are left out: {error}")
            else:
                parts[name](particles, options)


if __name__ == "__main__":
    try:
        main()
    except FlotsamError as error:
        sys.exit(str(error))
