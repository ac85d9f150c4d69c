"""What can be learnt from a handed-in file without running it."""

from collections.abc import Mapping, Sequence

from grader.course import Assignment
from grader.course.tested.assignment import CellAssignment
from grader.inspection.answers import answer_text, find_work
from grader.inspection.copies import fingerprint, master_traces
from grader.inspection.figures import cells_to_draw
from grader.inspection.hand_in import read_hand_in
from grader.inspection.outputs import passed_checks
from grader.inspection.renaming import renamed_questions
from grader.inspection.restated import stated_differently
from grader.records import Inspection

__all__ = ["cells_to_draw", "inspect_hand_in", "renamed_questions"]


def inspect_hand_in(
    assignment: Assignment,
    data: bytes,
    beside: Mapping[str, bytes],
    earlier: Sequence[Assignment] = (),
) -> Inspection:
    """Find a file's written answers, its saved `check` results, and signs of a copy or an old kit.

    assignment: the edition of the notebook that grades the file.
    data: the notebook file. Raises Unreadable if it is not one.
    beside: the files handed in with it, by their paths relative to the notebook.
    earlier: stored earlier editions. The file may be from one of them, or from none.

    Example:

        found = inspect_hand_in(assignment, data, {"scan.pdf": scan})
        found.answers  # {"why_it_works": None}: the answer may be in the scan
    """
    hand_in = read_hand_in(assignment, data, earlier)
    works = find_work(hand_in)
    if isinstance(assignment, CellAssignment):
        # Tests have no wording to compare, and the old tool's own cells would look like copying.
        known = hand_in.edition.assignment.exercises if hand_in.is_stamped else assignment.exercises
        digest, restated = None, [name for name in assignment.exercises if name not in known]
    else:
        digest, restated = fingerprint(hand_in, works), stated_differently(hand_in)
    return Inspection(
        answers={name: answer_text(hand_in, work, beside) for name, work in works.items()},
        passed_checks=passed_checks(hand_in.notebook, list(assignment.exercises)),
        python=hand_in.python,
        master_traces=master_traces(hand_in),
        fingerprint=digest,
        other_edition=restated,
    )
