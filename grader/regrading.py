"""Decide what a notebook is to be graded with, and show a regrade once it is whole.

A class is graded again when its checks change, and when it would otherwise end up scored under
two sets of software versions. A mere upgrade, with nothing new to grade, changes nothing.
"""

from msgspec import Struct

from grader import software
from grader.course import Assignment
from grader.errors import Refusal
from grader.gradebook import (
    Gradebook,
    class_grades,
    editions,
    format1,
    gradings,
    history,
    notebooks,
    rubrics,
)
from grader.gradebook.gradings import Grading
from grader.inspection import renamed_questions

CHECKS, VERSIONS = "its checks changed", "the grader or its libraries changed"


class Plan(Struct, frozen=True):
    """Which edition one notebook is to be graded with, and whether that takes a regrade.

    shown: the grading that readers see now.
    edition, assignment: the edition to grade with, by id and in full.
    cause: why the whole class is to be run again, or None if the stored scores hold.
    found_modules: modules that answers lacked and that have been installed.
    """

    shown: Grading
    edition: str
    assignment: Assignment
    cause: str | None
    found_modules: list[str]

    @property
    def needs_new_grading(self) -> bool:
        """Whether anything differs from what is shown, if only a question's wording."""
        wanted = self.edition, notebooks.outline_of(self.assignment)
        return self.cause is not None or wanted != (self.shown.edition, self.shown.outline)


class Change(Struct, frozen=True):
    """A score that a regrade changed."""

    student: str
    before: float
    after: float


def plan(book: Gradebook, name: str, versions: dict[str, str], take_edits: bool) -> Plan | None:
    """Decide how to grade a notebook. None if the gradebook lacks the edition behind its scores.

    take_edits: whether to take up what the teacher has changed in their own course.
    """
    own = notebooks.own_edition(book, name)
    if own:
        format1.recover_edition(book, own)
    shown, begun = gradings.published(book, name), gradings.unfinished(book, name)
    has_results = gradings.has_results(book, shown)
    if own and (take_edits or not has_results):
        edition: str | None = editions.store(book, own)
    else:
        edition = gradings.adopted(book, name) or (begun or shown).edition
    if edition is None and not has_results and book.source and name in book.source.assignments:
        edition = editions.store(book, book.source.assignments[name])
    if edition is None:
        return None

    assignment = editions.load(book, edition)
    doubts = [
        exercise.doubt
        for result in gradings.doubtful_results(book, shown)
        for exercise in result.exercises.values()
        if exercise.doubt and exercise.doubt.is_about_machine
    ]
    lacked = {doubt.module for doubt in doubts if doubt.module} - set(shown.found_modules)
    found = sorted(filter(software.is_installed, lacked))
    # Other libraries may be the teacher's answer to a flag. Another grader alone is not.
    old = software.libraries(shown.software or versions)
    may_repair = bool(found) or (bool(doubts) and old != software.libraries(versions))
    would_mix = has_results and shown.software != versions and gradings.ungraded(book, shown)

    cause = None
    if shown.edition is None or editions.load(book, shown.edition).version != assignment.version:
        cause = CHECKS
    elif may_repair or would_mix:
        cause = VERSIONS
    return Plan(shown, edition, assignment, cause, [*shown.found_modules, *found])


def publish(book: Gradebook, plan: Plan, grading: Grading) -> list[Change] | None:
    """Show a regrade, and list whose score it changed. Returns None if it is not whole yet."""
    name = grading.notebook
    with book.transaction():
        before = _scores(book, name)
        if before and gradings.ungraded(book, grading):
            return None
        old = plan.shown.edition and editions.load(book, plan.shown.edition)
        gradings.carry_moves(book, plan.shown, grading)
        if plan.cause == VERSIONS:
            _note_moves(book, plan.shown, grading)
        gradings.publish(book, grading, renamed_questions(old, plan.assignment) if old else {})
        rubrics.follow_master(book, plan.assignment)

        changes = []
        for person, (student, identity, score) in _scores(book, name).items():
            if person in before and (old_score := before[person][2]) != score:
                changes.append(Change(student, old_score, score))
                history.log(book, identity, name, "", f"Regraded from {old_score:g} to {score:g}.")
    return changes


def adopt(book: Gradebook, names: list[str]) -> list[str]:
    """Have `grade` use these notebooks as the course now has them. Returns those that differ."""
    assert book.source
    differing = []
    for name in names:
        assignment = book.source.assignments[name]
        format1.recover_edition(book, assignment)
        edition, shown = editions.store(book, assignment), gradings.published(book, name)
        gradings.abandon(book, name)
        gradings.adopt(book, name, None if edition == shown.edition else edition)
        if not shown.edition or editions.load(book, shown.edition).version != assignment.version:
            differing.append(name)
    return differing


def is_out_of_date(book: Gradebook, name: str) -> bool:
    """Whether `grade` would change a notebook's scores or points, because its course has."""
    shown = notebooks.get(book, name)
    if shown.grading is None:
        return False
    if gradings.adopted(book, name) or gradings.unfinished(book, name):
        return True
    own = notebooks.own_edition(book, name)
    if own is None:
        return False
    graded_with = notebooks.edition_of(book, shown)
    return (
        graded_with is None
        or graded_with.version != own.version
        or notebooks.outline_of(own).written != shown.outline.written
    )


def no_edition(name: str) -> Refusal:
    """The refusal to grade new work for a notebook whose edition the gradebook does not hold."""
    return Refusal(
        f"{name} was graded by version 0.1.0, with an edition of the course that is no longer "
        "here. Its scores stand, and new files are kept but not graded. To grade them, see "
        '"Upgrading a term" in the changelog.'
    )


def _scores(book: Gradebook, name: str) -> dict[int, tuple[str, int, float]]:
    """For each person with a score: their id, the identity of their work, and the score."""
    return {
        grade.student.person: (grade.student.id, grade.attempt.identity, grade.result.score)
        for grade in class_grades(book, name)
        if grade.attempt and grade.result
    }


def _note_moves(book: Gradebook, old: Grading, new: Grading) -> None:
    """Flag what other versions changed, but for a rise that other libraries alone explain."""
    grader = (old.software or {}).get(software.GRADER)
    same_grader = grader == (new.software or {}).get(software.GRADER)
    after = gradings.results(book, new)
    for work, result in gradings.results(book, old).items():
        in_doubt = any(e.doubt and e.doubt.is_about_machine for e in result.exercises.values())
        score = after[work].score if work in after else result.score
        if score < result.score or (score > result.score and not (same_grader or in_doubt)):
            gradings.note_move(book, new, work, result.score)
