"""Grade one notebook, in three rounds whose order keeps the secrets.

Public examples come first, while the process has seen no hidden input that it could echo.
Follow-through comes last, so that no answer is graded once its solution is in the process.
"""

from msgspec.structs import replace

from course_utils.checking.compare import choice
from course_utils.checking.review import Review, form_problem
from grader.course.exercises import Exercise
from grader.execution.messages import OUT_OF_TIME, Selection
from grader.execution.session import Session
from grader.records import ExerciseResult, ExerciseStatus, Result
from grader.scoring import wording
from grader.scoring.check_runs import (
    FULL,
    HALF,
    NONE,
    CheckRun,
    diagnose,
    review_public,
    run_checks,
)
from grader.scoring.remote import Caller
from grader.scoring.suite import CheckSuite

MAX_VERSIONS = 3
Public = tuple[Review | None, str]  # the verdict on the public examples, if any, and the symptom


def score_notebook(suite: CheckSuite, session: Session) -> Result:
    return _Scorer(suite, session).result()


class _Scorer:
    def __init__(self, suite: CheckSuite, session: Session) -> None:
        self.suite, self.session, self.caller = suite, session, Caller(session)
        self.exercises = suite.assignment.exercises
        self.bindings = session.ran.bindings
        self.results: dict[str, ExerciseResult] = {}

    def result(self) -> Result:
        answered = [each for each in self.exercises.values() if self._versions(each)]
        public = {exercise.name: self._public_round(exercise) for exercise in answered}
        for name, exercise in self.exercises.items():
            if name in public:
                self.results[name] = self._hidden(exercise, public[name])
            else:
                self.results[name] = self._missing(exercise)
        for exercise in answered:
            if self.results[exercise.name].status != "correct" and not exercise.is_variable:
                self.results[exercise.name] = self._follow_through(exercise)
        return Result(self.results, wording.notes(self.session))

    def _versions(self, exercise: Exercise, right: tuple[str, ...] = ()) -> list[Selection]:
        binding = self.bindings.get(exercise.name)
        replacements = tuple((name, self.suite.solution.sources[name]) for name in right)
        return [
            Selection(exercise.name, version, tuple(exercise.ban), replacements)
            for version in range(min(binding.versions, MAX_VERSIONS) if binding else 0)
        ]

    def _best(self, versions: list[Selection]) -> CheckRun:
        check_runs = []
        for selection in versions:
            check_runs.append(run_checks(self.suite, self.caller, selection))
            if check_runs[-1].credit == FULL:
                break
        return max(check_runs, key=lambda check_run: check_run.credit)

    def _public_round(self, exercise: Exercise) -> dict[Selection, Public]:
        """Each version's verdict. The first that passes leads, and speaks for those after it."""
        versions = self._versions(exercise)
        failed: dict[Selection, Public] = {}
        for index, version in enumerate(versions):
            verdict, symptom = self._public(exercise, version)
            if verdict is None or verdict.passed:
                return dict.fromkeys(versions[index:], (verdict, symptom)) | failed
            failed[version] = (verdict, symptom)
        return failed

    def _public(self, exercise: Exercise, version: Selection) -> Public:
        example_set = self.suite.example_set(exercise.name, public=True, with_mistakes=False)
        if exercise.choices:
            value = self.caller.call(version, exercise.name, None).result
            problem = form_problem(example_set, value)
            return (Review(False, symptom=problem), problem) if problem else (None, "")
        if not example_set.examples:
            return None, ""
        verdict = review_public(self.suite, self.caller, version)
        raised = verdict.outcome
        if raised and raised.error and raised.error != "NotImplementedError" and not raised.banned:
            return verdict, wording.public_error(self.session, raised)
        return verdict, verdict.symptom

    def _hidden(self, exercise: Exercise, verdicts: dict[Selection, Public]) -> ExerciseResult:
        check_run = self._best(list(verdicts))
        public, symptom = verdicts[check_run.selection]
        example = public.example if public else ""
        advice = public.mistake.message if public and public.mistake else symptom
        result = ExerciseResult(
            exercise.points * check_run.credit,
            exercise.points,
            _status(check_run),
            public_passed=public.passed if public else None,
            public_message=f"{advice}\n{example}".strip(),
        )
        if check_run.credit == FULL:
            return replace(result, message=exercise.explanation)
        if exercise.choices:
            value = self.caller.call(check_run.selection, exercise.name, None).result
            verdict = symptom or f'"{choice(value)}" is not the answer.'
            return replace(result, message=f"{verdict} {exercise.explanation}".strip())
        mistake = None
        if check_run.outcome is None or check_run.outcome.error != OUT_OF_TIME:
            mistake = diagnose(self.suite, self.caller, check_run.selection)
        if result.status == "delegated" and not symptom:
            symptom = "It calls a function or class that this exercise bans."
        advice = (
            mistake.message if mistake else symptom or wording.failed_check(self.session, check_run)
        )
        message = f"{advice}\n{example}".strip()
        return replace(result, mistake=mistake.name if mistake else None, message=message)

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

    def _follow_through(self, exercise: Exercise) -> ExerciseResult:
        """Try again with right versions of the earlier exercises. Only the credit leaves this."""
        result = self.results[exercise.name]
        names = list(self.exercises)
        slips = [
            name
            for name in names[: names.index(exercise.name)]
            if self.results[name].status != "correct" and not self.exercises[name].choices
        ]
        if not slips:
            return result
        score = exercise.points * self._best(self._versions(exercise, tuple(slips))).credit
        used = [name for name in slips if name in self.bindings[exercise.name].uses]
        listed = ", ".join(f"`{name}`" for name in used or slips)
        if score == exercise.points:
            message = f"Right, given a right {listed}. That slip is not counted twice."
            return replace(
                result, score=score, status="follow_through", mistake=None, message=message
            )
        if score > result.score:
            message = f"Nearly right, given a right {listed}. Check its shape and its edge cases."
            return replace(result, score=score, status="partial", mistake=None, message=message)
        if any(self.results[name].score == 0 for name in used):
            # Two slips together can look like a third.
            message = f"It uses {listed}, and falls short even with that put right."
            return replace(
                result, mistake=None, message=f"{message} Mend that first, then run `check`."
            )
        return result


def _status(check_run: CheckRun) -> ExerciseStatus:
    if check_run.credit != NONE:
        return "partial" if check_run.credit == HALF else "correct"
    if check_run.outcome and check_run.outcome.banned:
        return "delegated"
    if check_run.outcome and check_run.outcome.error:
        return "timeout" if check_run.outcome.error == OUT_OF_TIME else "error"
    return "wrong"
