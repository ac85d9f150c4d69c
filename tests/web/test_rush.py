"""A deadline: the whole class hands in a real notebook at once, and the server is killed."""

import hashlib
import json
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from grader.authoring import made_up
from grader.course import Course
from grader.gradebook import Gradebook, attempts, class_grades, enrolment, gradings, tokens
from tests.web.site import eventually, serving

STUDENTS, SECONDS = 300, 40


@pytest.mark.slow
def test_no_acknowledged_upload_is_lost_when_the_server_is_killed_in_a_rush(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[2] / "solutions", tmp_path / "solutions")
    monkeypatch.chdir(tmp_path)
    assignment, chance = Course.find().assignment("03"), random.Random(0)
    work = {f"s{number}": made_up.student(assignment, chance) for number in range(STUDENTS)}
    receipts, retries = {}, []

    def hand_in(id, at):
        time.sleep(max(0, at - time.monotonic()))
        headers = {"Authorization": f"Bearer {issued[id]}"}
        request = Request(f"{first.address}/api/submissions", work[id].file, headers)

        def acknowledged():
            try:
                with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
                    return json.load(response)
            except HTTPError:
                raise
            except (OSError, HTTPException):  # the server is down, so the student tries again
                retries.append(id)
                time.sleep(0.5)

        receipts[id] = eventually(acknowledged)

    with Gradebook(tmp_path / "grading", create=True) as book, book.transaction():
        enrolment.enrol(book, "\n".join(["id", *work]).encode())
        issued = {id: tokens.issue(book, tokens.User("student", id)) for id in work}

    with serving(tmp_path) as first, ThreadPoolExecutor(60) as threads:
        start = time.monotonic()
        times = [start + SECONDS * number / STUDENTS for number in range(STUDENTS)]
        uploads = threads.map(hand_in, work, times)
        eventually(lambda: len(receipts) >= STUDENTS / 2)
        first.kill()
        first.wait()
        port = first.address.rpartition(":")[2]
        with serving(tmp_path, port), Gradebook(tmp_path / "grading") as book:
            list(uploads)
            took = time.monotonic() - start
            eventually(
                lambda: not gradings.ungraded(book, gradings.published(book, assignment.name)),
                seconds=900,
            )
            print(f"Acknowledged in {took:.0f} s, graded in {time.monotonic() - start:.0f} s.")

    assert retries and receipts.keys() == work.keys()
    with Gradebook(tmp_path / "grading") as book:
        for id, receipt in receipts.items():
            stored = attempts.get(book, receipt["id"])
            assert (stored.label, book.file(stored.sha256)) == (id, work[id].file)
            assert receipt["sha256"] == hashlib.sha256(work[id].file).hexdigest()
        for grade in class_grades(book, assignment.name):
            student = work[grade.student.id]
            lost = {name for name, e in grade.result.exercises.items() if e.score < e.max_score}
            assert lost == student.mistakes.keys() | student.unanswered
