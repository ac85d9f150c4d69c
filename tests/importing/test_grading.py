"""Imported assignments, graded in confined processes."""

import zipfile
from contextlib import chdir

import nbformat
import pytest
from click.testing import CliRunner

from benchmarks.peers.assignments import CLASS, SECRETS
from course_utils.checking import cases
from grader.authoring import cell_release, made_up
from grader.cli import main
from grader.inspection import inspect_hand_in
from grader.records import Cell

RIGHT = CLASS["right"]
FULL = {"nbgrader": [1, 0.5, 2, 1, 2], "otter": [1, 3, 2, 2]}
BOTH = pytest.mark.parametrize("tool", list(FULL))
# It keeps what hidden tests pass in, and what it can find of them, and repeats that everywhere.
ECHO = """\
import linecache
seen = []
def mean(values):
    seen.append(values)
    raise type(f"E{seen}", (Exception,), {})(seen, linecache.cache.values())
"""
ESSAY = (
    "No, because one very wet day pulls the mean far above what the station measured on the other "
    "two days, so a reader would picture steady rain where there was really a single storm."
)
ECHOING = RIGHT | {
    "def mean": ECHO,
    "def centre": "def centre(values):\n    raise ValueError(seen)",
    "# inches": "raise ValueError(seen)",
}


@pytest.fixture
def grade(imported, assess):
    return lambda tool, cells: assess(imported.assignments[tool], cells)


def scores(result):
    return [exercise.score for exercise in result.exercises.values()]


@pytest.mark.parametrize(
    ("student", "by_nbgrader", "by_otter"),
    [
        ("right", *FULL.values()),
        ("blank", [0, 0, 0, 0, 0], [0, 1, 0, 0]),
        ("hidden", [1, 0.5, 0, 1, 2], [1, 2, 2, 2]),
        ("visible", [1, 0.5, 2, 0, 2], [1, 3, 0, 2]),
        ("part", [1, 0.5, 2, 1, 0.5], [1, 3, 2, 0.5]),
        ("syntax", [1, 0.5, 0, 1, 2], [1, 1, 2, 2]),
        ("noisy", [1, 0.5, 0, 1, 2], [1, 1, 2, 2]),
    ],
)
def test_each_slip_costs_what_it_did(grade, work, student, by_nbgrader, by_otter):
    assert scores(grade("nbgrader", work("nbgrader", CLASS[student]))) == by_nbgrader
    assert scores(grade("otter", work("otter", CLASS[student]))) == by_otter


@BOTH
def test_tests_that_were_deleted_still_run(grade, work, tool):
    cells = [c for c in work(tool, RIGHT) if not any(w in c.source for w in ("assert", "grader"))]
    assert scores(grade(tool, cells)) == FULL[tool]


@BOTH
def test_a_notebook_merged_into_one_cell_keeps_its_answers(grade, work, tool):
    code = [cell.source for cell in work(tool, RIGHT) if cell.kind == "code"]
    assert scores(grade(tool, [Cell("code", "\n".join(code))])) == FULL[tool]


def test_edited_tests_and_locked_cells_are_put_back(grade, work):
    edits = {
        "assert centre": "assert True",
        "read_csv": "import pandas as pd\nfrom units import MM_PER_INCH\nrain = None",
    }
    result = grade("nbgrader", work("nbgrader", CLASS["visible"] | edits))
    assert scores(result) == [1, 0.5, 2, 0, 2]


@BOTH
def test_a_crash_costs_only_the_tests_that_meet_it(grade, work, tool):
    crash = {"def spread": "import os\ndef spread(values):\n    os._exit(1)"}
    result = scores(grade(tool, work(tool, RIGHT | crash)))
    assert result == {"nbgrader": [1, 0.5, 0, 1, 2], "otter": [1, 1, 2, 2]}[tool]


@pytest.mark.parametrize(("tool", "later"), [("nbgrader", "centre"), ("otter", "q3")])
def test_an_earlier_slip_is_not_counted_twice(grade, work, tool, later):
    slip = RIGHT | {"def mean": "def mean(values):\n    return sum(values) + 1"}
    result = grade(tool, work(tool, slip))
    assert scores(result)[0] == 0
    assert result.exercises[later].status == "follow_through"
    assert "as in nbgrader or otter, give 0" in result.exercises[later].message

    also_wrong = slip | {"def centre": "def centre(values):\n    return [mean(values)] * 9"}
    assert grade(tool, work(tool, also_wrong)).exercises[later].score == 0


def test_a_public_failure_is_explained_and_a_hidden_one_is_not_on_the_receipt(grade, work):
    wrong = grade(
        "otter", work("otter", RIGHT | {"def spread": "def spread(values):\n    return 9"})
    )
    assert "it shows 9, and should show 3. Try two values." in wrong.exercises["q2"].public_message
    hidden = grade("nbgrader", work("nbgrader", CLASS["hidden"])).exercises["spread"]
    assert (hidden.score, hidden.public_passed, hidden.public_message) == (0, True, "")


