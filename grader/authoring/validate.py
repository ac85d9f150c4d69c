"""Prove that an assignment's checks pass right answers and fail wrong ones."""

from collections.abc import Iterator

from course_utils.checking.check import replay
from course_utils.checking.explain.mistakes import recognise
from course_utils.checking.review import review
from course_utils.checking.steps import try_checks
from course_utils.checking.symmetries import keeps, symmetries_of
from grader.authoring import made_up
from grader.authoring.public_checks import PublicExamples
from grader.course.catalogue import Entry
from grader.course.exercises import Exercise
from grader.execution.messages import Selection
from grader.execution.session import Session
from grader.records import Cell, ExerciseResult
from grader.scoring.check_runs import NONE, run_checks
from grader.scoring.remote import Caller
from grader.scoring.scorer import score_notebook
from grader.scoring.steps import StepScorer
from grader.scoring.suite import CheckSuite, define


def problems(suite: CheckSuite, examples: PublicExamples | None = None) -> Iterator[str]:
    """Each way in which the checks misjudge the solution, a blank or a catalogued answer."""
    assignment, examples = suite.assignment, examples or PublicExamples(suite)
    sound = [each for name, each in assignment.exercises.items() if name not in suite.unsound]
    if not suite.solution.failures:
        with Session(assignment, assignment.solution) as session:
            results = score_notebook(suite, session).exercises
        for exercise in sound:
            if problem := _solution_problem(examples, exercise, results[exercise.name]):
                yield f"{exercise.where}: the solution to `{exercise.name}` {problem}"
    yield from _run_all_problems(suite)
    for exercise in sound:
        yield from _symmetry_problems(suite, exercise)
        if not exercise.choice and _blank_earns_marks(suite, exercise):
            yield (
                f"{exercise.where}: a blank answer to `{exercise.name}` earns marks. "
                "Add a check that compares its result with the solution's."
            )
        if exercise.seconds and exercise.seconds >= assignment.limits.total_seconds:
            yield (
                f'{exercise.where}: `{exercise.name}` has "seconds": {exercise.seconds:g}, which '
                "the whole notebook may not use. Raise total_seconds under [limits] in course.toml."
            )
    for question in assignment.written.values():
        where = assignment.master[question.cells.start].where
        if question.name in assignment.exercises:
            yield (
                f"{where}: this question has the name of the exercise `{question.name}`. Give it "
                f"its own, with <!-- id: {question.name}_written --> under the heading."
            )
        for name in [name for name in question.about if name not in assignment.exercises]:
            yield f"{where}: this question is about `{name}`, which is no exercise. Rename it."
    for entry in suite.catalogue:
        if entry.exercise not in suite.unsound and (
            problem := _entry_problem(suite, examples, entry)
        ):
            yield f'{entry.where}: `{entry.exercise}` ("{entry.name}") {problem}'


def grade_answer(suite: CheckSuite, name: str, source: str) -> ExerciseResult:
    """Grade one answer. It is trusted: it runs in this process.

    A function stands alone. A step comes after the master's earlier cells.
    """
    assignment = suite.assignment
    if name not in assignment.steps:
        with Session(assignment, [Cell("code", source)]) as session:
            return score_notebook(suite, session).exercises[name]
    cells = made_up.cells(assignment, {name: source})[: assignment.steps[name].cell + 1]
    with Session(assignment, cells) as session, StepScorer(suite, Caller(session)) as steps:
        return steps.hidden_round()[name]


def _solution_problem(
    examples: PublicExamples, exercise: Exercise, result: ExerciseResult
) -> str | None:
    if result.status != "correct":
        return f"is {result.status}. {result.message}"
    example_set = examples.example_sets[exercise.name]
    if example_set.checks:
        with examples.workbook(exercise.name) as book:
            if not (report := try_checks(example_set, book)).is_fine:
                return f"is rejected by `check`: {report.message}"
    return None


def _symmetry_problems(suite: CheckSuite, exercise: Exercise) -> Iterator[str]:
    """A symmetry is told only of the ordinary public examples, so it must hold on those."""
    name = exercise.name
    for clause in symmetries_of(suite.solution.rule(name)):
        example_set = suite.example_set(name, public=True, with_mistakes=False)
        solution = getattr(suite.solution.as_student(name), name)
        for example in (each for each in example_set.examples if not each.minor):
            try:
                if keeps(solution, example_set, clause, example, example.right.result):
                    continue
                problem = "is broken by the solution"
            except Exception as error:  # an author's expression may raise anything
                problem = f"cannot be evaluated ({type(error).__name__}: {error})"
            yield (
                f'{exercise.where}: the promise "{clause}" of `{name}` {problem}, on the check '
                f'"{example.about}". Correct the promise in EXERCISES.'
            )
            break


def _run_all_problems(suite: CheckSuite) -> Iterator[str]:
    assignment = suite.assignment
    with Session(assignment, assignment.released) as session:
        failures = {failure.step.cell: failure for failure in reversed(session.ran.failures)}
    for number in sorted(failures.keys() - {each.step.cell for each in suite.solution.failures}):
        yield (
            f"{assignment.path.name}, cell {number}: with nothing answered this raises "
            f'{failures[number].error}. Put what needs an answer under `if ready("its_name"):`.'
        )


def _blank_earns_marks(suite: CheckSuite, exercise: Exercise) -> bool:
    """The grader never credits a stub, so this tries a disguised one."""
    name = exercise.name
    if exercise.is_step:
        example = suite.assignment.released[exercise.cell].source
        created = [each for each in exercise.variables if f"{each} = None" in example]
        empty = "\n".join(["nothing = 0", *(f"{each} = ..." for each in created)])
        return grade_answer(suite, name, empty).score > 0
    empty = f"{name} = ..." if exercise.is_variable else f"def {name}(*args, **kwargs): pass"
    with Session(suite.assignment, [Cell("code", empty)]) as session:
        return run_checks(suite, Caller(session), Selection(name)).credit != NONE


def _entry_problem(suite: CheckSuite, examples: PublicExamples, entry: Entry) -> str | None:
    result = grade_answer(suite, entry.exercise, entry.source)
    example_set = examples.example_sets[entry.exercise]
    if example_set.step:
        with examples.workbook(entry.exercise, entry.source) as book:
            report = try_checks(example_set, book)
        passed, by_check, shown = report.is_fine, report.mistake, repr(report)
        can_be_named = any(check.solution for check in example_set.checks)
    else:
        outcomes = replay(example_set, define(entry))
        checked, named = review(example_set, outcomes), recognise(example_set, outcomes)
        passed, shown = checked.passed, checked.example
        by_check = named.name if named else None
        can_be_named = bool(example_set.examples)
    if entry.kind == "right":
        if result.status != "correct":
            return f"should earn full marks, but is {result.status}. {result.message}"
        return None if passed else f"is rejected by `check`.\n{shown}"
    if result.status == "correct":
        return "earns full marks. Add a check on which it differs from the solution."
    wanted = entry.name if entry.kind == "mistake" else None
    if example_set.step and wanted and result.explained_by == "error":
        return f"does not run. {result.message}"
    if can_be_named and by_check != wanted:
        how = "passed" if passed else f"named {by_check}"
        return (
            f"is {how} by `check`. Add a public example that tells it from the solution "
            "and from the other entries, and on which it returns a value."
        )
    # A `wrong` entry that `check` fails may well be a known mistake in disguise.
    if result.mistake != wanted and (wanted or passed or example_set.step):
        return (
            f"is named {result.mistake} by the grader. "
            "Add a check whose `assert_same` tells it from the others."
        )
    return None
