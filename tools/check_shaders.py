"""Put every kernel through Tint, the compiler of Google's WebGPU, and fail on any error.

python tools/run.py python tools/check_shaders.py

wgpu's own compiler lets invalid WGSL pass, such as a barrier that only some lanes may reach. A
software adapter forgives that, and a card may hang on it. Tint needs no card.
"""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from environments import ROOT, install_packages
from flotsam.solver.devices.gpu.device.library import SOLVER, declarations, formulas
from flotsam.solver.devices.gpu.device.linker import link

_VERSION = "0.6.2"  # Of npm's `webgpu`, which is Dawn and Tint for Node.js.
_FOLDER = ROOT / ".venvs" / f"tint-{_VERSION}"
_SCRIPT = Path(__file__).with_name("tint.mjs")


def kernel_names() -> list[str]:
    """List the functions that the host runs by name, and those that no other function calls."""
    host = "".join(path.read_text(encoding="utf-8") for path in SOLVER.rglob("*.py"))
    named = set(re.findall(r'\.(?:run|each|kernel)\(\s*"(\w+)"', host))
    mentions = Counter(re.findall(r"(\w+)\(", "".join(declarations().values())))
    functions = (name for name, text in declarations().items() if text.startswith("fn "))
    shared = {each.__name__.lstrip("_") for each in formulas()}
    return sorted(named | {name for name in functions if mentions[name] == 1} - shared)


def install_tint() -> Path:
    """Install it if need be, and return the module that Node.js is to import."""
    if not shutil.which("npm"):
        install_packages(["nodejs", "npm"], "Tint needs Node.js")
    module = _FOLDER / "node_modules" / "webgpu" / "index.js"
    if not module.exists():
        print(f"Installing into {_FOLDER}", file=sys.stderr)
        options = ["--silent", "--ignore-scripts", f"--prefix={_FOLDER}"]
        npm = shutil.which("npm") or "npm"  # On Windows it is a script, which needs its suffix.
        subprocess.run([npm, "install", *options, f"webgpu@{_VERSION}"], check=True)
    return module


def find_faults(names: list[str]) -> dict[str, str]:
    """Return what Tint says of each kernel and its pipeline, which is nothing if they pass."""
    kernels = {}
    for name in names:
        shader = link(name)
        kernels[name] = {"code": shader.code, "written": list(shader.buffers.values())}
    command = ["node", str(_SCRIPT), install_tint().as_uri()]
    answer = subprocess.check_output(command, input=json.dumps(kernels).encode())
    return json.loads(answer)


def main() -> None:
    names = kernel_names()
    faults = find_faults(names)
    refused = [name for name in names if faults[name]]
    for name in refused:
        print(f"{name}:\n{faults[name]}\n")
    print(f"Tint accepts {len(names) - len(refused)} of {len(names)} kernels")
    sys.exit(bool(refused) or not names)


if __name__ == "__main__":
    main()
