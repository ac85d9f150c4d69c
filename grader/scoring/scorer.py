"""Grade one notebook, in three rounds whose order keeps the secrets.

Public examples come first, while the process has seen no hidden input that it could echo.
Follow-through comes last, so that no answer is graded once its solution is in the process.
"""

import zlib
from itertools import takewhile

from msgspec.structs import replace

from course_utils.checking.compare import choice
from course_utils.checking.review import Review, form_problem
from grader.course.exercises import Exercise
from grader.execution.messages import OUT_OF_TIME, Selection
from grader.execution.session import Session
from grader.records import ExerciseResult, ExerciseStatus, ExplainedBy, Result
from grader.scoring import wording
from grader.scoring.changed_choices import read_changes, steps_on_changed_choices
from grader.scoring.check_runs import FULL, CheckRun, best_run, status_of
from grader.scoring.diagnosis import diagnose, review_public, second_opinion
from grader.scoring.doubts import doubt_for
from grader.scoring.remote import Caller
from grader.scoring.shared_slips import with_shared_slips
from grader.scoring.steps import Results, StepScorer
from grader.scoring.suite import CheckSuite

MAX_VERSIONS = 3
MAX_PICTURE = 4 * 2**20  # bytes
Public = tuple[Review | None, str]  # the verdict on the public examples, if any, and the symptom


def score_notebook(suite: CheckSuite, session: Session) -> Result:
    """The automatic grade of the notebook that a session has run."""
    caller, exercises = Caller(session), suite.assignment.exercises
    functions = _Scorer(suite, caller)
    with StepScorer(suite, caller) as steps:
        results = functions.hidden_round() | steps.hidden_round()
        changes = read_changes(suite, caller, results)
        results |= functions.follow_through(results)
        results |= steps.follow_through(results)
    notes, student_id = wording.notes(session), steps.choices.student_id
    results |= steps_on_changed_choices(suite, session, results, changes)
    if better := _steps_in_released_order(suite, session, results):
        results, student_id = results | better[0], better[1] or student_id
        notes.append("Some steps worked only when the cells were run in another order.")
    results |= with_shared_slips(session, results)
    return Result(
        {name: _with_doubt(session, each, results[name]) for name, each in exercises.items()},
        notes,
        student_id,
        pictures(session),
    )


def _steps_in_released_order(
    suite: CheckSuite, session: Session, results: Results
) -> tuple[Results, str | None] | None:
    """The steps that do better once moved cells are put back, and the id in that run."""
    lost = [name for name in suite.assignment.steps if results[name].status != "correct"]
    cells = session.layout.in_released_order() if lost else None
    if lost and cells is None and session.ran.reordered:
        cells = session.cells * 2  # as the student did, who went back up once a name was defined
    if cells is None:
        return None
    with (
        Session(suite.assignment, cells, session.start, start_clean=session.start_clean) as again,
        StepScorer(suite, Caller(again)) as steps,
    ):
        fresh = steps.hidden_round()
        fresh |= steps.follow_through(results | fresh)
    better = {
        name: replace(fresh[name], public_message="")  # which would give other cell numbers
        for name in lost
        if fresh[name].score > results[name].score or fresh[name].status == "correct"
    }
    return (better, steps.choices.student_id) if better else None


def _with_doubt(session: Session, exercise: Exercise, result: ExerciseResult) -> ExerciseResult:
    has_lost = result.status not in ("correct", "follow_through")
    if not has_lost or (doubt := doubt_for(session, exercise)) is None:
        return result
    if doubt.detail.rstrip(".") in result.message:
        return replace(result, doubt=doubt)
    first, newline, example = result.message.partition("\n")
    return replace(result, doubt=doubt, message=f"{first} {doubt.detail}{newline}{example}".strip())


def _digest_of_check(check_run: CheckRun) -> str:
    name = check_run.failed.item.originalname if check_run.failed else ""
    return f"{zlib.crc32(name.encode()):08x}"


