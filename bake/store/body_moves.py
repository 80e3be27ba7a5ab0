"""How a bake moves the bodies of a scene, which may have been renamed or put elsewhere since."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.geometry.mesh import Mesh
from ...solver.scene import Body, Scene
from ..cache import open_bake
from .changes import baked_names
from .inheritance import inherited_spans


class _Match(NamedTuple):
    name: str  # as it was baked
    offset: Floats  # (4, 4) from where the body is modelled now to where it was then


class BodyMoves:
    """Reads the moves from a bake whose own job is `job`, also on its inherited frames."""

    def __init__(self, folder: Path, job: Scene, scene: Scene) -> None:
        self._cache = open_bake(folder)
        self._scene = scene
        self._own = _matches(job, scene)
        spans = inherited_spans(folder, job)
        self._earlier = {each.frames: _matches(each.job, scene) for each in spans}

    def __contains__(self, name: str) -> bool:
        return any(name in matches for matches in (self._own, *self._earlier.values()))

    def on(self, frame: int) -> dict[str, Floats]:
        """Return each body's move from where it is modelled. One that was not baked stays put."""
        matches = next((e for frames, e in self._earlier.items() if frame in frames), self._own)
        stored = self._cache.moves(frame)
        moves = {name: stored[each.name] @ each.offset for name, each in matches.items()}
        return {body.name: np.eye(4) for body in self._scene.bodies} | moves


def _matches(job: Scene, scene: Scene) -> dict[str, _Match]:
    """Match each body to a baked one that is unchanged, or else has its name, or else its shape."""
    renamed = baked_names(job, scene)
    unmatched = {body.name: body for body in job.bodies}
    tests = (
        lambda old, new: old.name == renamed.get(new.name),
        lambda old, new: old.name == new.name,
        lambda old, new: _is_at(old, new.mesh.transformed(_offset(old, new))),
    )
    found: dict[str, _Match] = {}
    for is_same in tests:
        for new in [body for body in scene.bodies if body.name not in found]:
            if old := next((each for each in unmatched.values() if is_same(each, new)), None):
                found[new.name] = _Match(unmatched.pop(old.name).name, _offset(old, new))
    return found


def _offset(old: Body, new: Body) -> Floats:
    if old.poses is None or new.poses is None or _is_at(old, new.mesh):
        return np.eye(4)
    return old.poses[0] @ np.linalg.inv(new.poses[0])


def _is_at(body: Body, mesh: Mesh) -> bool:
    """Tell whether a body lies at a mesh. Far out, float32 is less exact and the margin grows."""
    return body.mesh.is_at(mesh, 1e-5 + 1e-6 * np.abs(mesh.vertices).max(initial=0))
