"""What can be learnt from a handed-in file without running it."""

from collections.abc import Mapping, Sequence

from grader.course import Assignment
from grader.course.tested.assignment import CellAssignment
from grader.inspection.answers import answer_text
from grader.inspection.copies import fingerprint, master_traces
from grader.inspection.figures import cells_to_draw
from grader.inspection.given_code import given_other_inputs
from grader.inspection.hand_in import read_hand_in
from grader.inspection.marked_cells import passed_tests
from grader.inspection.outputs import passed_checks
from grader.inspection.question_work import find_work
from grader.inspection.renaming import renamed_questions
from grader.inspection.restated import stated_differently
from grader.records import Inspection, Submission

__all__ = ["Inspector", "inspect_hand_in", "renamed_questions"]


class Inspector:
    """Reads a handed-in file once, and answers questions about it.

    assignment: the edition of the notebook that grades the file.
    data: the notebook file. Raises Unreadable if it is not one.
    beside: the files handed in with it, by their paths relative to the notebook.
    earlier: stored earlier editions. The file may be from one of them, or from none.

    Example:

        found = Inspector(assignment, data, {"scan.pdf": scan}).inspection()
        found.answers  # {"why_it_works": None}: the answer may be in the scan
    """

    def __init__(
        self,
        assignment: Assignment,
        data: bytes,
        beside: Mapping[str, bytes],
        earlier: Sequence[Assignment] = (),
    ) -> None:
        self._assignment, self._beside = assignment, beside
        self._hand_in = read_hand_in(assignment, data, earlier)
        self._works = find_work(self._hand_in)

    def submission(self) -> Submission:
        """What a worker needs in order to run the notebook and check it."""
        draw = cells_to_draw(self._hand_in, self._works)
        return Submission(self._hand_in.notebook.bare_cells(), dict(self._beside), draw)

    def inspection(self) -> Inspection:
        """Its written answers, its saved `check` results, and signs of a copy or an old kit."""
        hand_in, works, exercises = self._hand_in, self._works, self._assignment.exercises
        passed = passed_checks(hand_in.notebook, list(exercises))
        if isinstance(self._assignment, CellAssignment):
            passed = list(dict.fromkeys([*passed, *passed_tests(self._assignment, hand_in)]))
            # Tests have no wording to compare.
            known = hand_in.edition.assignment.exercises if hand_in.is_stamped else exercises
            restated = [name for name in exercises if name not in known]
            other_inputs = []
        else:
            restated = stated_differently(hand_in)
            other_inputs = given_other_inputs(hand_in.edition, hand_in.current)
        answers = {name: answer_text(hand_in, work, self._beside) for name, work in works.items()}
        return Inspection(
            answers=answers,
            passed_checks=passed,
            python=hand_in.python,
            master_traces=master_traces(hand_in),
            fingerprint=fingerprint(hand_in, works),
            other_edition=restated,
            other_inputs=other_inputs,
        )


def inspect_hand_in(
    assignment: Assignment,
    data: bytes,
    beside: Mapping[str, bytes],
    earlier: Sequence[Assignment] = (),
) -> Inspection:
    """The `Inspector`'s findings, for a file that is not going to be run."""
    return Inspector(assignment, data, beside, earlier).inspection()
