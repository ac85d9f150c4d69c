"""Try edits of a student's function, within a fixed number of steps, until one explains it."""

import ast
import copy
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product, tee
from typing import Any

import numpy as np

from course_utils.checking.compare import Agreement, compare
from course_utils.checking.examples import ExampleSet
from course_utils.checking.explain.form import form_fault
from course_utils.checking.explain.mistakes import recognise
from course_utils.checking.explain.relations import exact_relation, loose_relation
from course_utils.checking.explain.values import all_numbers, could_be_chance
from course_utils.checking.observe import Outcome, observe
from course_utils.checking.promises import breach_on
from course_utils.checking.repair.edits import stages
from course_utils.checking.repair.edits.edit import Edit
from course_utils.checking.repair.edits.trace import Trace
from course_utils.checking.repair.findings import MAX_RIVALS, Findings, Place, Repair, Suspect
from course_utils.checking.repair.flaws import Flaw, flaws
from course_utils.checking.repair.sandbox import MAX_LAPS, Runaway, Sandbox, undisturbed
from course_utils.checking.repair.source import Definition, Program, SourceOf, read_program
from course_utils.checking.repair.syntax import Change, combined
from course_utils.checking.symmetries import keeps, symmetries_of
from course_utils.checking.verdicts import alike, fails_only_edges, failures, telling
from course_utils.checking.wire import decode, encode, runnable

# A student waits for one answer. A teacher waits for a whole class.
STEPS_IN_CHECK = 200_000
STEPS_IN_GRADER = 52_000
_SYMMETRY_EXAMPLES = 2  # a symmetry that holds on these seldom breaks on a third

# These readily turn one slip into another, so they count only if something confirms them.
_UNSURE = ("extra", "factor", "missing sign")
# One of these can make up for another at any distance, as two wrong signs do.
_FAR_REACHING = ("operator", "order", "sign", "comparison")
# These can cut a faulty line off from the result, and so seem to help at a place that is sound.
_CUTTING = (*_UNSURE, "constant", "index", "missing step", "name")
# These change the entries of a result, but not how many there are.
_KEEP_THE_SIZE = ("factor", "missing sign", "sign", "small constant")
# So many of these are tried that one is likely to fit a few labels.
_ADDITIONS = ("factor", "missing sign", "missing step")
# These can mimic most other edits, so to name them as rivals would only blur the hint.
_MIMICS = (*_UNSURE, "constant", "missing step", "shape")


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
        searcher = _Search(program, example_set, outcomes, earlier, steps)
        if not searcher.copy_is_faithful():
            return Findings(None, unused)
        repair = searcher.best_repair()
        is_settled = repair and repair.is_confirmed and not searcher.by_chance
        if is_settled or unused or not searcher.may_be_two:
            return Findings(repair, unused)
        if flaw := searcher.flaw():
            return Findings(repair, flaw=flaw)
        return Findings(repair, asymmetry=searcher.asymmetry())
    return Findings()


def _unused_parameters(function: ast.FunctionDef, example_set: ExampleSet) -> tuple[str, ...]:
    names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
    read = {node.id for node in names if isinstance(node.ctx, ast.Load)}
    read |= {ast.unparse(n.target) for n in ast.walk(function) if isinstance(n, ast.AugAssign)}
    given = function.args.args[: len(example_set.parameters)]
    return tuple(parameter.arg for parameter in given if parameter.arg not in read)


@dataclass(frozen=True)
class _Candidate:
    """An edit that helps, with the function that it changes and what the answer then does."""

    definition: Definition
    edit: Edit
    outcomes: list[Outcome]


