"""Whole journeys in Chromium, against the real command."""

import csv

import pytest

from grader.gradebook import Gradebook
from tests.gradebook import tiny
from tests.jupyterlab import run_all
from tests.web.site import eventually, grader, serving
from tests.web.test_markup import ACTIVE, PIXEL

pytestmark = pytest.mark.slow

DERIVATION = rf"""$$\begin{{aligned}} f(x) &= x + x \\ &= 2x \end{{aligned}}$$ ![Mine]({PIXEL})"""


@pytest.fixture
def course(tmp_path):
    tiny.write_course(tmp_path)
    tiny.tighten_checks(tmp_path)
    (tmp_path / "roster.csv").write_text("id,name\nada,Ada Byron\nbob,Bob Stone\n")
    grader(tmp_path, "tokens", "roster", "roster.csv", "--to", "tokens.csv")
    rows = csv.DictReader((tmp_path / "tokens.csv").read_text("utf-8-sig").splitlines())
    with serving(tmp_path) as server:
        server.tokens = {row["id"]: row["token"] for row in rows}
        yield server


def signed_in(browser, server, token, complaints, **options):
    page = browser.new_page(**options)
    page.set_default_timeout(120_000)
    page.on("console", lambda message: complaints.append(message.text))
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    page.goto(server.address)
    page.get_by_label("Token").fill(token)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return page


def hand_in(page, content):
    file = {"name": "hw.ipynb", "mimeType": "application/json", "buffer": content}
    page.get_by_label("Your notebook", exact=True).set_input_files(file)
    page.get_by_role("button", name="Hand in").click()
    page.get_by_role("heading", name="Public checks").wait_for()


def test_students_upload_staff_mark_by_keyboard_and_release_and_students_read(browser, course):
    complaints = []
    ada = signed_in(browser, course, course.tokens["ada"], complaints)
    phone = {"viewport": {"width": 360, "height": 700}, "java_script_enabled": False}
    bob = signed_in(browser, course, course.tokens["bob"], complaints, **phone)
    hand_in(ada, tiny.work("ada", written="\n\n".join([DERIVATION, *ACTIVE])))
    hand_in(bob, tiny.work("bob", written="It just does.", double="x * x"))
    assert bob.get_by_text("Passes").count() == 2

    staff = signed_in(browser, course, course.token, complaints)
    for link in ("The notebook 01_double", "Mark: Why it works", "Mark the next answer"):
        staff.get_by_role("link", name=link).click()
    staff.wait_for_selector("[name=points]:focus")
    first, second = (row.bounding_box() for row in staff.locator(".answer mtr").all())
    assert second["y"] >= first["y"] + first["height"]
    assert staff.get_by_alt_text("Mine").evaluate("picture => picture.naturalWidth") == 1
    staff.keyboard.type("3mWhy is $x + x = 2x$?")
    staff.get_by_label("Keep this comment").check()
    staff.keyboard.press("Control+Enter")
    staff.get_by_text("Answer 2 of 2").wait_for()
    staff.wait_for_selector("[name=points]:focus")
    staff.keyboard.type("c3\n")
    staff.get_by_text("Every answer is marked").wait_for()
    staff.get_by_role("link", name="Release and export").click()
    staff.get_by_role("button", name="Release feedback").click()
    staff.get_by_text("Students can now read").wait_for()

    bob.get_by_role("link", name="Your work").click()
    bob.get_by_role("link", name="Read your feedback").click()
    feedback = bob.locator(".feedback").inner_text()
    assert "5 / 10" in feedback and "of five" in feedback
    assert bob.locator(".ticked math").count() == 1
    assert bob.evaluate("document.documentElement.scrollWidth") == 360
    assert complaints == []


def test_in_jupyterlab_submit_saves_the_notebook_itself(open_in_jupyterlab, course, tmp_path):
    grader(tmp_path, "build", tiny.DOUBLE)
    notebook = tmp_path / "notebooks/mine.ipynb"
    cells = [("markdown", "Not yet."), ("code", "from course_utils import submit")]
    cells += [("code", "def double(x):\n    return 2 * x\ndef triple(x):\n    return 3 * x")]
    kernel = b'"metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}}, "nb'
    content = tiny.ipynb(*cells, ("code", f"submit('{course.address}')"))
    notebook.write_bytes(content.replace(b'"metadata": {}, "nb', kernel))
    page = open_in_jupyterlab(notebook)
    page.get_by_text("Not yet.").last.dblclick()
    page.locator(".jp-MarkdownCell [contenteditable=true]").fill("Typed but never saved.")
    run_all(page)
    page.locator("input[type=password]").fill(course.tokens["ada"])
    page.keyboard.press("Enter")
    page.get_by_text("Handed in: 01_double, for ada").wait_for()
    page.locator("[data-command='docmanager:save']").first.click()
    eventually(lambda: b"Handed in" in notebook.read_bytes())
    with Gradebook(tmp_path / "grading") as book:
        assert b"Typed but never saved." in book.value("SELECT content FROM files")
    assert course.tokens["ada"] not in notebook.read_text("utf-8")
