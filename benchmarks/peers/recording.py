"""Turn an assignment's checks into data: each call that they make, and its right result."""

import pickle
from functools import cache

from course_utils.checking.wire import decode
from grader.course import Assignment
from grader.scoring.suite import CheckSuite


@cache
def record(assignment: Assignment) -> dict[str, bytes]:
    """For each exercise, what `inside/replay.py` reads."""
    suite, recordings = CheckSuite(assignment, seed="benchmark"), {}
    for name, exercise in assignment.exercises.items():
        example_set = suite.example_set(name, public=False, with_mistakes=False)
        calls = [(decode(each.arguments), decode(each.expected)) for each in example_set.examples]
        if exercise.is_variable:
            calls = [(None, getattr(suite.solution.check_context(name, suite.seed).solution, name))]
        recordings[name] = pickle.dumps((example_set.rule, calls))
    return recordings
