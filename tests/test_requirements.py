"""Packages that another extension's wheel has replaced."""

import os
import re
import subprocess
import sys
import zipfile
from importlib import invalidate_caches
from importlib.metadata import version

import pytest
from flotsam import Cache, FlotsamError
from flotsam.bake.devices.inquiry import Inquiry
from flotsam.bake.live.link import Link
from flotsam.bake.store.bakes import create_bake
from flotsam.bake.worker.headless import bake_job
from flotsam.bake.worker.run import Run
from flotsam.solver.definitions.requirements import check_gpu_packages, check_solver_packages
from flotsam.solver.simulation import Simulation
from jobs import wait_for
from scenes import dam

MANIFEST = """
schema_version = "1.0.0"
id = "rival"
version = "1.0.0"
name = "Rival"
tagline = "Brings a newer Numba"
maintainer = "Nobody"
type = "add-on"
blender_version_min = "4.2.0"
license = ["SPDX:GPL-3.0-or-later"]
wheels = ["./wheels/numba-0.99.0-py3-none-any.whl"]
"""
IN_BLENDER = """
import os, sys, bpy, flotsam
bpy.ops.extensions.package_install_files(
    filepath=sys.argv[1], repo="user_default", enable_on_install=True
)
flotsam.register()
bpy.ops.flotsam.quick_liquid()
try:
    bpy.ops.flotsam.check()
except RuntimeError as error:
    print("Check:", error)
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.rival")
print("Then:", bpy.ops.flotsam.check(), "numba" in sys.modules, flush=True)
os._exit(0)
"""


def files_of(name, number):
    """A package that cannot be imported."""
    record = f"{name}-{number}.dist-info"
    files = {
        f"{name}/__init__.py": "raise ImportError('the wrong version')",
        f"{record}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {number}\n",
    }
    return files | {f"{record}/RECORD": "".join(f"{each},,\n" for each in files)}


@pytest.fixture
def replace_package(tmp_path, monkeypatch):
    """Puts another version first on the path, for this process and for its helpers."""

    def replace(name, number):
        for path, text in files_of(name, number).items():
            (tmp_path / "site" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "site" / path).write_text(text, encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path / "site")
        monkeypatch.delitem(sys.modules, name, raising=False)
        invalidate_caches()

    return replace


@pytest.mark.parametrize(
    ("name", "number"),
    [
        ("numba", "0.7"),
        ("numba", "0.100.0rc1"),
        ("llvmlite", "0.99.0"),
        ("numpy", "30.0.0"),
        ("rapier3d", f"{version('rapier3d')}.1"),
    ],
)
def test_a_wrong_version_is_named_with_its_place(name, number, replace_package):
    check_solver_packages()
    replace_package(name, number)
    said = rf'needs {name}[<>=].*, but ".*site" has {re.escape(number)}; install'
    with pytest.raises(FlotsamError, match=said):
        check_solver_packages()


def test_a_local_build_of_the_right_version_passes_beside_a_stale_record(replace_package):
    right = version("wgpu")
    replace_package("wgpu", "0.1.0")
    with pytest.raises(FlotsamError):
        check_gpu_packages()
    replace_package("wgpu", f"{right}.0+studio")
    check_gpu_packages()


def test_every_worker_refuses_a_wrong_numba(replace_package, tmp_path):
    folder = create_bake(tmp_path / "cache", dam(0.1, 2))
    replace_package("numba", "0.99.0")
    link = Link(is_live=True)
    wait_for(lambda: link.worker.poll() is not None)
    for attempt in (lambda: bake_job(folder.parent), Run(folder, range(1, 3)).wait, link.take):
        with pytest.raises(FlotsamError, match=r"^Flotsam needs numba>=.* has 0\.99\.0"):
            attempt()
    link.close()


def test_a_wrong_wgpu_stops_only_the_gpu(replace_package, tmp_path):
    replace_package("wgpu", "0.99.0")
    said = r"^Flotsam needs wgpu==.* has 0\.99\.0; .*, or set the Device to CPU$"
    assert re.search(said, Inquiry().finish().fault)
    create_bake(tmp_path / "cache", scene := dam(0.1, 2, device="GPU", use_surface=False))
    for attempt in (lambda: bake_job(tmp_path / "cache"), lambda: Simulation(scene)):
        with pytest.raises(FlotsamError, match=said):
            attempt()
    bake_job(tmp_path / "cache", device="CPU")
    assert list(Cache(tmp_path / "cache").frames) == [1, 2]


@pytest.mark.long
def test_the_extension_that_brought_a_wrong_numba_is_named_and_disabling_it_cures(tmp_path):
    with zipfile.ZipFile(wheel := tmp_path / "numba-0.99.0-py3-none-any.whl", "w") as archive:
        for path, text in files_of("numba", "0.99.0").items():
            archive.writestr(path, text)
    with zipfile.ZipFile(extension := tmp_path / "rival.zip", "w") as archive:
        archive.writestr("blender_manifest.toml", MANIFEST)
        archive.writestr("__init__.py", "def register(): pass\ndef unregister(): pass\n")
        archive.write(wheel, f"wheels/{wheel.name}")
    # Blender puts this folder first on the path if it is there at the start, as Flotsam's is.
    wheels = "extensions/.local/lib/python{}.{}/site-packages".format(*sys.version_info)
    (tmp_path / "home" / wheels).mkdir(parents=True)
    settings = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "home")}
    command = [sys.executable, "-c", IN_BLENDER, extension]
    ended = subprocess.run(command, env=settings, capture_output=True, text=True, timeout=300)
    said = 'the extension "rival" has replaced it with 0.99.0; disable that extension'
    assert said in ended.stderr
    assert re.search(f"Check: .*{said}", ended.stdout)
    assert "Then: {'FINISHED'} False" in ended.stdout
