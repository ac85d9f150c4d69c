"""Whole journeys in Chromium, against the real command."""

import pytest

from tests.gradebook import tiny
from tests.web.browsing import hand_in, signed_in
from tests.web.test_markup import ACTIVE, PIXEL

pytestmark = pytest.mark.slow

DERIVATION = rf"""$$\begin{{aligned}} f(x) &= x + x \\ &= 2x \end{{aligned}}$$ ![Mine]({PIXEL})"""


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
