"""Flags on automatic scores that may not be what the work deserves."""

from collections.abc import Iterator

from grader.gradebook.records import Flag, Grade

# Of the doubts that no other machine would settle.
_VERDICTS = {
    "shared_slip": "may be right in itself",
    "sorted_rows": "may be right in itself",
    "overwritten_data": "may rest on the wrong data",
}


def raised(grade: Grade) -> Iterator[Flag]:
    """Yield the flags on a grade's automatic score.

    Their kinds are `delegated`, `missing_library`, `machine`, `shared_slip`, `sorted_rows`,
    `overwritten_data`, `other_edition` and `regraded`.
    """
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

    doubts: dict[str, dict[str, str]] = {}
    for name, each in exercises.items():
        if each.doubt and (each.score < each.max_score or each.doubt.kind == "overwritten_data"):
            doubts.setdefault(each.doubt.kind, {})[name] = each.doubt.detail
    for kind, details in doubts.items():
        names, causes = ", ".join(details), " ".join(dict.fromkeys(details.values()))
        verdict = _VERDICTS.get(kind, "may be right on the student's own machine")
        yield Flag(kind, f"{names} {verdict}. {causes}", attempt.sha256 + names)

    lost = [name for name, each in exercises.items() if each.score < each.max_score]
    fed_otherwise = [name for name in attempt.inspection.other_inputs if name in lost]
    restated = dict.fromkeys([*attempt.inspection.other_edition, *fed_otherwise])
    if names := ", ".join(name for name in restated if name in exercises or name in grade.written):
        detail = f"It was made from another edition of the notebook, which differs in {names}."
        yield Flag("other_edition", detail, attempt.sha256 + names)

    if attempt.moved_from is not None and attempt.moved_from != result.score:
        detail = (
            f"The checks gave {attempt.moved_from:g}, and give {result.score:g} under the present "
            "versions of the grader and its libraries."
        )
        yield Flag("regraded", detail, f"{attempt.work} {result.score:g}")
