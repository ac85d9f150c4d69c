import re
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.gradebook import arrivals, attempts, enrolment, staff
from grader.intake.collect import HandIn
from grader.lms.records import Sender
from tests.gradebook import tiny
from tests.gradebook.tiny import DOUBLE
from tests.web.site import MARK, STAFF, eventually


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
    assert "<math" in page and "gives an example" in page and "It adds." in page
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

    revision = re.search(r'name="replace" value="(\d+)"', page)[1]
    markers[second].post(f"{MARK}/{answers[0]}", points=second, comment="", replace=revision)
    assert mark_of(site, "ada").points == second
    assert f"Worth {first:g}." in markers[1].get(f"{STAFF}/student?id=ada").text


@pytest.mark.parametrize("points", ["5", "-1", "nan", "", "three"])
def test_impossible_points_are_refused_and_the_comment_is_not_lost(site, answers, points):
    response = site.marker().post(
        f"{MARK}/{answers[0]}", points=points, comment="Long.", revision=0
    )
    assert (response.status_code, mark_of(site, "ada")) == (400, None)
    assert "Long.</textarea>" in response.text


def items_on(page):
    return re.findall(r'name="item" value="(\d+)"', page.text)


def test_a_kept_comment_is_offered_to_other_markers_once(site, answers):
    kim, lee = site.marker(), site.marker("lee", "marker")
    for _ in range(2):
        kim.post(f"{MARK}/{answers[0]}", points=1, comment="No reason.", keep="on", revision=0)
    *_, kept = offered = items_on(lee.get(f"{MARK}/next"))
    lee.post(f"{MARK}/{answers[1]}", points=1, item=kept, comment="Add one.")
    mark = mark_of(site, "bob")
    assert (len(offered), mark.points, mark.items[0].text) == (3, 1, "No reason.")


def test_a_new_worth_rescores_everyone_who_had_the_item_and_nobody_else(site, answers):
    kim, rubric = site.marker(), f"{STAFF}/rubric/{tiny.QUESTION}"
    adds, example = items_on(kim.get(f"{MARK}/next"))
    kim.post(f"{MARK}/{answers[0]}", points=-0.5, item=[adds, example], comment="")
    kim.post(f"{MARK}/{answers[1]}", points=3, comment="")
    form = {f"text {adds}": "Adds.", f"points {adds}": 2, f"offered {adds}": "on", "text": ""}
    form |= {f"text {example}": "Example.", f"points {example}": 1, "seen": kim.seen(rubric)}
    assert [kim.post(rubric, **form).status_code for _ in range(2)] == [303, 409]
    assert (mark_of(site, "ada").points, mark_of(site, "bob").points) == (2.5, 3)
    assert items_on(kim.get(f"{MARK}/{answers[1]}")) == [adds]


def test_the_running_site_follows_the_masters_rubric_and_keeps_its_ticks(site, answers, edit):
    kim = site.marker()
    adds, _ = items_on(kim.get(f"{MARK}/next"))
    kim.post(f"{MARK}/{answers[0]}", points="", item=adds, comment="")
    edit(f"solutions/{DOUBLE}.ipynb", "3 points: says that it adds", "2 points: says that it sums")
    assert "says that it sums" in kim.get(f"{MARK}/next").text
    assert mark_of(site, "ada").points == 2


@pytest.mark.parametrize("through", ["site", "command"])
def test_a_new_worth_in_the_master_counts_before_any_marking_page_is_opened(
    site, answers, edit, through
):
    kim = site.marker()
    adds, _ = items_on(kim.get(f"{MARK}/next"))
    kim.post(f"{MARK}/{answers[0]}", points="", item=adds, comment="")
    edit(f"solutions/{DOUBLE}.ipynb", "3 points: says that it adds", "2 points: says that it adds")
    if through == "site":
        kim.get("/staff/")
    else:
        CliRunner().invoke(main, ["status", "--dir", str(site.book.directory)])
    assert mark_of(site, "ada").points == 2


def test_an_item_that_leaves_the_master_and_returns_keeps_its_ticks(site, answers, edit):
    kim = site.marker()
    items = items_on(kim.get(f"{MARK}/next"))
    kim.post(f"{MARK}/{answers[0]}", points="", item=items[0], comment="")
    edit(f"solutions/{DOUBLE}.ipynb", "3 points: says that it adds", "3 points: to be decided")
    kim.get(f"{MARK}/next")
    edit(f"solutions/{DOUBLE}.ipynb", "3 points: to be decided", "2 points: says that it adds")
    assert items_on(kim.get(f"{MARK}/next")) == items
    assert mark_of(site, "ada").points == 2


def test_the_site_does_not_export_old_grades_after_a_check_is_edited(site, answers, edit):
    edit(f"solutions/checks/test_{DOUBLE}.py", "(5)", "(7)")
    roster = BytesIO(b"id,name\nada,Ada\n"), "class.csv"
    page = site.marker().post(f"{STAFF}/export", gradebook=roster, auto_only="on")
    assert page.status_code == 400 and "Regrade the class" in page.text
    assert "grader grade" not in page.text


