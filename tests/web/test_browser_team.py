"""A team at work in Chromium: with Back, reload, two tabs and two markers, by key and by phone."""

import json
import re
from datetime import UTC, datetime

import pytest

from tests.gradebook import tiny
from tests.web.browsing import PHONE, hand_in, signed_in
from tests.web.site import MARK, STAFF, grader

pytestmark = pytest.mark.slow


@pytest.fixture
def visit(browser, course, tmp_path):
    """Opens a path as a student, as "staff" or as a new marker. No page may log a complaint."""
    complaints = []

    def open_page(who, path="/", **options):
        token = course.tokens.get(who) or (who == "staff" and course.token)
        token = token or grader(tmp_path, "tokens", "issue", "--marker", who).strip()
        page = signed_in(browser, course, token, complaints, **options)
        page.goto(course.address + path)
        return page

    yield open_page
    assert [each for each in complaints if "status of 40" not in each] == []


@pytest.fixture
def ada(visit):
    ada = visit("ada", **PHONE)
    hand_in(ada, tiny.work("ada", written="It adds, as $2 + 2$ shows.", triple="x"))
    return ada


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def type_and_go(page, keys):
    page.wait_for_selector("[name=points]:focus")
    with page.expect_navigation():
        page.keyboard.type(keys + "\n")


def press(page, button):
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).press("Enter")


def test_a_late_upload_is_asked_about_and_back_or_reload_change_nothing(ada, course, tmp_path):
    now = datetime.now(UTC).isoformat()
    (tmp_path / "course.toml").write_text(f"[deadlines]\n01 = {now}\n[late]\npercent_per_day = 10")
    ada.goto(course.address)
    assert "would be 1 day late" in ada.inner_text("main") and fits(ada)
    hand_in(ada, tiny.work("ada", written="Better."))
    ada.reload()
    assert "costs 10% of its points" in ada.get_by_role("alert").inner_text() and fits(ada)
    press(ada, "No, keep the earlier file")
    ada.go_back()
    ada.goto(course.address)
    assert "It is on time" in ada.inner_text("main")


def test_back_never_replaces_a_colleagues_mark_unseen_and_ticks_follow_the_rubric(ada, visit):
    kim, lee = visit("kim", f"{MARK}/1"), visit("lee", f"{MARK}/1")
    kim.wait_for_selector("[name=points]:focus")
    kim.keyboard.type("abb")
    assert kim.inner_text("#total") == "3"
    type_and_go(kim, "")
    type_and_go(lee, "b")
    assert "kim has given this answer 3" in lee.get_by_role("alert").inner_text()
    type_and_go(lee, "")

    kim.go_back()
    type_and_go(kim, "a")
    assert "lee has given this answer 1" in kim.get_by_role("alert").inner_text()
    type_and_go(kim, "")

    staff = visit("staff", f"{STAFF}/rubric/{tiny.QUESTION}", **PHONE)
    staff.get_by_label("Worth of item 1").fill("2")
    press(staff, "Save the rubric")
    assert fits(staff)
    lee.goto(lee.url.partition("/staff")[0] + f"{MARK}/1")
    assert "Marked 3 by kim" in lee.inner_text("form#mark")
    assert lee.get_by_role("link", name="Edit the rubric").count() == 0


def test_a_request_is_answered_once_and_its_student_sees_the_change(ada, visit, course):
    kim = visit("kim", f"{MARK}/1")
    type_and_go(kim, "a")
    press(visit("staff", f"{STAFF}/finish"), "Release feedback")
    ada.goto(f"{course.address}/feedback/{tiny.DOUBLE}")
    assert "return x" in ada.locator("#triple").inner_text() and fits(ada)
    card = ada.locator(f"#{tiny.QUESTION}")
    card.get_by_text("Ask staff to look again").click()
    card.get_by_role("textbox").fill("I did give an example.")
    with ada.expect_navigation():
        card.get_by_role("button").click()
    ada.reload()

    lee = visit("lee", "/staff/requests/", **PHONE)
    lee.get_by_role("link", name=tiny.QUESTION).click()
    kim.goto(lee.url)
    kim.wait_for_selector("[name=reply]:focus")
    kim.keyboard.type("So you did.")
    kim.keyboard.press("Tab")
    type_and_go(kim, "4")
    assert "No request waits" in kim.inner_text("main")
    lee.get_by_label("Reply").fill("No.")
    press(lee, "Reply and go on")
    assert "kim has meanwhile replied" in lee.get_by_role("alert").inner_text() and fits(lee)
    ada.reload()
    assert "So you did." in card.inner_text() and "4 / 4" in card.inner_text()


