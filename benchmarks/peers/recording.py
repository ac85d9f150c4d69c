"""Turn an assignment's checks into data: each call that they make, and its right result."""

import pickle
from functools import cache

from course_utils.checking.wire import decode
from grader.course import Assignment
from grader.course.exercises import Exercise
from grader.scoring.suite import CheckSuite


def converted(assignment: Assignment) -> dict[str, Exercise]:
    """The exercises that the peers check. They run the steps too, but cannot check them.

    A step's right values depend on the student's own data and choices, so there is no recording.
    """
    return {name: each for name, each in assignment.exercises.items() if not each.is_step}


@cache
def record(assignment: Assignment) -> dict[str, bytes]:
    """For each converted exercise, what `inside/replay.py` reads."""
    suite, recordings = CheckSuite(assignment, seed="benchmark"), {}
    for name, exercise in converted(assignment).items():
        example_set = suite.example_set(name, public=False, with_mistakes=False)
        calls = [(decode(each.arguments), decode(each.expected)) for each in example_set.examples]
        if exercise.is_variable:
            calls = [(None, getattr(suite.solution.check_context(name, suite.seed).solution, name))]
        recordings[name] = pickle.dumps((example_set.rule, calls))
    return recordings
