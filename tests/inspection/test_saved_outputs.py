import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader.course import Course
from grader.inspection import Inspector, inspect_hand_in
from grader.reports.work import exercise_work, question_work, whole_notebook
from tests.conftest import ROOT
from tests.inspection.samples import CELLS, PLOT, File


def stated(name, state):
    metadata = {"check": {"name": name, "state": state}}
    return {"output_type": "display_data", "data": {}, "metadata": metadata}


def unstated(text):
    return {"output_type": "display_data", "data": {"text/plain": [text], "text/html": ["<div>"]}}


@pytest.mark.parametrize(
    ("output", "passed"),
    [
        (stated("mean", "passed"), ["mean"]),
        (stated("mean", "failed"), []),
        (stated("shifted", "answered"), []),
        (stated("no_such_exercise", "passed"), []),
        (unstated("mean: passes all its public examples."), ["mean"]),
        (unstated("mean: not answered yet."), []),
        (unstated("shifted: answered. Whether it is right is told after grading."), []),
    ],
)
def test_a_saved_check_is_read(homework, output, passed):
    file = File(homework).write("mean", outputs=[output])
    assert inspect_hand_in(homework, file.data, {}).passed_checks == passed


def test_the_check_that_was_run_last_counts(homework):
    file = File(homework).write("mean", outputs=[stated("mean", "failed")], execution_count=8)
    for when, passed in ((7, []), (9, ["mean"])):
        later = file.copy().add("imports", "code", "check(mean)", execution_count=when)
        later.write(list(later.cells)[2], outputs=[stated("mean", "passed")])
        assert inspect_hand_in(homework, later.data, {}).passed_checks == passed


def test_what_check_really_saves_is_read():
    for assignment in Course(ROOT).assignments.values():
        found = inspect_hand_in(assignment, assignment.path.read_bytes(), {})
        functions = {name for name, each in assignment.exercises.items() if each.parameters}
        assert set(found.passed_checks) >= functions and found.python.startswith("3.")


KEYS = ["data", "metadata", "check", "text", "ename", "output_type", "image/png", "text/html"]
TEXTS = st.sampled_from([*KEYS, "stream", "\ud800", "<svg></svg>", "attachment:data"])
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=4),
    max_leaves=8,
)
LINES = st.sampled_from([line for _, text in CELLS.values() for line in text.split("\n")]) | TEXTS
EDITS = st.tuples(
    st.sampled_from(list(CELLS)),
    st.sampled_from(["code", "markdown", "raw"]),
    st.lists(LINES),
    VALUES,
)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(EDITS, max_size=6), st.booleans())
def test_any_notebook_can_be_inspected_and_shown(homework, edits, stamped):
    file = File(homework, stamped)
    for name, kind, lines, value in edits:
        file.write(name, "\n".join(lines), cell_type=kind, outputs=value, attachments=value)
    assert inspect_hand_in(homework, file.data, {}).answers.keys() == homework.written.keys()
    assert all(
        0 < number <= len(file.cells)
        for number in Inspector(homework, file.data, {}).submission().draw
    )
    question_work(homework, PLOT, file.data, {}, {}).encode()
    whole_notebook(homework, file.data, {}, {}).encode()
    exercise_work(homework, "mean", file.data).encode()
