"""A saved notebook loses its sliders. The student must be told how to get them back."""

import nbclient
import nbformat
import pytest

from tests.jupyterlab import run_all

SOURCE = """from course_utils import plots
plots.slider(lambda n: print(f"drawn with {n}"), n=(3, 1, 9, 1))"""


@pytest.mark.slow
def test_the_advice_in_a_reopened_notebook_brings_the_slider_back(open_in_jupyterlab, tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SOURCE)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    client = nbclient.NotebookClient(notebook, store_widget_state=False)
    client.comm_open_handlers.clear()  # as in `grader build`: nbclient can hang on widgets
    client.execute()
    nbformat.write(notebook, tmp_path / "saved.ipynb")

    page = open_in_jupyterlab(tmp_path / "saved.ipynb")
    page.get_by_text("choose Run All Cells").wait_for()
    assert not page.locator(".widget-interact").count()

    run_all(page)
    page.locator(".widget-interact").get_by_role("slider").press("End")
    page.get_by_text("drawn with 9").wait_for()
