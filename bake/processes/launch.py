"""The script of every helper process: `python -I launch.py MODULE ARGUMENTS [IMPORT_PATH...]`.

It calls the `main` of a module under `bake`, with a JSON list. Blender gives an extension a name
of its own, and the compiled code on disk remembers the name. So the package is loaded here as
`flotsam`, wherever it lies.
"""

import faulthandler
import gc
import importlib
import importlib.util
import json
import os
import sys
from io import TextIOWrapper
from pathlib import Path


def _use_blenders_runtime() -> None:
    """Windows may lack the Visual C++ runtime that Numba needs. Blender has one, further up."""
    if sys.platform == "win32":
        above = (folder for path in (sys.executable, *sys.path) for folder in Path(path).parents)
        if runtime := next(filter(os.path.isdir, (each / "blender.crt" for each in above)), None):
            os.add_dll_directory(str(runtime))


if __name__ == "__main__":
    _, module, arguments, *sys.path[:] = sys.argv
    for stream in (each for each in (sys.stdout, sys.stderr) if isinstance(each, TextIOWrapper)):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    if sys.stderr:
        faulthandler.enable(all_threads=False)  # Listing threads that still run can crash too.
    _use_blenders_runtime()
    root = Path(__file__).parents[2] / "__init__.py"
    spec = importlib.util.spec_from_file_location("flotsam", root)
    assert spec
    assert spec.loader
    sys.modules["flotsam"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    crashes = importlib.import_module("flotsam.bake.processes.crashes")
    crashes.refuse_wrong_packages(needs_gpu=module.startswith("devices."))
    helper = importlib.import_module(f"flotsam.bake.{module}")
    importlib.import_module("flotsam.bake.processes.helpers").end_with_parent()
    gc.freeze()  # Or compiling goes through all of Numba's objects again and again.
    sys.exit(helper.main(*json.loads(arguments)))
