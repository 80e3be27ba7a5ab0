"""The disk cache as a frame sink. It writes a frame's layers, and last its record."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ...solver.frame import Frame
from ...solver.numerics.simd.threads import start_threads
from ...solver.parts import on_frame
from ...solver.scene import Scene, Start
from ..cache import open_bake
from ..formats.columns import Layer
from ..formats.layers import DERIVED, PARTICLES, SURFACE, WHITEWATER, Surface, Whitewater
from ..formats.ply import is_whole
from ..layers.making import LayerMaker, PlacedFrame
from ..layers.sea.making import SeaMaker
from ..layers.whitewater.inflows import InflowAmounts
from ..layers.whitewater.rest import RestCoordinates
from ..store.bakes import frames_reached
from ..store.job import bare_surface_name, layer_names, load_job
from ..store.starts import whitewater_of
from .frame_files import store_record, stored_frame, stored_moves
from .overlap import Wait
from .pre_rolling import PreRollFrames

Members = dict[str, Any]  # A layer's columns, by their names in its class.


class FrameWriter:
    """Writes the frames of the folder's job, or else those of an `inherited` job.

    That is the job of the frames before a start, which share the layers' folders with later ones.
    """

    def __init__(self, folder: Path, inherited: Scene | None = None) -> None:
        start_threads()
        job = load_job(folder)
        self.cache = open_bake(folder)
        self.scene = scene = inherited or job
        maker = SeaMaker if scene.settings.use_open_sea else LayerMaker
        self._maker = maker(scene, job if inherited else None)
        self.pre_roll = PreRollFrames(folder, scene, maker)
        names = layer_names(job.settings, job)
        self._derived = {each: folder / names[each.name] for each in DERIVED if each.when(job)}
        self._folders: dict[Any, Path] = {PARTICLES: folder / PARTICLES.name, **self._derived}
        self._bare_surface = folder / bare_surface_name(job)
        self._played_time_scale = job.settings.time_scale  # for the frames that store none
        self._guessed_amounts = InflowAmounts(scene, self.cache)
        self._rest_coordinates = RestCoordinates(scene, self.cache, self._maker.units)
        self._first = first = scene.settings.frame_start
        self.earlier = range(first, first + frames_reached(self.cache, scene))  # from past runs
        for each in (folder / "frames", *self._folders.values()):
            each.mkdir(exist_ok=True)

    def write(self, frame: Frame, wait_for_earlier: Wait = lambda: None) -> None:
        """Write a frame. The record comes last, so that the frame is whole or absent.

        Mending spares the files that are whole.
        Whitewater and the record need the frame before, which may be on its way on another thread.
        """
        is_mending = frame.number in self.earlier
        wanted = _lacking(self._folders, frame.number) if is_mending else self._folders
        self._write_layers(wanted, frame, wait_for_earlier)
        wait_for_earlier()
        if not (is_mending and self.cache.has_record(frame.number)):
            store_record(self.cache, self.scene, frame)

    def complete(self, number: int) -> bool:
        """Make the layers that a stored frame lacks, and say whether there were any."""
        if lacking := _lacking(self._derived, number):
            self._write_layers(lacking, stored_frame(self.cache, number), lambda: None)
        return bool(lacking)

    def prepare(self, number: int) -> None:
        """Make what needs no other frame, which is the surface as it is without whitewater."""
        if _lacking(self._derived, number) and _lacking({SURFACE: self._bare_surface}, number):
            mesh = self._maker.surface(self._maker.placed(stored_frame(self.cache, number)))
            self._bare_surface.mkdir(exist_ok=True)
            self._write(SURFACE, self._bare_surface, number, vars(mesh))

    def _write_layers(self, folders: dict[Any, Path], frame: Frame, wait_for_earlier: Wait) -> None:
        made = self._made(frame, wait_for_earlier)
        left = dict(folders)
        while left:
            layer, members = next(made)
            if layer in left:
                self._write(layer, left.pop(layer), frame.number, members)

    def _made(self, frame: Frame, wait_for_earlier: Wait) -> Iterator[tuple[Layer[Any], Members]]:
        """Make a frame's layers one by one, as they are asked for. Each needs those before it."""
        liquid = self._maker.liquid(frame)
        yield PARTICLES, vars(frame) | {"vorticity": liquid.unsorted(liquid.vorticity)}
        placed = self._maker.placed(frame, liquid)
        if is_whole(self._bare_surface / f"{frame.number}.ply"):
            mesh = self.cache.surface(frame.number, self._bare_surface.name)
        else:
            mesh = self._maker.surface(placed)
        if WHITEWATER in self._derived:
            wait_for_earlier()
            points, mesh = self._whitewater(placed, mesh)
            yield WHITEWATER, vars(points)
            mesh = replace(mesh, rest=self._rest_coordinates.of(mesh, liquid, placed.number))
        yield SURFACE, vars(mesh)

    def _whitewater(self, frame: PlacedFrame, mesh: Surface) -> tuple[Whitewater, Surface]:
        """Go on from the whitewater of the frame before, or else the pre-roll's or the start's."""
        if not self._knows_sources:
            frame = frame._replace(amounts=self._guessed_amounts.of(frame.liquid.id, frame.number))
        if frame.number:
            before = self._first + frame.number - 1
            earlier = self.cache.whitewater(before), stored_moves(self.cache, before)
            return self._maker.next_whitewater(frame, mesh, *earlier)
        rolled = self.pre_roll.whitewater(frame, mesh)
        return rolled or self._maker.first_whitewater(frame, mesh, self._start())

    def _start(self) -> Start | None:
        """Return the start. If it has no whitewater, add that of the frame before, moved on."""
        start = self.scene.start
        if not start or start.whitewater:
            return start
        if points := whitewater_of(self.scene, self.cache, self._first - 1):
            position = points.position + points.velocity * self.scene.intervals[0]
            points = replace(points, position=position)
        return replace(start, whitewater=points)

    @cached_property
    def _knows_sources(self) -> bool:
        """Tell whether the stored particles have their sources, which older bakes lack."""
        return len(self.scene.sources) == 1 or self.cache.particles(self._first).source is not None

    def _write(self, layer: Layer[Any], folder: Path, number: int, members: Members) -> None:
        constants = {}
        if self.scene.time_scales is not None:
            constants["time_scale"] = float(on_frame(self.scene.time_scales, number - self._first))
        elif self.scene.settings.time_scale != self._played_time_scale:
            constants["time_scale"] = self.scene.settings.time_scale
        layer.write(folder / f"{number}.ply", members, **constants)


def _lacking(folders: dict[Any, Path], number: int) -> dict[Any, Path]:
    return {layer: path for layer, path in folders.items() if not is_whole(path / f"{number}.ply")}
