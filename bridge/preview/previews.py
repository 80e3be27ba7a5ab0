"""A coarse bake of the whole range, in a temporary cache."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from ...bake.cache import Cache
from ...bake.devices.inquiry import check_machine
from ...bake.store.bakes import create_bake
from ...bake.worker.run import Run
from ...solver.errors import FlotsamError
from ...solver.geometry.mesh import Mesh
from ...solver.parts import on_frame
from ...solver.scene import Obstacle
from ..data.objects import Context, Object
from ..session import paths
from ..session.snapshot import take_snapshot
from ..settings.properties import preview_dirs
from .following import Follower
from .view import Placed, Sketch, View, coarsened, liquid_dots, spacing_for

# At 2.5 times the spacing, a fortieth of the work remains. Starting a worker adds to that.
_COARSER = 2.5
_FEWEST, _MOST = 3000, 20_000  # A preview's particles number between these.


class Preview(View):
    def __init__(self, context: Context, domain: Object) -> None:
        super().__init__(domain)
        snapshot = take_snapshot(context, domain)
        scene = snapshot.scene
        self.warnings = snapshot.warnings
        spacing = min(_COARSER * scene.spacing, spacing_for(scene, _FEWEST))
        self.scene = coarsened(scene, max(spacing, spacing_for(scene, _MOST)))
        if self.domain not in preview_dirs:  # It lasts, so that a pre-roll is used again.
            preview_dirs[self.domain] = tempfile.mkdtemp(prefix="flotsam-")
        check_machine(self.scene, cache_dir := Path(preview_dirs[self.domain]))
        folder = create_bake(cache_dir, self.scene)
        self.run = Run(folder, scene.settings.frames, paths.kernel_dir())
        self.is_running = True
        self._cache = Cache(cache_dir, folder.name)
        self._follower = Follower(context)
        self._shown: tuple[int | None, Sketch] = None, Sketch()

    def poll(self, context: Context, domain: Object) -> bool:
        if not self.is_running:
            return False
        run = self.run
        before = (run.done, self.caption)
        try:
            self.is_running = run.poll()
            remark = run.stage
        except FlotsamError as error:  # What led up to it is worth seeing.
            self.is_running = False
            self.caption = f"Preview stopped: {error}"
            return True
        if not self.is_running or remark == "Baking":
            spacing = f"at a spacing of {self.scene.spacing:.2g} m"
            remark = f"{run.done} of {len(run.wanted)} frames, {spacing}"
        self.caption = f"Preview: {remark}"
        self._follower.follow(context, run.frames, is_last=not self.is_running)
        return before != (run.done, self.caption)

    def wait(self) -> None:
        self.is_running = False
        self.run.wait()
        self.caption = f"Preview, at a spacing of {self.scene.spacing:.2g} m"

    def sketch(self, context: Context) -> Sketch:
        if not (frames := self.run.frames):
            return Sketch()
        frame = min(max(round(context.scene.frame_current_final), frames[0]), frames[-1])
        if frame != self._shown[0]:
            self._shown = frame, self._read(frame)
        return self._shown[1]

    def close(self) -> None:
        self.run.stop()

    def _read(self, frame: int) -> Sketch:
        scene = self.scene
        index = frame - scene.settings.frame_start
        points = self._cache.particles(frame)
        moves = self._cache.moves(frame)
        speed = np.linalg.norm(points.velocity, axis=1)
        solids = [_placed(e, index) for e in scene.obstacles if on_frame(e.is_present, index)]
        solids += [Placed(each.mesh, moves[each.name], True) for each in scene.bodies]
        dots = liquid_dots(scene, points.position, points.id, speed, points.color)
        return Sketch((dots,), tuple(solids))


def delete_previews() -> None:
    while preview_dirs:
        shutil.rmtree(preview_dirs.popitem()[1], ignore_errors=True)


def _placed(obstacle: Obstacle, index: int) -> Placed:
    mesh = obstacle.mesh
    poses = np.eye(4)[None] if obstacle.poses is None else obstacle.poses
    if obstacle.shapes is not None:
        mesh = Mesh(mesh.vertices + on_frame(obstacle.shapes, index), mesh.triangles)
    return Placed(mesh, on_frame(poses, index) @ np.linalg.inv(poses[0]), False)
