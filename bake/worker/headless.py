"""Baking an exported job, with no Blender."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..cache import open_bake
from ..devices.inquiry import check_machine
from ..formats.files import reporting_unwritable
from ..store.bakes import frames_reached, latest_bake
from ..store.job import load_job, save_job, save_layer_names
from ..store.locking import writing_to
from .run import Run


def bake_job(
    cache_dir: Path,
    kernel_dir: Path | None = None,
    on_progress: Callable[[Run], None] = lambda _: None,
    device: str | None = None,
) -> None:
    """Bake or resume the cache's newest job. A `device` takes the place of the job's own."""
    latest_bake(cache_dir)  # It refuses a folder without a job, before the lock makes one.
    with writing_to(cache_dir):
        scene = load_job(folder := latest_bake(cache_dir))
        frames = scene.settings.frames
        if is_moved := device not in (None, scene.settings.device):
            scene = replace(scene, settings=replace(scene.settings, device=str(device)))
        check_machine(scene, cache_dir, frames_reached(open_bake(folder), scene))
        with reporting_unwritable(cache_dir):  # The layers' names may be damaged.
            (save_job if is_moved else save_layer_names)(scene, folder)
        Run(folder, frames, kernel_dir).wait(on_progress)


@contextmanager
def progress_bar() -> Iterator[Callable[[Run], None]]:
    """Give a function that draws a run's progress in the terminal."""
    bars: list[Any] = []

    def show(run: Run) -> None:
        if not bars:
            bars.append(tqdm(total=len(run.wanted), initial=run.done, unit="frame"))
        if run.stage != getattr(bars[0], "desc", ""):  # A bar that is turned off has none.
            bars[0].set_description_str(run.stage)
        if run.done != bars[0].n or sys.stderr.isatty():  # A log needs no ticking clock.
            bars[0].update(run.done - bars[0].n)

    try:
        yield show
    finally:
        for bar in bars:
            bar.close()
