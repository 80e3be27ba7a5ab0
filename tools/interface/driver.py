"""Working Blender's window from within, by simulated clicks and keys.

A script is a generator. Each time it yields, Blender handles its events and draws. So a script
waits for turns of that loop and for conditions, and a slow machine changes nothing but its pace.
"""

import os
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import bpy

blender: Any = bpy
Steps = Generator[None, None, None]
Point = tuple[int, int]  # in pixels from the window's lower left corner

_PATIENCE = 900  # In seconds. The first bake compiles the solver.
_TURN_SECONDS = 0.02
_SEARCH_STEP = 14  # In pixels. A button is 20 high.
_COLUMNS = (0.35, 0.8, 0.6, 0.15)  # Where to look for a button, as shares of the editor's width.

_found: dict[str, Point] = {}  # where each operator's button was last seen


def run(script: Steps) -> None:
    """Start a script, and end Blender when it ends.

    The exit status is 1 if the script raised, or if any panel, operator, handler or timer did.
    Blender only prints the errors of those, and goes on.
    """
    errors: list[BaseException] = []
    sys.excepthook = lambda _kind, error, _traceback: errors.append(error)

    def turn() -> float | None:
        try:
            if errors:
                raise errors[0]
            next(script)
        except StopIteration:
            blender.ops.wm.quit_blender()
            return None
        except BaseException:
            traceback.print_exc()
            try:
                screenshot("failure")
            finally:
                os._exit(1)
        return _TURN_SECONDS

    bpy.app.timers.register(turn, persistent=True)


def window() -> Any:
    return blender.context.window_manager.windows[0]


def editor(kind: str) -> tuple[Any, Any]:
    """Return the area that shows an editor, and its main region."""
    area = next(each for each in window().screen.areas if each.type == kind)
    return area, next(each for each in area.regions if each.type == "WINDOW")


def settle() -> Steps:
    """Wait until the events that were sent are handled, and what they changed is drawn."""
    for _ in range(3):
        yield


def wait_until(condition: Callable[[], object], what: str) -> Steps:
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"It never happened that {what}"
        yield
    yield from settle()


def press(key: str, at: Point) -> Steps:
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, x=at[0], y=at[1])
        yield from settle()


def operator_at(point: Point) -> Generator[None, None, str]:
    """Move the mouse in the Properties editor, and return the call of the button that lights up.

    Python cannot ask where a button is, but it can have Blender copy the one under the mouse.
    """
    for offset in (1, 0):  # A button lights up only if the mouse has moved.
        window().event_simulate("MOUSEMOVE", "NOTHING", x=point[0] + offset, y=point[1])
    yield
    area, region = editor("PROPERTIES")
    with blender.context.temp_override(window=window(), area=area, region=region):
        if not blender.ops.ui.copy_python_command_button.poll():
            return ""
        blender.ops.ui.copy_python_command_button()
    return str(blender.context.window_manager.clipboard)


def find_button(operator: str) -> Generator[None, None, Point]:
    """Leave the mouse on an operator's button in the Properties editor, and return its place."""
    region = editor("PROPERTIES")[1]
    rows = range(region.y + region.height - _SEARCH_STEP, region.y, -_SEARCH_STEP)
    grid = [(region.x + int(share * region.width), y) for y in rows for share in _COLUMNS]
    for point in [_found.get(operator, grid[0]), *grid]:
        if (yield from operator_at(point)).startswith(f"bpy.ops.{operator}("):
            _found[operator] = point
            return point
    raise AssertionError(f"No button calls {operator}")


def click(operator: str) -> Generator[None, None, Point]:
    """Click an operator's button, and return its place."""
    point = yield from find_button(operator)
    yield from press("LEFTMOUSE", point)
    return point


def screenshot(name: str) -> None:
    """Blender's own screenshots are black on a virtual screen."""
    path = Path.home() / "shots" / f"{name}.png"
    path.parent.mkdir(exist_ok=True)
    subprocess.run(["scrot", "--overwrite", path], check=True)
