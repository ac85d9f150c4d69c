"""`submit()` in JupyterLab and Notebook 7, and handing in through nginx with HTTPS."""

import re
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.gradebook import Gradebook, attempts
from tests.gradebook import tiny
from tests.jupyterlab import run_all
from tests.web.browsing import hand_in, signed_in
from tests.web.site import eventually, grader

pytestmark = pytest.mark.slow

MANUAL = Path(__file__).parents[2] / "docs/site.md"
KERNEL = b'"metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}}, "nb'
ANSWERS = "def double(x):\n    return 2 * x\ndef triple(x):\n    return 3 * x"


def write_notebook(root, address, name="mine.ipynb", setup=""):
    if not (root / "notebooks").exists():
        grader(root, "build", tiny.DOUBLE)
    cells = [("markdown", "Not yet."), ("code", f"from course_utils import submit\n{setup}")]
    content = tiny.ipynb(*cells, ("code", ANSWERS), ("code", f"submit('{address}')"))
    path = root / "notebooks" / name
    path.write_bytes(content.replace(b'"metadata": {}, "nb', KERNEL))
    return path


def stored(root):
    with Gradebook(root / "grading") as book:
        return [book.file(attempts.get(book, id).sha256) for id in [1] if attempts.owner(book, id)]


@pytest.fixture
def proxy(course, tmp_path):
    """nginx with the manual's own configuration, but for its port, name and certificate."""
    if not (nginx := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        pytest.skip("nginx is not installed")
    certificate, key = tmp_path / "course.pem", tmp_path / "course.key"
    request = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-days",
        "1",
        "-subj",
        "/CN=localhost",
    ]
    request += ["-addext", "subjectAltName=DNS:localhost", "-out", certificate, "-keyout", key]
    subprocess.run(request, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = re.search(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1]
    for old, new in {
        "443": f"127.0.0.1:{port}",
        "course.example.edu": "localhost",
        "/etc/ssl": str(tmp_path),
        "http://127.0.0.1:8000": course.address,
    }.items():
        assert old in server
        server = server.replace(old, new)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {tmp_path}/nginx-{kind};" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/nginx.pid; error_log stderr; events {{}}"
        f"http {{ access_log off; {folders} {server} }}"
    )

    def is_listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as process:
        eventually(is_listening, 30)
        yield SimpleNamespace(address=f"https://localhost:{port}", certificate=str(certificate))
        process.terminate()


@pytest.mark.parametrize("app", ["jupyterlab", "notebook"])
def test_submit_sends_what_was_typed_at_the_token_prompt_through_https(
    open_in_jupyterlab, course, proxy, tmp_path, app
):
    notebook = write_notebook(tmp_path, proxy.address)
    page = open_in_jupyterlab(notebook, app, SSL_CERT_FILE=proxy.certificate)
    run_all(page)
    prompt = page.locator("input[type=password]")
    prompt.wait_for()
    page.get_by_text("Not yet.").last.dblclick()
    page.locator(".jp-MarkdownCell [contenteditable=true]").fill("Typed but never saved.")
    prompt.fill(course.tokens["ada"])
    prompt.press("Enter")
    page.get_by_text("Handed in: 01_double, for ada").wait_for()
    page.get_by_text("Ready: everything is answered").wait_for()
    [content] = stored(tmp_path)
    assert b"Typed but never saved." in content and course.tokens["ada"].encode() not in content


def test_submit_sends_nothing_unless_this_notebook_was_saved(open_in_jupyterlab, course, tmp_path):
    impatient = "from course_utils.handin import saved\nsaved.PATIENCE = 3"
    notebook = write_notebook(tmp_path, course.address, setup=impatient)
    page = open_in_jupyterlab(notebook)
    other = write_notebook(tmp_path, course.address, "other.ipynb", setup="")
    token = course.tokens["ada"]

    run_all(page)
    prompt = page.locator("input[type=password]")
    prompt.wait_for()
    notebook.write_bytes(other.read_bytes())  # as when it is open in a second window
    prompt.fill(token)
    prompt.press("Enter")
    page.get_by_text("File Changed").wait_for()
    page.get_by_text("What is on the screen was not saved").wait_for()
    assert stored(tmp_path) == []


def test_submit_sends_nothing_from_behind_another_tab(open_in_jupyterlab, course, tmp_path):
    setup = "from course_utils.handin import saved\nsaved.PATIENCE = 3\n"
    setup += "import os, time\nwhile not os.path.exists('go'): time.sleep(0.1)"
    notebook = write_notebook(tmp_path, course.address, setup=setup)
    write_notebook(tmp_path, course.address, "other.ipynb")
    page = open_in_jupyterlab(notebook, COURSE_TOKEN=course.tokens["ada"])
    run_all(page)
    page.locator(".jp-DirListing-item", has_text="other.ipynb").dblclick()
    page.locator(".lm-TabBar-tab.jp-mod-current", has_text="other.ipynb").wait_for()
    (notebook.parent / "go").touch()
    page.get_by_text("What is on the screen was not saved").wait_for(state="attached")
    assert stored(tmp_path) == []


def test_a_large_upload_passes_the_proxy_and_the_cookie_is_https_only(browser, course, proxy):
    page = signed_in(browser, proxy, course.tokens["bob"], [], ignore_https_errors=True)
    hand_in(page, tiny.work("bob") + b" " * 15 * 2**20)
    assert page.url.startswith(proxy.address)
    assert [each["secure"] for each in page.context.cookies()] == [True]
