import os

import bpy
import flotsam
import pytest

os.environ["FLOTSAM_SOFTWARE_GPU"] = "1"  # A real card is still taken first.


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=5, help="how often each method's bake is killed")
    parser.addoption("--sequences", type=int, default=20, help="of random edits, bakes and frees")
    parser.addoption("--long", action="store_true", help="also run the tests that are marked long")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--long"):
        left_out = [each for each in items if each.get_closest_marker("long")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [each for each in items if each not in left_out]


@pytest.fixture
def blender(tmp_path):
    """An empty, saved file, with the add-on enabled."""
    flotsam.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    return bpy.context
