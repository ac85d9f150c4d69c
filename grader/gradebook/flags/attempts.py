"""Flags on which attempt counts, and on how late it was."""

from collections.abc import Iterator

from grader import lms
from grader.gradebook import choice
from grader.gradebook.identities import lms_name
from grader.gradebook.policy import LatePolicy
from grader.gradebook.records import ATTEMPT, DAYS_LATE, TOTAL, Attempt, Flag, Grade, Notebook


def raised(late: LatePolicy, grade: Grade) -> Iterator[Flag]:
    """Yield the flags on a grade's stray, unconfirmed, rival, later, late and draft attempts."""
    attempt, notebook = grade.attempt, grade.notebook
    assert notebook
    staff_chose = ATTEMPT in grade.overrides
    if not staff_chose:
        yield from _strays(grade, notebook)
        if grade.attempts and (last := grade.attempts[-1]).held == "asked":
            detail = f"The student sent attempt {last.id}, and never said whether it should count."
            yield Flag("unconfirmed", detail, last.work)
    if attempt is None or attempt.notebook is None:
        return
    if len(grade.attempts) > 1 and not staff_chose:
        yield from _rivals(late, grade, notebook, attempt)
        yield from _later_files(grade, attempt)
    if grade.late and not grade.days_late and late.costs:
        detail = "The LMS calls it late, but not how late, so no penalty has been applied."
        yield Flag("late", detail, attempt.sha256)
    elif late.costs and _lacks_its_time(grade, notebook, attempt):
        detail = (
            "No worksheet gives this file's time, so no penalty has been applied. "
            "Download the worksheet again, and give it to `grader grade --roster`."
        )
        yield Flag("late", detail, attempt.sha256)
    if attempt.draft:
        yield Flag("draft", "The LMS has it as a draft that was never submitted.", attempt.sha256)


def _lacks_its_time(grade: Grade, notebook: Notebook, attempt: Attempt) -> bool:
    """Whether it came from Moodle after the worksheet that times the rest of the class."""
    if attempt.time or not (notebook.has_worksheet and grade.deadline):
        return False
    return lms.named(lms_name(attempt.source)).per_assignment and DAYS_LATE not in grade.overrides


def _strays(grade: Grade, notebook: Notebook) -> Iterator[Flag]:
    """Stray work matters only where it is all that there is, or would score more."""
    counting = grade.attempt
    if counting and counting.notebook and counting.meant_for not in (None, notebook.name):
        yield Flag("other_notebook", f"It was handed in as {counting.meant_for}.", counting.sha256)
        return
    scores = {
        each.id: each.result.score
        for each in grade.attempts
        if each.notebook == notebook.name and each.stray and each.result and not each.blank
    }
    to_beat = grade.result.score if scores and grade.result else -1
    for stray in reversed(grade.attempts):
        if scores.get(stray.id, -1) > to_beat:
            detail = (
                f"Attempt {stray.id} ({stray.file}) would score {scores[stray.id]:g}, but was "
                f"handed in as {stray.meant_for}. It counts only if you choose it."
            )
            yield Flag("other_notebook", detail, f"waiting {stray.sha256}")
            return


def _rivals(late: LatePolicy, grade: Grade, notebook: Notebook, attempt: Attempt) -> Iterator[Flag]:
    contenders = choice.contenders(grade.attempts, notebook)
    if len(contenders) > 1 and not _supersedes(attempt, contenders):
        detail = f"No time tells {len(contenders)} files apart, so the best counts: {attempt.file}."
        yield Flag("several_attempts", detail, " ".join(sorted(each.work for each in contenders)))
        return
    if attempt.result is None or TOTAL in grade.overrides:
        return
    candidates = choice.first_copies(choice.eligible(grade.attempts, notebook))
    worths = {
        each.id: _worth(late, grade, each) for each in candidates if each.work != attempt.work
    }
    best = max(worths, key=worths.__getitem__, default=None)
    if best is not None and worths[best] > _worth(late, grade, attempt):
        detail = f"It counts for less than attempt {best}, which it displaces."
        yield Flag("lower_attempt", detail, f"{attempt.work} {best}")


def _supersedes(attempt: Attempt, contenders: list[Attempt]) -> bool:
    """Whether it alone came in the newest download, from an LMS that gives only the latest."""
    return lms.named(lms_name(attempt.source)).latest_only and all(
        other.identity == attempt.identity and (other.download or 0) < (attempt.download or 0)
        for other in contenders
        if other.id != attempt.id
    )


def _worth(late: LatePolicy, grade: Grade, attempt: Attempt) -> float:
    """What the total would be with this attempt, if all of its answers were marked alike."""
    assert grade.notebook
    if attempt.result is None:
        return 0
    points = grade.notebook.score(attempt.result, grade.overrides)
    for name, written in grade.written.items():
        if attempt.inspection.answers.get(name) != "":
            known = written.score if not written.blank else None
            points += written.max_score if known is None else known
    counts = grade.attempt is not None and attempt.id == grade.attempt.id
    days = grade.days_late if counts else late.days(attempt.time, grade.deadline)
    return round(points * (1 - late.percent(days) / 100), 6)


def _later_files(grade: Grade, attempt: Attempt) -> Iterator[Flag]:
    copies = [each for each in grade.attempts if each.work == attempt.work]
    later = [
        each
        for each in grade.attempts
        if (each.notebook != attempt.notebook or (each.blank and not attempt.blank))
        and not (each.held or (each.stray and each.notebook == attempt.notebook))
        and all(_follows(each, copy) for copy in copies)
    ]
    if later:
        fault = "has nothing answered" if later[-1].blank else "cannot be graded as this notebook"
        detail = f"A later file, {later[-1].file}, {fault}, so an earlier one counts."
        yield Flag("later_file", detail, later[-1].sha256)


def _follows(this: Attempt, that: Attempt) -> bool:
    if this.time and that.time and this.time != that.time:
        return this.time > that.time
    if this.download != that.download and (this.blank or this.notebook is None):
        return this.id > that.id
    return this.status == "unreadable" and this.id > that.id
