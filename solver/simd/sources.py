"""Where compiled code is kept. This needs no Numba."""

import hashlib
import os
from pathlib import Path

DONE = "all-compiled"  # A file that says so.
_COMPILED = ("solver", "bake/layers")  # The folders that hold kernels.


def user_folder(kernel_dir: Path | str | None = None) -> Path:
    """For all versions."""
    return Path(
        kernel_dir or os.environ.get("NUMBA_CACHE_DIR") or Path.home() / ".cache" / "flotsam"
    )


def kernel_folder(kernel_dir: Path | str | None = None) -> Path:
    """Numba notices no edit to a callee in another file, so each version gets its own folder."""
    package = Path(__file__).parents[2]
    paths = (path for name in _COMPILED for path in sorted((package / name).rglob("*.py")))
    gpu = package / "solver" / "gpu"
    sources = b"".join(path.read_bytes() for path in paths if gpu not in path.parents)
    return user_folder(kernel_dir) / hashlib.sha256(sources).hexdigest()[:16]
