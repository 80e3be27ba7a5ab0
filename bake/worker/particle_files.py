"""Storing a bake's particles as they are simulated, and letting them go if they are not kept."""

from dataclasses import replace

from ...solver.frame import Frame
from ...solver.parts import on_frame
from ...solver.scene import Scene
from ..cache import Cache
from ..formats.layers import PARTICLES
from ..formats.particles import rounded, shown_path, steps_for, write_particles
from ..formats.ply import is_whole


class ParticleFiles:
    """The particles of a scene's frames in a cache. If they are `shown`, they get PLY files too."""

    def __init__(self, cache: Cache, scene: Scene, are_shown: bool = False) -> None:
        self._cache = cache
        self._scene = scene
        self._are_shown = are_shown

    def store(self, frame: Frame, spares_whole: bool = False) -> Frame:
        """Store a frame, and return it as it will be read. The layers are made from that."""
        scene = self._scene
        index = max(frame.number - scene.settings.frame_start, 0)
        steps = steps_for(vars(frame), scene.spacing, float(on_frame(scene.intervals, index)))
        columns = rounded(vars(frame), steps)
        if not (spares_whole and self._cache.has_particles(frame.number)):
            if not spares_whole:  # A killed run may have left one, of another course.
                shown_path(self._cache.folder, frame.number).unlink(missing_ok=True)
            write_particles(self._cache.folder, frame.number, columns, steps)
        return replace(frame, **columns)

    def lacks_shown(self, number: int) -> bool:
        """Tell whether a frame needs its PLY file. One that Blender has asked for is mended too."""
        path = shown_path(self._cache.folder, number)
        return (self._are_shown or path.exists()) and not is_whole(path)

    def show(self, frame: Frame, constants: dict[str, float]) -> None:
        PARTICLES.write(shown_path(self._cache.folder, frame.number), vars(frame), constants)
