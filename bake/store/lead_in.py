"""A bake's lead-in: the frames before its start, taken over from the bake that it starts from.

Their files lie among the bake's own. The job that simulated them lies beside its own job, so that
they can be remeshed and mended. A start from a bake that has a lead-in gives several such parts.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...solver.scene import Scene
from ..cache import Cache
from ..formats.files import share
from .changes import restyled
from .job import EARLIER_JOB, JOB, layer_names, load_job, part_amounts
from .pre_rolls import share_pre_roll_frames


class Part(NamedTuple):
    """Some frames of a bake, and the job that they came from."""

    frames: range
    job: Scene


def lead_in_of(folder: Path, scene: Scene) -> list[Part]:
    """In order, and with the surface and the whitewater of the bake's own job, `scene`."""
    names, amounts = _job_names(folder), part_amounts(scene)
    ends = [*names, scene.settings.frame_start][1:]
    return [
        Part(range(first, end), restyled(load_job(folder, name), scene.settings, amounts))
        for (first, name), end in zip(names.items(), ends, strict=True)
    ]


def lead_in_frames(folder: Path, start: int) -> range:
    """Of a bake whose own job begins on the frame `start`. Most bakes have none."""
    return range(min([start, *_job_names(folder)]), start)


def job_of_frame(folder: Path, frame: int) -> Scene:
    scene = load_job(folder)
    return next((part.job for part in lead_in_of(folder, scene) if frame in part.frames), scene)


def inherit_lead_in(folder: Path, scene: Scene, source: Path) -> None:
    """Give a new bake the frames that another has before its start.

    Layers that were made with other settings are left for the worker to make again.
    """
    job, start = load_job(source), scene.settings.frame_start
    jobs = _job_names(source) | {job.settings.frame_start: JOB}
    earlier = {first: name for first, name in jobs.items() if first < start}
    for first, name in earlier.items():
        share(source / name, folder / f"job-{first}.npz")
        share_pre_roll_frames(source, folder, job if name == JOB else load_job(source, name))
    alike = restyled(job, scene.settings, part_amounts(scene))
    old, new = (layer_names(each.settings, each) for each in (alike, scene))
    folders = {"particles": "particles"} | {old[kind]: new[kind] for kind in new}
    stored = Cache(source.parent, source.name).frames
    for frame in (each for each in stored if each < start):
        files = {f"{a}/{frame}.ply": f"{b}/{frame}.ply" for a, b in folders.items()}
        files[f"frames/{frame}.json"] = f"frames/{frame}.json"
        for theirs, own in files.items():
            with suppress(FileNotFoundError):
                share(source / theirs, folder / own)


def _job_names(folder: Path) -> dict[int, str]:
    """The lead-in's jobs, by their first frames, in order."""
    found = (EARLIER_JOB.fullmatch(path.name) for path in folder.glob("job-*"))
    return dict(sorted((int(each[1]), each[0]) for each in found if each))
