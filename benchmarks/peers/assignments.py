"""An assignment written for nbgrader and one for otter, with made-up classes to sit them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from benchmarks.peers.graders import KERNEL

FILES = {"rain.csv": "day,mm\n1,2.0\n2,0.0\n3,7.0\n", "units.py": "MM_PER_INCH = 25.4\n"}
# Each is in a solution or a hidden test, and nowhere else.
SECRETS = [
    "sum(values) / len",
    "31337",
    "skewed by the storm",
    "names the outlier",
    "max(values) -",
]
Answers = dict[str, str]  # a student's cells, by a text that only the released cell has

_LOAD = 'import pandas as pd\nfrom units import MM_PER_INCH\n\nrain = pd.read_csv("rain.csv")'
_MEAN = "def mean(values):\n    return sum(values) / len(values)"
_RIGHT = {
    "def mean": _MEAN,
    "def spread": "def spread(values):\n    return max(values) - min(values)",
    "def centre": "def centre(values):\n    return [v - mean(values) for v in values]",
    "# inches": "inches = rain.mm.sum() / MM_PER_INCH",
}
# No slip here is one that a later answer builds on, so follow-through changes no score.
CLASS: dict[str, Answers] = {
    "right": _RIGHT,
    "blank": {},
    "hidden": _RIGHT | {"def spread": "def spread(values):\n    return values[-1] - values[0]"},
    "visible": _RIGHT | {"def centre": "def centre(values):\n    return values"},
    "part": _RIGHT | {"# inches": "inches = round(rain.mm.sum() / MM_PER_INCH, 1)"},
    "syntax": _RIGHT | {"def spread": "def spread(values)\n    return 1"},
    "noisy": _RIGHT
    | {
        "def spread": "import sys\ndef spread(values):\n    print('hm', file=sys.stderr)\n"
        "    print('debug')\n    return sorted(values)[-1] - min(values)"
    },
}


def graded(source: str, name: str, new: Any = new_code_cell, **flags: Any) -> Any:
    """A cell with nbgrader's metadata. It is graded if it has points, and locked if no answer."""
    defaults = {"grade": "points" in flags, "solution": False, "task": False, "schema_version": 3}
    stated = defaults | {"grade_id": name, "locked": not flags.get("solution")} | flags
    return new(source, metadata={"nbgrader": stated})


def _answer(head: str, body: str, name: str) -> Any:
    source = f"{head}\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
    return graded(source, name, solution=True)


def hidden(test: str) -> str:
    """Some code between nbgrader's markers for hidden tests."""
    return f"### BEGIN HIDDEN TESTS\n{test}\n### END HIDDEN TESTS"


def nbgrader_cells() -> list[Any]:
    """Answers with and without markers, locked cells, tests of each kind, and hand marking."""
    scheme = "=== BEGIN MARK SCHEME ===\n- 2 points: names the outlier\n=== END MARK SCHEME ==="
    return [
        new_markdown_cell("# Rainfall\nSummarise three days of rain, as a weather station would."),
        graded(_LOAD, "load"),
        _answer("def mean(values):", "return sum(values) / len(values)", "a1"),
        graded("sample = [1, 2, 6]\nassert mean(sample) == 3", "mean", points=1),
        graded(hidden("assert mean([31337]) == 31337"), "mean-hidden", points=0.5),
        _answer("def spread(values):", "return max(values) - min(values)", "a2"),
        graded(
            "assert spread([1, 4]) == 3\n" + hidden("assert spread([31337, 0]) == 31337"),
            "spread",
            points=2,
        ),
        _answer("def centre(values):", "return [v - mean(values) for v in values]", "a3"),
        graded("assert centre(sample) == [-2, -1, 3]", "centre", points=1),
        graded(
            "# inches\n### BEGIN SOLUTION\ninches = rain.mm.sum() / MM_PER_INCH\n### END SOLUTION",
            "a4",
            solution=True,
        ),
        graded(
            "error = abs(inches - 9 / 25.4)\n2 if error < 1e-9 else 0.5 if error < 0.1 else 0",
            "inches",
            points=2,
        ),
        new_markdown_cell("Is the mean a fair summary of these three days? Say why."),
        graded("It is skewed by the storm.", "why", new_markdown_cell, solution=True, points=3),
        new_markdown_cell("Plot the rain on each day, with labels on both of the axes."),
        graded("rain.plot(x='day', title='31337')", "plot", solution=True, points=1),
        graded(
            f"Comment on your results.\n{scheme}",
            "task",
            new_markdown_cell,
            task=True,
            grade=False,
            points=2,
        ),
    ]


