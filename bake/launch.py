"""The worker's script: `python -I launch.py FRAME_COUNT BAKE_FOLDER REPORTS_FILE [IMPORT_PATH...]`.

Blender gives an extension a name of its own, and the compiled code on disk remembers the name. So
the package is loaded here as `flotsam`, wherever it lies. With no frames, it only compiles.
"""

import importlib
import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    _, count, folder, reports, *sys.path[:] = sys.argv
    root = Path(__file__).parents[1] / "__init__.py"
    spec = importlib.util.spec_from_file_location("flotsam", root)
    assert spec
    assert spec.loader
    sys.modules["flotsam"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    worker = importlib.import_module("flotsam.bake.worker")
    sys.exit(worker.main(Path(folder), int(count), Path(reports)))
