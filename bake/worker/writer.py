"""The disk cache as a frame sink. It writes a frame's particles and layers, and last its record."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...solver.frame import Frame
from ...solver.numerics.simd.threads import start_threads
from ...solver.scene import Scene
from ..cache import open_bake
from ..formats import shown
from ..formats.layers import DERIVED, SURFACE, WHITEWATER, Surface
from ..formats.ply import is_whole
from ..layers.making import LayerMaker, PlacedFrame
from ..layers.sea.making import SeaMaker
from ..layers.showing import shown_surface, shown_whitewater
from ..layers.sight import Sight
from ..layers.whitewater.rest import RestCoordinates
from ..store.bakes import frames_reached
from ..store.deleting import delete_particles
from ..store.job import bare_surface_name, layer_names, load_job
from ..store.shown_particles import constants_of
from .frame_files import require_same_course, store_record, stored_frame
from .overlap import Wait
from .particle_files import ParticleFiles
from .pre_rolling import PreRollFrames
from .whitewater_chain import WhitewaterChain


class FrameWriter:
    """Writes the frames of the folder's job, or else those of an `inherited` job.

    That is the job of the frames before a start, which share the layers' folders with later ones.
    The camera is known only on the job's own frames, so inherited ones are made without it.
    """

    def __init__(self, folder: Path, inherited: Scene | None = None) -> None:
        start_threads()
        self._job = job = load_job(folder)
        self.cache = open_bake(folder)
        self.scene = scene = inherited or job
        self.keeps_particles = job.settings.keep_particles
        self.has_whitewater = job.settings.use_whitewater
        maker = SeaMaker if scene.settings.use_open_sea else LayerMaker
        self._maker = maker(scene, job if inherited else None)
        self._camera = None if inherited else job.camera
        self.pre_roll = PreRollFrames(folder, scene, maker)
        # Blender makes the files that show particles from their archive, if there is to be one.
        are_shown = not (SURFACE.when(job) or self.keeps_particles)
        self._particles = ParticleFiles(self.cache, scene, are_shown)
        names = layer_names(job.settings, job)
        self._folders: dict[Any, Path] = {e: folder / names[e.name] for e in DERIVED if e.when(job)}
        self._bare_surface = folder / bare_surface_name(job)
        culled = self._folders.get(WHITEWATER) if self._camera else None
        self._whitewater = WhitewaterChain(self.cache, self._maker, self.pre_roll, culled)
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
        number = frame.number
        is_mending = number in self.earlier
        if is_mending and not (self.cache.keeps_particles or self.cache.has_particles(number)):
            require_same_course(self.cache, frame)
        frame = self._particles.store(frame, spares_whole=is_mending)
        wanted = self._lacking(number) if is_mending else list(self._folders)
        self._write_layers(wanted, frame, wait_for_earlier)
        wait_for_earlier()
        if not (is_mending and self.cache.has_record(number)):
            store_record(self.cache, self.scene, frame)
        if not self.keeps_particles:
            # Resume joins the liquid to the newest frame, unless a checkpoint has that.
            newest = {number} - {self.scene.settings.frame_end}
            delete_particles(self.cache.folder, number, but=newest | self.needed_for(number + 1))

    def needs_simulating(self, number: int) -> bool:
        """Tell whether a frame cannot be made whole from what is stored of it."""
        if not self.cache.has_record(number):
            return True
        if self.keeps_particles:
            return not self.cache.has_particles(number)
        if not (self._lacking(number) or self._particles.lacks_shown(number)):
            return False
        lacks_pre_roll = number == self._first and not self.pre_roll.is_whole
        needed = {number} | self.needed_for(number)
        return lacks_pre_roll or not all(map(self.cache.has_particles, needed))

    def needed_for(self, number: int) -> set[int]:
        """Return the earlier frames whose particles a frame's layers are made from."""
        if not self.has_whitewater:
            return set()
        starts = self._rest_coordinates.starts(number - self._first)
        return {self._first + each for each in starts} - {number}

    def can_skip_to(self, saved: int, number: int) -> bool:
        """Tell whether a frame's layers have what they need from before a checkpoint."""
        skipped = (each for each in self.needed_for(number) if each < saved)
        return self.keeps_particles or all(map(self.cache.has_particles, skipped))

    def pass_by(self, frame: Frame) -> None:
        """Store the particles of a frame that is simulated again, on the way to a later one."""
        self._particles.store(frame, spares_whole=True)

    def complete(self, number: int) -> bool:
        """Make the layers that a stored frame lacks, and say whether there were any."""
        lacking = self._lacking(number)
        if is_lacking := bool(lacking or self._particles.lacks_shown(number)):
            self._write_layers(lacking, stored_frame(self.cache, number), lambda: None)
        return is_lacking

    def prepare(self, number: int) -> None:
        """Make what needs no other frame. With whitewater, that is the surface as it is without."""
        path = self._bare_surface / f"{number}.ply"
        if not self.has_whitewater:
            self.complete(number)
        elif self._lacking(number) and not is_whole(path):
            mesh = self._maker.surface(self._maker.placed(stored_frame(self.cache, number)))
            self._bare_surface.mkdir(exist_ok=True)
            SURFACE.write(path, vars(mesh), is_exact=True)

    def _lacking(self, number: int) -> list[Any]:
        return [e for e, folder in self._folders.items() if not shown.has_frame(folder, number)]

    def _write_layers(self, layers: list[Any], frame: Frame, wait_for_earlier: Wait) -> None:
        number = frame.number
        constants = constants_of(self.scene, self._job, number)
        if self._particles.lacks_shown(number):
            self._particles.show(frame, constants)
        if not layers:
            return
        placed, mesh = self._meshed(frame)
        sight = self._sight(placed, mesh)
        count = len(frame.id)

        def write(layer: Any, files: shown.Files) -> None:
            folder = self._folders[layer]
            shown.write_frame(layer, folder, number, files, constants, number in self.earlier)

        if self.has_whitewater:
            wait_for_earlier()
            points, mesh = self._whitewater.advanced(placed, mesh)
            if WHITEWATER in layers:
                write(WHITEWATER, shown.whitewater_files(*shown_whitewater(points, sight, count)))
        if SURFACE in layers:
            if self.has_whitewater:
                rest = self._rest_coordinates.of(mesh, placed.liquid, placed.number)
                mesh = replace(mesh, rest=rest)
            meshes = shown_surface(mesh, self.scene.spacing, sight, count)
            write(SURFACE, shown.surface_files(*meshes))

    def _meshed(self, frame: Frame) -> tuple[PlacedFrame, Surface]:
        placed = self._maker.placed(frame)
        with suppress(FileNotFoundError, ValueError):
            return placed, SURFACE.read(self._bare_surface / f"{frame.number}.ply")
        return placed, self._maker.surface(placed)

    def _sight(self, frame: PlacedFrame, mesh: Surface) -> Sight | None:
        if not self._camera:
            return None
        units = frame.liquid.units
        up = units.to_world[:3, :3] @ units.gravity.up / units.spacing
        return Sight(self._camera, frame.number, mesh, up, units.spacing)
