"""The one error that artists see."""

from collections.abc import Iterable
from typing import NamedTuple


class Problem(NamedTuple):
    subject: str  # the name of the object at fault, if there is one
    message: str
    is_fatal: bool = True


class FlotsamError(Exception):
    """Something the user can mend. The message is one sentence with the cause and the cure."""

    def __init__(self, message: str, subject: str = "") -> None:
        super().__init__(message)
        self.problems = [Problem(subject, message)]


class DeviceError(FlotsamError):
    """The graphics card cannot go on. What was finished before it is sound."""


def refuse(problems: Iterable[Problem]) -> None:
    """Raise the first fatal problem, if there is one. The error lists the others too."""
    found = sorted(problems, key=lambda problem: not problem.is_fatal)
    if found and found[0].is_fatal:
        error = FlotsamError(found[0].message)
        error.problems = found
        raise error
