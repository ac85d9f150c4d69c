"""Assignments that use the documented features which the two in `benchmarks.peers` do not.

Each comes with its other files, by their paths from the course's folder, and a made-up class.
"""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from benchmarks.peers.assignments import graded, otter_test, question

NBGRADER_CONFIG = """\
c = get_config()
LIMIT = 20
c.ClearSolutions.begin_solution_delimeter = "<answer>"
c.ClearSolutions.end_solution_delimeter = "</answer>"
c.ClearSolutions.code_stub = dict(python="# over to you\\npass")
c.ClearSolutions.text_stub = "(write here)"
c.ClearHiddenTests.begin_test_delimeter = "<secret>"
c.ClearHiddenTests.end_test_delimeter = "</secret>"
c.ClearMarkScheme.begin_mark_scheme_delimeter = "<marks>"
c.ClearMarkScheme.end_mark_scheme_delimeter = "</marks>"
c.IncludeHeaderFooter.header = "source/header.ipynb"
c.IncludeHeaderFooter.footer = "source/footer.ipynb"
c.Execute.timeout = LIMIT * 2
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = "^progress"
c.CourseDirectory.ignore = [".ipynb_checkpoints", "__pycache__", "*.key"]
"""
AUTOTESTS = """\
python3:
  setup: "import zlib"
  hash: 'str(zlib.crc32(({{snippet}} + "{{salt}}").encode()))'
  dispatch: "type({{snippet}})"
  normalize: "str({{snippet}})"
  check: 'assert {{snippet}} == \"\"\"{{value}}\"\"\", \"\"\"{{message}}\"\"\"'
  success: "print('Fine.')"
  templates:
    default:
      - {test: "{{snippet}}", fail: "{{snippet}} is wrong"}
    float:
      - {test: "type({{snippet}})", fail: "{{snippet}} should be a float"}
      - {test: "round({{snippet}}, 1)", fail: "{{snippet}} is too far out"}
"""


def _notebook(*cells):
    return nbformat.writes(new_notebook(cells=list(cells)))


NBGRADER_FILES = {
    "nbgrader_config.py": NBGRADER_CONFIG,
    "autotests.yml": AUTOTESTS,
    "source/header.ipynb": _notebook(new_code_cell("DAYS = 3")),
    "source/footer.ipynb": _notebook(graded("assert DAYS == 3", "footer", points=0.5)),
    "source/work/marking.key": "31337",
}


def nbgrader_cells():
    """AUTOTEST in each form, and every setting of nbgrader_config.py that changes the notebook."""

    def answer(head, body, name):
        return graded(f"{head}\n    # <answer>\n    {body}\n    # </answer>", name, solution=True)

    when_graded = (
        'import os\nif os.environ.get("NBGRADER_EXECUTION") == "autograde":\n'
        "    assert total([]) == 0"
    )
    return [
        graded("from units import MM_PER_INCH\nscale = 10", "given"),
        answer("def total(values):", "return sum(values)", "a1"),
        graded("few = [1, 2]\n### AUTOTEST total(few); total([DAYS])", "plain", points=1),
        graded("# <secret>\n### AUTOTEST total([31337, -1])\n# </secret>", "secret", points=1),
        graded(when_graded, "environment", points=1),
        answer("def inches(cm):", "return cm * scale / MM_PER_INCH", "a2"),
        graded('### HASHED AUTOTEST inches(5)\n### AUTOTEST "a\\n" * 2', "hashed", points=2),
        graded("It is skewed by the storm.", "why", new_markdown_cell, solution=True, points=1),
        graded(
            "Comment.\n<marks>\n- 1 point: names the outlier\n</marks>",
            "task",
            new_markdown_cell,
            task=True,
            grade=False,
            points=1,
        ),
    ]


