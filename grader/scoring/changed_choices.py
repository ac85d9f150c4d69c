"""Grade a step on the choice that was in force when it ran.

A student who thinks better of a choice often sets it again further down, and does not go back up.
The choice that counts at first is the one that the earliest step used, since its name may later be
put to other uses.
"""

from collections.abc import Collection

from course_utils.checking.observe import Outcome
from course_utils.checking.wire import Tree
from grader.execution.messages import Selection
from grader.execution.session import Session
from grader.scoring.choosing import changed_at
from grader.scoring.remote import Caller
from grader.scoring.steps import Results, StepScorer
from grader.scoring.suite import CheckSuite

Changes = dict[str, dict[str, object]]  # for each step, the other values that its choices held


def read_changes(suite: CheckSuite, caller: Caller, results: Results) -> Changes:
    """The choices that had been changed at each step which is not correct.

    Call it before follow-through, which takes over the process that holds them.
    """
    steps = suite.assignment.steps
    lost = [name for name in steps if results[name].status != "correct"]
    return {name: changed_at(suite, caller, steps[name]) for name in lost}


def steps_on_changed_choices(
    suite: CheckSuite, session: Session, results: Results, changes: Changes
) -> Results:
    """The steps that do better on a later choice, if that passes the choice's own checks."""
    tried: list[dict[str, object]] = [{}]
    better: Results = {}
    for name, changed in changes.items():
        if changed in tried or (name in better and better[name].status == "correct"):
            continue
        tried.append(changed)
        fresh = _grade_again(suite, session, results, name, changed)
        if all(fresh[choice].status == "correct" for choice in changed):
            better |= {
                each: fresh[each]
                for each in changes
                if fresh[each].score > (results | better)[each].score
                or fresh[each].status == "correct"
            }
    return better


def _grade_again(
    suite: CheckSuite, first: Session, results: Results, step: str, choices: Collection[str]
) -> Results:
    # In a new process, since follow-through has put solutions into the first.
    session = Session(
        suite.assignment, first.cells, first.start, start_clean=first.start_clean, after=first
    )
    with session, StepScorer(suite, _CallerAtStep(session, step, choices)) as steps:
        fresh = steps.hidden_round()
        return fresh | steps.follow_through(results | fresh)


class _CallerAtStep(Caller):
    """Reads some choices as they stood after a later step."""

    def __init__(self, session: Session, step: str, choices: Collection[str]) -> None:
        super().__init__(session)
        self._step, self._choices = step, choices

    def call(self, selection: Selection, name: str, arguments: Tree) -> Outcome:
        """As for `Caller`."""
        if selection.exercise in self._choices:
            selection = Selection(self._step)
        return super().call(selection, name, arguments)
