"""Which of a student's attempts counts."""

from grader.gradebook.records import Attempt


def contenders(attempts: list[Attempt], notebook: str) -> list[Attempt]:
    """The distinct files that could count. With several, the best does and staff are told."""
    left = [attempt for attempt in attempts if attempt.notebook == notebook]
    if len(left) < 2:  # as for most of a class
        return left
    # A blank, or a file handed in as another notebook, never displaces real work.
    left = [attempt for attempt in left if not attempt.blank] or left
    left = [attempt for attempt in left if attempt.meant_for in (None, notebook)] or left

    # The same bytes sent again are the same work, and no later for it.
    first: dict[str, Attempt] = {}
    for attempt in sorted(left, key=_arrival):
        first.setdefault(attempt.sha256, attempt)
    latest = max((_arrival(attempt)[0] for attempt in left if attempt.time), default=None)
    in_play = {a.sha256 for a in left if _arrival(a)[0] == latest}
    return [attempt for attempt in first.values() if attempt.sha256 in in_play or not attempt.time]


def best(contenders: list[Attempt]) -> Attempt:
    """While any is ungraded, nobody knows which is best. Of equals, the last to arrive."""
    return max(contenders, key=lambda a: (a.result.score if a.result else float("inf"), a.id))


def _arrival(attempt: Attempt) -> tuple[float, bool]:
    return (attempt.time.timestamp() if attempt.time else float("inf"), attempt.marked_late)
