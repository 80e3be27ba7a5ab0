"""Turning a refusal into Blender's own kind of error."""

from collections.abc import Callable
from typing import Any

from ..bake.formats.files import unreadable
from ..bridge.session import snapshot
from ..solver.errors import FlotsamError

Outcome = set[Any]


def attempt(operator: Any, action: Callable[[], object]) -> Outcome:
    """An artist sees the error as a report, and a script as a RuntimeError."""
    try:
        action()
    except (FlotsamError, OSError) as error:
        problems = (unreadable(error) if isinstance(error, OSError) else error).problems
        operator.report({"ERROR"}, "\n".join(each.message for each in problems if each.is_fatal))
        return {"CANCELLED"}
    return {"FINISHED"}


def report_warnings(operator: Any, domain_uid: int, skipped: int = 0) -> None:
    for problem in snapshot.problems.get(domain_uid, [])[skipped:]:
        operator.report({"WARNING"}, problem.message)
