"""What a person should look at before a grade leaves the gradebook."""

from collections.abc import Iterator

from grader.gradebook.book import Gradebook
from grader.gradebook.records import ATTEMPT, TOTAL, Attempt, Flag, Grade, Notebook

NAMED = 5  # of the students who share a file


def raised(book: Gradebook, grade: Grade, contenders: list[Attempt]) -> list[Flag]:
    """Every flag on this grade, with its decision if it has one."""
    assert grade.notebook
    found = list(_on_the_total(grade))
    if attempt := grade.attempt:
        found += _on_the_file(book, grade, grade.notebook, attempt)
        found += _on_the_choice(book, grade, attempt, contenders)
        found += _on_staff_work(grade, attempt)
    query = """SELECT reason FROM decisions
               WHERE student = ? AND notebook = ? AND kind = ? AND evidence = ?"""
    who = grade.student.id, grade.notebook.name
    return [Flag(*flag, book.value(query, *who, flag[0], flag[2])) for flag in found]


Found = Iterator[tuple[str, str, str]]  # kind, detail, evidence


def _on_the_total(grade: Grade) -> Found:
    total, most = grade.overrides.get(TOTAL), grade.max_total
    if total and total.value and total.max_total != most:
        detail = f"The total was set out of {total.max_total:g}, and now counts out of {most:g}."
        yield "new_maximum", detail, f"{total.value}/{most}"


def _on_the_file(book: Gradebook, grade: Grade, notebook: Notebook, attempt: Attempt) -> Found:
    if not attempt.notebook:
        return
    if attempt.shared and not attempt.blank:
        query = "SELECT DISTINCT student FROM attempts WHERE sha256 = ? AND student != ? LIMIT ?"
        twins = [row[0] for row in book.rows(query, attempt.sha256, attempt.student, NAMED + 1)]
        names = ", ".join(twins[:NAMED]) + (" and others" if len(twins) > NAMED else "")
        yield "identical", f"The same file, byte for byte, came from {names}.", attempt.sha256
    settled = grade.overrides | notebook.dropped
    exercises = attempt.result.exercises if attempt.result else {}
    if delegated := [
        name
        for name, each in exercises.items()
        if each.status == "delegated" and name not in settled
    ]:
        names = ", ".join(delegated)
        yield "delegated", f"A banned function does the work of {names}.", attempt.sha256 + names
    if stranded := [
        name
        for name, each in exercises.items()
        if each.status == "error" and "ModuleNotFoundError" in each.message and name not in settled
    ]:
        # The answer may well be right on the student's own machine.
        names = ", ".join(stranded)
        detail = f"A library that is not installed here stops {names}."
        yield "missing_library", detail, attempt.sha256 + names
    if attempt.meant_for not in (None, attempt.notebook):
        yield "other_notebook", f"It was handed in as {attempt.meant_for}.", attempt.sha256


def _on_the_choice(
    book: Gradebook, grade: Grade, attempt: Attempt, contenders: list[Attempt]
) -> Found:
    chosen = ATTEMPT in grade.overrides
    if len(contenders) > 1 and not chosen:
        detail = f"No time tells {len(contenders)} files apart, so the best counts: {attempt.file}."
        yield "several_attempts", detail, " ".join(sorted(each.sha256 for each in contenders))
    unusable = [a for a in grade.attempts if a.blank or a.notebook != attempt.notebook]
    if attempt.notebook and not chosen:
        same = [each for each in grade.attempts if each.sha256 == attempt.sha256]
        if later := [a for a in unusable if all(_follows(a, each) for each in same)]:
            detail = f"A later file, {later[-1].file}, cannot be graded, so an earlier one counts."
            yield "later_file", detail, later[-1].sha256
    if attempt.notebook and grade.late and not grade.days_late and book.policy.late.costs:
        detail = "The LMS calls it late, but not how late, so no penalty has been applied."
        yield "late", detail, attempt.sha256


def _on_staff_work(grade: Grade, attempt: Attempt) -> Found:
    if changed := [answer.title for answer in grade.written.values() if answer.changed]:
        detail = f"Changed since it was marked: {'; '.join(changed)}."
        yield "answer_changed", detail, attempt.sha256
    for part, override in grade.overrides.items():
        now = grade.attempts[-1] if part == ATTEMPT else attempt
        if override.sha256 != now.sha256:
            yield "old_override", f"{now.file} came after an override was set.", now.sha256
            return


def _follows(this: Attempt, that: Attempt) -> bool:
    if this.time and that.time and this.time != that.time:
        return this.time > that.time
    return this.status == "unreadable" and this.id > that.id
