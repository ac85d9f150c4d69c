"""`ready`: given cells that use the student's work, and wait while there is none."""

import ast
import inspect
import linecache
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from IPython import get_ipython
from IPython.display import display

from course_utils.checking.check import waiting_for
from course_utils.checking.flow import call_of
from course_utils.checking.history import note_stop
from course_utils.checking.observe import describe, place
from course_utils.checking.report import Report

# The grader knows better what is answered, and leaves a function that says so under this name.
GRADERS_READY = "__ready__"
# In the metadata of what is shown instead of the cell's result, so that `build` can see it.
WAITING = {"course_utils": "waiting"}


def ready(*exercises: Any) -> bool:
    """Whether these exercises can be used yet. If not, say which one the cell waits for.

    A function is ready once it passes `check`, and a step, given by name, once it is answered.

        if ready(sigmoid, "split"):
            print(sigmoid(train["balance"]).mean())
    """
    frame = inspect.currentframe()
    namespace = frame.f_back.f_globals if frame and frame.f_back else {}
    if GRADERS_READY in namespace:
        return namespace[GRADERS_READY](exercises)
    if missing := waiting_for(exercises, namespace):
        note_stop(frame.f_back.f_lineno if frame and frame.f_back else 0)
        listed = " and ".join(f"`{name}`" for name in missing)
        message = f"this cell needs {listed}. Finish that, then run it again."
        display(Report("open", "Waiting", message), metadata=WAITING)
    return not missing


@contextmanager
def politely() -> Iterator[None]:
    """Show an error in a given cell as a message, so that a wrong answer does not stop Run All."""
    try:
        yield
    except Exception as error:
        note_stop(place(error)[1])
        line = linecache.getline(*place(error)).strip()
        message = "this cell could not run with your answers above. Look at those again."
        detail = f"{line}\n{type(error).__name__}: {describe(error)}".strip()
        display(Report("failed", "Stopped", message, detail), metadata=WAITING)


class _PoliteGuards(ast.NodeTransformer):
    """Puts the body of each `if ready(...):` under `with politely():`, as IPython runs the cell."""

    def visit_If(self, node: ast.If) -> ast.If:
        if call_of("ready", node) is not None:
            manager = ast.parse(f"__import__('sys').modules[{__name__!r}].politely()", mode="eval")
            for part in ast.walk(manager):
                ast.copy_location(part, node)
            node.body = [ast.copy_location(ast.With([ast.withitem(manager.body)], node.body), node)]
        return node


if shell := get_ipython():
    shell.ast_transformers.append(_PoliteGuards())
