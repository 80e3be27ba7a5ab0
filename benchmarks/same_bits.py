"""Whether this checkout simulates bit for bit as an earlier commit does.

The scenes use released names only. Between them they reach every feature and every kind of solid.
"""

import argparse
import hashlib
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from flotsam.solver.geometry.shapes import box
from flotsam.solver.scene import (
    Body,
    Field,
    Fluid,
    Guide,
    Inflow,
    Joint,
    Liquid,
    Obstacle,
    Ocean,
    Outflow,
    Start,
)
from flotsam.solver.settings import BodySettings, SolidSettings
from report import table
from scenes import METHODS, body, cuboid, dam, pool, run

ROOT = Path(__file__).resolve().parents[1]
FRAMES = 12


def sliding(velocity, frames=FRAMES):
    poses = np.tile(np.eye(4), (frames, 1, 1))
    poses[:, :3, 3] = np.outer(np.arange(frames) / 24, velocity)
    return poses


def poured(settings, **liquid):
    """Make a dam break with bodies, an inflow, an outflow, viscosity and tension."""
    bodies = [body(cuboid((0.6, 0.2, 0.1), 0.2), 400), body(cuboid((0.2, 0.2, 0.6), 0.15), 50, "B")]
    return replace(
        dam(0.04, FRAMES, bodies, surface_tension=5, clinging=0.5, **liquid, **settings),
        inflows=(Inflow("Tap", cuboid((1.1, 0.2, 0.4), (0.2, 0.2, 0.01)), np.array([1.5])),),
        outflows=(Outflow("Drain", cuboid((1.2, 0.1, 0), 0.1)),),
    )


def driven(settings):
    """Make a pool among moving and deforming obstacles, a jointed body and a thrown one."""
    sheet = cuboid((0.8, 0.2, 0.2), (0.02, 0.3, 0.3))
    bending = np.arange(FRAMES)[:, None, None] * sheet.vertices[:, [2, 1, 0]] * (0.04, 0, 0)
    obstacles = [
        Obstacle("Paddle", cuboid((0.1, 0.2, 0.2), 0.15), SolidSettings(), sliding((1, 0, 0))),
        Obstacle("Sheet", sheet, shapes=bending),
    ]
    throw = BodySettings(density=3000, velocity=(0, 0, -3), spin=(0, 4, 0))
    bodies = [
        body(cuboid((1.05, 0.2, 0.08), 0.16), 600, "Door"),
        Body("Stone", cuboid((0.5, 0.2, 0.5), 0.14), throw, sliding((0.2, 0, 0), 3)),
    ]
    hinge = Joint("Hinge", "HINGE", "Door", "", sliding((1.05, 0.2, 0), 25)[-1])
    return replace(
        pool((1.2, 0.4, 0.8), 0.32, 0.04, FRAMES, bodies, obstacles, **settings), joints=(hinge,)
    )


def windy(settings):
    """Make waves with their absorber, vorticity confinement and force fields."""
    values = np.array([[3, 0.2, 0.1, 0.5, 1, 1, 0, 9, 0, 0, 9]], float)
    kinds = ("FORCE", "WIND", "VORTEX", "TURBULENCE", "DRAG")
    crate = body(cuboid((0.8, 0.2, 0.3), 0.16), 500)
    sea = {"wave_height": 0.08, "wave_period": 0.7, "vorticity": 2}
    return replace(
        pool((1.6, 0.4, 0.8), 0.3, 0.05, FRAMES, [crate], **sea, **settings),
        fields=tuple(Field(kind, kind, np.eye(4)[None], values) for kind in kinds),
    )


def spilled(settings):
    """Make a tank that runs dry through an open floor, and is filled again."""
    speeds = np.where(np.arange(FRAMES) < 9, 0.0, 1.0)
    crate = body(cuboid((1, 0.2, 0.8), 0.2), 500)
    return replace(
        dam(0.05, FRAMES, [crate], use_wall_neg_z=False, **settings),
        liquids=(Liquid("Drop", box((0.1, 0.1, 0.1), (0.3, 0.3, 0.3)), (0, 0, -1)),),
        inflows=(Inflow("Tap", cuboid((0.4, 0.2, 0.6), (0.2, 0.2, 0.01)), speeds),),
        time_scales=np.linspace(1, 0.7, FRAMES),
    )


def guided(settings):
    """Make a pool with keyed gravity and a guide of each kind, of which one rides on a body."""
    arch = [(0.2, 0.2, 0.1), (0.3, 0.2, 0.4), (0.6, 0.2, 0.5)]
    guides = (
        Guide.along("Arch", arch, reach=0.15, speeds=np.linspace(1, 2, FRAMES)),
        Guide("Block", cuboid((0.9, 0.2, 0.35), 0.2), reach=0.3, poses=sliding((0.3, 0, 0))),
        Guide("Skin", cuboid((0.6, 0.2, 0.3), 0.2), "ATTRACT", 0.1, carrier="Body"),
    )
    raft = body(cuboid((0.6, 0.2, 0.22), 0.14), 400)
    gravities = np.linspace((0, 0, -9.81), (1, 0, -7), FRAMES)
    scene = pool((1.2, 0.4, 0.8), 0.2, 0.04, FRAMES, [raft], **settings)
    return replace(scene, guides=guides, gravities=gravities)


