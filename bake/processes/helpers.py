"""Starting the processes that work for Blender or the command line, and ending them with it."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from ...solver.numerics.simd.sources import user_folder

Stream = IO[bytes] | int | None

_PARENT = "FLOTSAM_PARENT"  # The variable that names the process which a helper ends with.
_WATCH_SECONDS = 0.1
_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",  # The solver leaves BLAS nothing to share out.
    # For glibc: huge arrays stay out of the heap, which they would leave full of holes, and a
    # step's other scratch is kept for the next step.
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}


def start_helper(
    module: str,
    arguments: Sequence[Any],
    out: Stream,
    errors: Stream,
    kernel_dir: Path | None = None,
) -> subprocess.Popen[bytes]:
    """Run the `main` of a module under `bake`."""
    given = {"NUMBA_CACHE_DIR": str(user_folder(kernel_dir)), _PARENT: str(os.getpid())}
    paths = (Path(__file__).with_name("launch.py"), *sys.path)
    script, *import_paths = (os.path.abspath(str(each)) for each in paths)
    return subprocess.Popen(
        [sys.executable, "-I", script, module, json.dumps(arguments), *import_paths],
        stdin=subprocess.DEVNULL,
        stdout=out,
        stderr=errors,
        env=_SETTINGS | dict(os.environ) | given,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        start_new_session=True,  # Ctrl-C is for the parent, which then stops it.
    )


def end_with_parent() -> None:
    threading.Thread(target=_watch_parent, daemon=True).start()


def _watch_parent() -> None:
    """Poll the parent, since on Windows a thread that waits on a pipe blocks loading some DLLs."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(int(os.environ[_PARENT]))
        while parent.is_running() and (psutil.WINDOWS or parent.status() != psutil.STATUS_ZOMBIE):
            time.sleep(_WATCH_SECONDS)
    os._exit(1)
