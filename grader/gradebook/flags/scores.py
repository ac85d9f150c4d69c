"""Flags on automatic scores that may not be what the work deserves."""

from collections.abc import Iterator

from grader.gradebook.records import Flag, Grade


def raised(grade: Grade) -> Iterator[Flag]:
    """`delegated`, `missing_library`, `machine`, `other_edition` and `regraded`."""
    attempt, result, notebook = grade.attempt, grade.result, grade.notebook
    if not (attempt and result and notebook):
        return
    # Staff have had their say on an exercise that they overrode or dropped.
    exercises = {
        name: result.exercises[name] for name in notebook.exercises if name not in grade.overrides
    }
    if names := ", ".join(name for name, each in exercises.items() if each.status == "delegated"):
        detail = f"A banned function does the work of {names}."
        yield Flag("delegated", detail, attempt.sha256 + names)

    for kind in ("missing_library", "machine"):
        doubts = {
            name: each.doubt.detail
            for name, each in exercises.items()
            if each.doubt and each.doubt.kind == kind and each.score < each.max_score
        }
        if names := ", ".join(doubts):
            causes = " ".join(dict.fromkeys(doubts.values()))
            detail = f"{names} may be right on the student's own machine. {causes}"
            yield Flag(kind, detail, attempt.sha256 + names)

    restated = attempt.inspection.other_edition
    if names := ", ".join(name for name in restated if name in exercises or name in grade.written):
        detail = f"It was made from another edition of the notebook, which differs in {names}."
        yield Flag("other_edition", detail, attempt.sha256 + names)

    if attempt.moved_from not in (None, result.score):
        detail = (
            f"The checks gave {attempt.moved_from:g}, and give {result.score:g} under the present "
            "versions of the grader and its libraries."
        )
        yield Flag("regraded", detail, f"{attempt.work} {result.score:g}")
