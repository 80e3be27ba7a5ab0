"""The problems that the panels list. They lie on the window manager, which no file stores."""

from typing import Any

import bpy
from bpy import props

from ...solver.errors import Problem
from ..data.objects import Context
from .declared import group

_MANAGER: Any = bpy.types.WindowManager
_ENTRY = group(
    "FlotsamProblem",
    domain=props.IntProperty(description="The domain's session_uid"),
    subject=props.StringProperty(),
    message=props.StringProperty(),
    is_fatal=props.BoolProperty(),
)


def show(context: Context, domain_uid: int, problems: list[Problem]) -> None:
    """List a domain's problems, in place of its earlier ones."""
    entries = context.window_manager.flotsam_problems
    for index in reversed([k for k, each in enumerate(entries) if each.domain == domain_uid]):
        entries.remove(index)
    for problem in problems:
        entry = entries.add()
        entry.domain = domain_uid
        entry.subject, entry.message, entry.is_fatal = problem


def shown(context: Context, domain_uid: int | None = None) -> list[Problem]:
    """Return one domain's listed problems, or those of all."""
    entries = (e for e in context.window_manager.flotsam_problems if domain_uid in (None, e.domain))
    return [Problem(each.subject, each.message, each.is_fatal) for each in entries]


def register() -> None:
    bpy.utils.register_class(_ENTRY)
    _MANAGER.flotsam_problems = props.CollectionProperty(type=_ENTRY, options={"HIDDEN"})


def unregister() -> None:
    del _MANAGER.flotsam_problems
    bpy.utils.unregister_class(_ENTRY)
