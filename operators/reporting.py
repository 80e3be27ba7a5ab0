"""Turning a refusal into Blender's own kind of error."""

from collections.abc import Callable
from typing import Any

from ..solver.errors import FlotsamError

Outcome = set[Any]


def attempt(operator: Any, action: Callable[[], object]) -> Outcome:
    """An artist sees the error as a report, and a script as a RuntimeError."""
    try:
        action()
    except FlotsamError as error:
        operator.report({"ERROR"}, str(error))
        return {"CANCELLED"}
    return {"FINISHED"}
