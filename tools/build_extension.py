"""Build the extension's zips into dist/, with the wheels for Blender 4.5 and 5.2 bundled."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from pathlib import Path

from environments import ROOT, environment, pins

# NumPy and zstandard are Blender's own. wgpu needs rendercanvas only to draw.
BUNDLED = ("llvmlite", "numba", "rapier3d", "wgpu", "cffi", "pycparser")
HELPERS = ("tqdm", "colorama", "filelock", "packaging", "platformdirs", "psutil")
PYTHONS = ("3.11", "3.13")
WHEEL_TAGS = {
    # Blender itself needs glibc 2.28.
    "linux-x64": [f"manylinux_2_{minor}_x86_64" for minor in range(28, 16, -1)],
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_13_0_arm64"],
}


def build(platform: str, out: Path, pythons: Sequence[str] = (), blender: str = "") -> Path:
    """Gather the sources and one platform's wheels, and have Blender check and zip them."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for source in (*sources(), Path("LICENSE")):
            (folder / source).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / source, folder / source)
        wheels = download_wheels(platform, folder / "wheels", pythons)
        manifest = folder / "blender_manifest.toml"
        text = manifest.read_text(encoding="utf-8")
        lists = {"platforms": [platform], "wheels": [f"./wheels/{each.name}" for each in wheels]}
        for key, values in lists.items():
            text = re.sub(rf"(?m)^{key} = .*", f"{key} = {json.dumps(values)}", text)
        manifest.write_text(text, encoding="utf-8")
        out.mkdir(parents=True, exist_ok=True)
        path = out / f"flotsam-{tomllib.loads(text)['version']}-{platform}.zip"
        options = [f"--source-dir={folder}", f"--output-filepath={path}"]
        subprocess.run([*extension_command(blender), "build", *options], check=True)
    return path


def extension_command(blender: str = "") -> list[str]:
    """Return `blender --command extension`, or else the same program from the bpy module."""
    if blender:
        return [blender, "--command", "extension"]
    if sys.version_info[:2] not in ((3, 11), (3, 13)):
        sys.exit("Run this with Python 3.11 or 3.13, or name a Blender with --blender")
    python = environment("bare", "bpy")
    return [str(python), str(next(python.parents[1].rglob("blender_ext.py")))]


def sources() -> list[Path]:
    """List the files of the Python package, from the repository's root."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    patterns = project["tool"]["setuptools"]["package-data"]["flotsam"]
    return [path.relative_to(ROOT) for pattern in patterns for path in ROOT.glob(pattern)]


def download_wheels(platform: str, folder: Path, pythons: Sequence[str]) -> list[Path]:
    pip = [sys.executable, "-m", "pip", "download", "-q", "--disable-pip-version-check"]
    options = ["--no-deps", "--only-binary=:all:", f"--dest={folder}"]
    options += [f"--platform={tag}" for tag in WHEEL_TAGS[platform]]
    names = (*BUNDLED, *HELPERS, *["rubicon-objc"] * platform.startswith("macos"))
    if pythons:  # A distribution's Blender may come without it.
        names += ("zstandard",)
    for python in pythons or PYTHONS:
        subprocess.run([*pip, *options, f"--python-version={python}", *pins(names)], check=True)
    return sorted(folder.glob("*.whl"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", choices=WHEEL_TAGS, action="append", help="default: all")
    parser.add_argument(
        "--python",
        action="append",
        default=[],
        metavar="X.Y",
        help="for a Blender with another Python than blender.org's, such as a Linux distribution's",
    )
    parser.add_argument("--blender", default="", help="the one to build with; default: bpy's")
    options = parser.parse_args()
    for platform in options.platform or WHEEL_TAGS:
        build(platform, ROOT / "dist", options.python, options.blender)


if __name__ == "__main__":
    main()
