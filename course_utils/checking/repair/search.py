"""Try edits of a student's function, within a fixed number of steps, until one explains it."""

import ast
import copy
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from course_utils.checking.compare import Agreement, compare
from course_utils.checking.examples import ExampleSet
from course_utils.checking.explain.mistakes import recognise
from course_utils.checking.explain.relations import exact_relation
from course_utils.checking.explain.values import all_numbers
from course_utils.checking.observe import Outcome, observe
from course_utils.checking.repair.edits import Edit, Editor, Slip
from course_utils.checking.repair.sandbox import MAX_LAPS, Runaway, Sandbox, undisturbed
from course_utils.checking.repair.source import Definition, Program, SourceOf, read_program
from course_utils.checking.repair.syntax import Change, combined
from course_utils.checking.verdicts import alike, fails_only_edges, failures, telling
from course_utils.checking.wire import decode

# A student waits for one answer. A teacher waits for a whole class.
STEPS_IN_CHECK = 200_000
STEPS_IN_GRADER = 60_000

# These readily turn one slip into another, so they count only if something confirms them.
_UNSURE = ("extra term", "extra step", "factor", "missing sign")


@dataclass(frozen=True)
class Place:
    """A stretch of a cell. Lines count from 1 and columns are UTF-8 offsets, as in `ast`.

    function_line: the line on which the function around it starts.
    """

    file: str
    function_line: int
    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True)
class Repair:
    """An edit that helps. The edit itself is not kept, for the student is to find it.

    slip: the kind of slip that the edit undoes.
    outcomes: what the edited function does on each public example. If some are still wrong, they
        are those of a known mistake, or are simply related to the right ones.
    repeated: whether the edit was also made wherever the same expression recurs.
    """

    slip: Slip
    place: Place
    outcomes: list[Outcome]
    repeated: bool = False


@dataclass(frozen=True)
class Findings:
    """What a search learnt: a helpful edit, and the parameters that the answer never reads."""

    repair: Repair | None = None
    unused: tuple[str, ...] = ()


def search(
    answer: Any,
    example_set: ExampleSet,
    outcomes: Sequence[Outcome],
    source_of: SourceOf,
    earlier: Collection[str] = (),
    steps: int = STEPS_IN_CHECK,
) -> Findings:
    """Look for the likeliest edit that puts the answer right or, failing that, leaves one slip.

    outcomes: what the answer does on each example as it stands.
    earlier: the other exercises, which are left as they are. Any other helper may be edited.
    """
    # Whatever the student's code is or does, the worst result is that no place is found.
    with undisturbed(), suppress(Exception, Runaway, SystemExit):
        program = read_program(example_set.name, answer, source_of)
        unused = _unused_parameters(program.definitions[0].tree, example_set)
        return Findings(_Search(program, example_set, outcomes, steps).best_repair(earlier), unused)
    return Findings()


def _unused_parameters(function: ast.FunctionDef, example_set: ExampleSet) -> tuple[str, ...]:
    names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
    read = {node.id for node in names if isinstance(node.ctx, ast.Load)}
    read |= {ast.unparse(n.target) for n in ast.walk(function) if isinstance(n, ast.AugAssign)}
    given = function.args.args[: len(example_set.parameters)]
    return tuple(parameter.arg for parameter in given if parameter.arg not in read)


