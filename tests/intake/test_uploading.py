"""What `grader export` does and says so that each LMS takes its files."""

import zipfile

import pytest

from tests.intake import test_export
from tests.intake.samples import Person, exported, small_class
from tests.intake.test_export import EXPORT, grader, hand_in

book = test_export.book


@pytest.mark.parametrize(
    ("lms", "advice"), [("moodle", "worksheet first"), ("blackboard", "to end in .xls")]
)
def test_export_says_how_to_upload(book, lms, advice):
    hand_in(book, lms)
    assert advice in grader(*EXPORT, "--auto-only").output


def test_canvas_keeps_its_not_applicable_and_names_feedback_that_it_cannot_return(book, tmp_path):
    people = [*small_class()[:2], Person(3, "Ida", "Holm", {"w.pdf": b"%PDF"})]
    hand_in(book, "canvas", people)
    path = tmp_path / "class.csv"
    path.write_bytes(path.read_bytes().replace(b",A,,", b",A,N/A,", 1))
    said = grader(*EXPORT, "--auto-only").output
    assert list(exported(tmp_path / "out.csv", "canvas", people).values()) == ["N/A", "10", ""]
    assert "Wrote 1 grade" in said and "from the zip:\n  Ida Holm" in said
    with zipfile.ZipFile("out-feedback.zip") as archive:
        assert "7003.html" in archive.namelist()
