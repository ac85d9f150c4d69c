"""The name analyser, against what Python's own compiler makes of the same statements."""

import ast
import dis
from types import CodeType

import pytest

from course_utils.checking.flow import flow_of
from grader.course import Course
from tests.conftest import ROOT

UNUSUAL = [
    "class A(Base, metaclass=Meta):\n    X = 1\n    def f(self): return X",
    "if flag:\n    def f(): return a\nelse:\n    def f(): return b",
    "def count():\n    global n\n    if fresh: n = 0\n    return n",
    "rows = [last := x for x in xs if x > low]",
    "rate: Fraction = errors / n",
    "for X in sets: f = lambda: X",
    "with open(path) as file, lock: text = file.read()",
    "total = " + " + ".join(["term"] * 600),
]


def flow(source):
    return flow_of(ast.parse(source).body[0])


def compiled_names(code):
    """The globals that the bytecode loads before storing them, and those that it stores."""
    loaded, stored = set(), set()
    for instruction in dis.get_instructions(code):
        name = instruction.argval
        if instruction.opname in ("STORE_NAME", "STORE_GLOBAL"):
            stored.add(name)
        elif instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL") and name not in stored:
            loaded.add(name)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            loaded |= compiled_names(inner)[0] - stored
    return {name for name in loaded if not name.startswith("__")}, stored - {"__doc__"}


def assert_covers_the_bytecode(node):
    loaded, stored = compiled_names(compile(ast.Module([node], []), "<cell>", "exec"))
    found = flow_of(node)
    caught = {part.name for part in ast.walk(node) if isinstance(part, ast.ExceptHandler)}
    assert loaded <= found.reads | found.reads_later, ast.unparse(node)
    assert stored - caught <= found.binds.keys(), ast.unparse(node)


@pytest.mark.parametrize("source", UNUSUAL, ids=range(len(UNUSUAL)))
def test_no_name_is_missed_in_unusual_code(source):
    assert_covers_the_bytecode(ast.parse(source).body[0])


def test_no_name_is_missed_in_a_notebook_of_the_course():
    for cell in Course(ROOT).assignment("06").master:
        for node in cell.statements if cell.kind == "code" else []:
            assert_covers_the_bytecode(node)


def test_parameters_and_loop_variables_of_comprehensions_are_no_globals():
    found = flow("def f(X): return [x * k for x in X]")
    assert (found.reads, found.reads_later, list(found.binds)) == (set(), {"k"}, ["f"])


def test_a_function_that_assigns_a_global_changes_it_when_called():
    assert flow("def f():\n    global n\n    n = m = 1").deferred["f"].changes == {"n"}


def test_a_magic_reads_every_word_of_its_code():
    source = r"get_ipython().run_cell_magic('timeit', '', 'f(x)\ng(y)')"
    assert flow(source).reads >= {"f", "x", "g", "y"}
