import hashlib
from datetime import UTC, datetime, timedelta

import pytest

from grader.gradebook import Gradebook, attempts
from grader.gradebook import uploads as stored_uploads
from grader.web import uploads
from grader.web.background import BackgroundGrader
from tests.gradebook import tiny
from tests.web.site import STAFF, Site, eventually, grader

FEEDBACK = f"/feedback/{tiny.DOUBLE}"


def test_a_receipt_describes_what_is_in_the_gradebook(site):
    receipt = site.student("ada").call("?name=../../hw.ipynb", tiny.work("ada")).json
    stored = attempts.get(site.book, receipt["id"])
    content = site.book.file(stored.sha256)
    assert (content, stored.file) == (tiny.work("ada"), "hw.ipynb")
    assert (receipt["size"], receipt["sha256"]) == (
        len(content),
        hashlib.sha256(content).hexdigest(),
    )
    assert datetime.fromisoformat(receipt["received"]) == stored.time.replace(microsecond=0)


def test_public_results_show_at_once(site):
    ada = site.student("ada")
    public = ada.call(f"/{ada.hand_in(tiny.work('ada', triple='x'))}").json["public"]
    assert (public["double"]["passed"], public["triple"]["passed"]) == (True, False)


def test_before_release_a_hidden_failure_looks_like_full_marks(site):
    ada, bob = site.student("ada"), site.student("bob")
    right, wrong = ada.hand_in(tiny.work("ada")), bob.hand_in(tiny.work("bob", double="x * x"))
    assert (site.grade_of("ada").auto, site.grade_of("bob").auto) == (6, 2)
    seen = [ada.get(f"/receipts/{right}").text, bob.get(f"/receipts/{wrong}").text]
    assert seen[0].partition("</dl>")[2] == seen[1].partition("</dl>")[2]
    first, second = ada.call(f"/{right}").json, bob.call(f"/{wrong}").json
    differing = {key for key in first if first[key] != second[key]}
    assert differing <= {"id", "student", "received", "sha256"}
    assert 'class="score"' not in bob.get("/work").text
    assert bob.get(FEEDBACK).status_code == 403


def test_release_shows_feedback_and_closes_uploads_until_it_is_undone(site):
    bob, kim = site.student("bob"), site.marker()
    bob.hand_in(tiny.work("bob", double="x * x"))
    kim.release()
    assert "of five" in bob.get(FEEDBACK).text
    refused = bob.call(content=tiny.work("bob"))
    assert refused.status_code == 409 and "The notebook 01_double" in refused.json["error"]
    assert (site.stored(), site.grade_of("bob").auto) == (2, 2)
    kim.release("hide")
    assert bob.get(FEEDBACK).status_code == 403
    assert bob.upload(tiny.work("bob")).status_code == 303


@pytest.mark.slow
def test_a_running_extension_keeps_uploads_open_and_feedback_hidden(site):
    ada, kim = site.student("ada"), site.marker()
    kim.release()

    def extend(until):
        seen = kim.seen(f"{STAFF}/student?id=ada")
        saved = kim.post(f"{STAFF}/extensions", student="ada", until=until, reason="", seen=seen)
        return kim.get(saved.location).text

    assert "hidden until the extension ends" in extend("2999-01-01T12:00")
    ada.hand_in(tiny.work("ada"))
    assert ada.get(FEEDBACK).status_code == 403
    extend("2001-01-01T12:00")
    assert ada.get(FEEDBACK).status_code == 200


def test_lateness_goes_by_the_receipt_and_not_by_the_grading(site):
    due = datetime(2020, 1, 1, tzinfo=UTC)
    (site.book.course.root / "course.toml").write_text(f"[deadlines]\n01 = {due.isoformat()}")
    site.book.read_policy()
    id = stored_uploads.store(site.book, "ada", "hw", tiny.work("ada"), due - timedelta(seconds=1))
    early = attempts.get(site.book, id)
    site.worker.grade(early)
    eventually(lambda: attempts.get(site.book, early.id).result)
    assert not site.student("ada").call(f"/{early.id}").json["late"]
    assert site.student("bob").call(content=tiny.work("bob")).json["late"]


def test_a_file_that_is_no_notebook_is_kept_and_its_owner_told_why(site):
    ada = site.student("ada")
    assert "is a PDF" in ada.get(ada.upload(b"%PDF-1.7", "<b>.pdf").location).text
    response = ada.call(content=b"")
    assert (response.status_code, "is empty" in response.json["error"]) == (422, True)
    assert "&lt;b&gt;.pdf" in site.marker().get("/staff/").text


@pytest.mark.parametrize("excess", [1, 100_000])
def test_a_file_past_the_limit_is_refused_with_the_limit(site, excess):
    ada, content = site.student("ada"), b" " * (uploads.MAX_BYTES + excess)
    for response in (ada.upload(content), ada.call(content=content)):
        assert (response.status_code, "20 MB" in response.text) == (413, True)
    assert site.stored() == 0


def test_one_students_flood_is_stopped_and_others_are_not(site):
    ada = site.student("ada")
    for _ in range(10):
        stored_uploads.store(site.book, "ada", "hw", b"", datetime.now(UTC))
    assert (ada.upload(tiny.work("ada")).status_code, site.stored()) == (429, 10)
    assert site.student("bob").upload(tiny.work("bob")).status_code == 303


@pytest.mark.parametrize(("hours_ago", "status"), [(23, 429), (26, 303)])
def test_a_day_has_a_limit_too_and_it_passes(site, hours_ago, status):
    start = datetime.now(UTC) - timedelta(hours=hours_ago)
    with site.book.transaction():
        for minute in range(100):
            stored_uploads.store(site.book, "ada", "hw", b"", start + timedelta(minutes=minute))
    assert site.student("ada").upload(b"").status_code == status


def test_an_upload_that_the_disk_cannot_take_gets_no_receipt(site, monkeypatch):
    def on_a_full_disk(book, *upload, store=stored_uploads.store):
        book.sql.execute("PRAGMA max_page_count = 1")
        return store(book, *upload)

    monkeypatch.setattr(stored_uploads, "store", on_a_full_disk)
    response = site.student("ada").call(content=tiny.work("x" * 2_000_000))
    assert (response.status_code, site.stored()) == (503, 0)


@pytest.mark.slow
def test_a_running_site_follows_a_regrade_from_the_command_line(tmp_path, monkeypatch):
    tiny.write_course(tmp_path)
    monkeypatch.chdir(tmp_path)
    with Gradebook(tmp_path / "grading", create=True) as book, BackgroundGrader(book, 1) as worker:
        site = Site(book, worker)
        site.student("ada").hand_in(tiny.work("ada", double="x * x"))
        assert site.grade_of("ada").auto == 6
        tiny.tighten_checks(tmp_path)
        grader(tmp_path, "grade", "--jobs", 1)
        worker.grade(site.student("bob").upload(tiny.work("bob", double="x * x")))
        eventually(lambda: site.grade_of("bob").auto == site.grade_of("ada").auto == 2)
