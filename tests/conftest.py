import atexit
import os
import sys
import zlib

import bpy
import flotsam
import pytest

os.environ["FLOTSAM_SOFTWARE_GPU"] = "1"  # A real card is still taken first.
# The slow files that never touch Blender are shared out whole, so that the halves take as long.
HALF_OF = {
    **{f"solver/test_{e}.py": 0 for e in ("physics", "gpu", "sea", "flows")},
    "bake/test_compiling.py": 0,
    **{f"solver/test_{e}.py": 1 for e in ("methods", "water", "mixtures", "directing", "liquid")},
    **{f"solver/test_{e}.py": 1 for e in ("insides", "steps", "backend", "particles", "coupling")},
    **{f"bake/test_{e}.py": 1 for e in ("surface", "shapes", "splashes", "reuse", "damage")},
}
# What differs most between versions of Blender: nodes, materials, actions and files.
IN_BOTH_HALVES = ("bridge/display", "test_baking", "test_format", "test_released", "test_docs")
NO_CARD = "No graphics card with Vulkan or Metal was found"
exit_statuses = []


@atexit.register
def skip_pythons_clean_up():
    """The bpy 4.5 module hangs in it if any cache of any library still refers to bpy.

    That a script exits is tested in a process of its own, in test_package.py.
    """
    if exit_statuses:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(exit_statuses[-1])


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session):
    exit_statuses.append(int(session.exitstatus))


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=5, help="how often each method's bake is killed")
    parser.addoption("--sequences", type=int, default=20, help="of random edits, bakes and frees")
    parser.addoption("--long", action="store_true", help="also run the tests that are marked long")
    parser.addoption("--longest", action="store_true", help="also those, and those marked longest")
    parser.addoption("--half", type=int, choices=(0, 1), help="share the tests with another run")
    parser.addoption(
        "--gpu-optional", action="store_true", help="skip the tests that find no graphics card"
    )


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[each for each in items if not is_run(each, config.option)])
    items[:] = [each for each in items if is_run(each, config.option)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    is_excused = item.config.option.gpu_optional and report.failed
    if is_excused and NO_CARD in report.longreprtext + report.capstderr:
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1], NO_CARD)
    return report


def is_run(test, options):
    marks = {each.name for each in test.iter_markers()}
    if not options.longest and ("longest" in marks or ("long" in marks and not options.long)):
        return False
    is_shared = options.half is not None and not any(each in test.nodeid for each in IN_BOTH_HALVES)
    half = HALF_OF.get("/".join(test.path.parts[-2:]), zlib.crc32(test.nodeid.encode()) % 2)
    return not is_shared or half == options.half


@pytest.fixture
def blender(tmp_path):
    """An empty, saved file, with the add-on enabled."""
    flotsam.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    return bpy.context
