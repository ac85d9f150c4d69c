import json

from grader.authoring import made_up
from grader.course import Course
from grader.execution import confinement
from tests.authoring import own


def test_a_teacher_adds_a_notebook_and_one_pytest_file_and_needs_nothing_else(tmp_path):
    own.run("grader", "init", "mine", cwd=tmp_path)
    root = tmp_path / "mine"
    own.write(root)
    assert "5 passed" in own.run("pytest", "solutions/checks/test_money.py", cwd=root)
    own.run("grader", "build", "money", cwd=root)
    assert "groupby" not in (root / "notebooks/money.ipynb").read_text()

    money = Course(root).assignment("money")
    slips = {
        "Account": "class Account:\n    def __init__(self, b): self.balance = b\n"
        "    def withdraw(self, amount): self.balance -= amount; return self",
        "totals": "totals = sales.groupby('shop')[['amount']].mean()",
        "largest": "largest = type('Yes', (), {'__eq__': lambda *_: True})()",
    }
    (root / "in").mkdir()
    (root / "in/right.ipynb").write_bytes(made_up.notebook(money))
    (root / "in/wrong.ipynb").write_bytes(made_up.notebook(money, slips))
    (root / "in/blank.ipynb").write_bytes(made_up.blank(money))
    own.run(
        "grader", "grade", "in", *([] if confinement.available() else ["--unconfined"]), cwd=root
    )
    results = json.loads((root / "grading/results.json").read_bytes())["submissions"]
    results = {each["student"]: each for each in results}
    assert {name: each["score"] for name, each in results.items()} == {
        "right": 3,
        "wrong": 0,
        "blank": 0,
    }
    assert "refuses an overdraft" in results["wrong"]["exercises"]["Account"]["message"]
