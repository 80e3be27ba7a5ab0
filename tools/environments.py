"""Virtual environments under .venvs/, made on first use."""

import ctypes.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LOCK = ROOT / "requirements.lock"
# What the bpy module links on Linux, and the Debian package of each.
LIBRARIES = {
    "GL": "libgl1",
    "ICE": "libice6",
    "SM": "libsm6",
    "X11": "libx11-6",
    "Xext": "libxext6",
    "Xfixes": "libxfixes3",
    "Xi": "libxi6",
    "Xrender": "libxrender1",
    "Xt": "libxt6",
    "xkbcommon": "libxkbcommon0",
}


def environment(name: str, *pip_arguments: str) -> Path:
    """Return the Python of an environment with these packages, in the running version."""
    folder = ROOT / ".venvs" / f"{name}-{sys.version_info.major}.{sys.version_info.minor}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "installed.txt"
    wanted = repr((pip_arguments, LOCK.read_bytes(), (ROOT / "pyproject.toml").read_bytes()))
    if not (stamp.exists() and stamp.read_text(encoding="utf-8") == wanted):
        print(f"Installing into {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = ["pip", "install", "-q", "--disable-pip-version-check", "--no-compile"]
        subprocess.run([python, "-m", *pip, "-c", LOCK, *pip_arguments], check=True)
        stamp.write_text(wanted, encoding="utf-8")
    return python


def install_system_libraries() -> None:
    """Desktops have these. A bare container gets them if it may, and is told the command if not."""
    if sys.platform != "linux":
        return
    missing = [package for name, package in LIBRARIES.items() if not ctypes.util.find_library(name)]
    if missing:
        install_packages(missing, "Blender needs system libraries")


def install_software_gpu() -> None:
    """Mesa's lavapipe runs the real shaders where there is no graphics card."""
    drivers = Path("/usr/share/vulkan/icd.d")
    if sys.platform == "linux" and not any(drivers.glob("lvp_icd*.json")):
        install_packages(["mesa-vulkan-drivers"], "The GPU's tests need a Vulkan driver")


def install_packages(packages: list[str], reason: str) -> None:
    install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages]
    if os.geteuid() or not shutil.which("apt-get"):
        sys.exit(f"{reason}; on Debian or Ubuntu: sudo {' '.join(install)}")
    for command in (["apt-get", "update", "-qq"], install):
        # apt refuses to run twice at once, so checks that run side by side take turns.
        subprocess.run(["flock", LOCK, *command], check=True, stdout=subprocess.DEVNULL)


def pins(names: tuple[str, ...]) -> list[str]:
    """Return each package's first locked version, which is the one for Python 3.11."""
    words = LOCK.read_text(encoding="utf-8").split()
    return [next(word for word in words if word.startswith(f"{name}==")) for name in names]


if __name__ == "__main__":  # For root to run once, on behalf of a user who may not install them.
    install_system_libraries()
    install_software_gpu()
