"""The figures of a made-up class are marked in Chromium, and no file is opened."""

import shutil
from pathlib import Path

import pytest

from grader.authoring import made_up
from grader.course import Course
from tests.web.browsing import signed_in
from tests.web.site import grader, serving

EXAMPLE = Path(__file__).parents[2] / "examples/auto_homework"


@pytest.mark.slow
def test_a_class_of_24_is_marked_by_key_with_each_figure_in_sight(browser, tmp_path):
    shutil.copytree(EXAMPLE / "solutions", tmp_path / "solutions")
    assignment = Course(tmp_path).assignment("auto")
    question = next(each for each in assignment.written.values() if each.has_code)
    (tmp_path / "class").mkdir()
    for number in range(24):  # their files hold no outputs, so the grader draws each figure
        cells = made_up.cells(assignment, {"student_id": f'student_id = "s{number}"'})
        (tmp_path / f"class/s{number}.ipynb").write_bytes(made_up.as_file(cells))
    grader(tmp_path, "grade", "class")

    pictures, complaints = set(), []
    with serving(tmp_path) as server:
        page = signed_in(browser, server, server.token, complaints)
        page.goto(f"{server.address}/staff/notebooks/auto/mark/{question.name}/next")
        for _ in range(24):
            page.wait_for_selector("[name=points]:focus")
            figure = page.locator(".answer img").first
            assert figure.is_visible() and figure.evaluate("image => image.naturalWidth") > 200
            pictures.add(figure.get_attribute("src"))
            with page.expect_navigation():
                page.keyboard.type("a\n")
        assert "Every answer is marked" in page.inner_text("main")
    assert len(pictures) == 24 and complaints == []
