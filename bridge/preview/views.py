"""The one view that is open: polling it, drawing it, and ending it."""

from typing import Any

import bpy

from ...solver.errors import FlotsamError, Problem
from ..data.objects import Context, Object, with_role
from ..session import screen
from .previews import delete_previews
from .view import View

POLL_SECONDS = 0.016
_SPACE: Any = bpy.types.SpaceView3D

current: View | None = None
_scene = 0  # the `session_uid` of the view's scene
_drawers: list[Any] = []


def show(context: Context, view: View) -> None:
    """Open a view, in place of any that is open."""
    global current, _scene
    close()
    current = view
    _scene = context.scene.session_uid
    if not bpy.app.background:
        _add_drawers(view)
        if not bpy.app.timers.is_registered(_tick):
            bpy.app.timers.register(_tick, persistent=True)


def of(domain: Object | None) -> View | None:
    """Return the open view, if it is of this domain."""
    return current if current and domain and current.domain == domain.session_uid else None


def poll(context: Context) -> None:
    """Update the open view. A timer calls this, but without a window a script has to."""
    if not (view := current):
        return
    domain = next((each for each in with_role(context, "DOMAIN") if of(each)), None)
    try:
        if not domain or context.scene.session_uid != _scene:
            end()
        elif view.poll(context, domain):
            screen.redraw("VIEW_3D")
    except FlotsamError as error:
        end()
        screen.list_problems(view.domain, error.problems)


def end() -> list[Problem] | None:
    """Close the view and keep what it has recorded. Return remarks if that changed the file."""
    view = current
    close()
    return view.finish() if view else None


def close() -> None:
    global current
    view, current = current, None
    while _drawers:
        _SPACE.draw_handler_remove(_drawers.pop(), "WINDOW")
    if view:
        view.close()
        screen.redraw("VIEW_3D", "PROPERTIES")


def forget(*_: Any) -> None:
    """Close the view and delete the previews, when the file is left or the add-on disabled."""
    close()
    screen.stop_timer(_tick)
    delete_previews()


def _tick() -> float | None:
    if not bpy.app.is_job_running("RENDER"):  # A render must not see the scene change.
        poll(bpy.context)
    return POLL_SECONDS if current else None


def _add_drawers(view: View) -> None:
    from .overlay import Overlay, draw_caption  # Without a window there is nothing to draw with.

    def draw_sketch(overlay: Overlay) -> None:
        if bpy.context.space_data.overlay.show_overlays:  # type: ignore[union-attr]
            overlay.draw(bpy.context, view.sketch(bpy.context), view.tank_edges)

    def draw_text() -> None:
        draw_caption(bpy.context, f"{view.caption}. Esc ends it")

    _drawers.append(_SPACE.draw_handler_add(draw_sketch, (Overlay(),), "WINDOW", "POST_VIEW"))
    _drawers.append(_SPACE.draw_handler_add(draw_text, (), "WINDOW", "POST_PIXEL"))
    screen.redraw("VIEW_3D", "PROPERTIES")
