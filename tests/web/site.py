"""The site and its visitors, in this process or as the real command."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager
from io import BytesIO

from grader.gradebook import enrolment, grade_of, tokens
from grader.web.app import create_app
from tests.gradebook.tiny import DOUBLE, QUESTION

STAFF = f"/staff/notebooks/{DOUBLE}"
MARK = f"{STAFF}/mark/{QUESTION}"


def eventually(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return outcome


def due(site, when):
    policy = f"[deadlines]\n01 = {when.isoformat()}\n[late]\npercent_per_day = 10\n"
    (site.worker.directory.parent / "course.toml").write_text(policy)
    site.book.read_policy()


class Site:
    def __init__(self, book, worker):
        self.book, self.worker, self.app = book, worker, create_app(worker)
        enrolment.enrol(book, b"id,name\nada,Ada Byron\nbob,<b>Bob</b>\n")

    def student(self, id):
        return Visitor(self, tokens.issue(self.book, tokens.User("student", id)))

    def marker(self, name="kim", role="staff"):
        return Visitor(self, tokens.issue(self.book, tokens.User(role, name)))

    def grade_of(self, student):
        return grade_of(self.book, student, DOUBLE)

    def stored(self):
        return self.book.value("SELECT count(*) FROM attempts")


class Visitor:
    def __init__(self, site, token=None):
        self.site, self.token, self.client = site, token, site.app.test_client()
        if token:
            self.post("/sign-in", token=token)

    def get(self, path):
        return self.client.get(path, follow_redirects=True)

    def form_key(self):
        return re.search(r'name="form_key" value="(\w+)"', self.get("/sign-in").text)[1]

    def post(self, path, **form):
        return self.client.post(path, data={"form_key": self.form_key(), **form})

    def seen(self, path):
        """What a form on this page sends back, to show that it is not stale."""
        return re.search(r'name="seen" value="(\w+)"', self.get(path).text)[1]

    def release(self, action="release"):
        return self.post(f"{STAFF}/finish", action=action, seen=self.seen(f"{STAFF}/finish"))

    def upload(self, content, name="hw.ipynb", **form):
        return self.post("/work", notebook=(BytesIO(content), name), **form)

    def hand_in(self, content):
        """The id of the attempt, once it is graded."""
        receipt = self.upload(content).location
        eventually(lambda: "in a moment" not in self.get(receipt).text)
        return int(receipt.rpartition("/")[2])

    def call(self, path="", content=None):
        return self.client.open(
            f"/api/submissions{path}",
            method="GET" if content is None else "POST",
            data=content,
            headers={"Authorization": f"Bearer {self.token}"},
        )


def grader(folder, *arguments):
    command = [sys.executable, "-m", "grader", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


@contextmanager
def serving(folder, port=0):
    """`grader serve` in its own process, with its address and any staff token that it printed."""
    command = [sys.executable, "-m", "grader", "serve", "--port", str(port)]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            said = ""
            while "Serving at" not in said:
                assert (line := server.stdout.readline()), said
                said += line
            server.address = re.search(r"http://\S+", said)[0]
            server.token = "".join(re.findall(r"once: (\w+)", said))
            yield server
        finally:
            server.terminate()
