"""`submit()` in a real kernel, with the real site on a port of its own."""

import hashlib
import os
import shutil
import socket
import subprocess
import sys
import threading
from datetime import UTC, datetime

import pytest
from jupyter_client.manager import start_new_kernel
from werkzeug.serving import make_server

from grader.gradebook import attempts, people, uploads
from tests.gradebook import tiny
from tests.web.site import due, eventually, grader

DOUBLE = "def double(x):\n    return 2 * x"
TRIPLE = "def triple(x):\n    return 3 * x"


class Notebook:
    def __init__(self, client, path):
        self.client, self.path = client, path

    def run(self, code, typed="", reply_to_question=""):
        """What the cell shows. `typed` answers a request for a password."""
        shown = []

        def answer(request):
            self.client.input(typed if request["content"]["password"] else reply_to_question)

        def record(message):
            if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
                shown.append(message["content"].get("text") or str(message["content"]))

        reply = self.client.execute_interactive(
            code, allow_stdin=True, stdin_hook=answer, output_hook=record, timeout=120
        )
        assert reply["content"]["status"] == "ok", shown
        return "".join(shown)

    def save(self, *cells):
        self.path.write_bytes(tiny.ipynb(*(("code", cell) for cell in cells)))

    def work(self, *cells):
        for cell in cells:
            self.run(cell)
        self.save(*cells)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    root = tmp_path_factory.mktemp("kit")
    tiny.write_course(root)
    grader(root, "build", tiny.DOUBLE)
    path = root / f"notebooks/{tiny.DOUBLE}.ipynb"
    environment = os.environ | {"COURSE_TOKEN": "", "IPYTHONDIR": str(root / "ipython")}
    manager, client = start_new_kernel(cwd=path.parent, env=environment, startup_timeout=120)
    yield Notebook(client, path)
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def notebook(kernel):
    kernel.run(
        f"%reset -f\n%reset -f in\n__session__ = {str(kernel.path)!r}\n"
        "from course_utils import submit\nfrom course_utils import handin\n"
        "handin.unfinished = lambda *_: {}  # it starts a process: test_unfinished.py tries it"
    )
    kernel.work(DOUBLE, TRIPLE)
    return kernel


@pytest.fixture
def address(site):
    server = make_server("127.0.0.1", 0, site.app)
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


def test_submit_reaches_the_site_and_confirms_what_was_stored(notebook, site, address):
    token = site.student("ada").token
    shown = notebook.run(f"submit('{address}/')", typed=token)
    (stored,) = attempts.of(site.book, people.on_roster(site.book, "ada"))
    assert site.book.file(stored.sha256) == notebook.path.read_bytes()
    for fact in ("Handed in", stored.sha256, f"{stored.size} bytes", f"{stored.time:%H:%M:%S}"):
        assert fact in shown
    assert token not in shown


def test_the_token_can_come_from_the_environment(notebook, site, address):
    notebook.run(f"%env COURSE_TOKEN={site.student('ada').token}")
    shown = notebook.run(f"submit('{address}')\n%env COURSE_TOKEN=")
    assert "Handed in" in shown


def test_without_an_address_a_copy_is_left_in_which_the_kit_still_works(notebook):
    kit = notebook.path.parent
    (kit / "course_utils").mkdir(exist_ok=True)
    (kit / "course_utils/__init__.py").write_text("from course_utils.part import origin")
    (kit / "course_utils/part.py").write_text("origin = 'the kit'")
    shown = notebook.run("submit()")
    copy = (kit / "hand-in" / notebook.path.name).read_bytes()
    assert copy == notebook.path.read_bytes() and hashlib.sha256(copy).hexdigest() in shown
    command = [sys.executable, "-c", "from course_utils import origin; print(origin)"]
    assert subprocess.check_output(command, cwd=kit / "hand-in", text=True) == "the kit\n"
    shutil.rmtree(kit / "course_utils")


@pytest.mark.parametrize(("reply", "total"), [("", 6), ("yes", 5.4)])
def test_running_all_after_the_deadline_asks_before_it_costs(notebook, site, address, reply, total):
    ada = site.student("ada")
    ada.hand_in(tiny.work("ada", written=""))
    due(site, datetime.now(UTC))
    notebook.path.write_bytes(tiny.work("ada again", written=""))
    notebook.run("%reset -f in")
    shown = notebook.run(f"submit('{address}/work?page=1')", ada.token, reply)
    assert "1 day late, which costs 10%" in shown and ("Not handed in" in shown) == (not reply)
    assert eventually(lambda: site.grade_of("ada").total) == total


