"""A small homework, editions of it, and made-up students' files for them."""

import base64
import json
from copy import deepcopy

from course_utils.conventions import PLACEHOLDER
from grader.course import Course
from grader.inspection.edition import edition_of

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
PNG_TEXT = base64.b64encode(PNG).decode()
FIGURE = {"output_type": "display_data", "data": {"image/png": PNG_TEXT}, "metadata": {}}
WHY, PLOT = "why_the_mean_moves", "spread"
PROMPT = "Explain why one large value moves the mean but leaves the median where it was."
MODEL = (
    "The mean adds every value, so a single large one shifts the total by its whole excess, "
    "while the median depends only on which value stands in the middle once they are sorted."
)
ANSWER = (
    "Pulling one point far to the right raises the sum without limit, and the average goes with "
    "it. Half of the points still lie below the old middle one, so that stays put.\n\n"
    "$$\n\\bar x = \\frac1n \\sum_i x_i\n$$"
)
OPTIONS = "- **(a)** It rises.\n- **(b)** It falls below 2.\n- **(c)** It does not change."
STUB = "    raise NotImplementedError"


def marked(text, indent=""):
    return f"{indent}### BEGIN SOLUTION\n{text}\n{indent}### END SOLUTION"


CELLS = {
    "title": ("markdown", "# Averages\n\nA mean and a median often agree, but not always."),
    "imports": ("code", "import matplotlib.pyplot as plt\nfrom course_utils import check"),
    "lecture": ("markdown", "## 1. The mean\n\nAdd up all of the values:\n\n$$\ns = x_1 + x_n\n$$"),
    "task": ("markdown", "### Exercise 1: `mean`\n\nCompute the mean of the first few values."),
    "mean": (
        "code",
        'def mean(values, n):\n    """The sum of the first n values, divided by n."""\n'
        + marked("    return sum(values[:n]) / n", "    ")
        + "\n\n\ncheck(mean)",
    ),
    "concept": (
        "markdown",
        f"### Concept question 1\n\nYou add 1 to each value. The mean?\n\n{OPTIONS}",
    ),
    "shifted": ("code", marked('shifted = "a"') + '\n\ncheck("shifted")'),
    "why": ("markdown", f"### Written question: Why the mean moves (4 points)\n\n{PROMPT}"),
    "why_answer": (
        "markdown",
        marked(f"{MODEL}\n\n**Rubric**\n- 3 points: the sum.\n- 1 point: order."),
    ),
    "plot": (
        "markdown",
        "### Investigation: How wide is it? (3 points)\n<!-- id: spread -->\nDraw the values.",
    ),
    "values": ("code", "values = [1, 2, 3, 40]\nlabel = 'Value'"),
    "plot_then": (
        "markdown",
        "#### Then say what you see\n\nUse three sentences, and name a number.",
    ),
    "plot_answer": ("markdown", marked("One lies far out.\n\n**Rubric**\n- A figure (3 points)")),
    "summary": ("markdown", "## Summary\n\nThe median resists outliers, and the mean does not."),
}
# With a `check`, the figure's cell earns automatic points as well.
_FIGURE_CELL = ("code", marked("counts = plt.hist(values)[0]") + '\n\ncheck("counts")')


def edition(folder, *replacements, without=(), **cells):
    """The homework with some text replaced, and some cells left out, changed or added."""
    order = list(CELLS)
    order.insert(order.index("plot_then"), "counts")
    order[-1:-1] = [name for name in cells if name not in order]
    every = CELLS | {"counts": _FIGURE_CELL} | cells
    names = [name for name in order if name not in without]
    saved = []
    for name in names:
        kind, source = every[name]
        for old, new in replacements:
            source = source.replace(old, new)
        saved.append({"cell_type": kind, "source": source, "metadata": {}})
    (folder / "solutions/checks").mkdir(parents=True)
    (folder / "solutions/averages.ipynb").write_text(json.dumps({"cells": saved}))
    options = {} if "shifted" in without else {"shifted": {"choices": ["a", "b", "c"]}}
    (folder / "solutions/checks/test_averages.py").write_text(f"EXERCISES = {options}")
    assignment = Course(folder).assignments["averages"]
    assignment.cell_names = names
    return assignment


class File:
    """A released notebook that a student edits, with `mean` and the concept question answered."""

    def __init__(self, assignment, stamped=True):
        self.cells = {
            name: {"cell_type": cell.kind, "source": cell.source, "metadata": {}}
            for name, cell in zip(assignment.cell_names, assignment.released)
        }
        self.metadata = {"released_sha256": edition_of(assignment).stamp} if stamped else {}
        self.replace(STUB, "    return sum(values[:n]) / n").replace(
            "shifted = None", 'shifted = "a"'
        )

    def replace(self, old, new):
        for cell in self.cells.values():
            cell["source"] = cell["source"].replace(old, new)
        return self

    def write(self, name, source=None, **fields):
        self.cells[name] |= fields | ({} if source is None else {"source": source})
        return self

    def append(self, name, text):
        return self.write(name, self.cells[name]["source"] + text)

    def add(self, after, kind, source, **fields):
        items = list(self.cells.items())
        cell = {"cell_type": kind, "source": source, "metadata": {}, **fields}
        items.insert(list(self.cells).index(after) + 1, (f"added {len(items)}", cell))
        self.cells = dict(items)
        return self

    def delete(self, *names):
        for name in names:
            del self.cells[name]
        return self

    def number(self, name):
        return list(self.cells).index(name) + 1

    def copy(self):
        return deepcopy(self)

    @property
    def data(self):
        return json.dumps({"cells": list(self.cells.values()), "metadata": self.metadata}).encode()


def with_answer(data, text):
    """A released file of the packaged course with every placeholder replaced."""
    return data.replace(PLACEHOLDER.encode(), json.dumps(text)[1:-1].encode())
