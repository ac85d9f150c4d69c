"""Make what `check` needs for steps and choices: their public checks as source, and examples."""

import ast
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from course_utils.checking import choices, steps
from course_utils.checking.examples import ExampleSet, Mistake, PublicCheck, StepOutline
from course_utils.checking.history import Code, code_of, fingerprint
from course_utils.checking.observe import Outcome
from course_utils.checking.output import Output
from course_utils.checking.public import DRAWN, FIXTURES, PRINTED, Variables, run_public
from course_utils.checking.rerun import rerun
from course_utils.checking.wire import Tree, decode, encode
from course_utils.checking.workbook import Workbook
from course_utils.conventions import STUDENT_ID
from grader.authoring import made_up
from grader.authoring.choice_probe import probe_choice
from grader.course.catalogue import needed_by
from grader.course.exercises import Exercise
from grader.course.stubs import blanks
from grader.execution.session import Session
from grader.scoring.collection import Check
from grader.scoring.remote import is_data
from grader.scoring.solution import masters_columns
from grader.scoring.suite import CheckSuite

_ALLOWED = (
    "A public check of a step is released as source, so it may use only `student`, `solution`, "
    "`pytest.approx`, libraries, and helpers from its own file. Rewrite it, or make it hidden."
)


class PublicExamples:
    """The example set of each exercise, as it is released."""

    def __init__(self, suite: CheckSuite) -> None:
        self._suite, self._assignment = suite, suite.assignment
        sound = [name for name in suite.assignment.exercises if name not in suite.unsound]
        self.example_sets = {name: self._example_set(name) for name in sound}

    @cached_property
    def fingerprints(self) -> list[int]:
        """One for each released code cell, by which `check` knows them and their notebook."""
        code = [cell.source for cell in self._assignment.released if cell.kind == "code"]
        return sorted({fingerprint(_code(source)) for source in code})

    @cached_property
    def _variables_of_the_master(self) -> dict[str, Any]:
        with Session(self._assignment, self._assignment.solution) as session:
            return session.namespace

    @contextmanager
    def workbook(self, name: str, source: str | None = None) -> Iterator[Workbook]:
        """A student's session at an exercise's `check`. `source` replaces the master's answer."""
        assignment = self._assignment
        cells = made_up.cells(assignment, {} if source is None else {name: source})
        cells = cells[: assignment.exercises[name].cell + 1]
        history = [
            _code(cell.source)
            for cell, master in zip(cells, assignment.master)
            if cell.kind == "code" and not master.is_illustration
        ]
        with Session(assignment, cells) as session, chdir(assignment.path.parent):
            yield Workbook(session.namespace, history, self.fingerprints)

    def _example_set(self, name: str) -> ExampleSet:
        exercise = self._assignment.exercises[name]
        example_set = self._suite.example_set(name, public=True)
        as_source = [
            check
            for check in self._suite.checks[name]
            if check.public and (exercise.is_step or exercise.in_place or check.reads_output)
        ]
        if exercise.is_step:
            example_set = replace(example_set, step=self._outline(exercise))
        if not as_source or exercise.choices:  # the key of a concept question is never released
            return example_set
        with self.workbook(name) as book:
            checks = [self._public_check(exercise, check, book) for check in as_source]
        example_set = replace(example_set, checks=list(filter(None, checks)))
        return self._with_mistakes(example_set) if exercise.is_step else example_set

    def _outline(self, step: Exercise) -> StepOutline:
        cell = self._assignment.master[step.cell]
        created = [name for region in step.regions for name in blanks(cell, region, step)]
        namespace = self._variables_of_the_master
        faults, allowed = probe_choice(self._suite, step, namespace) if step.choice else ([], [])
        return StepOutline(
            step.variables,
            [name for name in step.variables if name in created],
            [name for name in step.watched if name in namespace],  # and no word of a hidden check
            step.draws or step.prints,
            step.needs,
            step.choice,
            faults,
            allowed,
            sorted(masters_columns(self._assignment, step)),
        )

    def _public_check(self, exercise: Exercise, check: Check, book: Workbook) -> PublicCheck | None:
        """The check as source, with what it reads of the solution. None, after a slip."""
        item, slip = check.item, self._assignment.slip
        where = f"{self._assignment.checks_path.name}, line {(item.location[1] or 0) + 1}"
        if item.cls or not FIXTURES.issuperset(check.parameters):
            slip(f"{where}: `{item.originalname}` is a method or takes a fixture. {_ALLOWED}")
            return None
        if check.uses_solution and (exercise.choice or not exercise.is_step):
            slip(f"{where}: this public check cannot use `solution`. Write out what it expects.")
            return None
        if unknown := [name for name in check.given if name not in book.namespace]:
            slip(f"{where}: `{unknown[0]}` is no variable of the notebook. Correct the name.")
            return None
        given = self._given(exercise, check)
        has_choice = any(self._assignment.exercises[name].choice for name in exercise.needs)
        public = PublicCheck(
            check.about,
            item.originalname,
            check.parameters,
            self._source(item.originalname),
            {name: _readable(value) for name, value in given.items()},
            {},
            is_fixed=bool(given) or not has_choice,
        )
        # Every cell is run, so that the expected values owe nothing to `rerun`'s economies.
        state = rerun(book.cells, [], given, book.namespace, whole=len(book.cells))
        function = "" if exercise.is_step else exercise.name
        solution = _Recorded(state.variables, state.outputs[-1])
        student = Variables(state.variables, state.outputs[-1], function)
        verdict = run_public(public, student, self._suite.solution.rule(exercise.name), solution)
        if state.error:
            slip(f"{where}: on this check's example, {state.error}. Change the example.")
        elif not verdict.passed:
            slip(f"{where}: `{item.originalname}` fails in `check` ({verdict.error!r}). {_ALLOWED}")
        elif objects := [name for name, tree in solution.read.items() if not is_data(tree)]:
            slip(
                f"{where}: `solution.{objects[0]}` is not data, so it cannot be released. "
                "Compare a variable that holds its results, or make the check hidden."
            )
        else:
            return replace(public, solution=solution.read)
        return None

    def _given(self, step: Exercise, check: Check) -> dict[str, Any]:
        """The values with which `check` runs the student's code again."""
        if not (check.uses_solution or check.given):
            return {}
        exercises, value_of = self._assignment.exercises, self._suite.solution.value_of
        given = {name: value_of(name) for name in step.needs if exercises[name].choice}
        given |= check.given
        if isinstance(given.get(STUDENT_ID), str):
            suffix = check.given.get(STUDENT_ID)
            given[STUDENT_ID] = "-".join(filter(None, [choices.EXAMPLE_ID, suffix]))
        elif STUDENT_ID in given:
            given[STUDENT_ID] = 0
        return {name: decode(_readable(value)) for name, value in given.items()}

    def _source(self, test: str) -> str:
        """A test with the helpers that it needs, less what students do not have."""
        file, folder = self._assignment.checks_file, self._assignment.checks_path.parent
        function = ast.parse(ast.unparse(file.tests[test])).body[0]
        vars(function)["decorator_list"] = []

        def is_available(node: ast.stmt) -> bool:
            if not isinstance(node, ast.Import | ast.ImportFrom):
                return True
            module = (getattr(node, "module", None) or node.names[0].name).partition(".")[0]
            return module not in ("grader", "pytest") and not any(folder.glob(f"{module}.py"))

        helpers = filter(is_available, needed_by(function, file.helpers))
        return "\n".join(map(ast.unparse, [*helpers, function]))

    def _with_mistakes(self, example_set: ExampleSet) -> ExampleSet:
        mistakes = []
        for entry in self._suite.catalogue:
            if (entry.exercise, entry.kind) == (example_set.name, "mistake"):
                with self.workbook(entry.exercise, entry.source) as book:
                    compared = steps.fixed_comparisons(steps.run_checks(example_set, book))
                # A mistake that no public check shows stays as hidden as the check that does.
                if not all(each.agrees for check in compared for each in check):
                    values = [tuple(each.actual for each in check) for check in compared]
                    outcomes = [Outcome(_readable(each)) for each in values]
                    mistakes.append(Mistake(entry.name, entry.message, outcomes))
        return replace(example_set, mistakes=mistakes)


class _Recorded(Variables):
    """The `solution` of a public check, which notes what is read of it."""

    def __init__(self, values: dict[str, Any], output: Output) -> None:
        super().__init__(values, output)
        self.read: dict[str, Tree] = {}

    def __getattr__(self, name: str) -> Any:
        return self._note(name, super().__getattr__(name))

    def _drawn(self) -> Any:
        return self._note(DRAWN, super()._drawn())

    def _printed(self) -> str:
        return self._note(PRINTED, super()._printed())

    def _note(self, name: str, value: Any) -> Any:
        self.read[name] = _readable(value)
        return value


def _readable(value: Any) -> Tree:
    return encode(value, keep=lambda value: 0, binary=False)


def _code(source: str) -> Code:
    """A cell's statements as `check` finds them in Jupyter's history."""
    return code_of(source) or code_of(TransformerManager().transform_cell(source))
