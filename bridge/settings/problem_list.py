"""The problems that the panels list. They lie on the window manager, which no file stores."""

from typing import Any

import bpy
from bpy import props

from ...solver.errors import Problem
from ..data.objects import Context
from .declared import group

_ENTRY = group(
    "FlotsamProblem",
    domain=props.IntProperty(description="The domain's session_uid"),
    subject=props.StringProperty(),
    message=props.StringProperty(),
    is_fatal=props.BoolProperty(),
)


def show(context: Context, domain_uid: int, problems: list[Problem]) -> None:
    """In place of that domain's earlier ones."""
    entries = context.window_manager.flotsam_problems
    for index in reversed([k for k, each in enumerate(entries) if each.domain == domain_uid]):
        entries.remove(index)
    for problem in problems:
        entry = entries.add()
        entry.domain, (entry.subject, entry.message, entry.is_fatal) = domain_uid, problem


def shown(context: Context, domain_uid: int | None = None) -> list[Problem]:
    """One domain's, or those of all."""
    entries = context.window_manager.flotsam_problems
    return [
        Problem(each.subject, each.message, each.is_fatal)
        for each in entries
        if domain_uid in (None, each.domain)
    ]


def register() -> None:
    bpy.utils.register_class(_ENTRY)
    manager: Any = bpy.types.WindowManager
    manager.flotsam_problems = props.CollectionProperty(type=_ENTRY, options={"HIDDEN"})


def unregister() -> None:
    manager: Any = bpy.types.WindowManager
    del manager.flotsam_problems
    bpy.utils.unregister_class(_ENTRY)
