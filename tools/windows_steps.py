"""The part of check_windows.py that runs in Windows Python: SCRATCH_FOLDER [ZIP].

Without a zip, it is the Blender that gets killed in the middle of a bake.
"""

import importlib
import importlib.util
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

SCRATCH, CACHE = Path(sys.argv[1]), Path(r"\\studio\jobs\cache")
FRAMES, EXTENSION = 40, "bl_ext.user_default.flotsam"

(SCRATCH / "home").mkdir(exist_ok=True)
os.environ |= {"BLENDER_USER_RESOURCES": str(SCRATCH / "home"), "NUMBA_NUM_THREADS": "2"}
os.environ["NUMBA_THREADING_LAYER"] = "omp"  # It fails to load without the runtime.
if sys.platform == "win32":  # As the manifest of blender.exe does, for this process alone.
    os.add_dll_directory(r"C:\Blender\blender.crt")
bpy: Any = importlib.import_module("bpy")


def install(archive: str) -> None:
    assert not importlib.util.find_spec("numba"), "this Blender was to have no Numba"
    bpy.ops.extensions.package_install_files(
        filepath=archive, repo="user_default", enable_on_install=True
    )
    bpy.ops.wm.save_userpref()
    assert subprocess.call([sys.executable, "-I", "-c", "import scipy.linalg"]) == 0
    paths = f"import sys; sys.path[:] = {sys.path!r}; import numba.np.ufunc.omppool"
    alone = subprocess.run([sys.executable, "-I", "-c", paths], capture_output=True)
    assert b"DLL load failed" in alone.stderr, "the runtime was to be in blender.crt alone"


def build_scene() -> None:
    bpy.ops.flotsam.quick_liquid()
    settings = bpy.context.object.flotsam.domain
    settings.spacing, settings.frame_end, settings.cache_dir = 0.15, FRAMES, str(CACHE)
    bpy.ops.mesh.primitive_cube_add(size=0.8, location=(1.6, 0, 0))
    bpy.context.object.flotsam.role = "BODY"
    bpy.ops.wm.save_as_mainfile(filepath=str(SCRATCH / "shot.blend"))


def content() -> dict[str, bytes]:
    bake = importlib.import_module(EXTENSION).Cache(CACHE).folder
    stored = (*bake.glob("*/*.archive"), *bake.glob("*/*.ply"))
    files = {str(path.relative_to(bake)): path.read_bytes() for path in stored}
    assert len(files) == 4 * FRAMES  # The archive, the mesh, its drops and its light version.
    return files


@contextmanager
def scanner() -> Iterator[list[Path]]:
    """Hold the files that get replaced or deleted open, two thirds of the time."""
    held: list[Path] = []
    is_over = threading.Event()

    def scan(pattern: str) -> None:
        while not is_over.wait(0.1):
            for path in CACHE.glob(pattern):
                with suppress(OSError), path.open("rb"):
                    held.append(path)
                    time.sleep(0.2)

    patterns = ("flotsam.json", "*/state.npz", "*/users.json", "*/particles/2.archive")
    threads = [threading.Thread(target=scan, args=(each,)) for each in patterns]
    for each in threads:
        each.start()
    try:
        yield held
    finally:
        is_over.set()
        for each in threads:
            each.join()


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def bake_among_open_files(unbroken: dict[str, bytes]) -> None:
    (earlier,) = CACHE.glob("bake-*")
    with scanner() as held, (earlier / "particles" / "1.archive").open("rb"):
        bpy.ops.flotsam.bake()
    assert {"state.npz", "flotsam.json", "2.archive"} <= {path.name for path in held}
    assert [path.name for path in earlier.glob("*/*")] == ["1.archive"], "Wine let it be deleted"
    assert content() == unbroken


def kill_and_resume(unbroken: dict[str, bytes]) -> None:
    psutil, cache = map(importlib.import_module, ("psutil", EXTENSION))
    bpy.ops.wm.save_mainfile()
    earlier = cache.Cache(CACHE).folder
    blender = subprocess.Popen([sys.executable, "-I", __file__, str(SCRATCH)])
    wait_for(lambda: cache.Cache(CACHE).folder != earlier)
    workers = psutil.Process(blender.pid).children()
    blender.kill()
    assert workers
    assert not psutil.wait_procs(workers, timeout=20)[1], "the worker outlives Blender"
    assert 1 < len(cache.Cache(CACHE).frames) < FRAMES
    os.environ["NUMBA_THREADING_LAYER"] = "workqueue"  # As with a runtime that has no OpenMP.
    bpy.ops.flotsam.resume()
    assert content() == unbroken


def ask_for_a_missing_card() -> None:
    """Wine has no Vulkan without a display. Only a wgpu that loads can give this answer.

    The log of the helper that asks is held open meanwhile, so its folder cannot be deleted.
    """
    os.environ["FLOTSAM_GPU"] = "none"
    bpy.data.objects["Liquid Domain"].flotsam.domain.device = "GPU"
    (temporary := SCRATCH / "temporary").mkdir()
    tempfile.tempdir = str(temporary)

    def hold_log() -> BinaryIO:
        wait_for(lambda: list(temporary.glob("*/probe.log")))
        return next(temporary.glob("*/probe.log")).open("rb")

    said = ""
    with ThreadPoolExecutor() as pool:
        held = pool.submit(hold_log)
        try:
            bpy.ops.flotsam.bake()
        except RuntimeError as error:
            said = str(error)
    with held.result() as log:
        assert "No graphics card" in said, said
        assert Path(log.name).exists(), "Wine let it be deleted"


def save_elsewhere_and_free() -> None:
    (SCRATCH / "other").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(SCRATCH / "other" / "take 2.blend"))
    (SCRATCH / "shot.blend").unlink()
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    settings = bpy.data.objects["Liquid Domain"].flotsam.domain
    assert settings.bake_folder.startswith(CACHE.drive)
    settings.cache_dir = "//moved"  # Which leaves the nodes' full path to find the share.
    settings.surface_object.modifiers[0].node_group.nodes["Path"].inputs[
        "folder"
    ].default_value = ""
    bpy.context.scene.frame_set(FRAMES)
    shown = settings.surface_object.evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert len(shown.data.vertices) > 100, "the liquid is lost"
    settings.cache_dir = str(CACHE)
    bpy.ops.flotsam.free()
    assert not (left := list(CACHE.rglob("*"))), f"Free leaves {left}"
    settings.cache_dir, settings.frame_end = "", 2
    bpy.ops.flotsam.bake()
    bpy.ops.flotsam.free()
    assert os.listdir(SCRATCH / "other") == ["take 2.blend"], "Free leaves the folder"


def main(archive: str) -> None:
    install(archive)
    build_scene()
    bpy.ops.flotsam.bake()
    unbroken = content()
    print("Baked on two threads, beside SciPy, with Blender's runtime, to a share")
    bake_among_open_files(unbroken)
    print("Baked among open files")
    kill_and_resume(unbroken)
    print("Killed and resumed")
    save_elsewhere_and_free()
    print("Saved elsewhere and freed")
    ask_for_a_missing_card()
    print("Loaded wgpu, and was told that the card is missing")


if sys.argv[2:]:
    main(sys.argv[2])
else:
    bpy.ops.wm.read_userpref()
    bpy.ops.wm.open_mainfile(filepath=str(SCRATCH / "shot.blend"))
    bpy.ops.flotsam.bake()
os._exit(0)  # The bpy module may hang as Python ends.
