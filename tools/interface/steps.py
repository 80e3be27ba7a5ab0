"""The part of check_interface.py that runs in Blender's window. Its one argument is the zip.

Each step begins where the one before it ended.
"""

import importlib
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from . import driver
from .driver import Steps, blender, click, press, screenshot, settle, wait_until

EXTENSION = "bl_ext.user_default.flotsam"
FRAMES = 6
ENDLESS = 1000  # So many frames that Esc comes before the last.
DISK = Path.home() / "disk"  # The project's, whose size a step can change.


def module(name: str) -> Any:
    return importlib.import_module(f"{EXTENSION}.{name}")


def settings() -> Any:
    return blender.data.objects["Liquid Domain"].flotsam.domain


def is_baking() -> bool:
    return bool(module("bridge.session.baking").running)


def assert_is_idle() -> None:
    """Nothing bakes, listens for Esc, or runs in a helper process."""
    assert not is_baking()
    assert not [each.bl_idname for each in driver.window().modal_operators]
    assert not importlib.import_module("psutil").Process().children()


def assert_plays(last: int) -> None:
    """The viewport shows the stored surface on the last baked frame."""
    assert tuple(settings().baked_frames) == (1, last)
    folder = Path(settings().bake_folder)
    stored = module("bake.cache").Cache(folder.parent, folder.name).surface(last)
    blender.context.scene.frame_set(last)
    shown = settings().surface_object.evaluated_get(blender.context.evaluated_depsgraph_get())
    assert len(shown.data.vertices) == len(stored.vertices) > 100


def answer(operator: str, key: str, picture: str) -> Steps:
    """Click a button that must ask first, take a picture of the question, and press a key."""
    earlier = settings().bake_folder
    point = yield from click(operator)
    assert not is_baking(), f"{operator} began without a question"
    assert settings().bake_folder == earlier, f"{operator} acted without a question"
    screenshot(f"question-{picture}")
    assert not (yield from driver.operator_at(point)), "No question keeps the mouse from the panel"
    yield from press(key, point)


def install() -> Steps:
    """Install the zip, and show a small scene's domain in the Physics tab."""
    DISK.mkdir()
    subprocess.run(["mount", "--types=tmpfs", "--options=size=4G", "project", DISK], check=True)
    with blender.context.temp_override(window=driver.window(), area=driver.editor("VIEW_3D")[0]):
        blender.ops.extensions.package_install_files(
            filepath=sys.argv[-1], repo="user_default", enable_on_install=True
        )
        # It would compile every kernel, and these steps need few.
        blender.context.preferences.addons[EXTENSION].preferences.use_background_compiling = False
        blender.ops.flotsam.quick_liquid()
        settings().spacing = 0.2
        settings().frame_end = FRAMES
        blender.ops.wm.save_as_mainfile(filepath=str(DISK / "shot.blend"))
    yield from settle()
    driver.editor("PROPERTIES")[0].spaces.active.context = "PHYSICS"
    yield from settle()
    screenshot("panel")


def bake() -> Steps:
    yield from click("flotsam.bake")
    assert is_baking() or settings().bake_folder, "The first Bake did not begin at once"
    yield from wait_until(lambda: not is_baking(), "the bake ended")
    screenshot("baked")
    assert_plays(FRAMES)
    assert_is_idle()


def decline_to_bake_again() -> Steps:
    earlier = settings().bake_folder
    yield from answer("flotsam.bake", "ESC", "bake")
    assert settings().bake_folder == earlier
    assert_plays(FRAMES)
    assert_is_idle()


def agree_to_bake_again() -> Steps:
    earlier = settings().bake_folder
    yield from answer("flotsam.bake", "RET", "bake")
    yield from wait_until(lambda: not is_baking(), "the bake ended")
    assert settings().bake_folder != earlier
    assert_plays(FRAMES)
    assert_is_idle()


def stop_and_go_back() -> Steps:
    """An edited scene bakes with no question. After Esc, the finished bake can be restored."""
    finished = settings().bake_folder
    settings().viscosity *= 2
    settings().frame_end = ENDLESS
    yield from settle()
    point = yield from click("flotsam.bake")
    assert is_baking(), "An edited scene did not begin to bake at once"
    yield from wait_until(
        lambda: settings().baked_frames[1] > 4 * FRAMES or not is_baking(), "new frames were shown"
    )
    screenshot("baking")
    assert is_baking(), "The bake ended by itself"
    yield from press("ESC", point)
    assert_is_idle()
    assert FRAMES < settings().baked_frames[1] < ENDLESS
    assert_plays(settings().baked_frames[1])
    yield from driver.find_button("flotsam.restore_bake")
    screenshot("stopped")
    yield from click("flotsam.restore_bake")
    screenshot("restored")
    assert settings().bake_folder == finished
    assert_plays(FRAMES)


def play_live() -> Steps:
    views = module("bridge.preview.views")
    point = yield from click("flotsam.live")
    live = views.current
    assert live, "Live did not begin"

    def has_fallen() -> bool:
        assert views.current is live, "Live ended by itself"
        # The cube of liquid begins with its centre at a height of 0.
        return "position" in live.picture and live.picture["position"][:, 2].mean() < -0.2

    yield from wait_until(has_fallen, "the liquid fell in Live")
    screenshot("live")
    yield from press("ESC", point)
    assert views.current is None, "Esc did not end Live"
    assert_plays(FRAMES)
    assert_is_idle()


def bake_on_a_full_disk() -> Steps:
    """The new bake fits only in the place of the earlier two, so Bake asks."""
    size = shutil.disk_usage(DISK).used + 100_000
    subprocess.run(["mount", f"--options=remount,size={size}", DISK], check=True)
    settings().frame_end = FRAMES
    earlier = set(DISK.rglob("bake-*"))
    yield from answer("flotsam.bake", "ESC", "disk")
    assert set(DISK.rglob("bake-*")) == earlier
    assert_plays(FRAMES)
    yield from answer("flotsam.bake", "RET", "disk")
    yield from wait_until(lambda: not is_baking(), "the bake ended")
    assert not set(DISK.rglob("bake-*")) & earlier
    assert_plays(FRAMES)
    assert_is_idle()


def decline_to_free() -> Steps:
    yield from answer("flotsam.free", "ESC", "free")
    assert_plays(FRAMES)


def agree_to_free() -> Steps:
    yield from answer("flotsam.free", "RET", "free")
    assert not settings().bake_folder
    assert not list(DISK.rglob("*.ply"))


STEPS = (
    install,
    bake,
    decline_to_bake_again,
    agree_to_bake_again,
    stop_and_go_back,
    play_live,
    bake_on_a_full_disk,
    decline_to_free,
    agree_to_free,
)


def script() -> Steps:
    for step in STEPS:
        yield from settle()
        yield from step()
        print(f"Passed: {step.__name__}")
    (Path.home() / "passed").touch()


def main() -> None:
    preferences = blender.context.preferences
    preferences.view.show_splash = False
    preferences.view.show_tooltips = False
    driver.run(script())
