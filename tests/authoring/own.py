"""A small assignment on another subject, as a teacher might write it."""

import subprocess
import sys

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

CELLS = [
    "import pandas as pd\nfrom course_utils import check\nsales = pd.read_csv('data/sales.csv')",
    """class Account:
    def __init__(self, balance):
        self.balance = balance

    def withdraw(self, amount):
        ### BEGIN SOLUTION
        if amount > self.balance:
            raise ValueError("too much")
        self.balance -= amount
        return self
        ### END SOLUTION""",
    """### BEGIN SOLUTION
totals = sales.groupby("shop")[["amount"]].sum()
### END SOLUTION""",
    """### BEGIN SOLUTION
largest = int(sales["amount"].max())
### END SOLUTION
check("largest")""",
]
CHECKS = """import pytest

from grader.checks import assert_same


@pytest.fixture
def opening(rng):
    return int(rng.integers(50, 99))


@pytest.mark.parametrize("amount", [1, 20])
def test_Account_keeps_its_balance(student, opening, amount):
    assert student.Account(opening).withdraw(amount).balance == opening - amount


def test_Account_refuses_an_overdraft(student):
    with pytest.raises(ValueError):
        student.Account(5).withdraw(6)


def test_totals(student, solution):
    assert_same(student.totals, solution.totals)


def test_largest(student):
    assert student.largest == 7
"""


def write(root, cells=CELLS, checks=CHECKS, illustrations=()):
    for folder in ("checks", "data"):
        (root / "solutions" / folder).mkdir(parents=True, exist_ok=True)
    (root / "solutions/data/sales.csv").write_text("shop,amount\nnorth,3\nsouth,7\nnorth,2\n")
    notebook = new_notebook(cells=[new_markdown_cell("# Money"), *map(new_code_cell, cells)])
    for cell in notebook.cells:
        if cell.source in illustrations:
            cell.metadata.tags = ["illustration"]
    nbformat.write(notebook, root / "solutions/money.ipynb")
    (root / "solutions/checks/test_money.py").write_text(checks)


def run(*words, cwd):
    done = subprocess.run([sys.executable, "-m", *words], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