def restarted(settings):
    """Make a dam break that goes on from another's last frame, finer, and after a pre-roll."""
    earlier = run(dam(0.05, 5, use_attributes=True, **settings))[-1]
    traced = {"age": earlier.age, "rest_position": earlier.rest_position}
    start = Start(0.05, earlier.position, earlier.velocity, earlier.id, seconds=0.2, **traced)
    scene = dam(0.04, FRAMES // 2, use_attributes=True, pre_roll=0.1, **settings)
    return replace(scene, liquids=(replace(scene.liquids[0], is_in_start=True),), start=start)


def layered(settings):
    """Make oil on water with a crate between them, and pour in a coloured syrup."""
    oil = Fluid(800, np.array([0.08]), 2.0, np.array([(0.9, 0.7, 0.1)]))
    syrup = Fluid(1400, np.linspace(1, 300, FRAMES), 5.0, np.array([(0.7, 0.1, 0.1)]))
    crate = body(cuboid((0.6, 0.2, 0.2), 0.16), 900)
    scene = pool((0.8, 0.4, 0.8), 0.2, 0.04, FRAMES, [crate], color_mixing=0.6, **settings)
    tap = Inflow("Tap", cuboid((0.2, 0.2, 0.5), (0.16, 0.16, 0.01)), np.array([1.5]), fluid=syrup)
    on_top = Liquid("Oil", box((0, 0, 0.2), (0.8, 0.4, 0.36)), fluid=oil)
    return replace(scene, liquids=(*scene.liquids, on_top), inflows=(tap,))


def at_sea(settings):
    """Make a sea with a current, whose patch follows a thrown boat past a buoy on its edge."""
    thrown = BodySettings(density=400, velocity=(2, 0.5, 0))
    bodies = [
        Body("Boat", cuboid((1.2, 1, 0.65), (0.6, 0.4, 0.3)), thrown),
        body(cuboid((2.4, 1.6, 0.6), 0.3), 500, "Buoy"),
    ]
    sea = {"use_open_sea": True, "current": (0.3, 0, 0), "use_attributes": True}
    swell = Ocean("Swell", 0.6, np.array([(2.5, 1, 5.1, 0.05, 0.3), (-1, 3, 5.6, 0.02, 1)]))
    fountain = Guide.along("Fountain", [(0.3, 1, 0.3), (0.3, 1, 1)], reach=0.4)
    scene = pool((2.4, 2, 1.6), 0.6, 0.1, FRAMES, bodies, **sea, **settings)
    return replace(scene, ocean=swell, followed="Boat", guides=(fountain,))


SCENES = {
    "poured": lambda settings: poured(settings, viscosity=0.5),
    "poured, viscous": lambda settings: poured(settings, viscosity=300),
    "driven": driven,
    "windy": windy,
    "spilled": spilled,
    "guided": guided,
    "restarted": restarted,
}
DFSPH_SCENES = {"layered": layered, "at sea": at_sea}  # The other methods refuse these.


def scenes_for(method):
    """Return, by name, the function that makes each scene which a method accepts."""
    return SCENES | DFSPH_SCENES if method == "DFSPH" else SCENES


def digest(scene):
    found = hashlib.sha256()
    for frame in run(scene):
        arrays = (each for each in vars(frame).values() if isinstance(each, np.ndarray))
        found.update(b"".join(each.tobytes() for each in arrays))
        found.update(json.dumps(frame.stats | {"solve_s": 0}, sort_keys=True).encode())
    return found.hexdigest()[:12]


def cases():
    """Return, by name, the function that makes each scene, and its settings."""
    methods = METHODS | {"WCSPH, fixed": {"method": "WCSPH", "time_stepping": "FIXED"}}
    return {
        f"{method}: {name}": (make, settings)
        for method, settings in methods.items()
        for name, make in scenes_for(method).items()
    }


def digests():
    return {name: digest(make(settings)) for name, (make, settings) in cases().items()}


def digests_of(script, kernels, **settings):
    """Run a script in a new process, which keeps its compiled code in the folder `kernels`."""
    settings = os.environ | {"NUMBA_CACHE_DIR": str(kernels)} | settings
    return json.loads(subprocess.check_output([sys.executable, script], env=settings))


def compare(script, commit, folder):
    """This checkout runs twice, as it compiles and as it loads, which must make no difference.

    It could in version 0.2 and before, so the commit's digests are those of its second run.
    """
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder / "flotsam", filter="data")
    _, theirs = (digests_of(script, folder / "a", PYTHONPATH=str(folder)) for _ in range(2))
    for kernels in ("compiled", "loaded"):
        own = digests_of(script, folder / "b")
        yield from ((name, kernels, theirs[name], own[name]) for name in own)


def main(script=__file__, description=__doc__, digests=digests):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("commit", nargs="?", help="without one, print this checkout's digests")
    if not (commit := parser.parse_args().commit):
        print(json.dumps(digests(), indent=0))
        return 0
    with tempfile.TemporaryDirectory() as folder:
        rows = list(compare(script, commit, Path(folder)))
    table("Digests of every frame", ["scene", "kernels", commit, "this checkout"], rows)
    differing = sum(theirs != own for *_, theirs, own in rows)
    print(f"\n{differing} of {len(rows)} differ")
    return int(bool(differing))


if __name__ == "__main__":
    sys.exit(main())
