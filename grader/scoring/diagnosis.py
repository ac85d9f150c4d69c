"""Find out why an answer fails: review its public examples, and look it up in the catalogue."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from course_utils.checking.examples import ExampleSet, Mistake
from course_utils.checking.explain.mistakes import (
    may_be_known,
    message_for,
    recognise,
    recognise_disguised,
)
from course_utils.checking.observe import Outcome
from course_utils.checking.repair.findings import Findings
from course_utils.checking.review import Review, review
from course_utils.checking.verdicts import failures
from course_utils.conventions import filename
from grader.execution.messages import CRASH, OUT_OF_TIME, Selection
from grader.execution.session import Session
from grader.scoring.remote import Caller
from grader.scoring.suite import CheckSuite


def review_public(
    suite: CheckSuite, caller: Caller, selection: Selection, may_search: bool
) -> Review:
    """Replay the public examples and explain a failure, just as `check` does.

    may_search: whether to try edits of the answer. Never once a hidden check has run.
    """
    # Running the catalogue is put off until someone has made a mistake.
    example_set = suite.example_set(selection.exercise, public=True, with_mistakes=False)
    outcomes = _replay(example_set, caller, selection)
    if not failures(example_set, outcomes):
        return Review(passed=True)
    example_set = suite.example_set(selection.exercise, public=True)
    search: Callable[[], Findings] = Findings
    if may_search and not any(outcome.error in (OUT_OF_TIME, CRASH) for outcome in outcomes):
        search = partial(caller.session.search, selection, example_set, outcomes)
    return review(example_set, outcomes, search, partial(_cell_source, caller.session))


def diagnose(suite: CheckSuite, caller: Caller, selection: Selection) -> Mistake | None:
    """The known mistake that behaves like this answer on all the calls that the checks make."""
    example_set = suite.example_set(selection.exercise, public=False)
    if not example_set.mistakes:
        return None
    # One example rules out most answers that are no known mistake, and spares the other calls.
    first = example_set.examples[0]
    outcome = caller.call(selection, example_set.name, first.arguments)
    if not first.minor and not may_be_known(example_set, 0, outcome):
        return None
    outcomes = _replay(example_set, caller, selection)
    mistake = recognise(example_set, outcomes)
    return mistake and replace(mistake, message=message_for(mistake, example_set, outcomes))


def second_opinion(
    suite: CheckSuite, caller: Caller, selection: Selection, public: Review
) -> Review:
    """The review of an answer that `diagnose` did not name.

    If the public examples named it outright, the hidden ones have shown that to be a coincidence.
    """
    example_set = suite.example_set(selection.exercise, public=True)
    outcomes = _replay(example_set, caller, selection) if public.mistake else []
    if not outcomes or not recognise(example_set, outcomes):
        return public
    source_of = partial(_cell_source, caller.session)
    return review(replace(example_set, mistakes=[]), outcomes, source_of=source_of)


def is_misunderstanding(suite: CheckSuite, caller: Caller, selection: Selection) -> bool:
    """Whether the answer is a catalogued mistake, perhaps in disguise, that is not incidental."""
    example_set = suite.example_set(selection.exercise, public=False)
    if not example_set.mistakes:
        return False
    outcomes = _replay(example_set, caller, selection)
    mistake = recognise(example_set, outcomes)
    if mistake is None and (disguised := recognise_disguised(example_set, outcomes)):
        mistake = disguised[0]
    return mistake is not None and not any(
        entry.incidental
        for entry in suite.catalogue
        if (entry.exercise, entry.name) == (selection.exercise, mistake.name)
    )


def _cell_source(session: Session, file: str) -> str:
    return next((cell.source for cell in session.cells if filename(cell.source) == file), "")


def _replay(example_set: ExampleSet, caller: Caller, selection: Selection) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for example in example_set.examples:
        if outcomes and outcomes[-1].error in (OUT_OF_TIME, CRASH):
            outcomes.append(outcomes[-1])  # once is enough
        else:
            outcomes.append(caller.call(selection, example_set.name, example.arguments))
    return outcomes