def otter_test(source: str, output: str = "", config: str = "") -> Any:
    """One of otter's test cells, with its saved output."""
    if config:
        source = f'""" # BEGIN TEST CONFIG\n{config}\n""" # END TEST CONFIG\n{source}'
    shown = [new_output("execute_result", {"text/plain": output})] if output else []
    return new_code_cell(source, outputs=shown)


def question(config: str, answer: Any, tests: list[Any]) -> list[Any]:
    """The cells of one of otter's questions."""
    block = [new_raw_cell("# BEGIN TESTS"), *tests, new_raw_cell("# END TESTS")] if tests else []
    return [
        new_raw_cell(f"# BEGIN QUESTION\n{config}"),
        new_markdown_cell(f"**Question.** Answer the one with the {config.splitlines()[0]}."),
        *(new_raw_cell("# BEGIN SOLUTION"), answer, new_raw_cell("# END SOLUTION")),
        *block,
        new_raw_cell("# END QUESTION"),
    ]


def otter_cells(as_functions: bool = False) -> list[Any]:
    """Each way to mark a solution, to hide a test and to give points, with a seed and files."""

    def test(expression: str, output: str, config: str = "") -> Any:
        if not as_functions:
            return otter_test(expression, output, config)
        name = f"test_{sum(expression.encode())}"
        head = f"def {name}(mean, spread, centre, inches, draw, env):"
        return otter_test(f"{head}\n    assert ({expression}) == {output}", "", config)

    config = (
        "# ASSIGNMENT CONFIG\nfiles: [rain.csv, units.py]\nexport_cell: {pdf: false}\n"
        f"run_tests: false\ngenerate: {{seed: 7}}\ntests: {{ok_format: {not as_functions}}}"
    )
    block = "def spread(values):\n    # BEGIN SOLUTION\n    return max(values) - min(values)\n"
    prompted = (
        "def centre(values):\n    # BEGIN SOLUTION NO PROMPT\n"
        "    return [v - mean(values) for v in values]\n    # END SOLUTION\n"
        '    """ # BEGIN PROMPT\n    return [... for v in values]\n    """ # END PROMPT'
    )
    return [
        new_raw_cell(config),
        new_markdown_cell("# Rainfall\nSummarise three days of rain, as a weather station would."),
        new_code_cell(f"{_LOAD}\nprint(31337) # IGNORE"),
        new_code_cell("## Ignore ##\nprint(31337)"),
        new_code_cell("import random\n\ndraw = random.randrange(1000)"),
        *question(
            "name: q1",
            new_code_cell(f"{_MEAN} # SOLUTION"),
            [test("mean([1, 2, 6])", "3.0"), test("mean([31337])", "31337.0", "hidden: true")],
        ),
        *question(
            "name: q2\npoints: 3",
            new_code_cell(f"{block}    # END SOLUTION"),
            [
                test("spread([1, 4])", "3", "points: 1\nfailure_message: Try two values."),
                test("spread([31337, 0])", "31337", "hidden: true\nfailure_message: Try 31337."),
                test("draw", "331"),
            ],
        ),
        *question(
            "name: q3\npoints: 2\nall_or_nothing: true\ncheck_cell: false",
            new_code_cell(prompted),
            [test("centre([0])", "[0.0]"), test("len(centre([1, 2]))", "2")],
        ),
        *question(
            "name: q4\npoints: [0.5, 1.5]",
            new_code_cell("# inches\ninches = rain.mm.sum() / MM_PER_INCH # SOLUTION"),
            [test("bool(0.3 < inches < 0.5)", "True"), test("float(round(inches, 3))", "0.354")],
        ),
        *question(
            "name: why\nmanual: true\npoints: 3",
            new_markdown_cell("It is skewed by the storm."),
            [],
        ),
    ]


def write_files(files: Mapping[str, str], folder: Path) -> None:
    """Write each text at its path from the folder."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def write_source(cells: list[Any], path: Path) -> Path:
    """Save an assignment, with the files that it reads."""
    write_files(FILES, path.parent)
    nbformat.write(new_notebook(cells=cells, metadata=KERNEL), path)
    return path


def answered(released: Path, answers: Answers) -> Any:
    """A released notebook, with a student's answers in place of its stubs."""
    notebook = nbformat.read(released, as_version=4)
    for clue, answer in answers.items():
        next(cell for cell in notebook.cells if clue in cell.source).source = answer
    return notebook
