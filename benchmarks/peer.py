"""The peer's side of dam_break.py: `peer.py METHOD SPACING FOLDER` writes FOLDER/result.json."""

import ctypes
import json
import sys
import time
from itertools import product
from pathlib import Path

import numpy as np
from reference import SOUND_SPEED, TANK, WATER

SAMPLED_STEPS = 10


def write_scene(method: str, spacing: float, folder: Path) -> Path:
    """The walls' particles lie half a spacing outside the tank, so both sides hold like water."""
    sides = ("1 2 4 3", "5 7 8 6", "1 5 6 2", "3 4 8 7", "1 3 7 5", "2 6 8 4")
    lines = ["v {} {} {}".format(*corner) for corner in product((-0.5, 0.5), repeat=3)]
    for a, b, c, d in map(str.split, sides):
        lines += [f"f {a} {b} {c}", f"f {a} {c} {d}"]
    (folder / "tank.obj").write_text("\n".join(lines) + "\n")
    stepping = {
        "DFSPH": {
            "simulationMethod": 4,
            "DFSPH": {"minIterations": 2, "maxError": 0.1, "maxErrorV": 0.1},
            "timeStepSize": 0.001,
            "cflMethod": 1,
            "cflFactor": 1.0,
            "cflMaxTimeStepSize": 0.005,
        },
        "WCSPH": {
            "simulationMethod": 0,
            "WCSPH": {"exponent": 7, "stiffness": 1000 * SOUND_SPEED**2 / 7},
            "timeStepSize": 0.4 * spacing / SOUND_SPEED,
            "cflMethod": 0,
        },
    }
    half, viscosity = spacing / 2, {"DFSPH": 0.001, "WCSPH": 0.01}[method]
    common = {"particleRadius": half, "gravitation": [0, 0, -9.81], "boundaryHandlingMethod": 0}
    tank = {"geometryFile": str(folder / "tank.obj"), "isWall": True, "samplingMode": 1}
    tank |= {"translation": [side / 2 for side in TANK], "scale": [s + spacing for s in TANK]}
    scene = {
        "Configuration": common | stepping[method],
        "RigidBodies": [tank],
        "FluidBlocks": [{"start": [-half] * 3, "end": [s + half for s in WATER], "denseMode": 0}],
        "Materials": [
            {"id": "Fluid", "viscosityMethod": 1, "Standard viscosity": {"viscosity": viscosity}}
        ],
    }
    (folder / "scene.json").write_text(json.dumps(scene))
    return folder / "scene.json"


def main(method: str, spacing: float, folder: Path) -> None:
    ctypes.CDLL("libGL.so.1")  # The wheel crashes if its own GL library is loaded first.
    import pysplishsplash as peer

    times, compressions = [], []

    def densities() -> np.ndarray:
        model = peer.Simulation.getCurrent().getFluidModel(0)
        return np.asarray(model.getFieldBuffer("density"))[: model.numActiveParticles()] / 1000

    def stepped() -> None:
        if len(times) % SAMPLED_STEPS == 0:
            compressions.append((len(densities()), float((densities() - 1).clip(0).mean())))
        times.append(time.perf_counter())

    base, scene = peer.Exec.SimulatorBase(), write_scene(method, spacing, folder)
    options = {"useGui": False, "useCache": False, "initialPause": False, "stopAt": 1.0}
    base.init(sceneFile=str(scene), outputDir=str(folder), **options)
    base.setTimeStepCB(stepped)
    base.run()
    particles, compression = np.mean(compressions, axis=0)
    result = [int(particles), len(times), compression, times[-1] - times[0]]
    (folder / "result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), Path(sys.argv[3]))
