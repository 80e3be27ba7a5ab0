"""The graphics card's name for the panel, which must not wait for it."""

import bpy

from ...bake.devices.inquiry import Found, Inquiry
from ...bake.worker.run import POLL_SECONDS
from . import screen

_inquiry: Inquiry | None = None
_found: Found | None = None


def found() -> Found | None:
    """Return the card, or None until the answer has come. The first call asks for it."""
    global _inquiry, _found
    if _inquiry and _inquiry.is_answered:
        _found, _inquiry = _inquiry.finish(), None
    if not (_found or _inquiry):
        _inquiry = Inquiry()
        bpy.app.timers.register(_redraw_when_found, persistent=True)
    return _found


def stop_looking() -> None:
    global _inquiry, _found
    if _inquiry:
        _inquiry.finish(0)
    _inquiry = _found = None
    screen.stop_timer(_redraw_when_found)


def _redraw_when_found() -> float | None:
    if not found():
        return POLL_SECONDS
    screen.redraw("PROPERTIES")
    return None
