"""A student's pages come from the same computation as their grade, and ask before it falls."""

from datetime import UTC, datetime, timedelta

import pytest

from grader.course import Course
from grader.gradebook import findings, requests
from grader.gradebook.records import DAYS_LATE
from tests.gradebook import tiny
from tests.gradebook.tiny import DOUBLE, QUESTION
from tests.web.site import MARK, STAFF, due, eventually


@pytest.fixture
def ada(site):
    """She has handed in on time, and the deadline has just passed."""
    ada = site.student("ada")
    ada.hand_in(tiny.work("ada"))
    due(site, datetime.now(UTC))
    return ada


def test_the_first_page_says_what_counts_and_what_a_new_file_would_cost(site, ada):
    page = " ".join(ada.get("/work").text.split())
    assert "It is on time." in page and tiny.HALVE not in page
    assert "would be 1 day late, which costs 10% of its points, and would take this one" in page


@pytest.mark.parametrize(("counts", "total"), [("yes", 5.4), ("no", 6)])
def test_a_late_file_displaces_work_only_once_its_sender_says_so(site, ada, counts, total):
    receipt = ada.upload(tiny.work("ada again"), ask="").location
    assert "Should this one count?" in ada.get(receipt).text
    assert [flag.kind for flag in site.grade_of("ada").open_flags] == ["unconfirmed"]
    assert site.grade_of("ada").total == 6
    ada.post(receipt, counts=counts)
    assert eventually(lambda: site.grade_of("ada").total) == total
    assert ("It is the file that counts" in ada.get(receipt).text) == (counts == "yes")


@pytest.mark.parametrize(("answer", "asked"), [("0", True), ("x + x", False)])
def test_a_file_on_time_is_asked_about_only_if_it_passes_fewer_checks(
    site, ada, monkeypatch, answer, asked
):
    monkeypatch.setattr("grader.web.background.PATIENCE", 120)
    due(site, datetime.now(UTC) + timedelta(1))
    reply = ada.call("?ask=1", tiny.work("ada", double=answer))
    assert (reply.status_code, reply.json["counts"]) == ((202, False) if asked else (201, True))
    assert ("double passed" in (reply.json["question"] or "")) == asked


def test_a_file_sent_again_is_not_called_late(site, ada):
    reply = ada.call("?ask=1", tiny.work("ada")).json
    assert (reply["late"], reply["counts"], reply["question"]) == (False, True, None)


@pytest.mark.parametrize("badge", ["Blank", "Cannot be graded"])
def test_a_blank_or_damaged_only_file_is_not_shown_as_handed_in(site, badge):
    due(site, datetime.now(UTC))
    content = tiny.blank(site.book.course.assignment("01")) if badge == "Blank" else b"{"
    bob = site.student("bob")
    bob.upload(content, f"{DOUBLE}.ipynb")
    assert f'bad">{badge}<' in bob.get("/work").text and ">Handed in<" not in bob.get("/work").text


@pytest.mark.parametrize("slip", ["[late", "[late]\npercent = 10", "[limits]\nfiles = 'many'"])
def test_a_slip_in_course_toml_loses_no_upload_and_shows_students_no_path(site, ada, slip):
    (site.worker.directory.parent / "course.toml").write_text(slip)
    bob = site.student("bob")
    bob.hand_in(tiny.work("bob"))
    assert "course.toml" not in bob.get("/work").text
    assert site.grade_of("bob").auto == 6


def test_an_upload_while_a_master_is_broken_is_kept_and_placed_later(site, edit):
    master = f"solutions/{DOUBLE}.ipynb"
    edit(master, "END SOLUTION", "END SOLUTIO")
    bob = site.student("bob")
    assert "Your file is safe" in bob.get(bob.upload(tiny.work("bob")).location).text
    edit_back = site.worker.directory.parent / master
    edit_back.write_text(edit_back.read_text().replace("END SOLUTIO", "END SOLUTION"))
    site.book.course = Course(edit_back.parents[1])
    findings.reread_unrecognised(site.book)
    assert site.grade_of("bob").attempt.notebook == DOUBLE


def test_feedback_shows_their_code_and_the_question_and_can_be_queried_once(site):
    ada, kim, lee = site.student("ada"), site.marker(), site.marker("lee", "marker")
    id = ada.hand_in(tiny.work("ada", written="It just does.", double="x * 5"))
    kim.post(f"{MARK}/{id}", points=1, comment="")
    assert ada.post(f"/feedback/{DOUBLE}", part="double", text="Why?").status_code == 403
    kim.release()
    page = ada.get(f"/feedback/{DOUBLE}").text
    assert "return x * 5" in page and "Explain." in page and "It just does." in page

    for part, text, status in [("double", "<b>Typo", 303), ("double", "Again", 400)]:
        assert ada.post(f"/feedback/{DOUBLE}", part=part, text=text).status_code == status
    ada.post(f"/feedback/{DOUBLE}", part=QUESTION, text="See my second line.")
    for asked, points in zip(requests.waiting(site.book), (1, 2)):
        path = f"/staff/requests/{asked.id}"
        form = {"reply": "Fair.", "points": points, "seen": lee.seen(path)}
        assert [each.post(path, **form).status_code for each in (lee, kim)] == [303, 409]
    assert site.grade_of("ada").total == 1 + 2 + 2
    page = ada.get(f"/feedback/{DOUBLE}").text
    assert page.count("Fair.") == 2 and "&lt;b&gt;Typo" in page
    assert "Replied about double: Fair." in kim.get(f"{STAFF}/student?id=ada").text


def test_only_the_reasons_that_staff_were_told_of_reach_the_student(site):
    ada, kim = site.student("ada"), site.marker()
    ada.hand_in(tiny.work("ada"))
    page = f"{STAFF}/student?id=ada"
    for part, reason in [("double", "Half is right."), (DAYS_LATE, "A hospital stay.")]:
        form = {"student": "ada", "part": part, "value": 1, "reason": reason}
        assert kim.post(f"{STAFF}/overrides", **form, seen=kim.seen(page)).status_code == 303
    kim.release()
    feedback = ada.get(f"/feedback/{DOUBLE}").text
    assert "Half is right." in feedback and "hospital" not in feedback
    assert "for staff only" in kim.get(page).text