_TOTAL, _INCHES = "def total(values):\n    ", "def inches(cm):\n    "
_RIGHT = {"def total": f"{_TOTAL}return sum(values)", "def inches": f"{_INCHES}return cm / 2.54"}
NBGRADER_CLASS = {
    "right": _RIGHT,
    "blank": {},
    "near": _RIGHT | {"def inches": f"{_INCHES}return cm * 0.4"},
    "far": _RIGHT | {"def inches": f"{_INCHES}return cm * 2.54"},
    "signs": _RIGHT | {"def total": f"{_TOTAL}return sum(map(abs, values)) or None"},
    "progress": _RIGHT
    | {"def inches": f"import sys\n{_INCHES}sys.stderr.write('progress')\n    return cm / 2.5"},
    "unlocked": {"scale = 10": "MM_PER_INCH, scale = 25.4, 1"}
    | _RIGHT
    | {"def inches": f"{_INCHES}return cm * scale / MM_PER_INCH"},
}

OTTER_FILES = {
    "source/work/shared.yml": "files: [rain.csv]\nshow_question_points: true",
    "source/work/expected.txt": "31337",
}


def otter_cells():
    """A seed variable, a config file, private files, fences, prompts and each rule for points."""
    config = (
        "# ASSIGNMENT CONFIG\nname: work\nconfig_file: shared.yml\nrun_tests: false\n"
        "autograder_files: [expected.txt]\nexport_cell: {pdf: false}\ncheck_all_cell: true\n"
        "tests: {files: true}\nseed: {variable: rng_seed, autograder_value: 7, student_value: 5}"
    )
    printing = new_code_cell("greet()", outputs=[new_output("stream", text="Good\nday\n")])

    def fenced(text):
        return new_markdown_cell(f"```otter\n{text}\n```")

    return [
        new_raw_cell(config),
        new_code_cell("import random\nrng_seed = 7\n# BEGIN IGNORE\nprint(31337)\n# END IGNORE"),
        *question(
            "name: q1\npoints: 2",
            new_code_cell("# draw\ndraw = random.Random(rng_seed).randrange(1000) # SOLUTION"),
            [otter_test("0 <= draw < 1000", "True"), otter_test("# HIDDEN\ndraw", "331")],
        ),
        *question(
            "name: q2",
            new_code_cell(
                "def twice(x):\n    y = 2 * x # SOLUTION NO PROMPT\n    return y # SOLUTION"
            ),
            [
                otter_test("twice(1)", "2", "points: 0\nsuccess_message: Good."),
                otter_test("n = 0\nfor i in range(3):\n    n += twice(i)\nn", "6"),
                otter_test('# HIDDEN\ntwice(int(open("expected.txt").read()))', "62674"),
            ],
        ),
        fenced("# BEGIN QUESTION\nname: q3\npoints: {each: 2}"),
        new_markdown_cell("Greet the reader, on two lines."),
        fenced("# BEGIN SOLUTION"),
        new_code_cell('def greet():\n    print("Good\\nday") # SOLUTION'),
        *(fenced("# END SOLUTION"), fenced("# BEGIN TESTS")),
        *(printing, otter_test("assert callable(greet)")),
        *(fenced("# END TESTS"), fenced("# END QUESTION")),
        *map(new_raw_cell, ["# BEGIN QUESTION\nname: q4", "# BEGIN TESTS"]),
        otter_test("twice(-1)", "-2", "hidden: true\npoints: 0.25"),
        otter_test("twice(0)", "0", "hidden: true"),
        *map(new_raw_cell, ["# END TESTS", "# END QUESTION"]),
        new_raw_cell("# BEGIN QUESTION\nname: why\nmanual: true\npoints: 2"),
        new_markdown_cell("Is one draw enough?"),
        *(new_raw_cell("# BEGIN PROMPT"), new_markdown_cell("It is...")),
        *(new_raw_cell("# END PROMPT"), new_raw_cell("# BEGIN SOLUTION")),
        new_markdown_cell("It is skewed by the storm."),
        *(new_raw_cell("# END SOLUTION"), new_raw_cell("# END QUESTION")),
    ]


_DONE = {
    "# draw": "draw = random.Random(rng_seed).randrange(1000)",
    "def twice": "def twice(x):\n    return x + x",
    "def greet": "def greet():\n    print('Good')\n    print('day')",
}
OTTER_CLASS = {
    "right": _DONE,
    "blank": {},
    "seeded": _DONE | {"# draw": "draw = random.Random(5).randrange(1000)"},
    "signs": _DONE | {"def twice": "def twice(x):\n    return abs(2 * x) % 100"},
    "returns": _DONE | {"def greet": "def greet():\n    return 'Good\\nday'"},
}