def test_a_missing_library_is_a_doubt(grade, work):
    answer = {"# inches": "import no_such_units\ninches = no_such_units.convert(rain)"}
    doubt = grade("otter", work("otter", RIGHT | answer)).exercises["q4"].doubt
    assert (doubt.kind, doubt.module) == ("missing_library", "no_such_units")


@BOTH
def test_no_result_repeats_a_hidden_test(grade, work, tool):
    """A receipt and a feedback page are made from the result."""
    told = repr(grade(tool, work(tool, ECHOING)))
    assert "ValueError: [[1, 2, 6]" in told
    assert not [secret for secret in SECRETS if secret in told]


def test_hand_marked_answers_are_found_without_headings(imported, work):
    def answers(edits):
        data = made_up.as_file(work("nbgrader", RIGHT | edits))
        return inspect_hand_in(imported.assignments["nbgrader"], data, {}).answers

    assert answers({}) == {"why": "", "plot": "", "task": None}
    assert (
        answers({"YOUR ANSWER HERE": "No: one day dominates."})["why"] == "No: one day dominates."
    )


@pytest.mark.parametrize("how", ["in the question's cell", "in a code cell", "at the end"])
def test_an_answer_in_the_wrong_place_is_never_a_blank(imported, work, how):
    cells = work("nbgrader", RIGHT)
    place = next(n for n, cell in enumerate(cells) if cell.source == "YOUR ANSWER HERE")
    if how == "in the question's cell":
        cells[place - 1] = Cell("markdown", f"{cells[place - 1].source}\n\n{ESSAY}")
    elif how == "in a code cell":
        cells[place] = Cell("code", f"# {ESSAY}")
    else:
        cells.append(Cell("markdown", f"On whether the mean is fair: {ESSAY}"))
    answers = inspect_hand_in(imported.assignments["nbgrader"], made_up.as_file(cells), {}).answers
    assert answers["why"] is None or ESSAY in answers["why"]


@pytest.mark.parametrize(
    ("tool", "placeholder"), [("nbgrader", "YOUR ANSWER HERE"), ("otter", "_Type your answer")]
)
def test_a_copy_is_told_from_honest_agreement(imported, work, tool, placeholder):
    def fingerprint(edits, *more):
        data = made_up.as_file([*more, *work(tool, RIGHT | edits)])
        return inspect_hand_in(imported.assignments[tool], data, {}).fingerprint

    header = Cell("markdown", f"Last year's header, which everybody has. {ESSAY}")
    assert fingerprint({placeholder: "No."}, header) is None
    original = fingerprint({placeholder: ESSAY})
    assert original is not None
    assert fingerprint({placeholder: ESSAY}, Cell("code", 'NAME = "bob"'), header) == original
    assert fingerprint({placeholder: ESSAY.replace("storm", "downpour")}) != original


def test_students_can_run_otters_public_tests(imported, tmp_path, monkeypatch):
    (tmp_path / "examples").mkdir()
    text = cell_release.examples_text(imported.assignments["otter"])
    (tmp_path / "examples/otter.json").write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cases, "display", lambda report, metadata: reports.append(report))
    reports = []
    for mean in (lambda values: 3.0, max):
        exec('grader.check("q1")', {"grader": cases.PublicTests("otter"), "mean": mean})
    assert [report.state for report in reports] == ["passed", "failed"]
    exec("grader.check_all()", {"grader": cases.PublicTests("otter"), "mean": lambda values: 3.0})
    assert [report.state for report in reports[2:]] == ["passed", "failed", "failed", "failed"]


@pytest.mark.slow
def test_no_kit_or_feedback_page_holds_a_solution_or_a_hidden_test(imported, work):
    def run(*arguments):
        with chdir(imported.root):
            result = CliRunner().invoke(main, arguments)
        assert result.exit_code == 0, result.output

    run("build", "--kit", "kit.zip")
    with zipfile.ZipFile(imported.root / "kit.zip") as kit:
        names = [name for name in kit.namelist() if "course_utils" not in name]
        texts = [kit.read(name).decode() for name in names]
        nbformat.validate(nbformat.reads(kit.read("kit/otter.ipynb").decode(), as_version=4))
    assert {"kit/nbgrader.ipynb", "kit/rain.csv", "kit/units.py"} <= set(names)

    for tool in FULL:
        (imported.root / tool).mkdir()
        answers = ECHOING | {"def spread": "def spread(values):\n    return 3"}
        (imported.root / tool / "ada.ipynb").write_bytes(made_up.as_file(work(tool, answers)))
        run("grade", tool)
        run("release", tool)
    pages = list(imported.root.glob("grading/feedback/**/*.html"))
    assert len(pages) >= 2
    texts += [page.read_text() for page in pages]
    assert [secret for secret in SECRETS for text in texts if secret in text] == []