def test_every_tab_counts_the_same_answers_to_mark(site, answers):
    kim = site.marker()
    kim.post(f"{MARK}/{answers[0]}", points=4, comment="")
    site.student("ada").hand_in(tiny.work("ada", written="On second thoughts."))
    assert "2 answers to mark" in kim.get(f"{MARK}/").text
    for tab in ("", "/finish"):
        assert "<dt>Answers to mark</dt><dd>2</dd>" in kim.get(STAFF + tab).text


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
    ada, bob = re.findall(r'name="identical" value="([^"]+)"', kim.get(f"{STAFF}/flags").text)
    form = {"identical": [ada, f"{bob} as it was before"]}
    assert kim.post(f"{STAFF}/flags", **form, **{"reason identical": " "}).status_code == 400
    kim.post(f"{STAFF}/flags", **form, **{"reason identical": "A pair."})
    assert [len(site.grade_of(id).open_flags) for id in ("ada", "bob")] == [0, 1]


def test_the_reasons_typed_for_several_kinds_of_flag_are_all_saved(site):
    for id in ("ada", "bob"):
        site.student(id).hand_in(tiny.work("both", double="__import__('absent_library').f(x)"))
    kim = site.marker()
    form = {}
    for kind, value in re.findall(
        r'name="(\w+)" value="([^"]+)" checked', kim.get(f"{STAFF}/flags").text
    ):
        form.setdefault(kind, []).append(value)
    kim.post(f"{STAFF}/flags", **form, **{f"reason {kind}": f"On {kind}." for kind in form})
    decisions = {flag.decision for flag in site.grade_of("ada").flags}
    assert decisions == {"On identical.", "On missing_library."}


def test_an_override_has_an_author_and_no_stale_page_replaces_it(site, answers):
    kim, lee, page = site.marker(), site.marker("lee"), f"{STAFF}/student?id=ada"
    form = {"student": "ada", "part": "double", "seen": kim.seen(page)}
    kim.post(f"{STAFF}/overrides", **form, value=1, reason="Copied.")
    refused = lee.post(f"{STAFF}/overrides", **form, value=2, reason="Half of it.")
    assert refused.status_code == 409 and "Half of it." in refused.text
    assert site.grade_of("ada").auto == 3
    assert site.grade_of("ada").overrides["double"].author == "kim"
    lee.post(f"{STAFF}/overrides", **form | {"seen": lee.seen(page)}, undo="")
    assert site.grade_of("ada").auto == 6


@pytest.mark.parametrize("query", ["zoe", "Quinavel, Zoé", "ZQ17", "zq@example"])
def test_the_search_finds_a_student_however_they_are_named(site, answers, query):
    roster = "id,name,login,email\nada,Ada Byron,,\nbob,<b>Zoé Quiñavel,zq17,zq@example.org\n"
    site.book.execute("UPDATE identities SET name = given_id")
    enrolment.enrol(site.book, roster.encode())
    page = site.marker().get(f"{STAFF}?find={query}&only=unmarked&page=99").text
    assert "&lt;b&gt;Zoé" in page and "Byron" not in page


def test_export_asks_for_the_column_and_for_namesakes_on_the_page(site):
    file = "41-55 - Wei Tan - Mar 1, 2027 110 PM/hw.ipynb"
    sent = HandIn(Sender("41", "Wei Tan", "brightspace"), file, tiny.work("wei"))
    arrivals.store_all(site.book, [sent], where="")
    site.worker.grade(attempts.get(site.book, 1))
    eventually(lambda: attempts.get(site.book, 1).result)
    gradebook = (
        "Username,Last Name,First Name,A Points Grade <Numeric MaxPoints:10>,"
        "B Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n"
        "#wt1,Tan,Wei,,,#\n#wt2,Tan,Wei,,,#\n"
    )
    kim, upload = site.marker(), (BytesIO(gradebook.encode()), "class.csv")
    page = kim.post(f"{STAFF}/export", gradebook=upload).text
    assert "--column" not in page and "<option>B Points" in page
    form = {"kept": re.search(r'name="kept" value="(\w+)"', page)[1], "column": "B"}
    page = kim.post(f"{STAFF}/export", **form).text
    assert "grader match" not in page
    form[re.search(r'name="(whose \d+)"', page)[1]] = "wt2"
    bundle = ZipFile(BytesIO(kim.post(f"{STAFF}/export", **form).data))
    assert bundle.read(f"{DOUBLE}.csv").split()[-2:] == [b"#wt1,,,#", b"#wt2,,6,#"]


def test_a_student_reads_the_feedback_on_work_that_came_under_an_lmss_id(site):
    """Even though that id is another student's on the roster."""
    file = "Ada Byron_bob_assignsubmission_file/hers.ipynb"
    sent = HandIn(Sender("bob", "Ada Byron", "moodle"), file, b"%PDF")
    arrivals.store_all(site.book, [sent], where="", meant_for=[DOUBLE])
    staff.release(site.book, DOUBLE, author="kim")
    assert "hers.ipynb" in site.student("ada").get(f"/feedback/{DOUBLE}").text
    assert "hers.ipynb" not in site.student("bob").get(f"/feedback/{DOUBLE}").text


def test_export_waits_for_the_marks_and_then_fills_in_the_gradebook(site, answers):
    def export():
        roster = BytesIO(f"id,name,{tiny.DOUBLE}\nada,Ada,\nbob,Bob,\ncy,Cy,\n".encode())
        return kim.post(f"{STAFF}/export", gradebook=(roster, "class.csv"))

    kim = site.marker()
    assert "is unmarked" in export().text
    for points, id in enumerate(answers):
        kim.post(f"{MARK}/{id}", points=points, comment="")
    bundle = ZipFile(BytesIO(export().data))
    assert bundle.read(f"{tiny.DOUBLE}.csv").split()[1:] == [b"ada,Ada,6", b"bob,Bob,7", b"cy,Cy,"]
    assert b"Cy" in bundle.read("no-grade-written.txt")