class _Search:
    def __init__(
        self, program: Program, example_set: ExampleSet, outcomes: Sequence[Outcome], steps: int
    ) -> None:
        self.program, self.example_set, self.steps = program, example_set, steps
        self.sandbox = Sandbox(program)
        self.telling = telling(example_set, outcomes)
        self.failed = failures(example_set, outcomes)
        self.only_edges = fails_only_edges(example_set, self.failed)
        # Each edit is tried on one failing example first, and few get any further.
        self.probe = next(i for i in self.telling if i in self.failed)
        self.original = outcomes[self.probe]
        self.arguments = decode(example_set.examples[self.probe].arguments)
        self.expected = example_set.examples[self.probe].right.result
        self.rule = example_set.rule_for(example_set.examples[self.probe])
        self.right_numbers = all_numbers(self.expected)
        known = (all_numbers(each.outcomes[self.probe].result) for each in example_set.mistakes)
        self.known_numbers = [each for each in known if each is not None]
        self.seen: set[bytes] = set()

    def best_repair(self, earlier: Collection[str]) -> Repair | None:
        if not self._copy_is_faithful():
            return None
        self.sandbox.max_laps = min(MAX_LAPS, 300 + 4 * self.sandbox.laps)
        halfway: list[tuple[Definition, Edit, Repair]] = []
        for definition, edit in self._edits(earlier):
            if self.sandbox.steps > self.steps:
                break
            value = self._try(definition, edit.changes)
            if value is None:
                continue
            if self._is_right(value):
                if (mended := self._outcomes_if_right()) is not None:
                    return _repair(definition, edit, mended)
            elif self._looks_familiar(value) and self._leaves_one_slip(
                outcomes := self._outcomes()
            ):
                repair = _repair(definition, edit, outcomes)
                if edit.slip == "small constant":
                    return repair
                if self.only_edges:
                    continue  # the ordinary examples show that there is no second slip
                # Two edits that each leave one slip, and together none, confirm each other.
                for other_definition, other, earlier_repair in halfway:
                    if other_definition is definition and self._mend_all(definition, other, edit):
                        return earlier_repair
                halfway.append((definition, edit, repair))
        return self._confirmed(halfway, earlier)

    def _confirmed(
        self, halfway: list[tuple[Definition, Edit, Repair]], earlier: Collection[str]
    ) -> Repair | None:
        """An edit that reaches a known mistake may only have turned one slip into another.

        So it is trusted if no more than a sign, a layout or a plain factor is left, or if an edit
        of another place then puts everything right.
        """
        guesses = [each for each in halfway if each[1].slip not in _UNSURE]
        for _, _, repair in guesses:
            if self._is_all_but_right(repair.outcomes):
                return repair
        if not guesses:
            return None
        definition, edit, repair = guesses[0]
        limit = self.sandbox.steps + self.steps // 2
        for other_definition, other in self._edits(earlier):
            if self.sandbox.steps > limit:
                break
            is_elsewhere = other_definition is definition and other.place is not edit.place
            if is_elsewhere and self._mend_all(definition, edit, other):
                return repair
        return None

    def _is_all_but_right(self, outcomes: list[Outcome]) -> bool:
        mine, right = all_numbers(outcomes[self.probe].result), self.right_numbers
        if mine is None or right is None or not right.any():
            return False
        ratio = float(np.abs(mine).max() / np.abs(right).max())
        is_plain = np.isfinite(ratio) and abs(Fraction(ratio).limit_denominator(20) - ratio) < 1e-6
        return bool(is_plain and exact_relation(self.example_set, outcomes, may_be_double=False))

    def _try(self, definition: Definition, changes: list[Change]) -> Any:
        """What the edited answer returns on the first failing example. None if it raises."""
        try:
            self.sandbox.edit(definition, changes)
            args, kwargs = self.arguments
            return self.sandbox.run(*map(_copy, args), **{k: _copy(v) for k, v in kwargs.items()})
        except (Exception, Runaway):
            return None

    def _leaves_one_slip(self, outcomes: list[Outcome]) -> bool:
        return bool(
            recognise(self.example_set, outcomes)
            or exact_relation(self.example_set, outcomes, may_be_double=False)
        )

    def _mend_all(self, definition: Definition, one: Edit, other: Edit) -> bool:
        value = self._try(definition, combined(one.changes, other.changes))
        return self._is_right(value) and self._outcomes_if_right() is not None

    def _is_right(self, value: Any) -> bool:
        # Most results are plain numbers and far off, which one entry shows at a tenth of the cost.
        if isinstance(value, np.ndarray | float) and self.right_numbers is not None:
            entries, right = np.ravel(value), float(self.right_numbers[-1])
            if entries.dtype.kind == "f" and entries.size and not self.rule.up_to:
                allowed = self.rule.floor + self.rule.tolerance * abs(right)
                if abs(float(entries[-1]) - right) > allowed:
                    return False
        with suppress(Exception):  # an edit may make the result anything
            return compare(value, self.expected, self.rule) == Agreement.SAME
        return False

    def _copy_is_faithful(self) -> bool:
        """A copy that behaves unlike the answer, as a random one does, proves nothing."""
        outcome = self._observe(self.probe)
        if (numbers := all_numbers(outcome.result)) is not None:
            self.seen.add(numbers.tobytes())
        return alike(outcome, self.original, self.example_set.rule)

    def _edits(self, earlier: Collection[str]) -> Iterator[tuple[Definition, Edit]]:
        answer, *helpers = self.program.definitions
        editable = [answer, *(e for e in helpers if e.name not in earlier)]
        parameters = [each.arg for each in answer.tree.args.args]
        stages = []
        for definition in editable:
            values = self.sandbox.values_in(definition, self.arguments)
            arguments = dict(zip(parameters, self.arguments[0])) if definition is answer else {}
            stages.append(Editor(definition.tree, values, arguments).stages())
        for stage in zip(*stages):
            for definition, edits in zip(editable, stage):
                for edit in edits:
                    yield definition, edit

    def _observe(self, index: int) -> Outcome:
        arguments = self.example_set.examples[index].arguments
        outcome = observe(self.sandbox.run, arguments, keep=lambda value: 0)
        if outcome.error == "KeyboardInterrupt":
            raise KeyboardInterrupt
        return outcome

    def _outcomes(self) -> list[Outcome]:
        return [self._observe(index) for index in range(len(self.example_set.examples))]

    def _outcomes_if_right(self) -> list[Outcome] | None:
        """The edited function's outcomes, if it is right on every example that tells."""
        outcomes = []
        for index, example in enumerate(self.example_set.examples):
            outcomes.append(outcome := self._observe(index))
            was_right = index not in self.failed
            if (index in self.telling or was_right) and not alike(
                outcome, example.right, self.example_set.rule_for(example)
            ):
                return None
        if failures(self.example_set, outcomes) == self.failed:  # it still changes its arguments
            return None
        return outcomes

    def _looks_familiar(self, value: Any) -> bool:
        """A quick test for a new result that is a mistake's, or a multiple of the right one."""
        try:
            numbers = all_numbers(value)
        except (ValueError, TypeError, OverflowError):
            return False
        if numbers is None or not numbers.any() or numbers.tobytes() in self.seen:
            return False
        self.seen.add(numbers.tobytes())
        last = float(numbers[-1])
        for known in self.known_numbers:
            ends_alike = abs(known[-1] - last) <= 1e-6 * abs(last)  # far quicker than `allclose`
            if ends_alike and len(known) == len(numbers) and np.allclose(known, numbers):
                return True
        right = self.right_numbers
        if right is None or len(right) != len(numbers):
            return False
        sizes, right_sizes = np.sort(np.abs(numbers)), np.sort(np.abs(right))
        if len(right) == 1:
            ratio = max(sizes[0] / right_sizes[0], right_sizes[0] / sizes[0])
            return bool(abs(ratio - np.round(ratio)) < 1e-6)
        return bool(np.abs(sizes / sizes[-1] - right_sizes / right_sizes[-1]).max() < 1e-6)


def _copy(value: Any) -> Any:
    is_numbers = type(value) is np.ndarray and value.dtype.kind != "O"
    return value.copy() if is_numbers else copy.deepcopy(value)


def _repair(definition: Definition, edit: Edit, outcomes: list[Outcome]) -> Repair:
    node = edit.place
    span = node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
    place = Place(definition.file, definition.tree.lineno, *span)
    return Repair(edit.slip, place, outcomes, repeated=len(edit.changes) > 1)
