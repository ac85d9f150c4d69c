"""What students do to an imported notebook in the ordinary way costs no marks, and gains none."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from benchmarks.peers.assignments import graded, hidden, otter_test, question
from grader.authoring import cell_release
from grader.course import Course
from grader.records import Cell

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def code(source):
    return Cell("code", source)


def prose(source):
    return Cell("markdown", source)


def scores(result):
    return [exercise.score for exercise in result.exercises.values()]


def quiz(test_says="", with_prose=True):
    """Three questions that all use one name, and whose tests look alike to students."""
    cells = []
    for number in (1, 2, 3):
        cells += [new_markdown_cell(f"Question {number}")] * with_prose
        cells.append(graded(f"answer = {number}", f"a{number}", solution=True))
        test = test_says + hidden(f"assert answer == {number}")
        cells.append(graded(test, f"q{number}", points=1))
    return cells


def test_cells_that_look_alike_are_not_taken_for_each_other(bring, assess):
    assignment = bring(quiz("# hidden test\n", with_prose=False)).assignment
    test = code("# hidden test")
    work = [code("answer = 1"), test, code("answer = 2"), test, code(STUB), test]
    assert scores(assess(assignment, work)) == [1, 1, 0]


def test_a_hidden_test_goes_with_a_question_that_was_moved(bring, assess):
    work = [cell for n in (1, 3, 2) for cell in (prose(f"Question {n}"), code(f"answer = {n}"))]
    assert scores(assess(bring(quiz()).assignment, work)) == [1, 1, 1]


def test_an_answer_that_was_turned_into_markdown_is_run(bring, assess):
    work = [cell for n in (1, 2, 3) for cell in (prose(f"Question {n}"), code(f"answer = {n}"))]
    work[3] = prose("answer = 2")
    work[5:] = [prose("answer = 7"), work[5], prose("answer = 8")]  # these two are only notes
    assert scores(assess(bring(quiz()).assignment, work)) == [1, 1, 1]


def circle():
    return [
        graded("radius = 2", "given"),
        graded("area = 3.14159 * radius**2", "a", solution=True),
        graded("assert area > 0\n" + hidden("assert round(area) == 13"), "area", points=1),
    ]


@pytest.mark.parametrize(
    ("given", "answer"),
    [
        ("radius = 9", "area = 3.14 * radius**2"),
        ("", "area = 3.14 * radius**2"),
        ("import math\nradius = 2", "area = math.pi * radius**2"),
        ("radius = 5\nsquare = radius**2", "area = 3.14 * square"),
    ],
    ids=["changed", "deleted", "import added", "changed and added to"],
)
def test_a_locked_cell_is_put_back_and_what_was_added_to_it_is_kept(bring, assess, given, answer):
    work = [code(given), code(answer), code("assert area > 0")]
    assert scores(assess(bring(circle()).assignment, work)) == [1]


def test_a_helper_that_was_written_in_a_test_cell_is_kept(bring, assess):
    test = "assert twice(1) == 2\nassert twice(2) == 4"
    cells = [graded("def twice(x):\n    return 2 * x", "a", solution=True)]
    assignment = bring([*cells, graded(test, "twice", points=1)]).assignment
    work = [code("def twice(x):\n    return operator.add(x, x)"), code(f"import operator\n{test}")]
    assert scores(assess(assignment, work)) == [1]


def test_tests_and_locked_cells_are_released_read_only(bring):
    released = nbformat.reads(cell_release.notebook_text(bring(circle()).assignment), 4)
    assert [cell.metadata.get("editable", True) for cell in released.cells] == [False, True, False]


@pytest.mark.parametrize(
    ("test", "expected"),
    [("np.mean(np.array(found) == [1, 2]) * 2", 1), ("assert found\nnp.mean(found)", 2)],
    ids=["a score", "only shown"],
)
def test_a_numpy_number_is_part_credit_if_it_is_full_for_the_solution(
    bring, assess, test, expected
):
    cells = [new_code_cell("import numpy as np"), graded("found = [1, 2]", "a", solution=True)]
    assignment = bring([*cells, graded(test, "found", points=2)]).assignment
    work = [code("import numpy as np"), code("found = [1, 0]"), code(test)]
    assert scores(assess(assignment, work)) == [expected]


def otter_master(config, answer, *tests, given=()):
    cells = question("name: q1", new_code_cell(answer), list(tests))
    return [new_raw_cell(f"# ASSIGNMENT CONFIG\n{config}"), *map(new_code_cell, given), *cells]


def test_a_file_that_students_are_to_edit_is_theirs(bring, assess):
    cells = otter_master(
        "files: [units.py]\nstudent_files: [mine.py]",
        "import mine, units",
        otter_test("mine.X", "2"),
        otter_test("units.MM_PER_INCH", "25.4"),
    )
    assignment = bring(cells, {"source/work/mine.py": "X = 0"}).assignment
    beside = {"mine.py": b"X = 2", "units.py": b"MM_PER_INCH = 1"}
    assert scores(assess(assignment, assignment.solution, beside)) == [1]


def test_a_seed_variable_that_is_used_in_its_own_cell_has_the_graders_value(bring, assess):
    cells = otter_master(
        "seed: {variable: rng_seed, autograder_value: 7, student_value: 5}",
        "draw = rng.randrange(1000) # SOLUTION",
        otter_test("# HIDDEN\ndraw", "331"),
        given=["import random\nrng_seed = 7\nrng = random.Random(rng_seed)"],
    )
    assignment = bring(cells).assignment
    work = [code(c.source.replace("...", "rng.randrange(1000)")) for c in assignment.released]
    assert "rng_seed = 5" in work[1].source
    assert scores(assess(assignment, work)) == [1]


def as_saved(*cells):
    return nbformat.writes(new_notebook(cells=list(cells))).encode()


@pytest.mark.parametrize("has_passed", [True, False])
def test_a_test_cell_that_passed_when_saved_and_fails_here_is_flagged(bring, assess, has_passed):
    """The student had deleted the cell that defined `pi`, and their kernel still knew it."""
    error = new_output("error", ename="NameError", evalue="", traceback=[])
    test = new_code_cell("assert area > 0", execution_count=9, outputs=[error] * (not has_passed))
    file = as_saved(new_code_cell("radius = 2"), new_code_cell("area = pi * radius**2"), test)
    result = assess(bring(circle()).assignment, file).exercises["area"]
    assert (result.score, bool(result.doubt)) == (0, has_passed)


@pytest.mark.parametrize("shown", ["q1 results: All test cases passed!", "q1 results:\n    no"])
def test_so_is_a_check_that_otter_passed(bring, assess, shown):
    assignment = bring(otter_master("", "x = 1 # SOLUTION", otter_test("x", "1"))).assignment
    output = new_output("execute_result", {"text/plain": shown})
    file = as_saved(new_code_cell("x = y"), new_code_cell('grader.check("q1")', outputs=[output]))
    assert bool(assess(assignment, file).exercises["q1"].doubt) == ("passed" in shown)


def test_an_endless_loop_costs_one_test_and_the_courses_own_time_limit(bring, assess):
    cells = [
        graded("def f():\n    return 1", "a1", solution=True),
        graded("assert f() == 1\n" + hidden("assert f()"), "f", points=1),
        graded("g = 2", "a2", solution=True),
        graded("assert g == 2", "g", points=1),
    ]
    assignment = bring(cells, {"nbgrader_config.py": "c.Execute.timeout = 1"}).assignment
    work = [code("def f():\n    while True:\n        print('on')"), code("g = 2")]
    result = assess(assignment, work)
    assert assignment.limits.step_seconds == 1
    assert [each.status for each in result.exercises.values()] == ["timeout", "correct"]


def test_a_test_that_stands_above_its_answer_waits_for_it(bring, assess):
    work = [code("radius = 2"), code("assert area > 0"), code("area = 3.14 * radius**2")]
    assert scores(assess(bring(circle()).assignment, work)) == [1]


@pytest.mark.parametrize("with_prose", [True, False])
def test_answers_below_their_tests_are_found_although_they_share_a_name(bring, assess, with_prose):
    assignment = bring(quiz("assert answer\n", with_prose)).assignment
    work = []
    for number, answer in [(1, "answer = 1"), (2, "answer = 2"), (3, "answer = 0")]:
        work += [prose(f"Question {number}")] * with_prose
        work += [code(STUB), code("assert answer"), code(answer)]
    result = assess(assignment, work)
    assert [each.status for each in result.exercises.values()] == ["correct", "correct", "wrong"]


def test_an_answer_below_otters_check_is_found(bring, assess):
    assignment = bring(otter_master("", "x = 1 # SOLUTION", otter_test("x", "1"))).assignment
    assert scores(assess(assignment, [*assignment.released, code("x = 1")])) == [1]


def test_a_file_with_nothing_but_its_answers_is_recognised(bring, tmp_path):
    cells = [graded(f"{name} = 1", name, solution=True) for name in ("width", "height")]
    bring([*cells, graded("assert width == height", "t1", points=1), graded("", "t2", points=1)])
    course = Course(tmp_path)
    assert course.recognise([code("width = 1"), code("height = 2")]).name == "work"
    assert course.recognise([code("width = 1"), code("depth = 2")]) is None
