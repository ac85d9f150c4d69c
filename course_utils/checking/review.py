"""From what an answer did on the public examples to a verdict, and the best explanation of it.

`check` and the grader both call `review`. The kinds of explanation are tried in the order of
docs/feedback.md, and the first that has something true to say is given.
"""

import hashlib
import linecache
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from course_utils.checking.compare import Agreement, choice, compare
from course_utils.checking.examples import ExampleSet, Mistake
from course_utils.checking.explain import relations
from course_utils.checking.explain.cases import contrast
from course_utils.checking.explain.errors import meaning
from course_utils.checking.explain.form import form_fault
from course_utils.checking.explain.mistakes import message_for, recognise, recognise_disguised
from course_utils.checking.explain.place import look_at, marked, remark_on, suspects_of, whole_line
from course_utils.checking.explain.show import show_example, text_of
from course_utils.checking.explain.values import all_numbers, could_be_chance, shape_text
from course_utils.checking.observe import Outcome
from course_utils.checking.promises import breach_on
from course_utils.checking.repair.findings import Findings, Place, Repair
from course_utils.checking.repair.source import SourceOf
from course_utils.checking.symmetries import in_words
from course_utils.checking.verdicts import fails_only_edges, failures, telling

Kind = Literal["mistake", "error", "line", "relation", "property", "cases"]


@dataclass(frozen=True)
class Review:
    """The verdict on an answer's public examples, with what to tell the student.

    mistake: the catalogued mistake that the answer behaves like, perhaps in disguise.
    symptom: the explanation, in sentences.
    example: for a fixed-width font, the student's code with a place marked, if there is one, and
        the first failing example in full.
    outcome: what the answer did on that example.
    explained_by: the kind of explanation, or None if there is only the example.
    behaviour: a digest that is equal for answers that give the same public results.
    hint: for an exception, the part of the explanation that follows its type and line.
    """

    passed: bool
    mistake: Mistake | None = None
    symptom: str = ""
    example: str = ""
    outcome: Outcome | None = None
    explained_by: Kind | None = None
    behaviour: str = ""
    hint: str = ""

    @property
    def advice(self) -> str:
        """What to tell the student first."""
        return self.symptom or (self.mistake.message if self.mistake else "")


@dataclass(frozen=True)
class _Explanation:
    kind: Kind | None
    words: str
    places: Sequence[Place] = ()
    mistake: Mistake | None = None
    hint: str = ""


_NO_EXPLANATION = _Explanation(
    None, "The result differs from the expected one. Try this example by hand."
)


def cell_source(file: str) -> str:
    """The text of a cell that Jupyter has run."""
    return "".join(linecache.getlines(file))


def review(
    example_set: ExampleSet,
    outcomes: Sequence[Outcome],
    search: Callable[[], Findings] = Findings,
    source_of: SourceOf = cell_source,
) -> Review:
    """Judge an answer by its outcomes, one for each example, and explain any failure.

    search: tries edits of the answer. It is costly, so it is called only if nothing else will do.
    source_of: gives the text of the cell that an outcome or an edit refers to.
    """
    if not failures(example_set, outcomes):
        return Review(passed=True)
    failure = _Failure(example_set, outcomes, search, source_of)
    try:
        found = failure.explanation()
    except (ValueError, TypeError, LookupError, ArithmeticError, AttributeError):
        found = _NO_EXPLANATION  # a result may be anything at all, and the verdict must stand
    shown = show_example(example_set, failure.example, failure.outcome)
    if code := marked(found.places, source_of):
        shown = f"{code}\n\n{shown}"
    behaviour = _digest([outcomes[i] for i in failure.telling])
    return Review(
        False, found.mistake, found.words, shown, failure.outcome, found.kind, behaviour, found.hint
    )


def form_problem(example_set: ExampleSet, value: Any) -> str | None:
    """What is wrong with the form of a variable's value. Says nothing of whether it is right."""
    choices = example_set.rule.choices
    if choices and choice(value) not in map(choice, choices):
        return "Answer with one of " + ", ".join(f'"{c}"' for c in choices) + ", quotes included."
    return None


