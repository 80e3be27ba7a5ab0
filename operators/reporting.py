"""Turning refusals and warnings into Blender's reports, and into the panel's list."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..bake.formats.files import unreadable
from ..bridge.data.objects import Context
from ..bridge.session import screen
from ..solver.errors import FlotsamError, Problem

Outcome = set[Any]


def attempt(operator: Any, action: Callable[[], object]) -> Outcome:
    """Run an action. An artist sees its error as a report, and a script as a RuntimeError."""
    try:
        action()
    except (FlotsamError, OSError) as error:
        report_error(operator, error)
        return {"CANCELLED"}
    return {"FINISHED"}


def report_error(operator: Any, error: FlotsamError | OSError) -> None:
    problems = (unreadable(error) if isinstance(error, OSError) else error).problems
    operator.report({"ERROR"}, "\n".join(each.message for each in problems if each.is_fatal))


def ask(operator: Any, context: Context, event: Any, title: str, loss: str, answer: str) -> Outcome:
    """Warn of a `loss`. If the artist gives the `answer`, Blender executes the operator."""
    texts = {"title": title, "message": loss, "confirm_text": answer, "translate": False}
    return context.window_manager.invoke_confirm(operator, event, icon="WARNING", **texts)


@contextmanager
def refusal_listed(domain_uid: int) -> Iterator[None]:
    """List any refusal in the panel, where it stays after its report has gone."""
    try:
        yield
    except FlotsamError as error:
        screen.list_problems(domain_uid, error.problems)
        raise


def report_warnings(
    operator: Any, domain_uid: int, warnings: list[Problem], reported: int = 0
) -> None:
    """List them all in the panel, and report those after the first `reported`."""
    screen.list_problems(domain_uid, warnings)
    for problem in warnings[reported:]:
        operator.report({"WARNING"}, problem.message)
