"""Decide which of a student's attempts counts for their grade."""

from grader.gradebook.records import ATTEMPT, Attempt, Notebook, Override


def counting(
    attempts: list[Attempt], notebook: Notebook, overrides: dict[str, Override]
) -> Attempt | None:
    """The attempt that counts, or None if there is none.

    That is the one that staff chose, or else the highest-scoring of the `contenders`, or else the
    last file that could not be read.
    """
    for attempt in attempts:
        if ATTEMPT in overrides and attempt.id == overrides[ATTEMPT].value:
            return attempt
    finalists = contenders(attempts, notebook)
    broken = [attempt for attempt in attempts if attempt.notebook is None]
    damaged = [attempt for attempt in broken if ".ipynb" in attempt.file.lower()]
    # A blank beside a damaged notebook: the work is in the damaged one, so this is no zero.
    if finalists and not (finalists[0].blank and damaged):
        return max(finalists, key=_merit)
    return (damaged or broken)[-1] if broken else None


def eligible(attempts: list[Attempt], notebook: Notebook) -> list[Attempt]:
    """The attempts that could count without a decision by staff.

    A blank never displaces work. Stray work never changes a grade; while its notebook is not set
    there is no grade to change, so it is shown.
    """
    own = [attempt for attempt in attempts if attempt.notebook == notebook.name]
    own = [attempt for attempt in own if not attempt.held]
    own = [attempt for attempt in own if not attempt.stray] or ([] if notebook.is_set else own)
    return [attempt for attempt in own if not attempt.blank] or own


def first_copies(attempts: list[Attempt]) -> list[Attempt]:
    """These attempts without repeats. A file that was sent twice keeps its earlier time."""
    first: dict[str, Attempt] = {}
    for attempt in sorted(attempts, key=_arrival):
        first.setdefault(attempt.work, attempt)
    return list(first.values())


def contenders(attempts: list[Attempt], notebook: Notebook) -> list[Attempt]:
    """The eligible attempts that may be the student's last: the latest, and any with no time."""
    candidates = eligible(attempts, notebook)
    if len(candidates) < 2:  # as for most of a class
        return candidates
    latest = max((attempt.time.timestamp() for attempt in candidates if attempt.time), default=None)
    last_sent = {attempt.work for attempt in candidates if _arrival(attempt)[0] == latest}
    return [each for each in first_copies(candidates) if each.work in last_sent or not each.time]


def _merit(attempt: Attempt) -> tuple[float, int]:
    """While any is ungraded, nobody knows which is best. Of equals, the last to arrive."""
    return (attempt.result.score if attempt.result else float("inf"), attempt.id)


def _arrival(attempt: Attempt) -> tuple[float, bool]:
    return (attempt.time.timestamp() if attempt.time else float("inf"), attempt.marked_late)