class _Failure:
    """One failing answer. Each `_by_` method gives an explanation of one kind, or None."""

    def __init__(
        self,
        example_set: ExampleSet,
        outcomes: Sequence[Outcome],
        search: Callable[[], Findings],
        source_of: SourceOf,
    ) -> None:
        self.example_set, self.outcomes = example_set, outcomes
        self.search, self.source_of = search, source_of
        self.failed = failures(example_set, outcomes)
        self.telling = telling(example_set, outcomes)
        self.mildness = {index: self._mildness(index) for index in self.failed}
        shown = min(self.failed, key=self.mildness.__getitem__)
        self.example, self.outcome = example_set.examples[shown], outcomes[shown]
        self.agreement = self.mildness[shown][-1]
        self.only_edges = fails_only_edges(example_set, self.failed)
        self.scope = "On the ordinary examples"
        if self.only_edges:
            self.scope = "There"
        elif len(self.telling) == 1:
            self.scope = "On the example below"

    def _mildness(self, index: int) -> tuple[bool, bool, bool, Agreement]:
        """Show the worst failure: never say that values are right while others are wrong."""
        example, outcome = self.example_set.examples[index], self.outcomes[index]
        agreement = compare(
            outcome.result, example.right.result, self.example_set.rule_for(example)
        )
        if outcome.error:
            agreement = Agreement.DIFFERENT
        return not outcome.banned, example.minor, not outcome.error, agreement

    @cached_property
    def findings(self) -> Findings:
        return self.search()

    def explanation(self) -> _Explanation:
        for attempt in (self._by_mistake, self._by_plain_fault):
            if found := attempt():
                return found
        for attempt in (
            self._by_error,
            self._by_other_constant,
            self._by_one_edit,
            self._by_exact_relation,
            self._by_two_slips,
            self._by_loose_relation,
            self._by_promise,
            self._by_form_elsewhere,
            self._by_unused_argument,
            self._by_flaw,
            self._by_symmetry,
            self._by_likely_place,
        ):
            if found := attempt():
                if self.only_edges and found.kind != "mistake":
                    edges = contrast(self.example_set, self.failed)
                    hint = f"{found.hint} {edges}".lstrip()
                    return replace(found, words=f"{edges} {found.words}", hint=hint)
                return found
        if words := contrast(self.example_set, self.failed):
            return _Explanation("cases", words)
        if words := relations.tendency(self.example_set, self.outcomes):
            return _Explanation("relation", f"{self.scope}, {words}. Try this example by hand.")
        return _NO_EXPLANATION

    def _could_be_chance(self, outcomes: Sequence[Outcome]) -> bool:
        return could_be_chance([outcomes[i].result for i in self.telling])

    def _by_mistake(self) -> _Explanation | None:
        example_set, outcomes = self.example_set, self.outcomes
        if mistake := recognise(example_set, outcomes):
            words = message_for(mistake, example_set, outcomes)
            return _Explanation("mistake", words, mistake=mistake)
        if self.outcome.banned or not (disguised := recognise_disguised(example_set, outcomes)):
            return None
        mistake, disguise = disguised
        start = f"Apart from {disguise}, it behaves like a known mistake."
        words = f"{start} {message_for(mistake, example_set, outcomes)}"
        return _Explanation("mistake", words, mistake=mistake)

    def _by_plain_fault(self) -> _Explanation | None:
        """Faults that need no search."""
        outcome, right = self.outcome, self.example.right.result
        if outcome.banned:
            words = (
                f"It calls {outcome.banned}, which does the whole job. Write the steps yourself."
            )
            return _Explanation("property", words)
        if outcome.error == "NotImplementedError":
            words = (
                "It reached a `raise NotImplementedError` line. Delete that line once you answer."
            )
            return _Explanation("error", words)
        if outcome.error:
            return None
        if outcome.result is None and right is not None:
            words = (
                "It returned nothing. Is the `return` missing? Printing a value does not return it."
            )
            return _Explanation("property", words)
        subject = "On the ordinary examples the" if self._fails_an_edge_too() else "The"
        if self.agreement == Agreement.SAME and outcome.mutated:
            words = f"{subject} result is right, but it changed its arguments. Work on a copy."
            return _Explanation("property", words)
        if self.agreement == Agreement.MISSHAPEN:
            shapes = f"the shape is {shape_text(outcome.result)} and should be {shape_text(right)}"
            return _Explanation("relation", f"{subject} values are right, but {shapes}.")
        return None

    def _fails_an_edge_too(self) -> bool:
        return any(each[-1] == Agreement.DIFFERENT for each in self.mildness.values())

    def _by_error(self) -> _Explanation | None:
        outcome = self.outcome
        if not outcome.error:
            return None
        place = whole_line(outcome.file, outcome.line, self.source_of(outcome.file))
        places: Sequence[Place] = [place] if place else []
        where = f" on line {outcome.line}" if outcome.line else ""
        why = f": {outcome.detail}" if outcome.error == "NameError" else ""
        hint = meaning(outcome.error, outcome.detail)
        # The line that raises is often only where an earlier slip shows.
        if edit := self._by_one_edit():
            hint, places = f"{hint} {edit.words}".lstrip(), edit.places
        words = f"It raised {outcome.error}{where}{why}. {hint}".rstrip()
        return _Explanation("error", words, places, hint=hint)

    def _by_one_edit(self) -> _Explanation | None:
        if not (repair := self.findings.repair):
            return None
        still = failures(self.example_set, repair.outcomes)
        if still and (self.only_edges or not fails_only_edges(self.example_set, still)):
            return None
        slip = repair.suspect.slip
        # A factor of the whole result could be put in anywhere. One that leaves the ordinary
        # results as they were has helped in some other way, as by making integers into floats.
        if slip in ("factor", "missing sign") and (self.only_edges or self._by_exact_relation()):
            return None
        which = "the ordinary examples" if still else "all the public examples"
        where = "to either" if len(repair.rivals) == 1 else "to any" if repair.rivals else "there"
        words = f"{look_at(repair, self.source_of)}: one small change {where} makes {which} pass."
        if self._could_be_chance(repair.outcomes):
            if len(self.failed) == 1 and slip not in ("comparison", "axis", "order"):
                return None  # many an edit would flip one label
            words += " That may be chance, so make sure that you see why."
        return _Explanation("line", words, _places(repair))

    def _by_other_constant(self) -> _Explanation | None:
        """A known mistake but for the size of an epsilon."""
        repair = self.findings.repair
        if not repair or repair.suspect.slip != "small constant":
            return None
        if not (mistake := recognise(self.example_set, repair.outcomes)):
            return None
        start = "Apart from the size of the constant marked below, it behaves like a known mistake."
        return _Explanation("mistake", f"{start} {mistake.message}", _places(repair), mistake)

    def _by_exact_relation(self) -> _Explanation | None:
        words = relations.exact_relation(self.example_set, self.outcomes)
        return _Explanation("relation", f"{self.scope}, {words}.") if words else None

    def _by_two_slips(self) -> _Explanation | None:
        # This comes first, for a sign or a factor of the whole result could be put in anywhere.
        if found := relations.relation_to_mistake(self.example_set, self.outcomes):
            words = f"There may be two slips. {self.scope}, {found[0]}."
            return _Explanation("relation", f'{words} Of that mistake we say: "{found[1].message}"')
        repair = self.findings.repair
        if repair and repair.is_confirmed and not self._could_be_chance(repair.outcomes):
            where = look_at(repair, self.source_of)
            start = f"There may be two slips. {where}. With one small change there,"
            if mistake := recognise(self.example_set, repair.outcomes):
                words = (
                    f'{start} it would match a known mistake, of which we say: "{mistake.message}"'
                )
                return _Explanation("line", words, _places(repair))
            if relation := relations.exact_relation(self.example_set, repair.outcomes):
                return _Explanation("line", f"{start} {relation}.", _places(repair))
        return None

    def _by_likely_place(self) -> _Explanation | None:
        repair = self.findings.repair
        if not repair or repair.is_confirmed or self._could_be_chance(repair.outcomes):
            return None
        words = (
            f"{look_at(repair, self.source_of)}. A small change there leads to a familiar wrong "
            "result, so there is probably a slip there, and perhaps another elsewhere."
        )
        return _Explanation("line", words, _places(repair))

    def _by_loose_relation(self) -> _Explanation | None:
        words = relations.loose_relation(self.example_set, self.outcomes)
        return _Explanation("relation", f"{self.scope}, {words}.") if words else None

    def _by_promise(self) -> _Explanation | None:
        if words := form_fault(
            self.outcome.result, self.example.right.result, self.example_set.rule
        ):
            return _Explanation("property", words)
        for index in self.failed:
            example, outcome = self.example_set.examples[index], self.outcomes[index]
            is_fit = not form_fault(outcome.result, example.right.result, self.example_set.rule)
            if is_fit and (breach := breach_on(self.example_set, example, outcome)):
                self.example, self.outcome = example, outcome
                words = f"It breaks a promise: {breach.clause}. {breach.evidence}"
                return _Explanation("property", words.rstrip())
        return None

    def _by_form_elsewhere(self) -> _Explanation | None:
        """A result of the wrong form on an ordinary example other than the first that fails."""
        for index in sorted(set(self.failed) & set(self.telling)):
            example, outcome = self.example_set.examples[index], self.outcomes[index]
            words = form_fault(outcome.result, example.right.result, self.example_set.rule)
            if words and not outcome.error:
                self.example, self.outcome = example, outcome
                return _Explanation("property", words)
        return None

    def _by_flaw(self) -> _Explanation | None:
        if not self.findings.flaw:
            return None
        flaw, place = self.findings.flaw
        return _Explanation("line", remark_on(flaw, place, self.source_of), [place])

    def _by_symmetry(self) -> _Explanation | None:
        if not self.findings.asymmetry:
            return None
        clause, index = self.findings.asymmetry
        self.example, self.outcome = self.example_set.examples[index], self.outcomes[index]
        words = f"It breaks a promise: {clause}. {in_words(self.example_set, clause)}"
        return _Explanation("property", words)

    def _by_unused_argument(self) -> _Explanation | None:
        unused = [f"`{name}`" for name in self.findings.unused if name.isidentifier()]
        if not unused:
            return None
        return _Explanation("property", f"It never uses its argument {unused[0]}. Should it?")


def _places(repair: Repair) -> list[Place]:
    return [suspect.place for suspect in suspects_of(repair)]


def _digest(outcomes: Sequence[Outcome]) -> str:
    """Round-off must not split a group of answers, so five figures are kept."""
    parts = []
    for outcome in outcomes:
        flat = all_numbers(outcome.result)
        if flat is None:
            value = text_of(outcome.result)
        else:
            flat = np.where(np.abs(flat) < 1e-9, 0, flat)[:1000]
            value = shape_text(outcome.result) + " ".join(f"{number:.5g}" for number in flat)
        parts.append((outcome.error, outcome.mutated, outcome.banned, value))
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