@pytest.mark.parametrize(
    ("address", "cause"), [("mine.ipynb", "submit(file="), ("my course", "is no address")]
)
def test_what_is_no_address_is_named(notebook, address, cause):
    assert cause in notebook.run(f"submit({address!r})")


def test_a_file_past_the_limit_is_not_sent(notebook, address):
    notebook.path.write_bytes(notebook.path.read_bytes() + b" " * 70 * 2**20)
    assert "70 MB. The limit is 20 MB" in notebook.run(f"submit('{address}')", typed="t" * 34)


def test_a_site_that_hangs_is_reported(notebook):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        code = f"handin.sending.TIMEOUT = 0.2\nsubmit('http://127.0.0.1:{silent.getsockname()[1]}')"
        shown = notebook.run(f"{code}\nhandin.sending.TIMEOUT = 30", typed="t" * 34)
    assert "it said nothing" in shown


def test_a_file_saved_before_the_last_edit_is_refused(notebook, site, address):
    notebook.run("def triple(x):\n    return x + x + x")
    shown = notebook.run(f"submit('{address}')", typed=site.student("ada").token)
    assert "last ran for triple. Save the notebook" in shown
    assert site.stored() == 0


def test_a_helper_whose_cell_was_deleted_is_noticed_but_scratch_work_is_not(notebook):
    notebook.run("def scratch(): pass")
    notebook.run("def twice(x): return 2 * x")
    notebook.work("def double(x):\n    return twice(x)", TRIPLE)
    assert "last ran for twice." in notebook.run("submit()")


def test_comments_and_layout_do_not_make_a_file_stale(notebook):
    notebook.save(f"# Mine\n{DOUBLE}  # easy\n\n\n{TRIPLE}", "not python at all")
    assert "Saved" in notebook.run("submit()")


def test_an_old_save_is_refused_because_written_answers_may_be_missing(notebook):
    os.utime(notebook.path, (0, notebook.path.stat().st_mtime - 600))
    assert "last saved 10 minutes ago" in notebook.run("submit()")


@pytest.mark.parametrize("content", [b"", b'{"cells": [', b"[]"])
def test_an_empty_or_cut_file_is_refused(notebook, content):
    notebook.path.write_bytes(content)
    assert "empty or only partly saved" in notebook.run("submit()")


def test_with_no_file_the_student_is_told_how_to_download_one(notebook):
    assert "Download .ipynb" in notebook.run("del __session__\nsubmit()")


def test_a_renamed_notebook_can_be_named(notebook):
    notebook.path.rename(notebook.path.with_name("mine é.ipynb"))
    assert "submit(file=" in notebook.run("submit()")
    assert "Saved" in notebook.run("submit(file='mine é.ipynb')")


def test_a_notebook_with_the_token_in_it_is_not_sent(notebook, site, address):
    token = site.student("ada").token
    notebook.save(DOUBLE, TRIPLE, f"# {token}")
    assert "token is written in the notebook" in notebook.run(f"submit('{address}')", typed=token)
    assert site.stored() == 0


def test_the_sites_refusal_is_passed_on(notebook, address):
    shown = notebook.run(f"submit('{address}')", typed="tk" + "0" * 32)
    assert "Not handed in. That token is not valid." in shown


def test_a_file_damaged_on_the_way_is_not_confirmed(notebook, site, address, monkeypatch):
    def damaging(book, student, name, content, time, store=uploads.store):
        return store(book, student, name, content + b" ", time)

    monkeypatch.setattr(uploads, "store", damaging)
    shown = notebook.run(f"submit('{address}')", typed=site.student("ada").token)
    assert "Not handed in. What the site stored differs" in shown


def test_a_site_that_is_down_is_reported(notebook):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        shown = notebook.run(f"submit('http://127.0.0.1:{deaf.getsockname()[1]}')", typed="t" * 34)
    assert "Not handed in. No receipt came" in shown


def test_an_address_that_is_not_https_is_refused(notebook, address):
    assert "must start with https://" in notebook.run(f"submit('{address.replace('http', 'ftp')}')")
