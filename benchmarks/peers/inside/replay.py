"""What each converted test calls, in the student's kernel."""

import pickle
from pathlib import Path
from typing import Any

from course_utils.checking.compare import Agreement, compare
from course_utils.checking.wire import encode


def replay(name: str, answer: Any) -> None:
    """Repeat our checks' calls of one exercise, and fail at the first wrong result."""
    rule, calls = pickle.loads(Path(f"{name}.pickle").read_bytes())
    for arguments, expected in calls:
        if arguments is None:
            assert compare(answer, expected, rule) == Agreement.SAME
            continue
        args, kwargs = arguments
        before = encode(arguments)
        assert compare(answer(*args, **kwargs), expected, rule) == Agreement.SAME
        assert encode(arguments) == before, "the arguments were changed"
