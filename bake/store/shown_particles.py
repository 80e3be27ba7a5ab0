"""Making the PLY files that show a bake's particles, from their archive. This needs no Numba."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...solver.errors import FlotsamError
from ...solver.parts import on_frame
from ...solver.scene import Scene
from ..cache import open_bake
from ..formats.layers import PARTICLES
from ..formats.particles import archive_path, shown_path
from ..formats.ply import is_whole
from .inheritance import inherited_spans
from .job import load_job


def show_particles(bake: Path, frames: Iterable[int]) -> None:
    """Make the files that these frames lack.

    A frame that is damaged, or whose particles were not kept, stays without. Check reports that.
    """
    stored = (each for each in frames if archive_path(bake, each).exists())
    lacking = [each for each in stored if not is_whole(shown_path(bake, each), by_length=True)]
    if not lacking:
        return
    job = load_job(bake)
    spans = inherited_spans(bake, job)
    for frame in lacking:
        scene = next((span.job for span in spans if frame in span.frames), job)
        with suppress(FlotsamError):
            points = open_bake(bake).particles(frame)
            constants = constants_of(scene, job, frame)
            PARTICLES.write(shown_path(bake, frame), vars(points), constants)


def constants_of(scene: Scene, played: Scene, frame: int) -> dict[str, float]:
    """Return the time scale that a frame's files carry, unless it is that of the `played` job."""
    if scene.time_scales is not None:
        index = frame - scene.settings.frame_start
        return {"time_scale": float(on_frame(scene.time_scales, index))}
    scale = scene.settings.time_scale
    return {} if scale == played.settings.time_scale else {"time_scale": scale}
