"""`check`: try an answer on the public examples and say what is wrong with it."""

import inspect
from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile
from typing import Any

from IPython.display import display

from course_utils.checking.answer_key import practice_verdict
from course_utils.checking.examples import ExampleSet, Released, released, this_notebook
from course_utils.checking.history import cells_run
from course_utils.checking.observe import Outcome, is_stub, names_used, observe
from course_utils.checking.repair.findings import Findings
from course_utils.checking.repair.search import search
from course_utils.checking.report import ANSWERED, UNANSWERED, Report
from course_utils.checking.review import cell_source, form_problem, review
from course_utils.checking.steps import try_checks
from course_utils.checking.wire import runnable
from course_utils.checking.workbook import Workbook, is_answered

# A step's variables may be reused later, so its last verdict stands until it is checked again.
_STEP_VERDICTS = "__step_verdicts__"


def check(answer: Any) -> None:
    """Check a function, `check(sigmoid)`, or a step or a variable by name, `check("split")`."""
    frame = inspect.currentframe()
    caller = frame.f_back if frame else None
    if caller:
        caller.f_globals.setdefault(_STEP_VERDICTS, {})
    namespace = {**caller.f_globals, **caller.f_locals} if caller else {}
    try:
        report = _report(answer, namespace)
    except (Exception, KeyboardInterrupt) as error:  # Run All must go on
        report = Report("open", "check", f"could not finish ({type(error).__name__}).")
    display(report, metadata={"check": {"name": report.name, "state": report.state}})


def verdict_on(notebook: Released, name: str, namespace: Mapping[str, Any]) -> Report:
    """How an exercise stands once the cells have run, without a search for its slip."""
    return _current_verdict(notebook, name, Workbook(namespace, cells_run(), notebook.cells))


def waiting_for(exercises: Sequence[Any], namespace: Mapping[str, Any]) -> list[str]:
    """The names of those exercises, given as functions or by name, that cannot be used yet."""
    missing = []
    for exercise in exercises:
        name = _name_of(exercise, namespace)
        answer = namespace.get(name) if isinstance(exercise, str) else exercise
        if (notebook := this_notebook(namespace, name)) is None:
            is_ready = not is_stub(answer)
        else:
            is_ready = _is_ready(notebook, name, Workbook(namespace, cells_run(), notebook.cells))
        if not is_ready:
            missing.append(name)
    return missing


def replay(example_set: ExampleSet, answer: Any, earlier: Collection[str] = ()) -> list[Outcome]:
    """What a function does on each example. The `earlier` exercises may call what it may not."""
    outcomes = []
    for example in example_set.examples:
        outcomes.append(
            observe(answer, example.arguments, example_set.ban, fetch=runnable, helpers=earlier)
        )
        if outcomes[-1].error == "KeyboardInterrupt":
            raise KeyboardInterrupt
    return outcomes


def _name_of(answer: Any, namespace: Mapping[str, Any]) -> str:
    """The exercise that a student means by a name or by a function, which may be a lambda."""
    if isinstance(answer, str):
        return answer
    own_name = getattr(answer, "__name__", "an answer above")
    if released(str(own_name)):
        return own_name
    names = [name for notebook in released() for name in notebook.exercises]
    aliases = (name for name in names if name in namespace and namespace[name] is answer)
    return next(aliases, own_name)


def _is_ready(notebook: Released, name: str, book: Workbook) -> bool:
    step = notebook.exercises[name].step
    if step is None or step.is_choice:
        return _current_verdict(notebook, name, book).is_fine
    # A wrong step holds nothing up: the later ones still earn their points.
    last = book.namespace.get(_STEP_VERDICTS, {}).get(name)
    return (last is not None and last.state != "open") or is_answered(name, step, book)


def _report(answer: Any, namespace: Mapping[str, Any]) -> Report:
    name = _name_of(answer, namespace)
    is_nameable = isinstance(answer, str) or callable(answer)
    notebook = this_notebook(namespace, name) if is_nameable else None
    if notebook is None and not released():
        return Report("open", "check", "cannot find the `examples` folder beside the notebook.")
    if notebook is None and callable(answer):
        return Report("open", name, "no exercise has this name. Keep the name that the stub had.")
    if notebook is None:
        usage = 'pass a function, not its result: `check(f)`. For a variable: `check("its_name")`.'
        return Report("open", "check", usage)
    if callable(answer):
        namespace = {**namespace, name: answer}
    book = Workbook(namespace, cells_run(), notebook.cells).up_to_check(name)
    report, step = _try(notebook, name, book, is_asked=True), notebook.exercises[name].step
    if step:
        namespace.get(_STEP_VERDICTS, {})[name] = report
    if report.state == "failed" and (other := _failing_helper(notebook, name, book)):
        message = f"it uses `{other}`, which does not pass yet. Put that right first."
        return Report("failed", name, message)
    return report


def _failing_helper(notebook: Released, name: str, book: Workbook) -> str | None:
    """A slip in what an exercise builds on would be diagnosed as a different slip in it."""
    step = notebook.exercises[name].step
    used = step.needs if step else names_used(getattr(book.namespace[name], "__code__", None))
    others = (other for other in notebook.exercises if other in used and other != name)
    return next(
        (other for other in others if not _current_verdict(notebook, other, book).is_fine), None
    )


def _current_verdict(notebook: Released, name: str, book: Workbook) -> Report:
    """The verdict on an exercise that is not the one being checked just now."""
    last = book.namespace.get(_STEP_VERDICTS, {}).get(name)
    step = notebook.exercises[name].step
    if last and step and (last.is_fine or (last.state == "failed" and not step.is_choice)):
        return last
    return _try(notebook, name, book)


def _try(notebook: Released, name: str, book: Workbook, is_asked: bool = False) -> Report:
    """`is_asked`: whether the student will read why it fails, which makes a search worthwhile."""
    example_set, answer = notebook.exercises[name], book.namespace.get(name)
    if example_set.step:
        return try_checks(example_set, book)
    if is_stub(answer):
        return Report("open", name, UNANSWERED)
    if problem := form_problem(example_set, answer):
        return Report("failed", name, problem)
    if not (example_set.examples or example_set.checks):
        return practice_verdict(name, book.namespace) or Report("answered", name, ANSWERED)
    if not callable(answer):
        return Report("failed", name, "this is no longer a function. Run its cell again.")
    earlier = list(takewhile(name.__ne__, notebook.exercises))
    outcomes = replay(example_set, answer, earlier)

    def try_edits() -> Findings:
        if not is_asked or _failing_helper(notebook, name, book):
            return Findings()
        return search(answer, example_set, outcomes, cell_source, earlier)

    verdict = review(example_set, outcomes, try_edits)
    if verdict.passed and example_set.checks:
        return try_checks(example_set, book)
    if verdict.passed:
        return Report("passed", name, "passes all its public examples.")
    return Report("failed", name, verdict.advice, verdict.example)
