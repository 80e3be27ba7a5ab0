"""The disk cache as a frame sink: a frame's particles, its layers, and last its record."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ...solver.definitions.arrays import Floats, Ints
from ...solver.frame import Frame, traced_of
from ...solver.numerics.simd.threads import start_threads
from ...solver.parts import on_frame
from ...solver.scene import Scene, Start
from ..cache import Cache, Points, Surface, Whitewater, optional_columns
from ..formats.ply import Columns, is_whole, write_ply
from ..layers.making import LayerMaker, PlacedFrame
from ..layers.whitewater.inflows import InflowAmounts
from ..layers.whitewater.rest import RestCoordinates
from ..store.bakes import frames_reached
from ..store.job import bare_surface_name, layer_names, load_job
from ..store.starts import whitewater_of
from .frame_files import motion_columns, store_record, stored_moves
from .pre_rolling import PreRollFrames


class FrameWriter:
    """It writes the frames of the folder's job, or else those of a `lead_in`.

    That is the job of the frames before a start. They share the layers' folders with the rest.
    """

    def __init__(self, folder: Path, lead_in: Scene | None = None) -> None:
        start_threads()
        job, self.cache = load_job(folder), Cache(folder.parent, folder.name)
        self.scene = lead_in or job
        self.pre_roll = PreRollFrames(folder, self.scene)
        self._layers = layer_names(job.settings, job)
        self._folders = {"frames": "frames", "particles": "particles"} | self._layers
        self._maker = LayerMaker(self.scene, job if lead_in else None)
        self._played_time_scale = job.settings.time_scale  # for the frames that store none
        self._guessed_amounts = InflowAmounts(self.scene, self.cache)
        self._rest = RestCoordinates(self.scene, self.cache, self._maker.units)
        first = self.scene.settings.frame_start
        reached = frames_reached(self.cache, self.scene)
        self.earlier = range(first, first + reached)  # from past runs
        for name in self._folders.values():
            (folder / name).mkdir(exist_ok=True)
        self._folders["bare"] = bare_surface_name(job)

    def write(self, frame: Frame, wait_for_earlier: Callable[[], object] = lambda: None) -> None:
        """The record comes last, so that a frame is whole or absent. Mending spares whole files.

        Whitewater and the record need the frame before, which may be on its way on another thread.
        """
        number, index = frame.number, self._index(frame.number)
        is_mending, liquid = number in self.earlier, self._maker.liquid(index, frame)
        if not (is_mending and is_whole(self._path("particles", number))):
            extra: Columns = {"particle": frame.id, "vorticity": liquid.unsorted(liquid.vorticity)}
            extra |= optional_columns(frame)
            self._write_ply("particles", number, frame.position, frame.velocity, extra)
        if kinds := self._lacking(number) if is_mending else list(self._layers):
            placed = self._maker.placed(index, liquid, frame.moves, frame.stats)
            self._write_layers(kinds, number, frame, placed, wait_for_earlier)
        wait_for_earlier()
        if not (is_mending and self.cache.has_record(number)):
            store_record(self.cache, self.scene, frame)

    def stored(self, number: int) -> Frame:
        points, stats = self.cache.particles(number), self.cache.stats(number)
        motion, moves = (points.position, points.velocity), self.moves(number)
        return Frame(number, points.id, *motion, moves, stats, **traced_of(points))

    def moves(self, number: int) -> Floats:
        return stored_moves(self.cache, number)

    def complete(self, number: int) -> bool:
        """Make the layers that a simulated frame lacks. Says if there were any.

        Whitewater needs the frame before it.
        """
        if lacking := self._lacking(number):
            points = self.cache.particles(number)
            self._write_layers(lacking, number, points, self._placed(number, points))
        return bool(lacking)

    def prepare(self, number: int) -> None:
        """Make what needs no other frame: the surface, as it is without whitewater."""
        if self._lacking(number) and not is_whole(path := self._path("bare", number)):
            mesh = self._maker.surface(self._placed(number, self.cache.particles(number)))
            path.parent.mkdir(exist_ok=True)
            self._write_surface("bare", number, mesh)

    def _lacking(self, number: int) -> list[str]:
        return [kind for kind in self._layers if not is_whole(self._path(kind, number))]

    def _index(self, number: int) -> int:
        return number - self.scene.settings.frame_start

    def _placed(self, number: int, points: Points) -> PlacedFrame:
        index = self._index(number)
        liquid = self._maker.liquid(index, points)
        return self._maker.placed(index, liquid, self.moves(number), self.cache.stats(number))

    def _write_layers(
        self,
        kinds: list[str],
        number: int,
        particles: Frame | Points,
        placed: PlacedFrame,
        wait_for_earlier: Callable[[], object] = lambda: None,
    ) -> None:
        if is_whole(self._path("bare", number)):
            mesh = self.cache.surface(number, self._folders["bare"])
        else:
            mesh = self._maker.surface(placed)
        if "whitewater" in self._layers:
            wait_for_earlier()
            points, mesh = self._whitewater(number, particles, placed, mesh)
            mesh = replace(mesh, rest=self._rest.of(mesh, placed.liquid, placed.number))
            if "whitewater" in kinds:
                extra: Columns = {"kind": points.kind, "life": points.life, "size": points.size}
                extra |= optional_columns(points)
                self._write_ply("whitewater", number, points.position, points.velocity, extra)
        if "surface" in kinds:
            self._write_surface("surface", number, mesh)

    def _whitewater(
        self, number: int, particles: Frame | Points, placed: PlacedFrame, mesh: Surface
    ) -> tuple[Whitewater, Surface]:
        """It goes on from the frame before, or else from the pre-roll, or else from the start."""
        if self._knows_sources:
            amounts = self._maker.amounts_by_source(particles, placed.liquid)
        else:
            amounts = self._guessed_amounts.of(placed.liquid.id, placed.number)
        if placed.number:
            earlier = self.cache.whitewater(number - 1), self.moves(number - 1)
            return self._maker.next_whitewater(placed, mesh, amounts, *earlier)
        rolled = self.pre_roll.whitewater(placed, mesh, amounts)
        return rolled or self._maker.first_whitewater(placed, mesh, amounts, self._start())

    def _start(self) -> Start | None:
        """If it was taken without whitewater, the frame before it may have been given some since.

        Those points are then moved on by a frame.
        """
        scene, start = self.scene, self.scene.start
        if not start or start.whitewater:
            return start
        if points := whitewater_of(scene, self.cache, scene.settings.frame_start - 1):
            points = replace(
                points, position=points.position + points.velocity * scene.intervals[0]
            )
        return replace(start, whitewater=points)

    @cached_property
    def _knows_sources(self) -> bool:
        """False for a bake of several sources that was begun before those were stored."""
        first = self.scene.settings.frame_start
        return len(self.scene.sources) == 1 or self.cache.particles(first).source is not None

    def _write_surface(self, kind: str, number: int, mesh: Surface) -> None:
        extra = optional_columns(mesh)
        self._write_ply(kind, number, mesh.vertices, mesh.velocity, extra, mesh.triangles)

    def _write_ply(
        self,
        kind: str,
        number: int,
        position: Floats,
        velocity: Floats,
        extra: Columns,
        triangles: Ints | None = None,
    ) -> None:
        columns = motion_columns(position, velocity) | extra
        keyed, constant = self.scene.time_scales, self.scene.settings.time_scale
        if keyed is not None or constant != self._played_time_scale:
            scale = constant if keyed is None else on_frame(keyed, self._index(number))
            columns["time_scale"] = np.full(len(position), scale)
        write_ply(self._path(kind, number), columns, triangles)

    def _path(self, kind: str, number: int) -> Path:
        return self.cache.folder / self._folders[kind] / f"{number}.ply"
