"""Turn an assignment's checks into data: each call that they make, and its right result."""

import pickle
from functools import cache

from course_utils.checking.wire import decode
from grader.course import Assignment
from grader.scoring.bench import Bench


@cache
def record(assignment: Assignment) -> dict[str, bytes]:
    """For each exercise, what `inside/replay.py` reads."""
    bench, recordings = Bench(assignment, seed="benchmark"), {}
    for name, exercise in assignment.exercises.items():
        sheet = bench.sheet(name, public=False, with_mistakes=False)
        calls = [(decode(each.arguments), decode(each.expected)) for each in sheet.examples]
        if exercise.is_variable:
            calls = [(None, getattr(bench.solution.scene(name, bench.seed).solution, name))]
        recordings[name] = pickle.dumps((sheet.rule, calls))
    return recordings
