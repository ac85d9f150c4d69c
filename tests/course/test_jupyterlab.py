import shutil

import pytest

from tests.conftest import ROOT
from tests.jupyterlab import run_all


@pytest.mark.slow
def test_a_student_corrects_an_answer_and_moves_a_slider(open_in_jupyterlab, tmp_path):
    folder = shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    page = open_in_jupyterlab(folder / "02_logistic_model.ipynb")
    run_all(page)
    page.get_by_text("risk_when_the_odds_triple: not answered yet").wait_for()
    assert not page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count()

    task = page.locator(".jp-RenderedMarkdown", has_text="Exercise 2")
    task.locator("mjx-container").first.wait_for()
    assert "$" not in task.inner_text()
    assert "on paper" not in task.inner_text()
    task.get_by_text("Hint 1").click()
    assert "on paper" in task.inner_text() and "no loop" not in task.inner_text()
    task.get_by_text("Hint 2").click()
    assert "no loop" in task.inner_text()

    cell = page.locator(".jp-CodeCell", has_text="sigmoid:")

    def answer(formula, reply):
        editor = cell.locator("[contenteditable=true]")
        editor.click()
        editor.press("ControlOrMeta+a")
        page.keyboard.insert_text(f"def sigmoid(z):\n    return {formula}\n\ncheck(sigmoid)")
        page.keyboard.press("ControlOrMeta+Enter")
        cell.get_by_text(reply).wait_for()

    answer("1 / (1 + np.exp(z))", "Revisit step 3.3")
    answer("1 / (1 + np.exp(-z))", "passes all")

    widget = page.locator(".widget-interact")
    figure = widget.locator("img")
    before = figure.get_attribute("src")
    widget.get_by_role("slider").first.press("Home")
    widget.get_by_text("16.00").wait_for()
    page.wait_for_function(
        "old => (document.querySelector('.widget-interact img')?.src ?? old) !== old", arg=before
    )
    assert "The chosen logistic curve" in widget.aria_snapshot()
