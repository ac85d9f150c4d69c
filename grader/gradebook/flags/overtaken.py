"""Flags on marks and overrides that were made before the work or its maximum changed."""

from collections.abc import Iterator

from grader.gradebook.records import ATTEMPT, TOTAL, Flag, Grade, Override


def raised(grade: Grade) -> Iterator[Flag]:
    """Yield a grade's flags of the kinds `answer_changed`, `new_maximum` and `old_override`."""
    if grade.attempt and (changed := [a.title for a in grade.written.values() if a.changed]):
        detail = f"Changed since it was marked: {'; '.join(changed)}."
        yield Flag("answer_changed", detail, grade.attempt.sha256)
    if maxima := dict(_new_maxima(grade)):
        yield Flag("new_maximum", " ".join(maxima.values()), " ".join(maxima))
    if events := dict(_since_overrides(grade)):
        yield Flag("old_override", " ".join(events.values()), " ".join(events))


def work_seen(grade: Grade, part: str) -> str | None:
    """The id of the work that staff have seen if they override this part now."""
    sent = [each for each in grade.attempts if not each.held]
    attempt = sent[-1] if part == ATTEMPT and sent else grade.attempt
    return attempt.work if attempt else None


def _new_maxima(grade: Grade) -> Iterator[tuple[str, str]]:
    """The evidence and a sentence for each value that was given out of another maximum."""
    total, most = grade.overrides.get(TOTAL), grade.max_total
    if total and total.value and total.max_total != most:
        detail = f"The total was set out of {total.max_total:g}, and now counts out of {most:g}."
        yield f"{total.value}/{most}", detail
    for answer in grade.written.values():
        mark, most = answer.mark, answer.max_score
        if mark and mark.points and mark.out_of != most and not total:
            detail = f"{answer.title} was marked out of {mark.out_of:g}, and is now worth {most:g}."
            yield f"{mark.revision}/{most}", detail


def _since_overrides(grade: Grade) -> Iterator[tuple[str, str]]:
    """The evidence and a sentence for each thing that has changed under an override."""
    for part, override in grade.overrides.items():
        work, basis = work_seen(grade, part), grade.basis(part)
        if override.work != work:
            yield work or "none", "Other work has come since an override was set."
        elif override.basis != basis and _matters(grade, part, override):
            name = part.lstrip("@")
            detail = f"When {name} was set to {override.value:g}, {override.basis}; now {basis}."
            yield f"{part}={override.value:g} {basis}", detail


def _matters(grade: Grade, part: str, override: Override) -> bool:
    """A zero for the whole stands whatever the checks say, and so does a score that they reach."""
    if part == TOTAL:
        return override.value > 0
    if grade.notebook and part in grade.notebook.dropped:
        return False
    exercise = grade.result.exercises.get(part) if grade.result else None
    return exercise is None or exercise.score != override.value
