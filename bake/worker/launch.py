"""The worker's script: `python -I launch.py FRAME_COUNT BAKE_FOLDER REPORTS_FILE [IMPORT_PATH...]`.

Blender gives an extension a name of its own, and the compiled code on disk remembers the name. So
the package is loaded here as `flotsam`, wherever it lies. With no frames, it only compiles.
"""

import importlib
import importlib.util
import os
import sys
from pathlib import Path


def _use_blenders_runtime() -> None:
    """Numba needs the Visual C++ runtime. Windows may lack it, and Blender's Python cannot see
    Blender's own copy, which lies some folders above it."""
    if sys.platform == "win32":
        above = (folder for path in (sys.executable, *sys.path) for folder in Path(path).parents)
        if runtime := next(filter(os.path.isdir, (each / "blender.crt" for each in above)), None):
            os.add_dll_directory(str(runtime))


if __name__ == "__main__":
    _, count, folder, reports, *sys.path[:] = sys.argv
    _use_blenders_runtime()
    root = Path(__file__).parents[2] / "__init__.py"
    spec = importlib.util.spec_from_file_location("flotsam", root)
    assert spec
    assert spec.loader
    sys.modules["flotsam"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    worker = importlib.import_module("flotsam.bake.worker.process")
    sys.exit(worker.main(Path(folder), int(count), Path(reports)))