class _Search:
    def __init__(
        self,
        program: Program,
        example_set: ExampleSet,
        outcomes: Sequence[Outcome],
        earlier: Collection[str],
        steps: int,
    ) -> None:
        self.program, self.example_set, self.steps = program, example_set, steps
        self.sandbox, self.outcomes = Sandbox(program), outcomes
        self.traces: list[tuple[Definition, Trace]] = []
        self.telling = telling(example_set, outcomes)
        self.failed = failures(example_set, outcomes)
        # Each edit is tried on one failing example first, and few get any further.
        self.probe = next(i for i in self.telling if i in self.failed)
        self.original = outcomes[self.probe]
        if self.original.error:
            self.steps //= 3  # an exception has its line and its meaning to explain it already
        # Where only edges fail, the ordinary examples show that there is no second slip.
        self.may_be_two = not (fails_only_edges(example_set, self.failed) or self.original.error)
        self.arguments = decode(example_set.examples[self.probe].arguments, runnable)
        self.expected = example_set.examples[self.probe].right.result
        self.rule = example_set.rule_for(example_set.examples[self.probe])
        self.by_chance = could_be_chance(
            [example_set.examples[i].right.result for i in self.telling]
        )
        self.right_numbers = all_numbers(self.expected)
        known = (all_numbers(each.outcomes[self.probe].result) for each in example_set.mistakes)
        self.known_numbers = [each for each in known if each is not None]
        sizes = {
            len(each) for each in (self.right_numbers, *self.known_numbers) if each is not None
        }
        own = all_numbers(self.original.result)
        self.is_missized = own is not None and bool(sizes) and len(own) not in sizes
        self.seen: set[bytes] = set()
        self.results: dict[Edit, Any] = {}  # on that example, of each edit that has been tried
        self.proposals = self._propose(earlier)

    def best_repair(self) -> Repair | None:
        self.sandbox.max_laps = min(MAX_LAPS, 300 + 4 * self.sandbox.laps)
        familiar: list[tuple[Definition, Edit]] = []
        halfway: list[_Candidate] = []
        if not (best := self._one_edit(familiar)):
            halfway = self._halfway(familiar)
            best = self._confirmed(halfway)
        guess = best or next((each for each in halfway if each.edit.slip not in _CUTTING), None)
        if not guess:
            return None
        suspect = _suspect(guess.definition, guess.edit)
        return Repair(suspect, guess.outcomes, self._rivals(guess), is_confirmed=best is not None)

    def flaw(self) -> tuple[Flaw, Place] | None:
        for definition, trace in self.traces:
            for flaw, node in flaws(trace):
                return flaw, _place(definition, node)
        return None

    def asymmetry(self) -> tuple[str, int] | None:
        """The first symmetry that the answer, as it stands, breaks on an example that it fails."""
        example_set = self.example_set
        if not (clauses := symmetries_of(example_set.rule)) or self._is_explained_without_calls():
            return None
        self.sandbox.restore()
        limit = self.sandbox.steps + self.steps
        indices = [index for index in self.telling if index in self.failed][:_SYMMETRY_EXAMPLES]
        for index, clause in product(indices, clauses):
            if self.sandbox.steps > limit:
                break
            example, result = example_set.examples[index], self.outcomes[index].result
            with suppress(Exception, Runaway):  # a call that fails shows nothing either way
                if not keeps(self._run_on_copies, example_set, clause, example, result):
                    return clause, index
        return None

    def _is_explained_without_calls(self) -> bool:
        """Whether `review` has something to say that it prefers to a broken symmetry."""
        example_set = self.example_set
        return bool(
            form_fault(self.original.result, self.expected, example_set.rule)
            or breach_on(example_set, example_set.examples[self.probe], self.original)
            or loose_relation(example_set, self.outcomes)
        )

    def _run_on_copies(self, *args: Any) -> Any:
        return self.sandbox.run(*decode(encode(args), runnable))

    def _one_edit(self, familiar: list[tuple[Definition, Edit]]) -> _Candidate | None:
        """An edit that is enough by itself. Those that may leave one slip join `familiar`."""
        but_for_edges: _Candidate | None = None
        for definition, edit in self._edits():
            if self.sandbox.steps > self.steps:
                break
            value = self.results[edit] = self._try(definition, edit.changes)
            if value is None:
                continue
            if self._is_right(value):
                if (mended := self._outcomes_if_right()) is None:
                    continue
                if not failures(self.example_set, mended):
                    return _Candidate(definition, edit, mended)
                # It may only have undone the student's care for an edge, so look for a better one.
                but_for_edges = but_for_edges or _Candidate(definition, edit, mended)
            elif edit.slip == "small constant":
                if self._looks_familiar(value, is_cutting=False) and self._leaves_one_slip(
                    outcomes := self._outcomes()
                ):
                    return _Candidate(definition, edit, outcomes)
            elif self.may_be_two and self._looks_familiar(value, edit.slip in _CUTTING):
                familiar.append((definition, edit))
        return but_for_edges

    def _halfway(self, familiar: list[tuple[Definition, Edit]]) -> list[_Candidate]:
        """Those of the edits that leave a known mistake, or a relation, on every example."""
        found, limit = [], self.sandbox.steps + self.steps // 4
        for definition, edit in sorted(familiar, key=lambda each: each[1].slip in _UNSURE):
            if self.sandbox.steps > limit:
                break
            self.sandbox.edit(definition, edit.changes)
            if self._leaves_one_slip(outcomes := self._outcomes()):
                found.append(_Candidate(definition, edit, outcomes))
        return found

    def _confirmed(self, halfway: list[_Candidate]) -> _Candidate | None:
        """An edit that reaches a known mistake may only have turned one slip into another.

        So it is trusted if no more than a sign, a layout or a plain factor is left, or if an edit
        of another place then puts everything right.
        """
        # To negate the sound half of a sum also leaves one slip: the sign of the whole.
        halfway.sort(key=lambda each: (each.edit.slip in _UNSURE, self._is_negated(each.outcomes)))
        # Two edits that each leave one slip, and together none, confirm each other.
        for one, other in combinations(halfway[:5], 2):
            if self._mend_all(one, other.definition, other.edit):
                return one
        for each in halfway:
            if each.edit.slip not in _UNSURE and self._is_all_but_right(each.outcomes):
                return each
        if not halfway or halfway[0].edit.slip in ("factor", "missing sign"):
            return None
        limit = self.sandbox.steps + self.steps // 2
        for definition, edit in self._edits():
            if self.sandbox.steps > limit:
                break
            if self._mend_all(halfway[0], definition, edit):
                return halfway[0]
        return None

    def _rivals(self, best: _Candidate) -> tuple[Suspect, ...]:
        """Other edits that have the effect of this one: at its place, or of a far-reaching kind."""
        if best.edit.slip == "small constant":
            return ()
        wanted = best.outcomes[self.probe].result
        suspects = [_suspect(best.definition, best.edit)]
        limit = self.sandbox.steps + self.steps // 4
        for definition, edit in self._edits():
            if self.sandbox.steps > limit or len(suspects) > MAX_RIVALS:
                break
            is_near = definition is best.definition and _overlap(edit.place, best.edit.place)
            if best.edit.slip == "extra" and not (is_near and _regroups_more(edit, best.edit)):
                continue
            if not (is_near or edit.slip in _FAR_REACHING) or edit.slip in _MIMICS:
                continue
            suspect = _suspect(definition, edit)
            if any((each.slip, each.place) == (suspect.slip, suspect.place) for each in suspects):
                continue
            if edit in self.results and not self._agrees(self.results[edit], wanted):
                continue
            if self._agrees(self._try(definition, edit.changes), wanted) and all(
                alike(self._observe(index), best.outcomes[index], self.example_set.rule)
                for index in self.telling
            ):
                suspects.append(suspect)
        return tuple(suspects[1:])

    def _is_negated(self, outcomes: list[Outcome]) -> bool:
        mine, right = all_numbers(outcomes[self.probe].result), self.right_numbers
        if mine is None or right is None or len(mine) != len(right):
            return False
        return bool(mine @ right < 0)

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
        # Undoing a slip does not spoil an ordinary example that was right in spite of it.
        spoilt = set(failures(self.example_set, outcomes)) - set(self.failed)
        if any(not self.example_set.examples[index].minor for index in spoilt):
            return False
        return bool(
            recognise(self.example_set, outcomes)
            or exact_relation(self.example_set, outcomes, may_be_double=False)
        )

    def _mend_all(self, first: _Candidate, definition: Definition, second: Edit) -> bool:
        if definition is not first.definition or second.place is first.edit.place:
            return False
        value = self._try(definition, combined(first.edit.changes, second.changes))
        return self._is_right(value) and self._outcomes_if_right() is not None

    def _is_right(self, value: Any) -> bool:
        return self._agrees(value, self.expected)

    def _agrees(self, value: Any, wanted: Any) -> bool:
        with suppress(Exception):  # an edit may make the result anything
            return compare(value, wanted, self.rule) == Agreement.SAME
        return False

    def copy_is_faithful(self) -> bool:
        """A copy that behaves unlike the answer, as a random one does, proves nothing."""
        outcome = self._observe(self.probe)
        if (numbers := all_numbers(outcome.result)) is not None:
            self.seen.add(numbers.tobytes())
        return alike(outcome, self.original, self.example_set.rule)

    def _edits(self) -> Iterator[tuple[Definition, Edit]]:
        """All the edits from the first. Each is made once, and only when it is reached."""
        self.proposals, edits = tee(self.proposals)
        return edits

    def _propose(self, earlier: Collection[str]) -> Iterator[tuple[Definition, Edit]]:
        answer, *helpers = self.program.definitions
        editable = [answer, *(e for e in helpers if e.name not in earlier)]
        parameters = [each.arg for each in answer.tree.args.args]
        staged = []
        for definition in editable:
            values = self.sandbox.values_in(definition, self.arguments)
            arguments = dict(zip(parameters, self.arguments[0])) if definition is answer else {}
            trace = Trace(definition.tree, values, arguments)
            self.traces.append((definition, trace))
            staged.append(stages(trace))
        for stage in zip(*staged):
            for definition, edits in zip(editable, stage):
                for edit in edits:
                    if self._could_explain(definition, edit):
                        yield definition, edit

    def _could_explain(self, definition: Definition, edit: Edit) -> bool:
        """Whether an edit is worth its steps: it could help, and it would then be believed."""
        if self.is_missized and edit.slip in _KEEP_THE_SIZE:
            return False
        if self.by_chance and edit.slip == "extra":
            return not _cuts_off(edit, definition)
        return not (self.by_chance and edit.slip in _ADDITIONS)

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

    def _looks_familiar(self, value: Any, is_cutting: bool) -> bool:
        """A quick test for a new result that is a mistake's, or a multiple of the right one."""
        try:
            numbers = all_numbers(value)
        except (ValueError, TypeError, OverflowError):
            return False
        if numbers is None or not numbers.any() or numbers.tobytes() in self.seen:
            return False
        if not is_cutting:  # or a surer edit with the same result would be passed over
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


