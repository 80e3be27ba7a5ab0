"""A Debian system in a folder, for its Blender, which can open a window. The bpy module cannot.

Only Debian unstable has Blender 4.5 or later. It changes daily, so on some days it cannot be
installed. This needs Linux on x86-64, and root.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from environments import ROOT, install_packages

SYSTEM = ROOT / ".venvs" / "debian"
_BLENDER = ("blender", "python3-numpy", "python3-cattr", "python3-requests")
_SCREEN = ("xvfb", "xauth", "libgl1", "libglx-mesa0", "libgl1-mesa-dri", "scrot")
_TRIAL_SECONDS = 300
# Nothing in the system outlives the command, as it is the first process of its namespace.
_ISOLATED = ("unshare", "--pid", "--fork", "--kill-child", f"--mount-proc={SYSTEM / 'proc'}")


def set_up() -> None:
    """Raises `subprocess.SubprocessError` if it cannot be installed, or opens no window."""
    stamp, wanted = SYSTEM / "installed.txt", repr((_BLENDER, _SCREEN))
    if stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return
    print(f"Installing into {SYSTEM}", file=sys.stderr)
    if not shutil.which("debootstrap"):
        install_packages(["debootstrap"], "This needs debootstrap")
    shutil.rmtree(SYSTEM, ignore_errors=True)
    SYSTEM.mkdir(parents=True)
    # In a namespace of its own, a bootstrap that fails leaves nothing mounted in the folder.
    _run_quietly("unshare", "--mount", "debootstrap", "--variant=minbase", "unstable", SYSTEM)
    install = ["apt-get", "install", "-y", "--no-install-recommends", "-oAcquire::Retries=3"]
    install += ["-oDpkg::Options::=--force-unsafe-io", *_BLENDER, *_SCREEN]
    _run_quietly(*_ISOLATED, "chroot", SYSTEM, "env", "DEBIAN_FRONTEND=noninteractive", *install)
    trial = ["blender", "--python-expr", "import bpy; bpy.ops.wm.quit_blender()"]
    if status := run_on_screen(*trial, settings={"HOME": "/root"}, seconds=_TRIAL_SECONDS):
        raise subprocess.CalledProcessError(status, trial)
    stamp.write_text(wanted, encoding="utf-8")


def python_version() -> str:
    """Return the version of its Blender's Python, such as "3.14"."""
    command = ["chroot", SYSTEM, "py3versions", "--default", "--version"]
    return subprocess.check_output(list(map(str, command)), text=True).strip()


def run_on_screen(*command: str, settings: Mapping[str, str], seconds: float) -> int:
    """Run a command of that system on a virtual screen, and return its exit status."""
    screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24"]
    # xvfb-run hangs as the first process of a namespace, so a shell takes that place.
    shell = ["sh", "-c", '"$@"; exit', "sh"]
    line = [*_ISOLATED, "chroot", str(SYSTEM), *shell, *screen, *command]
    variables = {"PATH": f"{os.defpath}:/usr/sbin", "LANG": "C.UTF-8", **settings}
    return subprocess.call(line, env=variables, timeout=seconds)


def inside(path: Path) -> str:
    """Return the name by which that system knows one of its files."""
    return f"/{path.relative_to(SYSTEM)}"


def _run_quietly(*command: str | Path) -> None:
    """Show the end of the output only if the command fails."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        print(done.stdout[-4000:], file=sys.stderr)
    done.check_returncode()
