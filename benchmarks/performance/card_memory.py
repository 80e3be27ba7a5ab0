"""Whether the graphics card passes Check for so many particles, and then takes their buffers.

No kernel runs, so this also works on a driver with no card behind it; see docs/gpu-design.md.
"""

import argparse

import numpy as np
from flotsam import FlotsamError
from flotsam.solver.devices.gpu.device.capacity import Demand, check_capacity
from flotsam.solver.devices.gpu.device.device import open_device
from flotsam.solver.devices.gpu.device.queue import Queue
from flotsam.solver.devices.gpu.neighbourhood import reserve_room
from flotsam.solver.devices.gpu.particles import DeviceParticles
from flotsam.solver.devices.gpu.sums import clear_counts
from flotsam.solver.model.particles import Particles


def check(count):
    check_capacity(open_device().adapter, Demand(0.01, count))
    return "passes"


def allocate(count):
    """Upload the particles, and make the room that a step's sort, search and solve need."""
    with open_device().faults_explained():
        queue = Queue(open_device())
        DeviceParticles(queue).load(Particles.at(*np.zeros((2, count, 3), np.float32)))
        reserve_room(queue, count)
        clear_counts(queue, 2 * count, count)
        queue.submit()
    return f"takes {queue.allocated >> 20:,} MiB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("particles", type=int)
    count = parser.parse_args().particles
    print(f"{open_device().adapter.name}, {open_device().adapter.driver}; {count:,} particles")
    for trial in (check, allocate):
        try:
            print(f"{trial.__name__}: {trial(count)}")
        except FlotsamError as error:
            print(f"{trial.__name__}: {error}")


if __name__ == "__main__":
    main()
