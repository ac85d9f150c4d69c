"""A saved notebook loses its sliders. The student must be told how to get them back."""

import shutil

import nbformat
import pytest

from tests.jupyterlab import run_all
from tests.web.site import eventually

SOURCE = """from course_utils import plots
plots.slider(lambda n: print(f"drawn with {n}"), n=(3, 1, 9, 1))"""


@pytest.mark.slow
def test_the_advice_in_a_reopened_notebook_brings_the_slider_back(open_in_jupyterlab, tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SOURCE)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    saved = tmp_path / "saved.ipynb"
    nbformat.write(notebook, saved)
    page = open_in_jupyterlab(saved)
    run_all(page)
    page.get_by_text("drawn with 3").wait_for()
    page.keyboard.press("ControlOrMeta+s")
    eventually(lambda: "widget-view" in saved.read_text())

    # Under another name it gets a new kernel, as it would the next day.
    shutil.copy(saved, tmp_path / "reopened.ipynb")
    page.goto(page.url.partition("/lab")[0] + "/lab/workspaces/later/tree/reopened.ipynb")
    page.get_by_text("| Idle").wait_for()
    page.get_by_text("choose Run All Cells").wait_for()
    assert not page.locator(".widget-interact").count()

    run_all(page)
    page.locator(".widget-interact").get_by_role("slider").press("End")
    page.get_by_text("drawn with 9").wait_for()
