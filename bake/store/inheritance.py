"""The frames before a bake's start, which it inherits from the bake that it starts from.

Their files lie among the bake's own. The job that simulated them lies beside its own job, so that
they can be remeshed and mended. Starting from a bake that has inherited gives several spans.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.geometry.mesh import transform
from ...solver.scene import Scene, Start
from ..cache import open_bake
from ..formats.files import share
from ..formats.particles import archive_path, shown_path
from ..formats.ply import is_coded
from ..formats.shown import endings_in
from .changes import restyled
from .job import EARLIER_JOB, JOB, layer_names, load_job, part_amounts, write_job
from .moving import copy_moved_frame, move_of, moved_rigidly
from .pre_rolls import pre_roll_cache, share_pre_roll_frames


class Span(NamedTuple):
    """Some frames of a bake, and the job that they came from."""

    frames: range
    job: Scene


def inherited_spans(folder: Path, scene: Scene) -> list[Span]:
    """List the spans in order, with the layers' settings of the bake's own job, `scene`."""
    names = _job_names(folder)
    amounts = part_amounts(scene)
    ends = [*names, scene.settings.frame_start][1:]
    return [
        Span(range(first, end), restyled(load_job(folder, name), scene.settings, amounts))
        for (first, name), end in zip(names.items(), ends, strict=True)
    ]


def inherited_frames(folder: Path, start: int) -> range:
    """Return the frames before `start`, where the bake's own job begins. Most bakes have none."""
    return range(min([start, *_job_names(folder)]), start)


def job_of_frame(folder: Path, frame: int) -> Scene:
    scene = load_job(folder)
    spans = inherited_spans(folder, scene)
    return next((span.job for span in spans if frame in span.frames), scene)


def has_same_start(job: Scene, scene: Scene) -> bool:
    """Tell whether both begin with the same liquid, wherever their set-ups stand."""
    old, new = job.start, scene.start
    if not (old and new and old.steps == new.steps and len(old.position) == len(new.position)):
        return False
    moved = transform(_move_between(old, new), old.position)
    return bool(np.allclose(moved, new.position, rtol=1e-6, atol=1e-3 * new.spacing))


def inherit_frames(folder: Path, scene: Scene, origin: Path) -> None:
    """Give a new bake the frames that another has before its start.

    They go where the start has gone. The worker then makes their layers again, as it does those
    that were made with other settings, or with a camera, other materials or another time scale.
    """
    job = load_job(origin)
    start = scene.settings.frame_start
    jobs = _job_names(origin) | {job.settings.frame_start: JOB}
    earlier = {first: name for first, name in jobs.items() if first < start}
    frames = [each for each in open_bake(origin).frames if each < start]
    move = _move_since(job, scene)
    if not np.allclose(move, np.eye(4), atol=1e-7):
        _copy_moved(origin, folder, earlier, frames, move)
        return
    for first, name in earlier.items():
        share(origin / name, folder / f"job-{first}.npz")
        share_pre_roll_frames(origin, folder, job if name == JOB else load_job(origin, name))
    alike = restyled(job, scene.settings, part_amounts(scene))
    old, new = (layer_names(each.settings, each) for each in (alike, scene))
    plays_alike = _playback_of(alike) == _playback_of(scene)
    # Those of formats 1 and 2 are the particles themselves. Later ones carry a time scale.
    shown = (shown_path(origin, frame) for frame in frames)
    paths = [each for each in shown if each.exists() and (plays_alike or not is_coded(each))]
    paths += [archive_path(origin, frame) for frame in frames]
    paths += [origin / "frames" / f"{frame}.json" for frame in frames]
    files = {path: folder / path.relative_to(origin) for path in paths}
    for kind in new if plays_alike and not job.camera else ():
        names = (f"{frame}{end}" for frame in frames for end in endings_in(origin / old[kind]))
        files |= {origin / old[kind] / name: folder / new[kind] / name for name in names}
    for theirs, own in files.items():
        with suppress(FileNotFoundError):
            share(theirs, own)


def _playback_of(scene: Scene) -> tuple[object, ...]:
    """Return what a bake's nodes and materials take to be the same on all its frames."""
    numbers = zip((each.name for each in scene.sources), scene.liquid_numbers, strict=True)
    slots = dict(numbers) if scene.settings.use_separate_surfaces else {}
    return scene.has_own_fluids and scene.color, slots, scene.settings.time_scale


def _move_since(job: Scene, scene: Scene) -> Floats:
    """Return how the set-up has moved since a bake that has, or that gave, the scene's start."""
    if job.start and scene.start and has_same_start(job, scene):
        return _move_between(job.start, scene.start)
    return move_of(scene.start) if scene.start else np.eye(4)


def _move_between(old: Start, new: Start) -> Floats:
    return move_of(new) @ np.linalg.inv(move_of(old))


def _copy_moved(
    origin: Path, folder: Path, jobs: dict[int, str], frames: list[int], move: Floats
) -> None:
    copies = [(origin, folder, frame) for frame in frames]
    for first, name in jobs.items():
        job = load_job(origin, name)
        write_job(moved_rigidly(job, move), folder / f"job-{first}.npz")
        old, new = (pre_roll_cache(each, job) for each in (origin, folder))
        copies += [(old.folder, new.folder, frame) for frame in old.frames]
    for each in copies:
        with suppress(FileNotFoundError, ValueError):  # The worker mends a frame that is lacking.
            copy_moved_frame(*each, move)


def _job_names(folder: Path) -> dict[int, str]:
    """Return the files of the inherited frames' jobs, by their first frames and in order."""
    found = (EARLIER_JOB.fullmatch(path.name) for path in folder.glob("job-*"))
    return dict(sorted((int(each[1]), each[0]) for each in found if each))
