import csv
import os
import re
from concurrent.futures import Future
from pathlib import Path

import pytest

from grader.records import ExerciseResult, Result
from grader.reports import pages, views
from tests.gradebook.tiny import work


def test_results_json_has_the_documented_fields(teacher):
    teacher.grades({"ada/hw1.ipynb": work("ada", double="0")})
    entry = teacher.results()["ada"]
    assert list(entry.items())[:7] == [
        ("student", "ada"),
        ("notebook", "01_double"),
        ("file", "ada/hw1.ipynb"),
        ("status", "graded"),
        ("score", 2),
        ("max_score", 6),
        ("flags", []),
    ]
    assert entry["exercises"]["double"] == {
        "score": 0,
        "max_score": 4,
        "status": "wrong",
        "mistake": "constant",
        "explained_by": None,
        "message": "It returns 0.",
    }


def test_the_report_counts_scores_passes_and_mistakes(teacher):
    teacher.grades({f"s{n}.ipynb": work(n, double="0" if n else "2 * x") for n in range(4)})
    report = Path("grading/index.html").read_text("utf-8")
    assert re.findall(r"From (\d+)%: ([1-9])", report) == [("30", "3"), ("90", "1")]
    assert re.findall(r'"number">(\d+)%', report) == ["25", "100"]
    assert ">3</b><div><code>double</code> <strong>constant" in report


def test_a_long_class_list_is_paged_and_every_link_leads_to_a_file(teacher, monkeypatch):
    monkeypatch.setattr(views, "PAGE_LENGTH", 2)
    teacher.grades({f"Zoé #{n}.ipynb": work(n) for n in range(5)})
    html = "".join(path.read_text("utf-8") for path in Path("grading").glob("index*.html"))
    links = {link.replace("%2B", "+") for link in re.findall(r'href="([^"#]+)', html)}
    assert sum(link.startswith("feedback/") for link in links) == 5
    assert all(Path("grading", link).is_file() for link in links)


def test_students_text_stays_text_everywhere(teacher):
    Path("roster.csv").write_text("id,name\n=1+1,<b>[red]Ada\x1b[2J\n../../up,@cmd\n")
    attack = "<script>alert(1)</script>"
    file = work("ada", double=attack, written=attack)
    output = teacher.grades({"=1+1.ipynb": file}, "--roster", "roster.csv")
    output += teacher("mark", "01", "=1+1", "why", 1) + teacher("status", "01", "=1+1")
    assert "<b>[red]Ada" in output
    assert "\x1b" not in output
    with Path("grading/grades.csv").open(encoding="utf-8-sig", newline="") as sheet:
        rows = [(row["student"], row["name"][:4], row["total"]) for row in csv.DictReader(sheet)]
    assert rows == [("../../up", "'@cm", ""), ("'=1+1", "<b>[", "3")]
    written = list(teacher.root.rglob("*.html"))
    assert [path.parent.name for path in written].count("01_double") == 2
    for path in written:
        assert not re.search(r"<script|<b>\[", path.read_text("utf-8"))


def test_no_two_students_share_a_file_name_on_any_system():
    ids = ["ada", "Ada", "ADA", "ada ", "a/da", "a-da", "con", "nul.x", "..", "李", "王", "x" * 999]
    names = [pages.file_name(id) for id in ids]
    assert len({name.casefold() for name in names}) == len(ids)
    assert all(re.fullmatch(r"[\w+][\w.@+-]{2,62}", name, re.ASCII) for name in names)
    assert not {"con", "nul.x"} & set(names)


def test_a_deleted_or_damaged_page_is_written_again(teacher):
    teacher.grades({"ada.ipynb": work("ada")})
    page = teacher.feedback("ada")
    Path("grading/feedback/01_double/ada.html").write_text(page[:500])
    teacher("grade")
    assert teacher.feedback("ada") == page


def test_a_failure_while_writing_leaves_the_last_views_whole(teacher, monkeypatch):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    teacher.grades({"ada.ipynb": work("ada")})
    monkeypatch.setattr(views.feedback, "page", full)
    assert "No space left" in teacher.grades({"bob.ipynb": work("bob")}, status=3)
    assert list(teacher.results()) == ["ada"]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no file modes")
def test_the_folder_is_private_and_each_has_its_own_seed(teacher):
    for directory in ("one", "two"):
        teacher.grades({"ada.ipynb": work("ada")}, "--dir", directory)
    assert Path("one").stat().st_mode & 0o777 == 0o700
    assert Path("one/seed").read_text() != Path("two/seed").read_text()


def test_a_teachers_own_file_is_never_overwritten_by_a_view(teacher):
    Path("grades.csv").write_text("Mine.")
    assert "would overwrite" in teacher.grades({"ada.ipynb": work("ada")}, "--dir", ".", status=1)
    assert Path("grades.csv").read_text() == "Mine."


def test_an_example_keeps_its_columns():
    parts = pages.environment.get_template("parts.html").module
    html = parts.message("Is `x` <0?\nExample: of two\nx         2\nreturned  <b>")
    assert "Is <code>x</code> &lt;0?</p>" in html
    assert "Example: of two\nx         2\nreturned  &lt;b&gt;</pre>" in html


def test_the_terminal_gives_each_student_one_line_with_whole_numbers(teacher):
    files = {f"{'a' * 70}.ipynb": work("a", double="0"), "b.ipynb": b"%PDF", "c.ipynb": work("c")}
    lines = teacher("grade", teacher.receives(files), columns=80).splitlines()
    start = next(n for n, line in enumerate(lines) if line.startswith("aaa"))
    first, second, third, summary = lines[start : start + 4]
    assert "2/6" in first and "2/10" in first and "a PDF" in second and third.startswith("c ")
    assert summary.startswith("2 graded") and max(map(len, (first, second, third))) <= 80


def test_grades_csv_explains_a_total_after_an_override_and_a_drop(teacher):
    teacher.grades({"ada.ipynb": work("ada", double="0")})
    teacher("override", "01", "ada", "double", 3, "--reason", "A typo.")
    teacher("drop", "01", "triple", "--reason", "Not taught.")
    [row] = csv.DictReader(Path("grading/grades.csv").read_text("utf-8-sig").splitlines())
    assert (row["score"], row["counted_score"], row["total"]) == ("2", "3", "3")
    assert "double set to 3" in row["adjustments"] and "triple" in row["adjustments"]


def test_the_report_says_which_options_a_class_chose(teacher, reading_pool, monkeypatch):
    def submit(assignment, submission):
        option = "b" if "ada" in submission.cells[0].source else "c"
        status = "correct" if option == "b" else "wrong"
        exercises = {
            name: ExerciseResult(0, 1, status, choice=option) for name in assignment.exercises
        }
        future = Future()
        future.set_result(Result(exercises))
        return future

    monkeypatch.setattr(reading_pool, "submit", submit)
    teacher.grades({f"{name}.ipynb": work(name) for name in ("ada", "bob", "cy")})
    report = Path("grading/index.html").read_text("utf-8")
    assert "b ✓: 1" in report and "c: 2" in report
