"""The disk cache as a frame sink: a frame's particles, its layers, and last its record."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...solver.definitions.arrays import Floats, Ints
from ...solver.frame import Frame
from ...solver.parts import on_frame
from ...solver.simd.threads import start_threads
from ..cache import POSITION, VELOCITY, Cache
from ..formats.ply import Columns, is_whole, write_ply
from ..formats.records import Record, write_record
from ..layers.colliders import Colliders
from ..layers.liquid import FrameLiquid
from ..layers.surface import build_surface
from ..layers.whitewater import advance_whitewater
from ..store.bakes import frames_reached
from ..store.job import layer_names, load_job


class FrameWriter:
    def __init__(self, folder: Path) -> None:
        start_threads()
        self.scene, self.cache = load_job(folder), Cache(folder.parent, folder.name)
        self._folders = {"frames": "frames", "particles": "particles"}
        self._layers = layer_names(self.scene.settings)
        self._folders |= self._layers
        self._colliders = Colliders(self.scene)
        first = self.scene.settings.frame_start
        self.earlier = range(
            first, first + frames_reached(self.cache, self.scene)
        )  # from past runs
        for name in self._folders.values():
            (folder / name).mkdir(exist_ok=True)

    def write(self, frame: Frame, wait_for_earlier: Callable[[], object] = lambda: None) -> None:
        """The record comes last, so that a frame is whole or absent. Mending spares whole files.

        Whitewater and the record need the frame before, which may be on its way on another thread.
        """
        is_mending = frame.number in self.earlier
        number, liquid = (
            frame.number,
            FrameLiquid(frame.position, frame.velocity, self._colliders.units),
        )
        if not (is_mending and is_whole(self._path("particles", number))):
            extra: Columns = {"particle": frame.id, "vorticity": liquid.unsorted(liquid.vorticity)}
            if frame.step is not None:
                extra["step"] = frame.step
            self._write_ply("particles", number, frame.position, frame.velocity, extra)
        for kind in self._layers:
            if kind == "whitewater":
                wait_for_earlier()
            if not (is_mending and is_whole(self._path(kind, number))):
                self._write_layer(kind, number, liquid, frame.moves)
        wait_for_earlier()
        if not (is_mending and self.cache.has_record(number)):
            moves = dict(zip((body.name for body in self.scene.bodies), frame.moves, strict=True))
            path = self._path("frames", number).with_suffix(".json")
            write_record(path, Record(frame.stats, moves))

    def stored(self, number: int) -> Frame:
        points, stats = self.cache.particles(number), self.cache.stats(number)
        return Frame(number, points.id, points.position, points.velocity, self.moves(number), stats)

    def moves(self, number: int) -> Floats:
        return np.reshape([*self.cache.moves(number).values()], (-1, 4, 4))

    def complete(self, number: int, *kinds: str) -> bool:
        """Make the layers that a simulated frame lacks, or these of them. Says if there were any.

        Whitewater needs the frame before it.
        """
        lacking = [kind for kind in kinds or self._layers if not is_whole(self._path(kind, number))]
        if lacking:
            points = self.cache.particles(number)
            liquid = FrameLiquid(points.position, points.velocity, self._colliders.units)
            for kind in lacking:
                self._write_layer(kind, number, liquid, self.moves(number))
        return bool(lacking)

    def _write_layer(self, kind: str, number: int, liquid: FrameLiquid, moves: Floats) -> None:
        scene, index = self.scene, number - self.scene.settings.frame_start
        solids = self._colliders.on_frame(index, moves)
        if kind == "surface":
            mesh = build_surface(liquid, solids, scene.settings)
            extra: Columns = {"vorticity": mesh.vorticity}
            self._write_ply(kind, number, mesh.vertices, mesh.velocity, extra, mesh.triangles)
        else:
            earlier = self.cache.whitewater(number - 1) if index else None
            before = (
                self._colliders.on_frame(index - 1, self.moves(number - 1)) if index else solids
            )
            points = advance_whitewater(earlier, liquid, before, solids, scene, index)
            extra = {"kind": points.kind, "life": points.life, "size": points.size}
            self._write_ply(kind, number, points.position, points.velocity, extra)

    def _write_ply(
        self,
        kind: str,
        number: int,
        position: Floats,
        velocity: Floats,
        extra: Columns,
        triangles: Ints | None = None,
    ) -> None:
        columns = dict(zip(POSITION + VELOCITY, [*position.T, *velocity.T], strict=True)) | extra
        if self.scene.time_scales is not None:
            scale = on_frame(self.scene.time_scales, number - self.scene.settings.frame_start)
            columns["time_scale"] = np.full(len(position), scale)
        write_ply(self._path(kind, number), columns, triangles)

    def _path(self, kind: str, number: int) -> Path:
        return self.cache.folder / self._folders[kind] / f"{number}.ply"
