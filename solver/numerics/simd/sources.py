"""Where compiled code is kept. This needs no Numba."""

import hashlib
import os
import sys
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(os.path.abspath(__file__)).parents[3]
# A file of this name says that every kernel has been compiled for this Python.
DONE = f"all-compiled-{sys.implementation.cache_tag}"
_DEFAULT_FOLDER = user_cache_path("flotsam", appauthor=False)
_COMPILED = ("solver", "bake/layers")  # The folders that hold kernels.


def user_folder(kernel_dir: Path | str | None = None) -> Path:
    """Return the folder for all versions. The user's NUMBA_CACHE_DIR wins over the one given."""
    return Path(os.path.abspath(os.environ.get("NUMBA_CACHE_DIR") or kernel_dir or _DEFAULT_FOLDER))


def kernel_folder(kernel_dir: Path | str | None = None) -> Path:
    """Return the folder for this version, as it is installed in this place.

    Numba notices no edit to a callee in another file, so each version needs a folder of its own.
    Two installations cannot share compiled code, because Numba files it by the source's path.
    """
    digest = hashlib.sha256(os.fsencode(PACKAGE))
    for path in (path for name in _COMPILED for path in sorted((PACKAGE / name).rglob("*.py"))):
        if "gpu" not in path.relative_to(PACKAGE).with_suffix("").parts:  # Numba compiles none.
            digest.update(path.read_bytes())
    return user_folder(kernel_dir) / digest.hexdigest()[:16]