def pictures(session: Session) -> dict[int, list[bytes]]:
    """The figures that were drawn for a marker. They come from the student's process."""
    return {
        number: [p for p in drawn if p.startswith(b"\x89PNG") and len(p) <= MAX_PICTURE]
        for number, drawn in session.ran.figures.items()
        if number in session.draw
    }


class _Scorer:
    """Grades the functions, classes and concept questions. Making one runs the public examples."""

    def __init__(self, suite: CheckSuite, caller: Caller) -> None:
        self.suite, self.session, self.caller = suite, caller.session, caller
        self.exercises = {n: e for n, e in suite.assignment.exercises.items() if not e.is_step}
        self.bindings = self.session.ran.bindings
        answered = [each for each in self.exercises.values() if self._versions(each)]
        self._failing: set[str] = set()  # the exercises so far that fail their public examples
        self.public = {exercise.name: self._public_round(exercise) for exercise in answered}

    def hidden_round(self) -> Results:
        """The result of each exercise, as the student left it."""
        return {
            name: self._hidden(each, self.public[name])
            if name in self.public
            else self._missing(each)
            for name, each in self.exercises.items()
        }

    def follow_through(self, results: Results) -> Results:
        """Try each failed function again, with right versions of the earlier exercises."""
        results = dict(results)
        for name in self.public:
            if results[name].status != "correct" and not self.exercises[name].is_variable:
                results[name] = self._follow_through(self.exercises[name], results)
                if results[name].status in ("wrong", "error", "partial"):
                    results[name] = self._with_masters_helpers(self.exercises[name], results)
        return results

    def _versions(self, exercise: Exercise, right: tuple[str, ...] = ()) -> list[Selection]:
        binding = self.bindings.get(exercise.name)
        replacements = tuple((name, self.suite.solution.sources[name]) for name in right)
        return [
            Selection(exercise.name, version, tuple(exercise.ban), replacements)
            for version in range(min(binding.versions, MAX_VERSIONS) if binding else 0)
        ]

    def _public_round(self, exercise: Exercise) -> dict[Selection, Public]:
        """Try the versions on the public examples until one passes.

        Returns them in the order for the hidden checks: that one and the untried ones, which
        share its verdict, and then those that failed.
        """
        versions = self._versions(exercise)
        failed: dict[Selection, Public] = {}
        for index, version in enumerate(versions):
            verdict, symptom = self._public(exercise, version)
            if verdict is None or verdict.passed:
                return dict.fromkeys(versions[index:], (verdict, symptom)) | failed
            failed[version] = (verdict, symptom)
        self._failing.add(exercise.name)
        return failed

    def _public(self, exercise: Exercise, version: Selection) -> Public:
        example_set = self.suite.example_set(exercise.name, public=True, with_mistakes=False)
        if exercise.choices:
            value = self.caller.call(version, exercise.name, None).result
            problem = form_problem(example_set, value)
            return (Review(False, symptom=problem), problem) if problem else (None, "")
        if not example_set.examples:
            return None, ""
        # No edit of this answer can make up for a slip in one that it calls.
        is_tainted = self._failing.intersection(self.bindings[exercise.name].uses)
        may_search = version.version == 0 and not is_tainted
        verdict = review_public(self.suite, self.caller, version, may_search)
        return verdict, wording.public_advice(self.session, verdict)

    def _hidden(self, exercise: Exercise, verdicts: dict[Selection, Public]) -> ExerciseResult:
        check_run = best_run(self.suite, self.caller, list(verdicts))
        public, symptom = verdicts[check_run.selection]
        example = public.example if public else ""
        result = ExerciseResult(
            exercise.points * check_run.credit,
            exercise.points,
            status_of(check_run),
            public_passed=public.passed if public else None,
            public_message=f"{symptom}\n{example}".strip(),
            metrics=check_run.metrics,
            choice=self._option(exercise, check_run.selection),
        )
        if check_run.credit == FULL:
            return replace(result, message=exercise.explanation)
        if check_run.failed is None:  # a scored check gave a share
            return replace(result, message=wording.scored(check_run))
        if exercise.choices:
            value = self.caller.call(check_run.selection, exercise.name, None).result
            verdict = symptom or f'"{choice(value)}" is not the answer.'
            return replace(result, message=f"{verdict} {exercise.explanation}".strip())
        return self._explained(result, check_run, public or Review(passed=True))

    def _option(self, exercise: Exercise, version: Selection) -> str | None:
        """The option that was given for a concept question, spelled as in the question."""
        if not exercise.choices:
            return None
        given = choice(self.caller.call(version, exercise.name, None).result)
        return next((option for option in exercise.choices if choice(option) == given), None)

    def _explained(
        self, result: ExerciseResult, check_run: CheckRun, public: Review
    ) -> ExerciseResult:
        """A result that has lost marks, with the best explanation that there is."""
        selection, mistake = check_run.selection, None
        if check_run.outcome is None or check_run.outcome.error != OUT_OF_TIME:
            mistake = diagnose(self.suite, self.caller, selection)
        kind: ExplainedBy | None
        if mistake:
            advice, kind = mistake.message, "mistake"
        elif not public.passed:
            public = second_opinion(self.suite, self.caller, selection, public)
            advice, kind = wording.public_advice(self.session, public), public.explained_by
            mistake = public.mistake
        elif result.status == "delegated":
            advice, kind = "It calls a function or class that this exercise bans.", "property"
        else:
            advice = wording.failed_check(self.session, check_run)
            kind = wording.kind_of_hidden_failure(check_run, bool(result.public_passed))
        return replace(
            result,
            mistake=mistake.name if mistake else None,
            message=f"{advice}\n{public.example}".strip(),
            explained_by=kind,
            # Answers that pass every public example are told apart by the check that they fail.
            behaviour=public.behaviour or _digest_of_check(check_run),
        )

    def _missing(self, exercise: Exercise) -> ExerciseResult:
        status: ExerciseStatus = "unanswered"
        message = wording.not_found(self.session, exercise.name)
        if stop := self.session.stopped if not self.bindings else None:
            status = "timeout" if stop.error == OUT_OF_TIME else "error"
            message = f"It could not be checked: {stop.detail}."
        elif cause := wording.why_missing(self.session, exercise.name):
            status = "timeout" if cause.error == OUT_OF_TIME else "error"
            message = (
                f"`{exercise.name}` was never defined. {wording.describe(self.session, cause)}"
            )
        full = f"{message} {exercise.explanation}".strip()
        return ExerciseResult(0, exercise.points, status, None, full, False, message)

    def _follow_through(self, exercise: Exercise, results: Results) -> ExerciseResult:
        """Only the credit leaves this run, since solutions are in the process."""
        slips = [name for name in self._earlier(exercise) if results[name].status != "correct"]
        if not slips:
            return results[exercise.name]
        credit = best_run(self.suite, self.caller, self._versions(exercise, tuple(slips))).credit
        used = [name for name in slips if name in self.bindings[exercise.name].uses]
        is_tainted = any(results[name].score == 0 for name in used)
        causes = wording.to_mend(results, used, slips)
        return wording.followed_through(results[exercise.name], credit, causes, is_tainted)

    def _with_masters_helpers(self, exercise: Exercise, results: Results) -> ExerciseResult:
        """Try a function with the solution's versions even of the right ones that it calls.

        A frame or a list earns the marks for an array, but code that expects the array may fail.
        """
        result, earlier = results[exercise.name], self._earlier(exercise)
        used = self.bindings[exercise.name].uses
        right = [name for name in earlier if name in used and results[name].status == "correct"]
        if not right:
            return result
        replaced = tuple(n for n in earlier if n in right or results[n].status != "correct")
        credit = best_run(self.suite, self.caller, self._versions(exercise, replaced)).credit
        return wording.with_masters_helpers(result, credit, right)

    def _earlier(self, exercise: Exercise) -> list[str]:
        """The exercises above this one whose solutions can stand in for the student's answers."""
        earlier = takewhile(exercise.name.__ne__, self.suite.assignment.exercises)
        return [name for name in earlier if name in self.suite.solution.sources]
