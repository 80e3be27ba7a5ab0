"""Build the extension's zips into dist/, with the wheels for Blender 4.5 and 5.2 bundled."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Sequence
from pathlib import Path

from environments import ROOT, pins

MANIFEST = ROOT / "blender_manifest.toml"
# NumPy and zstandard are Blender's own. wgpu needs rendercanvas only to draw.
BUNDLED = ("llvmlite", "numba", "rapier3d", "tqdm", "colorama", "filelock", "psutil")
BUNDLED_FOR_GPU = ("wgpu", "cffi", "pycparser")
PYTHONS = ("3.11", "3.13")
WHEEL_TAGS = {
    # Blender itself needs glibc 2.28.
    "linux-x64": [f"manylinux_2_{minor}_x86_64" for minor in range(28, 16, -1)],
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_13_0_arm64"],
}


def build(platform: str, out: Path, pythons: Sequence[str] = ()) -> Path:
    manifest = MANIFEST.read_text(encoding="utf-8")
    path = out / f"flotsam-{tomllib.loads(manifest)['version']}-{platform}.zip"
    with tempfile.TemporaryDirectory() as folder:
        downloaded = download_wheels(platform, Path(folder), pythons)
        wheels = {f"wheels/{each.name}": each for each in downloaded}
        lists = {"platforms": [platform], "wheels": [f"./{name}" for name in wheels]}
        for key, values in lists.items():
            manifest = re.sub(rf"(?m)^{key} = .*", f"{key} = {json.dumps(values)}", manifest)
        out.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(MANIFEST.name, manifest)
            for source in sources():
                archive.write(source, source.relative_to(ROOT))
            for name, wheel in wheels.items():
                archive.write(wheel, name, zipfile.ZIP_STORED)
    return path


def sources() -> list[Path]:
    """The same modules and shaders as in the Python package."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    packages = project["tool"]["setuptools"]["packages"]
    folders = (ROOT.joinpath(*package.split(".")[1:]) for package in packages)
    modules = (path for each in folders for path in sorted(each.glob("*.py")))
    shaders = sorted(ROOT.glob("solver/**/*.wgsl"))
    return [ROOT / "LICENSE", ROOT / "pyproject.toml", *modules, *shaders]


def download_wheels(platform: str, folder: Path, pythons: Sequence[str]) -> list[Path]:
    pip = [sys.executable, "-m", "pip", "download", "-q", "--disable-pip-version-check"]
    options = ["--no-deps", "--only-binary=:all:", f"--dest={folder}"]
    options += [f"--platform={tag}" for tag in WHEEL_TAGS[platform]]
    names = (*BUNDLED, *BUNDLED_FOR_GPU, *["rubicon-objc"] * platform.startswith("macos"))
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
    options = parser.parse_args()
    for platform in options.platform or WHEEL_TAGS:
        print(build(platform, ROOT / "dist", options.python))


if __name__ == "__main__":
    main()
