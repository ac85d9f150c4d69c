"""Fixtures that open Chromium, and a notebook in JupyterLab inside it."""

import os
import re
import shutil
import subprocess
import sys

import pytest


@pytest.fixture
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_in_jupyterlab(browser, tmp_path):
    """Gives the page that shows a notebook, once its kernel is idle. `app` may be "notebook"."""
    from tests.web.site import eventually

    home, log, servers = tmp_path / "jupyter", tmp_path / "jupyter.log", []
    # Cells that are scrolled out of sight must be in the page too.
    settings = home / "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')
    env = os.environ | {"JUPYTER_CONFIG_DIR": str(home), "JUPYTER_DATA_DIR": str(home)}
    options = ["--no-browser", "--allow-root", "--port=0", "--LabApp.news_url=None"]
    options += ["--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]

    def open_notebook(notebook, app="jupyterlab", **variables):
        with log.open("w") as errors:
            command = [sys.executable, "-m", app, *options]
            servers.append(
                subprocess.Popen(command, cwd=notebook.parent, env=env | variables, stderr=errors)
            )
        found = eventually(lambda: re.search(r"(http://\S+:[1-9]\d*)/\w+(\?\S+)", log.read_text()))
        page = browser.new_page()
        page.set_default_timeout(120_000)
        if app == "notebook":
            page.goto(f"{found[1]}/notebooks/{notebook.name}{found[2]}")
            page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()
        else:
            page.goto(f"{found[1]}/lab/tree/{notebook.name}{found[2]}")
            page.get_by_text("| Idle").wait_for()
        return page

    yield open_notebook
    for server in servers:
        server.terminate()
        server.wait()


def run_all(page):
    page.get_by_role("menuitem", name="Run").click()
    page.get_by_text("Run All Cells", exact=True).click()
