import linecache

import numpy as np
import pytest

from course_utils.checking.compare import Rule
from course_utils.checking.examples import Example, ExampleSet, Mistake
from course_utils.checking.observe import observe
from course_utils.checking.repair.search import search
from course_utils.checking.review import cell_source, review
from course_utils.checking.wire import encode


def define(source, namespace=None):
    """The function `f` of a cell, run as Jupyter runs one. One line is the body of `f(X, w)`."""
    if "def f(" not in source:
        source = f"def f(X, w):\n    return {source}"
    namespace = {"np": np, "__name__": "__main__"} | (namespace or {})
    file = f"cell {hash(source)}"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec"), namespace)
    return namespace["f"]


@pytest.fixture
def explain():
    """Review an answer to `f(X, w)`, on examples of three sizes and any further edge."""

    def run(answer, solution, mistakes=(), edge=None, searches=True, **rule):
        rng = np.random.default_rng(0)
        calls = [
            (f"with {p} columns", False, (rng.uniform(0.5, 3, (n, p)), rng.uniform(0.5, 2, p)))
            for n, p in ((4, 2), (5, 3), (7, 4))
        ]
        calls += [("at an edge", True, edge)] if edge else []
        trees = [encode((args, {})) for _, _, args in calls]

        def outcomes_of(function):
            return [observe(function, tree) for tree in trees]

        examples = [
            Example(about, minor, tree, outcome.value)
            for (about, minor, _), tree, outcome in zip(calls, trees, outcomes_of(define(solution)))
        ]
        known = [Mistake(name, f"<{name}>", outcomes_of(define(code))) for name, code in mistakes]
        example_set = ExampleSet("f", ["X", "w"], Rule(**rule), [], examples, known)
        function = define(answer) if isinstance(answer, str) else answer
        outcomes = outcomes_of(function)
        if not searches:
            return review(example_set, outcomes)
        return review(
            example_set, outcomes, lambda: search(function, example_set, outcomes, cell_source)
        )

    run.define = define
    return run
