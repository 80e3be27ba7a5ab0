"""Keeping the interface up to date: the problems that the panels list, redraws and timers."""

from typing import Any

import bpy

from ...solver.errors import Problem

problems: dict[int, list[Problem]] = {}  # by the domain's `session_uid`, until a file is opened


def list_problems(domain_uid: int, found: list[Problem]) -> None:
    problems[domain_uid] = list(found)
    redraw("PROPERTIES")


def redraw(*area_types: str) -> None:
    for manager in bpy.data.window_managers:
        for area in (area for window in manager.windows for area in window.screen.areas):
            if area.type in area_types:
                area.tag_redraw()


def stop_timer(function: Any) -> None:
    while bpy.app.timers.is_registered(function):
        bpy.app.timers.unregister(function)
