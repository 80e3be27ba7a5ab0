"""Windows Python with Blender 4.5's module, under Wine, laid out as Blender installs it.

python tools/wine.py ARGUMENTS

It needs Linux on x86-64, `ld` and micromamba. Wine is installed if it may be.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from environments import LOCK, ROOT, install_packages, pins

PREFIX = ROOT / ".venvs" / "wine"
BLENDER = PREFIX / "drive_c" / "Blender"
PYTHON = BLENDER / "4.5" / "python"
_WINE = Path("/usr/lib/wine/wine64")
# Blender's own, and SciPy, which another add-on may have brought.
_PACKAGES = ("bpy", "numpy", "zstandard", "scipy")
_RUNTIME = ("msvcp140", "vcomp140", "concrt140")  # What only blender.crt is to have.
_SETTINGS = {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # Microsoft's libraries and never Wine's stand-ins, and nothing that opens a dialog.
    "WINEDLLOVERRIDES": f"{','.join(_RUNTIME)}=n;ucrtbase,vcruntime140,vcruntime140_1=n,b;"
    "mscoree,mshtml,winedbg.exe=d",
}


def run(*arguments: str, seconds: float | None = None) -> int:
    """Run Windows Python, and return its exit status. Nothing that it started outlives it."""
    set_up()
    command, settings = [str(_WINE), str(PYTHON / "python.exe"), *arguments], os.environ | _SETTINGS
    settings.pop("PYTHONPATH", None)
    # Python fails to start there if one of its streams is a plain file.
    relay = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
    try:
        out = relay.stdin
        ended = subprocess.run(
            command, input=b"", stdout=out, stderr=out, env=settings, timeout=seconds
        )
        return ended.returncode
    finally:
        subprocess.call([_WINE.with_name("wineserver"), "--kill"], env=settings)
        relay.communicate()


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def set_up() -> None:
    if not _WINE.exists():
        install_packages(["wine", "wine64"], "This needs Wine")
    stamp, wanted = PREFIX / "installed.txt", LOCK.read_bytes() + Path(__file__).read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    if not shutil.which("micromamba"):
        sys.exit("This needs micromamba, to fetch Python for Windows from conda-forge")
    print(f"Installing into {PREFIX}", file=sys.stderr)
    shutil.rmtree(PREFIX, ignore_errors=True)
    PREFIX.mkdir(parents=True)
    subprocess.run([_WINE, "wineboot", "--init"], env=os.environ | _SETTINGS, check=True)
    _install_python()
    _move_runtime()
    _add_random_numbers()
    stamp.write_bytes(wanted)


def _install_python() -> None:
    conda = ["--platform=win-64", "--override-channels", "--channel=conda-forge", "python=3.11"]
    subprocess.run(["micromamba", "create", "-qy", f"--prefix={PYTHON}", *conda], check=True)
    shutil.rmtree(PYTHON / "lib", ignore_errors=True)  # To Windows it would hide Lib.
    pip = [sys.executable, "-m", "pip", "install", "-q", "--disable-pip-version-check"]
    foreign = ["--platform=win_amd64", "--python-version=3.11", "--only-binary=:all:", "--no-deps"]
    target = f"--target={PYTHON / 'Lib' / 'site-packages'}"
    subprocess.run([*pip, *foreign, "--no-compile", target, *pins(_PACKAGES)], check=True)


def _move_runtime() -> None:
    (runtime := BLENDER / "blender.crt").mkdir()
    for folder in (PYTHON / "Library" / "bin", PYTHON):
        for library in (path for name in _RUNTIME for path in folder.glob(f"{name}*.dll")):
            library.replace(runtime / library.name)


def _add_random_numbers() -> None:
    """Rust's library wants ProcessPrng, which Wine 8 lacks. RtlGenRandom takes the same call."""
    exports = PYTHON / "bcryptprimitives.def"
    exports.write_text("EXPORTS\n  ProcessPrng = advapi32.SystemFunction036\n", encoding="ascii")
    link = ["ld", "-m", "i386pep", "--dll", "--entry=0", "-o", exports.with_suffix(".dll"), exports]
    subprocess.run([*map(str, link)], check=True)


if __name__ == "__main__":
    sys.exit(run(*sys.argv[1:]))
