"""Baking an exported job, with no Blender."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..cache import Cache
from ..formats.files import unwritable
from ..store.bakes import latest_bake
from ..store.job import load_job, save_layer_names
from ..store.limits import check_room
from ..store.locking import writing_to
from .run import Run


def bake_job(
    cache_dir: Path,
    kernel_dir: Path | None = None,
    on_progress: Callable[[Run], None] = lambda _: None,
) -> None:
    """Bake or resume the cache's newest job."""
    latest_bake(cache_dir)
    with writing_to(cache_dir):
        scene = load_job(folder := latest_bake(cache_dir))
        frames = scene.settings.frames
        check_room(scene, cache_dir, len(Cache(cache_dir, folder.name).frames))
        try:
            save_layer_names(scene.settings, folder)  # They may be damaged.
        except OSError as error:
            raise unwritable(cache_dir, error) from None
        Run(folder, frames, kernel_dir).wait(on_progress)


@contextmanager
def progress_bar() -> Iterator[Callable[[Run], None]]:
    """What draws a run's progress in the terminal."""
    bars: list[Any] = []
    stage = ""

    def show(run: Run) -> None:
        nonlocal stage
        if not bars:
            bars.append(tqdm(total=len(run.wanted), initial=run.done, unit="frame"))
        if run.stage != stage:
            stage = run.stage
            bars[0].set_description_str(run.stage)
        if run.done != bars[0].n or sys.stderr.isatty():  # A log needs no ticking clock.
            bars[0].update(run.done - bars[0].n)

    try:
        yield show
    finally:
        for bar in bars:
            bar.close()
