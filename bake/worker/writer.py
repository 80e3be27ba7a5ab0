"""The disk cache as a frame sink: a frame's particles, its layers, and last its record."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...solver.definitions.arrays import Floats, Ints
from ...solver.frame import Frame, traced_of
from ...solver.parts import on_frame
from ...solver.simd.threads import start_threads
from ..cache import POSITION, VELOCITY, Cache, Points, Surface, optional_columns
from ..formats.ply import Columns, is_whole, write_ply
from ..formats.records import Record, write_record
from ..layers.colliders import Collider, Colliders
from ..layers.liquid import FrameLiquid
from ..layers.sea.layers import SeaLayers
from ..layers.sea.top import top_of
from ..layers.sea.view import SeaView
from ..layers.sea.wake import without_wake
from ..layers.surface.building import build_surface
from ..layers.whitewater.advancing import advance_whitewater
from ..layers.whitewater.inflows import InflowAmounts
from ..layers.whitewater.rest import RestCoordinates
from ..layers.whitewater.sources import Solids
from ..store.bakes import frames_reached
from ..store.job import bare_surface_name, layer_names, load_job


class FrameWriter:
    def __init__(self, folder: Path) -> None:
        start_threads()
        self.scene, self.cache = load_job(folder), Cache(folder.parent, folder.name)
        self._folders = {"frames": "frames", "particles": "particles"}
        self._layers = layer_names(self.scene.settings, self.scene)
        self._folders |= self._layers
        self._colliders, self._amounts = (
            Colliders(self.scene),
            InflowAmounts(self.scene, self.cache),
        )
        self._rest = RestCoordinates(self.scene, self.cache, self._colliders.units)
        is_open = self.scene.settings.use_open_sea
        self._sea = SeaLayers(self.scene, self._colliders.units) if is_open else None
        first = self.scene.settings.frame_start
        reached = frames_reached(self.cache, self.scene)
        self.earlier = range(first, first + reached)  # from past runs
        for name in self._folders.values():
            (folder / name).mkdir(exist_ok=True)
        self._folders["bare"] = bare_surface_name(self.scene)

    def write(self, frame: Frame, wait_for_earlier: Callable[[], object] = lambda: None) -> None:
        """The record comes last, so that a frame is whole or absent. Mending spares whole files.

        Whitewater and the record need the frame before, which may be on its way on another thread.
        """
        is_mending = frame.number in self.earlier
        number, liquid = frame.number, self._liquid_of(frame, frame.number)
        if not (is_mending and is_whole(self._path("particles", number))):
            extra: Columns = {"particle": frame.id, "vorticity": liquid.unsorted(liquid.vorticity)}
            extra |= optional_columns(frame)
            self._write_ply("particles", number, frame.position, frame.velocity, extra)
        if kinds := self._lacking(number) if is_mending else list(self._layers):
            view = self._view(number, frame.stats)
            self._write_layers(kinds, number, liquid, frame.moves, view, wait_for_earlier)
        wait_for_earlier()
        if not (is_mending and self.cache.has_record(number)):
            moves = dict(zip((body.name for body in self.scene.bodies), frame.moves, strict=True))
            path = self._path("frames", number).with_suffix(".json")
            write_record(path, Record(frame.stats, moves))

    def stored(self, number: int) -> Frame:
        points, stats = self.cache.particles(number), self.cache.stats(number)
        motion, moves = (points.position, points.velocity), self.moves(number)
        return Frame(number, points.id, *motion, moves, stats, **traced_of(points))

    def moves(self, number: int) -> Floats:
        return np.reshape([*self.cache.moves(number).values()], (-1, 4, 4))

    def complete(self, number: int) -> bool:
        """Make the layers that a simulated frame lacks. Says if there were any.

        Whitewater needs the frame before it.
        """
        if lacking := self._lacking(number):
            liquid, view = self._stored_liquid(number), self._view(number, self.cache.stats(number))
            self._write_layers(lacking, number, liquid, self.moves(number), view)
        return bool(lacking)

    def prepare(self, number: int) -> None:
        """Make what needs no other frame: the surface, as it is without whitewater."""
        if self._lacking(number) and not is_whole(path := self._path("bare", number)):
            solids = self._colliders.on_frame(self._index(number), self.moves(number))
            view = self._view(number, self.cache.stats(number))
            mesh = self._surface_of(self._stored_liquid(number), solids, view)
            path.parent.mkdir(exist_ok=True)
            self._write_surface("bare", number, mesh)

    def _lacking(self, number: int) -> list[str]:
        return [kind for kind in self._layers if not is_whole(self._path(kind, number))]

    def _index(self, number: int) -> int:
        return number - self.scene.settings.frame_start

    def _stored_liquid(self, number: int) -> FrameLiquid:
        return self._liquid_of(self.cache.particles(number), number)

    def _liquid_of(self, points: Frame | Points, number: int) -> FrameLiquid:
        units = self._colliders.units_on(self._index(number))
        traced = traced_of(points) if self.scene.is_traced else {}
        return FrameLiquid(points.id, points.position, points.velocity, units, traced)

    def _view(self, number: int, stats: dict[str, float]) -> SeaView | None:
        return self._sea.view(self._index(number), stats) if self._sea else None

    def _surface_of(
        self, liquid: FrameLiquid, solids: list[Collider], view: SeaView | None
    ) -> Surface:
        mesh = build_surface(liquid, solids, self.scene.settings, self.scene.liquid_numbers)
        return top_of(mesh, view, solids) if view else mesh

    def _write_layers(
        self,
        kinds: list[str],
        number: int,
        liquid: FrameLiquid,
        moves: Floats,
        view: SeaView | None,
        wait_for_earlier: Callable[[], object] = lambda: None,
    ) -> None:
        colliders, index = self._colliders, self._index(number)
        solids = colliders.on_frame(index, moves)
        if is_whole(self._path("bare", number)):
            mesh = self.cache.surface(number, self._folders["bare"])
        else:
            mesh = self._surface_of(liquid, solids, view)
        if "whitewater" in self._layers:
            wait_for_earlier()
            earlier = self.cache.whitewater(number - 1) if index else None
            before = colliders.before(index, self.moves(number - 1), solids) if index else solids
            around = Solids(solids, before, colliders.whitewater_amounts)
            amounts = self._amounts.of(liquid.id, index)
            own = without_wake(earlier) if earlier and view else earlier
            points, mesh = advance_whitewater(own, liquid, mesh, amounts, around, self.scene, index)
            if self._sea and view:
                points, mesh = self._sea.trailed(earlier, (points, mesh), view, solids, index)
            mesh = replace(mesh, rest=self._rest.of(mesh, liquid, index))
            if "whitewater" in kinds:
                extra: Columns = {"kind": points.kind, "life": points.life, "size": points.size}
                extra |= optional_columns(points)
                self._write_ply("whitewater", number, points.position, points.velocity, extra)
        if "surface" in kinds:
            self._write_surface("surface", number, mesh)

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
        columns = dict(zip(POSITION + VELOCITY, [*position.T, *velocity.T], strict=True)) | extra
        if self.scene.time_scales is not None:
            scale = on_frame(self.scene.time_scales, self._index(number))
            columns["time_scale"] = np.full(len(position), scale)
        write_ply(self._path(kind, number), columns, triangles)

    def _path(self, kind: str, number: int) -> Path:
        return self.cache.folder / self._folders[kind] / f"{number}.ply"