def test_of_two_tabs_the_stale_one_saves_nothing_and_signing_out_ends_both(ada, visit):
    first = visit("staff", f"{STAFF}/student?id=ada")
    with first.context.expect_page() as opened:
        first.evaluate("window.open(location.href)")
    second = opened.value
    for tab, value in ((first, "9"), (second, "1")):
        tab.get_by_label("Value").first.fill(value)
        tab.get_by_label("Reason, which the student sees").fill(f"Worth {value}")
        press(tab, "Set the points")
    assert "changed after your page was loaded" in second.get_by_role("alert").inner_text()
    assert "Total: 9" in second.inner_text("main")
    assert second.get_by_label("Reason, which the student sees").input_value() == "Worth 1"
    press(first, "Sign out")
    second.goto(second.url.partition("/staff")[0] + "/staff/")
    assert "/sign-in" in second.url


def test_a_group_shares_a_hand_in_and_the_term_shows_it(ada, visit):
    staff = visit("staff", f"{STAFF}/finish", **PHONE)
    press(staff, "Set it")
    staff.get_by_role("link", name="Term").click()
    assert "missing" in staff.get_by_role("row", name="Bob Stone").inner_text() and fits(staff)
    staff.get_by_role("link", name=tiny.DOUBLE).click()
    staff.get_by_role("link", name="Groups").click()
    staff.get_by_label("New groups").fill("ada, Bob Stone")
    press(staff, "Form these groups")
    staff.reload()
    assert "1 group" in staff.inner_text("main") and fits(staff)
    staff.get_by_role("link", name="Term").click()
    assert "to mark" in staff.get_by_role("row", name="Bob Stone").inner_text()
    bob = visit("bob")
    bob.get_by_role("link", name="hw.ipynb").click()
    assert "counts for your group" in bob.inner_text("main")


def test_a_pending_receipt_fills_itself_in_and_leaves_the_focus_alone(ada):
    graded = ada.content()
    pending = re.sub(r'data-status="\w+"', 'data-status="pending"', graded).replace("Passes", "")
    script = '<script src="/static/receipt.js" defer></script>'
    ada.route(ada.url, lambda route: route.fulfill(body=pending + script, content_type="text/html"))
    ada.reload()
    link = ada.get_by_role("link").first
    link.focus()
    ada.unroute(ada.url)
    ada.get_by_text("Passes").first.wait_for()
    assert link.evaluate("link => link === document.activeElement")


def test_a_formula_wider_than_a_phone_scrolls_and_shows_that_it_does(visit):
    ada = visit("ada", **PHONE)
    hand_in(ada, tiny.work("ada", written="$$" + " + ".join(["x"] * 60) + "$$"))
    kim = visit("staff", f"{MARK}/next", **PHONE)
    formula = kim.locator(".answer math")
    assert fits(kim) and formula.evaluate("box => box.scrollWidth > box.clientWidth")
    assert "radial-gradient" in formula.evaluate("box => getComputedStyle(box).backgroundImage")


def test_marking_opens_at_a_conclusion_that_lies_below_long_code(visit):
    expect = pytest.importorskip("playwright.sync_api").expect
    cells = json.loads(tiny.work("ada", written="So it doubles."))["cells"]
    cells = [(cell["cell_type"], cell["source"]) for cell in cells]
    cells.insert(-1, ("code", "\n".join(f"x{n} = {n}" for n in range(90))))
    hand_in(visit("ada"), tiny.ipynb(*cells))
    kim = visit("staff", f"{MARK}/next")
    expect(kim.locator(".answer .prose", has_text="So it doubles.")).to_be_in_viewport(
        timeout=60_000
    )
    expect(kim.get_by_role("button", name="Save and go on")).to_be_in_viewport(timeout=60_000)