def _suspect(definition: Definition, edit: Edit) -> Suspect:
    return Suspect(edit.slip, _place(definition, edit.place), repeated=len(edit.changes) > 1)


def _place(definition: Definition, node: ast.AST) -> Place:
    start, end = _span(node)
    return Place(definition.file, definition.tree.lineno, *start, *end)


def _span(node: Any) -> tuple[tuple[int, int], tuple[int, int]]:
    return (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)


def _cuts_off(deletion: Edit, definition: Definition) -> bool:
    """Whether a deletion takes away the only use of a variable that the student has worked out.

    That also makes up for forgetting to use it a second time, and a few labels cannot tell which.
    """

    def names(tree: ast.AST, context: type) -> Counter[str]:
        found = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
        return Counter(node.id for node in found if isinstance(node.ctx, context))

    reads = names(definition.tree, ast.Load)
    for slot, kept in deletion.changes:
        reads = reads + names(kept, ast.Load) - names(slot.get(), ast.Load)
    lost = names(definition.tree, ast.Load).keys() - reads.keys()
    return bool(lost & names(definition.tree, ast.Store).keys())


def _regroups_more(edit: Edit, deletion: Edit) -> bool:
    """What can be left out is at fault, unless it only makes up for a call that covers too much.

    So `sqrt(exp(a / 2) / b)` is mended by deleting the 2, but the slip is in the root's brackets.
    """
    return (
        edit.slip == "brackets"
        and isinstance(edit.place, ast.Call)
        and (_span(edit.place)[0] < _span(deletion.place)[0])
    )


def _overlap(one: ast.AST, other: ast.AST) -> bool:
    (start, end), (other_start, other_end) = _span(one), _span(other)
    return start < other_end and other_start < end
