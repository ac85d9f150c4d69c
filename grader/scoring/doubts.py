"""Decide, by the types of exceptions, whether marks may have been lost to the grader's machine."""

import re

from grader.course.exercises import Exercise
from grader.execution.differences import doubt_about
from grader.execution.messages import Cause
from grader.execution.session import Session
from grader.records import Doubt
from grader.scoring import wording


def doubt_for(session: Session, exercise: Exercise) -> Doubt | None:
    """The doubt about an exercise that lost marks, from its statements and from its calls."""
    if exercise.is_step:
        failures = wording.failures_of_step(session, exercise)
    else:
        failures = [each for each in session.ran.failures if exercise.name in each.binds]
    causes = [*(failure.cause for failure in failures), *session.causes[exercise.name]]
    return next(filter(None, (doubt_from(session, cause) for cause in causes if cause)), None)


def doubt_from(session: Session, cause: Cause) -> Doubt | None:
    """The doubt that one exception raises, if any."""
    # After a hidden call, any other name could be a way to spell out its input.
    written = {word for cell in session.cells for word in re.findall(r"\w+", cell.source)}
    module = cause.module if written.issuperset(cause.module.split(".")[:3]) else ""
    module = ".".join(module.split(".")[:3])
    if cause.error == "ModuleNotFoundError":
        named = f"the module `{module}`" if module else "a module"
        return Doubt(
            "missing_library", f"It needs {named}, which the grader does not have.", module
        )
    if cause.error == "ImportError":
        source = f"`{module}`" if module else "a library"
        return Doubt(
            "machine", f"It imports something that the grader's version of {source} lacks."
        )
    return doubt_about(cause.error)
