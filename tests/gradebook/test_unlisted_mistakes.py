from pathlib import Path

import pytest

from tests.gradebook.tiny import work


@pytest.mark.slow
def test_the_report_groups_unlisted_answers_that_behave_alike(real_teacher):
    answers = {"ada": "7 * x", "bob": "x * 8 - x", "cy": "x + 100", "di": "2 * x"}
    real_teacher.grades({f"{name}.ipynb": work(name, double=a) for name, a in answers.items()})
    report = Path("grading/index.html").read_text("utf-8")
    groups = report.partition("Wrong answers that behave alike")[2].partition("</section>")[0]
    assert groups.count("A sample, from") == 1
    assert ">2</b><div><code>double</code>" in groups
    assert "A sample, from ada" in groups or "A sample, from bob" in groups
