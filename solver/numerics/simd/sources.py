"""Where compiled code is kept. This needs no Numba."""

import hashlib
import os
import sys
from pathlib import Path

PACKAGE = Path(os.path.abspath(__file__)).parents[3]
DONE = f"all-compiled-{sys.implementation.cache_tag}"  # A file that says so, for this Python.
_COMPILED = ("solver", "bake/layers")  # The folders that hold kernels.


def user_folder(kernel_dir: Path | str | None = None) -> Path:
    """The folder for all versions. The user's NUMBA_CACHE_DIR wins over the one given."""
    chosen = os.environ.get("NUMBA_CACHE_DIR") or kernel_dir or Path.home() / ".cache" / "flotsam"
    return Path(os.path.abspath(chosen))


def kernel_folder(kernel_dir: Path | str | None = None) -> Path:
    """The folder for this version, as it is installed in this place.

    Numba notices no edit to a callee in another file, so each version needs a folder of its own.
    Two installations cannot share compiled code, because Numba files it by the source's path.
    """
    paths = (path for name in _COMPILED for path in sorted((PACKAGE / name).rglob("*.py")))
    gpu = PACKAGE / "solver" / "devices" / "gpu"
    sources = b"".join(path.read_bytes() for path in paths if gpu not in path.parents)
    digest = hashlib.sha256(os.fsencode(PACKAGE) + sources)
    return user_folder(kernel_dir) / digest.hexdigest()[:16]
