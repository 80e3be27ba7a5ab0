"""Whether this checkout bakes the same files, byte for byte, as an earlier commit does.

Between them, the scenes fill every column of every layer.
"""

import hashlib
import json
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import same_bits
from flotsam import Cache
from flotsam.bake.store.bakes import create_bake
from flotsam.bake.worker.process import Reporter, bake
from flotsam.solver.parts import DiffuseParticles

FOAMY = {"use_whitewater": True}


def restarted_with_foam():
    """A start that holds whitewater, which a pre-roll then carries on."""
    scene = same_bits.restarted(FOAMY)
    position, velocity = scene.start.position[::5], scene.start.velocity[::5]
    kind, ones = np.arange(len(position)) % 3, np.ones(len(position))
    points = DiffuseParticles(position, velocity, kind, ones, 0.002 * ones, 0 * ones)
    return replace(scene, start=replace(scene.start, whitewater=points))


SCENES = {
    "poured": lambda: same_bits.poured(FOAMY),
    "driven": lambda: same_bits.driven(FOAMY | {"use_surface": False}),
    "spilled": lambda: same_bits.spilled({"method": "WCSPH", "time_stepping": "INDIVIDUAL"}),
    "restarted": restarted_with_foam,
    "layered": lambda: same_bits.layered(FOAMY),
    "separate": lambda: same_bits.layered({"use_separate_surfaces": True, "use_attributes": True}),
    "at sea": lambda: same_bits.at_sea(FOAMY),
}


def content(path):
    """Return a file's bytes, without the timings and the bake's random name."""
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            names = sorted(set(arrays) - {"bake"})
            return b"".join(name.encode() + arrays[name].tobytes() for name in names)
    if path.parent.name == "frames":
        record = json.loads(path.read_bytes())
        return json.dumps([record["stats"] | {"solve_s": 0}, record["moves"]]).encode()
    return path.read_bytes()


def digests_of_bake(scene):
    """Bake a scene, and return a digest for each file or folder in the bake's own folder."""
    found = {}
    with tempfile.TemporaryDirectory() as cache_dir:
        folder = create_bake(Path(cache_dir), scene)
        bake(folder, len(scene.settings.frames), Reporter(Path(os.devnull)))
        assert Cache(cache_dir).frames == list(scene.settings.frames)
        for path in sorted(each for each in folder.rglob("*") if each.is_file()):
            top = path.relative_to(folder).parts[0]
            found.setdefault(top, hashlib.sha256()).update(path.name.encode() + content(path))
    return {top: each.hexdigest()[:12] for top, each in found.items()}


def digests():
    return {
        f"{name}: {top}": digest
        for name, make in SCENES.items()
        for top, digest in digests_of_bake(make()).items()
    }


if __name__ == "__main__":
    sys.exit(same_bits.main(__file__, __doc__, digests))
