import re
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from zipfile import ZipFile

import pytest

from grader.gradebook import arrivals, staff
from grader.intake.collect import HandIn
from grader.lms.records import Sender
from tests.gradebook import tiny
from tests.gradebook.tiny import DOUBLE
from tests.web.site import MARK, STAFF


@pytest.fixture
def answers(site):
    return [
        site.student(id).hand_in(tiny.work(number, written=f"Since $x + x = 2x$, part {number}."))
        for number, id in enumerate(["ada", "bob"])
    ]


def mark_of(site, student):
    return site.grade_of(student).written[tiny.QUESTION].mark


def test_a_marker_sees_the_mathematics_and_the_rubric_but_no_name(site, answers):
    kim = site.marker()
    page = kim.get(f"{MARK}/next").text
    assert "<math" in page and "Rubric" in page and "It adds." in page
    assert not re.search(r"\b(ada|byron|bob|hw)\b", page + kim.get(f"{MARK}/").text, re.I)


def test_saving_leads_to_the_next_answer_and_then_to_the_list(site, answers):
    kim, reached = site.marker(), []
    for id in answers:
        saved = kim.post(f"{MARK}/{id}", points="2.5", comment="Why?", revision=0)
        reached.append(kim.get(saved.location).request.path)
    assert reached == [f"{MARK}/{answers[1]}", f"{MARK}/"]
    assert site.grade_of("ada").total == 8.5


def test_two_markers_are_led_to_different_answers(site, answers):
    reached = [site.marker(name).get(f"{MARK}/next").request.path for name in ("kim", "lee")]
    assert reached == [f"{MARK}/{id}" for id in answers]


def test_of_two_marks_at_once_one_is_saved_and_the_other_handed_back(site, answers):
    markers = {points: site.marker(f"gives {points}") for points in (1, 3)}

    def give(points):
        form = {"points": points, "comment": f"Worth {points}.", "revision": 0}
        return markers[points].post(f"{MARK}/{answers[0]}", **form)

    with ThreadPoolExecutor() as threads:
        responses = dict(zip(markers, threads.map(give, markers)))
    first = mark_of(site, "ada").points
    second = 4 - first
    page = responses[second].text
    assert (responses[first].status_code, responses[second].status_code) == (303, 409)
    assert f"Worth {first:g}." in page and f"Worth {second:g}.</textarea>" in page

    revision = re.search(r'name="revision" value="(\d+)"', page)[1]
    markers[second].post(f"{MARK}/{answers[0]}", points=second, comment="", revision=revision)
    assert mark_of(site, "ada").points == second
    assert f"Worth {first:g}." in markers[1].get(f"{STAFF}/student?id=ada").text


@pytest.mark.parametrize("points", ["5", "-1", "nan", "", "three"])
def test_impossible_points_are_refused_and_the_comment_is_not_lost(site, answers, points):
    response = site.marker().post(
        f"{MARK}/{answers[0]}", points=points, comment="Long.", revision=0
    )
    assert (response.status_code, mark_of(site, "ada")) == (400, None)
    assert "Long.</textarea>" in response.text


def test_a_kept_comment_is_offered_to_other_markers_until_it_is_removed(site, answers):
    kim, lee = site.marker(), site.marker("lee")
    kim.post(f"{MARK}/{answers[0]}", points=1, comment="No reason given.", keep="on", revision=0)
    assert 'name="reuse" value="No reason given."' in lee.get(f"{MARK}/next").text
    lee.post(f"{MARK}/{answers[1]}", points=1, reuse="No reason given.", comment="Add one.")
    lee.post(f"{MARK}/{answers[1]}/forget", comment=site.book.value("SELECT id FROM comments"))
    assert 'name="reuse"' not in lee.get(f"{MARK}/{answers[1]}").text
    assert mark_of(site, "bob").comment == "No reason given.\n\nAdd one."


def test_an_answer_that_changes_after_marking_comes_back(site, answers):
    kim = site.marker()
    for id in answers:
        kim.post(f"{MARK}/{id}", points=4, comment="")
    site.student("ada").hand_in(tiny.work("ada", written="On second thoughts."))
    page = kim.get(f"{MARK}/next").text
    assert "has changed" in page and "On second thoughts." in page and "part 0" in page


def test_without_the_heading_a_marker_gets_the_whole_notebook_as_text(site):
    site.student("ada").hand_in(tiny.work("<script>go()</script>", written=None, triple="'<b>'"))
    page = site.marker().get(f"{MARK}/next").text
    assert "&lt;b&gt;" in page and "go()" not in page


def test_a_flag_is_listed_until_it_is_decided(site):
    for id in ("ada", "bob"):
        site.student(id).hand_in(tiny.work("both"))
    kim = site.marker()
    ada, bob = re.findall(r'name="flag" value="([^"]+)"', kim.get(f"{STAFF}/flags").text)
    form = {"flag": [ada, f"{bob} as it was before"], "kind": "identical"}
    assert kim.post(f"{STAFF}/flags", **form, reason=" ").status_code == 400
    kim.post(f"{STAFF}/flags", **form, reason="A pair.")
    assert [len(site.grade_of(id).open_flags) for id in ("ada", "bob")] == [0, 1]


def test_an_override_changes_the_score_and_can_be_undone(site, answers):
    kim, form = site.marker(), {"student": "ada", "part": "double"}
    saved = kim.post(f"{STAFF}/overrides", **form, value=1, reason="Copied.")
    assert site.grade_of("ada").auto == 3 and "Copied." in kim.get(saved.location).text
    kim.post(f"{STAFF}/overrides", **form, undo="")
    assert site.grade_of("ada").auto == 6


def test_the_class_table_can_be_searched_and_keeps_names_as_text(site, answers):
    page = site.marker().get(f"{STAFF}?find=BOB&only=unmarked&page=99").text
    assert "&lt;b&gt;Bob" in page and "Byron" not in page


def test_a_student_reads_the_feedback_on_work_that_came_under_an_lmss_id(site):
    """Even though that id is another student's on the roster."""
    file = "Ada Byron_bob_assignsubmission_file/hers.ipynb"
    sent = HandIn(Sender("bob", "Ada Byron", "moodle"), file, b"%PDF")
    arrivals.store_all(site.book, [sent], where="", notebook=DOUBLE)
    staff.release(site.book, DOUBLE, author="kim")
    assert "hers.ipynb" in site.student("ada").get(f"/feedback/{DOUBLE}").text
    assert "hers.ipynb" not in site.student("bob").get(f"/feedback/{DOUBLE}").text


def test_export_waits_for_the_marks_and_then_fills_in_the_gradebook(site, answers):
    def export():
        roster = BytesIO(f"id,name,{tiny.DOUBLE}\nada,Ada,\nbob,Bob,\ncy,Cy,\n".encode())
        return kim.post(f"{STAFF}/export", gradebook=(roster, "class.csv"))

    kim = site.marker()
    assert "unmarked" in export().text
    for points, id in enumerate(answers):
        kim.post(f"{MARK}/{id}", points=points, comment="")
    bundle = ZipFile(BytesIO(export().data))
    assert bundle.read(f"{tiny.DOUBLE}.csv").split()[1:] == [b"ada,Ada,6", b"bob,Bob,7", b"cy,Cy,"]
    assert b"Cy" in bundle.read("no-grade-written.txt")
