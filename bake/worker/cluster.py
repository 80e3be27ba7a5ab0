"""Spreading a bake's meshing, or a sweep's variants, over Dask workers that share its storage."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ...solver.errors import FlotsamError
from ...solver.scene import Scene
from ..cache import Cache
from ..formats.files import reporting_unwritable
from ..store.bakes import latest_bake, rewrite_job, submit
from ..store.changes import restyled
from ..store.deleting import delete_layers
from ..store.inheritance import inherited_spans, job_of_frame
from ..store.job import layer_names, load_job
from ..store.limits import available_memory, memory_to_mesh, needs_of
from ..store.locking import writing_to
from .headless import bake_job

Values = dict[str, Any]  # Settings by name.

_BATCH = 4  # Frames in a task, for which the solids are prepared once.
_DASK_MEMORY = 80e6  # Bytes that one of its processes takes for itself.
_MARGIN = 1.5  # The factor by which an estimate of memory may be short.
_ONE_AT_A_TIME = threading.Lock()  # A task uses all the cores that its worker has.


def mesh(cache_dir: Path, values: Values, scheduler: str | None, workers: int | None) -> bool:
    """Make the layers that a bake's frames lack. Say whether their folders are new."""
    if not (cache := Cache(cache_dir)).frames:
        raise FlotsamError(f'"{cache_dir}" holds no frames; bake the job there first')
    cache.require_particles("Meshing")
    with writing_to(cache_dir):
        baked = load_job(cache.folder)
        earlier = cache.layers
        scene = restyled(baked, replace(replace(baked.settings, use_surface=True), **values))
        inherited = (each.frames for each in inherited_spans(cache.folder, scene))
        spans = [cache.whole_frames(each) for each in (*inherited, scene.settings.frames)]
        frames = [frame for each in spans for frame in each]
        batches = (each[k : k + _BATCH] for each in spans for k in range(0, len(each), _BATCH))
        tasks = [(cache.folder, batch) for batch in batches]
        kept = [*os.listdir(cache.folder), *layer_names(scene.settings, scene).values()]
        particles = max((cache.stats(frame)["particles"] for frame in frames), default=0)
        count = workers or process_count(len(tasks), memory_to_mesh(scene, round(particles)))
        make = partial(_make, start=scene.settings.frame_start)
        with _client(scheduler, count) as client:
            rewrite_job(cache.folder, scene)
            _gather(client, partial(make, is_bare=True), tasks, "batch")
            if scene.settings.use_whitewater:  # Each frame of it needs the one before.
                runs = [(cache.folder, each) for each in spans]
                _gather(client, partial(make, is_bare=False), runs, "batch")
                delete_layers(cache.folder, but=kept)
    return cache.layers != earlier


def sweep(
    cache_dir: Path, ranges: dict[str, list[Any]], scheduler: str | None, workers: int | None
) -> list[tuple[Values, Path, str]]:
    """Bake a job with every combination of values. Return each one's cache, and any error."""
    base = load_job(bake := latest_bake(cache_dir))
    if unused := [name for name in ranges if name in base.unused_settings]:
        fault = f"Every source is an Own Liquid, so {unused[0]} changes nothing"
        raise FlotsamError(f"{fault}; drop it")
    keyed = Scene.keyed_settings()
    unkeyed: Values = {keyed[name]: None for name in ranges if name in keyed}
    base = replace(base, **unkeyed)
    variants = [dict(zip(ranges, each, strict=True)) for each in product(*ranges.values())]
    scenes = [replace(base, settings=replace(base.settings, **each)) for each in variants]
    names = (",".join(f"{name}={value}" for name, value in each.items()) for each in variants)
    folders = [cache_dir / "sweep" / name for name in names]
    largest = max(needs_of(each, each.spacing, 0).memory_with(True) for each in scenes)
    with _client(scheduler, workers or process_count(len(folders), largest)) as client:
        for folder, scene in zip(folders, scenes, strict=True):
            with writing_to(folder):
                submit(folder, scene, None if "frame_start" in ranges else bake)
        errors = _gather(client, _bake, [(folder,) for folder in folders], "variant")
    return list(zip(variants, folders, errors, strict=True))


def process_count(tasks: int, memory: float) -> int:
    """Return one for each core, or fewer if tasks of so many bytes would not fit in the memory."""
    fitting = int(available_memory() // (_MARGIN * memory + _DASK_MEMORY))
    return max(min(os.cpu_count() or 1, tasks, fitting), 1)


def _make(folder: Path, frames: range, start: int, is_bare: bool) -> None:
    """Make the layers of some frames. `start` is the first frame of the bake's own job."""
    from .writer import FrameWriter  # Only a worker is to load Numba.

    with _ONE_AT_A_TIME, reporting_unwritable(folder.parent):
        inherited = job_of_frame(folder, frames.start) if frames.start < start else None
        writer = FrameWriter(folder, inherited)
        for frame in frames:
            (writer.prepare if is_bare else writer.complete)(frame)


def _bake(cache_dir: Path) -> str:
    try:
        with _ONE_AT_A_TIME:
            bake_job(cache_dir)
    except FlotsamError as error:
        return str(error)
    return ""


@contextmanager
def _client(scheduler: str | None, count: int) -> Iterator[Any]:
    """Connect to a scheduler, or else start `count` local processes that share the cores."""
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        cure = 'install Flotsam with its extra, as pip install ".[cluster]"'
        raise FlotsamError(f"This needs Dask; {cure}") from None
    with ExitStack() as opened:
        cores = os.cpu_count() or 1
        threads = {"NUMBA_NUM_THREADS": str(max(cores // count, 1))}
        local = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0, "env": threads}
        address = scheduler or opened.enter_context(
            LocalCluster(n_workers=count, threads_per_worker=1, **local)
        )
        try:
            client = opened.enter_context(Client(address, timeout=15))
        except (OSError, ValueError):
            message = f'No scheduler answers at "{scheduler}"; check the address'
            raise FlotsamError(message) from None
        yield client


def _gather(
    client: Any, task: Callable[..., Any], calls: Sequence[tuple[Any, ...]], unit: str
) -> list[Any]:
    """Run a task for each of the calls, and return the results.

    Dask hands a dead worker's task to another, which goes on from what is on the disk.
    """
    from distributed import KilledWorker, as_completed

    futures = [client.submit(task, *arguments, pure=False) for arguments in calls]
    try:
        for future in tqdm(as_completed(futures), total=len(futures), unit=unit):
            future.result()
    except KilledWorker:
        raise FlotsamError("A task killed every worker it ran on; give them more memory") from None
    return [future.result() for future in futures]
