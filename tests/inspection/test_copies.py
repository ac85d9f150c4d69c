import json
import random
import re
from collections import Counter

import pytest

from course_utils.conventions import PLACEHOLDER
from grader.authoring import made_up
from grader.course import Course
from grader.inspection import inspect_hand_in
from tests.conftest import ROOT
from tests.inspection.samples import ANSWER, FIGURE, MODEL

COURSE = Course(ROOT)
every_notebook = pytest.mark.parametrize(
    "assignment", COURSE.assignments.values(), ids=COURSE.assignments
)


@every_notebook
def test_the_master_is_recognised_with_or_without_its_markers(assignment):
    data = assignment.path.read_bytes()
    traces = set(inspect_hand_in(assignment, data, {}).master_traces)
    assert traces >= {"solution markers", "the rubric", "a model answer"}
    data = re.sub(rb"### (BEGIN|END) SOLUTION|\*\*Rubric\*\*", b"", data)
    assert set(inspect_hand_in(assignment, data, {}).master_traces) == traces - {"solution markers"}


def test_a_model_answer_is_recognised_when_rewrapped_but_a_few_of_its_words_are_not(homework, file):
    file.write("why_answer", "I think: " + MODEL.lower().replace(", ", "\n"))
    assert inspect_hand_in(homework, file.data, {}).master_traces == ["a model answer"]
    file.write("why_answer", "The mean adds every value, so a single large one matters.")
    file.write("plot_answer", "One lies far out.")
    assert inspect_hand_in(homework, file.data, {}).master_traces == []


DISGUISES = {
    "spacing": lambda f: f.replace(" / n", "/n  ").replace("right raises", "right\nraises"),
    "outputs and ids": lambda f: f.write("mean", outputs=[FIGURE], id="x", execution_count=3),
    "a name on top": lambda f: f.add("title", "markdown", "Bob Brown, for the Tuesday class"),
    "a name in the title": lambda f: f.append("title", "\n\nBob Brown"),
    "a name in a comment": lambda f: f.append("mean", "  # Bob Brown"),
    "a signed answer": lambda f: f.append("why_answer", "\n\n**Name:** Bob Brown"),
    "an id": lambda f: f.append("mean", "\nstudent_id = 'b123'").append("imports", "\nme = 'Bob'"),
    "empty cells": lambda f: f.add("mean", "code", "\n").add("why", "markdown", ""),
    "no lecture": lambda f: f.delete("lecture", "task", "summary"),
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguised_copy_has_the_same_fingerprint(homework, file, disguise):
    original = inspect_hand_in(homework, file.write("why_answer", ANSWER).data, {}).fingerprint
    copy = DISGUISES[disguise](file)
    copy.metadata = {"colab": {}}
    assert original and inspect_hand_in(homework, copy.data + b"\n", {}).fingerprint == original
    other = copy.replace("stays put", "does not move")
    assert inspect_hand_in(homework, other.data, {}).fingerprint not in (None, original)


def test_code_alone_has_a_fingerprint_if_it_is_explained_in_the_students_words(homework, file):
    assert inspect_hand_in(homework, file.data, {}).fingerprint is None
    file.append("mean", "\n# " + ANSWER.partition("\n")[0])
    assert inspect_hand_in(homework, file.data, {}).fingerprint


def honest_class(assignment, size):
    chance = random.Random(assignment.name)
    formula = "$\\hat\\beta_1 = \\log \\frac{m_1}{n_1 - m_1} - \\log \\frac{m_0}{n_0 - m_0}$"
    for number in range(size):
        if number % 10 == 0:  # the obvious code, and little or nothing written
            written = chance.choice([PLACEHOLDER, formula, "I do not know how to do this one."])
            yield made_up.as_file(made_up.cells(assignment, written=written))
        elif number % 10 == 1:  # only the first exercise
            stop = next(iter(assignment.exercises.values())).cell + 1
            yield made_up.as_file(made_up.cells(assignment)[:stop] + assignment.released[stop:])
        else:
            yield made_up.student(assignment, chance).file


@every_notebook
@pytest.mark.parametrize("size", [30, pytest.param(300, marks=pytest.mark.slow)])
def test_a_class_that_shares_nothing_raises_no_flag_and_a_copy_does(assignment, size):
    files = list(honest_class(assignment, size))
    found = [inspect_hand_in(assignment, data, {}) for data in files]
    assert not any(each.master_traces or each.other_edition for each in found)
    counts = Counter(each.fingerprint for each in found if each.fingerprint)
    assert set(counts.values()) == {1} and len(counts) > size / 3
    original = next(data for data, each in zip(files, found) if each.fingerprint)
    copy = json.dumps(json.loads(original)).replace("Made-up student", "Another student")
    assert inspect_hand_in(assignment, copy.encode(), {}).fingerprint in counts
