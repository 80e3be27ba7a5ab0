"""Checking that the packages which would be imported have the versions that Flotsam needs.

Blender keeps one copy of each package for all extensions, and takes the newest of their wheels.
So another extension can replace ours. The wanted versions are those of pyproject.toml, which ships
with the package. Nothing here imports what it checks.
"""

import re
import tomllib
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

from ..errors import DeviceError, FlotsamError

_ROOT = Path(__file__).parents[2]


def check_solver_packages() -> None:
    """Raise unless Numba, the packages that it needs in turn, and Rapier are right."""
    for name in ("numba", "rapier3d"):
        if fault := _fault_of(name, _own_requirements()):
            raise FlotsamError(fault)
    for numba in _installed("numba")[:1]:
        for name in ("llvmlite", "numpy"):
            if fault := _fault_of(name, numba.requires or ()):
                raise FlotsamError(fault)


def check_gpu_packages() -> None:
    """Raise unless wgpu is right. The CPU does without it."""
    if fault := _fault_of("wgpu", _own_requirements()):
        raise DeviceError(f"{fault}, or set the Device to CPU")


def _own_requirements() -> list[str]:
    project = tomllib.loads((_ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    return project["project"]["dependencies"]


def _fault_of(name: str, requirements: Iterable[str]) -> str:
    """Say what is wrong and how to cure it, or nothing if the package is right or has no record."""
    stated = (re.match(rf"{name}(?![\w-])[^;]*", each) for each in requirements)
    wanted = next((each[0].strip() for each in stated if each), name)
    if not find_spec(name):
        return f"Flotsam needs {wanted}, which is missing; install Flotsam again"
    found = _installed(name)
    releases = (re.split(r"\.?[^\d.]", each.version)[0] for each in found)  # Suffixes do not count.
    if not found or any(each in Requirement(wanted).specifier for each in releases):
        return ""
    version, folder = found[0].version, Path(str(found[0].locate_file("")))
    if extension := _extension_with(f"{name}-{version}-*.whl", folder):
        cause = f'the extension "{extension}" has replaced it with {version}'
        return f"Flotsam needs {wanted}, but {cause}; disable that extension and restart Blender"
    return (
        f'Flotsam needs {wanted}, but "{folder}" has {version}; install the version that it needs'
    )


def _installed(name: str) -> list[Distribution]:
    """List the records beside the copy that Python would import. An upgrade may leave old ones."""
    spec = find_spec(name)
    folders = spec.submodule_search_locations if spec else None
    return list(distributions(name=name, path=[str(Path(each).parent) for each in folders or ()]))


def _extension_with(wheel: str, site_packages: Path) -> str:
    """Name the folder of another extension that has such a wheel, or nothing if there is none.

    Blender unpacks wheels under extensions/.local, and keeps each extension in a repository's
    folder beside that.
    """
    for local in (each for each in site_packages.parents if each.name == ".local"):
        for manifest in sorted(local.parent.glob("*/*/blender_manifest.toml")):
            if not manifest.parent.samefile(_ROOT) and any(manifest.parent.rglob(wheel)):
                return manifest.parent.name
    return ""
