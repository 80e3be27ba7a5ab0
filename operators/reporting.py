"""Turning refusals and warnings into Blender's reports, and into the panel's list."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..bake.formats.files import unreadable
from ..bridge.data.objects import Context
from ..bridge.settings import problem_list
from ..solver.errors import FlotsamError, Problem

Outcome = set[Any]


def attempt(operator: Any, action: Callable[[], object]) -> Outcome:
    """An artist sees the error as a report, and a script as a RuntimeError."""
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
def refusal_listed(context: Context, domain_uid: int) -> Iterator[None]:
    """The panel goes on showing a refusal, after its report has gone."""
    try:
        yield
    except FlotsamError as error:
        problem_list.show(context, domain_uid, error.problems)
        raise


def report_warnings(
    operator: Any, context: Context, domain_uid: int, warnings: list[Problem], reported: int = 0
) -> None:
    """List them all in the panel, and report those after the first `reported`."""
    problem_list.show(context, domain_uid, warnings)
    for problem in warnings[reported:]:
        operator.report({"WARNING"}, problem.message)
