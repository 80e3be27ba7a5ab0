"""Turning a refusal into Blender's own kind of error."""

from collections.abc import Callable
from typing import Any

from ..bridge import snapshot
from ..bridge.objects import Object
from ..solver.errors import FlotsamError

Outcome = set[Any]


def attempt(operator: Any, action: Callable[[], object]) -> Outcome:
    """An artist sees the error as a report, and a script as a RuntimeError."""
    try:
        action()
    except FlotsamError as error:
        fatal = [problem.message for problem in error.problems if problem.is_fatal]
        operator.report({"ERROR"}, "\n".join(fatal))
        return {"CANCELLED"}
    return {"FINISHED"}


def report_warnings(operator: Any, domain: Object) -> None:
    for problem in snapshot.problems.get(domain.session_uid, ()):
        operator.report({"WARNING"}, problem.message)
