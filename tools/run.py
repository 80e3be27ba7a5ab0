"""Run something in the project's own environment, which is set up on first use.

python tools/run.py demo [NAME] [--out DIR] [--movie]
python tools/run.py test [PYTEST ARGUMENTS]
python tools/run.py lint
python tools/run.py python ARGUMENTS
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from environments import ROOT, environment, install_software_gpu, install_system_libraries


def lint(python: Path) -> int:
    with tempfile.TemporaryDirectory() as folder:
        # mypy names a package after its folder, and a checkout may be called anything.
        Path(folder, "flotsam").symlink_to(ROOT)
        Path(folder, "tools").symlink_to(ROOT / "tools")
        mypy = ["mypy", f"--config-file={ROOT / 'pyproject.toml'}", "flotsam", "tools"]
        checks = [
            (ROOT, ["ruff", "check"]),
            (ROOT, ["ruff", "format", "--check"]),
            (Path(folder), [*mypy, "--exclude=flotsam/(tests|tools|benchmarks|build)/"]),
        ]
        return max(subprocess.call([python, "-m", *check], cwd=cwd) for cwd, check in checks)


def test(python: Path, arguments: tuple[str, ...]) -> int:
    """Run the tests in two processes, since compiling and Blender take one core each."""
    install_software_gpu()
    # Or idle threads starve the other. The second is for the software adapter.
    settings = {"GOMP_SPINCOUNT": "500", "LP_NUM_THREADS": "0"} | dict(os.environ)
    command = [str(python), "-m", "pytest", "-n", "2", "--dist", "worksteal", *arguments]
    return subprocess.call(command, cwd=ROOT, env=settings)


def main(task: str = "", *arguments: str) -> int:
    if task not in ("demo", "test", "lint", "python"):
        sys.exit(__doc__)
    if sys.version_info[:2] not in ((3, 11), (3, 13)):
        sys.exit("Run this with Python 3.11 (for Blender 4.5) or 3.13 (for Blender 5.2)")
    install_system_libraries()
    python = environment("flotsam", "-e", f"{ROOT}[dev]")
    if task == "lint":
        return lint(python)
    if task == "test":
        return test(python, arguments)
    start = ["-m", "flotsam", "demo"] if task == "demo" else []
    return subprocess.call([python, *start, *arguments])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
