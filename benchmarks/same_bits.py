"""Whether this checkout simulates bit for bit as an earlier commit does.

The scenes use released names only, and between them reach every force and every kind of solid.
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
from flotsam.solver.scene import Body, Field, Inflow, Joint, Liquid, Obstacle, Outflow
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
    """Bodies, an inflow, an outflow, viscosity and tension."""
    bodies = [body(cuboid((0.6, 0.2, 0.1), 0.2), 400), body(cuboid((0.2, 0.2, 0.6), 0.15), 50, "B")]
    return replace(
        dam(0.04, FRAMES, bodies, surface_tension=5, clinging=0.5, **liquid, **settings),
        inflows=(Inflow("Tap", cuboid((1.1, 0.2, 0.4), (0.2, 0.2, 0.01)), np.array([1.5])),),
        outflows=(Outflow("Drain", cuboid((1.2, 0.1, 0), 0.1)),),
    )


def driven(settings):
    """A settled pool among moving and deforming obstacles, a jointed body and a thrown one."""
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
    """Waves with their absorber, vorticity confinement and force fields."""
    values = np.array([[3, 0.2, 0.1, 0.5, 1, 1, 0, 9, 0, 0, 9]], float)
    kinds = ("FORCE", "WIND", "VORTEX", "TURBULENCE", "DRAG")
    crate = body(cuboid((0.8, 0.2, 0.3), 0.16), 500)
    sea = {"wave_height": 0.08, "wave_period": 0.7, "vorticity": 2}
    return replace(
        pool((1.6, 0.4, 0.8), 0.3, 0.05, FRAMES, [crate], **sea, **settings),
        fields=tuple(Field(kind, kind, np.eye(4)[None], values) for kind in kinds),
    )


def spilled(settings):
    """It runs dry through an open floor, and is filled again."""
    speeds = np.where(np.arange(FRAMES) < 9, 0.0, 1.0)
    return replace(
        dam(
            0.05, FRAMES, [body(cuboid((1, 0.2, 0.8), 0.2), 500)], use_wall_neg_z=False, **settings
        ),
        liquids=(Liquid("Drop", box((0.1, 0.1, 0.1), (0.3, 0.3, 0.3)), (0, 0, -1)),),
        inflows=(Inflow("Tap", cuboid((0.4, 0.2, 0.6), (0.2, 0.2, 0.01)), speeds),),
        time_scales=np.linspace(1, 0.7, FRAMES),
    )


SCENES = {
    "poured": lambda settings: poured(settings, viscosity=0.5),
    "poured, viscous": lambda settings: poured(settings, viscosity=300),
    "driven": driven,
    "windy": windy,
    "spilled": spilled,
}


def digest(scene):
    found = hashlib.sha256()
    for frame in run(scene):
        arrays = frame.id, frame.position, frame.velocity, frame.moves, frame.step
        found.update(b"".join(each.tobytes() for each in arrays if each is not None))
        found.update(json.dumps(frame.stats | {"solve_s": 0}, sort_keys=True).encode())
    return found.hexdigest()[:12]


def digests():
    methods = METHODS | {"WCSPH, fixed": {"method": "WCSPH", "time_stepping": "FIXED"}}
    return {
        f"{method}: {name}": digest(make(settings))
        for method, settings in methods.items()
        for name, make in SCENES.items()
    }


def digests_of(kernels, **settings):
    """In a new process."""
    settings = os.environ | {"NUMBA_CACHE_DIR": str(kernels)} | settings
    return json.loads(subprocess.check_output([sys.executable, __file__], env=settings))


def compare(commit, folder):
    """Each side runs twice, since the run that compiles can differ from later ones in last bits."""
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder / "flotsam", filter="data")
    for kernels in ("compiled", "loaded"):
        theirs, own = digests_of(folder / "a", PYTHONPATH=str(folder)), digests_of(folder / "b")
        yield from ((name, kernels, theirs[name], own[name]) for name in own)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", help="without one, print this checkout's digests")
    if not (commit := parser.parse_args().commit):
        print(json.dumps(digests(), indent=0))
        return 0
    with tempfile.TemporaryDirectory() as folder:
        rows = list(compare(commit, Path(folder)))
    table("Digests of every frame", ["scene", "kernels", commit, "this checkout"], rows)
    differing = sum(theirs != own for *_, theirs, own in rows)
    print(f"\n{differing} of {len(rows)} differ")
    return int(bool(differing))


if __name__ == "__main__":
    sys.exit(main())
