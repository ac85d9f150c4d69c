"""Keep the variables as they stood after each step, wherever the student has written it."""

import ast
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct
from msgspec.structs import replace

from course_utils.checking.output import Output
from course_utils.checking.rerun import private_copy
from course_utils.checking.wire import encode
from course_utils.conventions import STUDENT_ID
from course_utils.running.skipping import binds
from course_utils.running.statements import Statement, statements
from grader.execution.messages import END_OF_CELL, Binding, Position, StepPlan

MAX_VERSIONS = 5
MOST_TRIED = MAX_VERSIONS + 2  # with all of a step's output together, and with its inputs restored
MAX_KEPT = 12  # snapshots of one step, of which the earliest and the latest stay
_DATA = None | int | float | str | np.generic | np.ndarray | pd.DataFrame | pd.Series | pd.Index


class Passage(Struct):
    """The statements of a cell up to a `check` or to its end, and what they showed."""

    statements: list[Statement]
    end: Position
    checks: list[str]
    output: Output
    is_given: bool


class Snapshot(Struct, eq=False):
    """The globals after a passage that may be a step.

    is_checked: the passage ends with this step's `check`.
    has_work: it sets the step's variables, or shows what the step should.
    is_own: it holds code of the student's, and not only the stub and its `check`.
    """

    variables: dict[str, Any]
    output: Output
    end: Position
    is_home: bool
    is_checked: bool
    has_work: bool
    is_typed: bool
    is_own: bool


class Snapshots:
    """Follows the steps while a notebook runs, and afterwards brings back any one's variables.

    Students reuse names, split and copy cells, and delete `check`. So a snapshot is taken after
    every passage that could be a step, and the likeliest few are tried.
    """

    def __init__(self, namespace: dict[str, Any], plans: list[StepPlan]) -> None:
        self._namespace = namespace
        self.plans = {plan.name: plan for plan in plans}
        self._variables = {name for plan in plans for name in plan.variables}
        self._inputs = {name for plan in plans for name in _inputs_of(plan, plans)}
        self._as_given: dict[str, list[tuple[Position, Any]]] = {}  # as given cells left inputs
        self._run_so_far: list[Statement] = []
        self._seen: dict[str, Any] = {}
        self._set_just_now: dict[str, Any] = {}  # in the passage that is running
        self._taken: dict[str, list[Snapshot]] = {name: [] for name in self.plans}
        self._versions: dict[str, list[Snapshot]] = {}
        self._checked_at: dict[str, Position] = {}
        self._before: dict[str, dict[str, Any]] = {}
        self._settled_choices: set[str] = set()
        self._final: dict[str, Any] = {}

    def is_answered(self, name: str) -> bool:
        """Whether anything that could be this step has run."""
        return bool(self._taken[name])

    def before_cell(self, number: int) -> None:
        """Keep the inputs of the steps that begin here, if their plans ask for that."""
        for plan in self.plans.values():
            if plan.inputs is not None and plan.home[0] == number:
                self._before[plan.name] = self._globals(plan.inputs)

    def after_statement(self) -> None:
        """Note the new values of the steps' variables."""
        for name in self._variables:
            value = self._namespace.get(name)
            if value is not None and value is not self._seen.get(name):
                self._set_just_now[name] = value

    def after_passage(self, passage: Passage) -> None:
        """Take a snapshot for each step that this passage could be."""
        for name, value in self._set_just_now.items():
            if self._namespace.get(name, value) is None:  # the stub was left below the answer
                self._namespace[name] = value
        written, self._set_just_now = self._written_by(passage.statements), {}
        self._run_so_far += passage.statements
        if passage.is_given:
            self._keep_inputs(passage)
            self._settled_choices |= self._choices_used_by(passage)
        for plan in self.plans.values():
            if not plan.is_choice and not passage.is_given and written & set(plan.variables):
                # Once a step has used a choice, its name is free for other uses.
                self._settled_choices.update(filter(self._is_made_choice, plan.needs))
        for plan in self.plans.values():
            if plan.name in passage.checks:
                self._checked_at[plan.name] = passage.end
            if plan.name not in self._settled_choices and not self._is_anothers(passage, plan):
                self._consider(passage, plan, written)

    def settle(self) -> dict[str, Binding]:
        """Rank each step's snapshots, once the notebook has run."""
        self._final = dict(self._namespace)
        bindings = {}
        for name, plan in self.plans.items():
            if versions := _rank(plan, self._taken[name]):
                likeliest = versions[0]
                if originals := self._overwritten_inputs(plan, likeliest):
                    versions.append(replace(likeliest, variables=likeliest.variables | originals))
                self._versions[name] = versions
                is_fresh = f"{plan.variables[0]} = None" in plan.stub if plan.variables else False
                bindings[name] = Binding(
                    len(versions),
                    unset=[v for v in plan.variables if versions[0].variables.get(v) is None],
                    is_typed=any(version.is_typed for version in versions),
                    is_attempted=is_fresh or _is_attempted(plan, self._taken[name]),
                    overwritten=sorted(originals),
                )
        return bindings

    def spans(self) -> dict[str, tuple[Position, Position]]:
        """Where each step stands: up to its likeliest snapshot, or else where it should be."""
        spans = {}
        for name, plan in self.plans.items():
            start, stop = plan.home
            versions = [v for v in self._versions.get(name, []) if v.is_home or v.is_checked]
            ends = [version.end for version in versions or self._versions.get(name, [])]
            last = ends[0] if ends else self._checked_at.get(name, (stop, END_OF_CELL))
            spans[name] = (start if start <= last[0] <= stop else last[0], 0), last
        return spans

    def restore(self, name: str, number: int) -> Output:
        """Put the globals back as they stood after this version of a step. Returns its output."""
        snapshot, own = self._versions[name][number], self.plans[name].variables
        later = {key: value for key, value in self._final.items() if key not in own}
        self._namespace.clear()
        self._namespace.update(later | snapshot.variables)
        return snapshot.output

    def restore_inputs(self, name: str) -> None:
        """Put the globals back as they stood before a step."""
        self._namespace.clear()
        self._namespace.update(self._before[name])
        self._namespace.update(self._globals(self.plans[name].inputs or []))

    def _keep_inputs(self, passage: Passage) -> None:
        touching = (each for each in passage.statements if each.mentions & self._inputs)
        names = self._inputs & set().union(*(each.flow.writes for each in touching))
        for name in names & self._namespace.keys():
            made = passage.end, private_copy(self._namespace[name])
            self._as_given.setdefault(name, []).append(made)

    def _choices_used_by(self, passage: Passage) -> set[str]:
        """The choices from which a given passage makes something. The last id counts, though."""
        read = set().union(*(each.flow.reads for each in passage.statements if each.flow.writes))
        return set(filter(self._is_made_choice, read - {STUDENT_ID}))

    def _overwritten_inputs(self, plan: StepPlan, snapshot: Snapshot) -> dict[str, Any]:
        """What a step's checks read and the student has changed, as it was first made.

        A check of a figure reads the data, whose columns they may have renamed in order to plot it.
        """
        originals = {}
        for name in _inputs_of(plan, list(self.plans.values())):
            made = self._as_given.get(name, []) + [
                (versions[0].end, versions[0].variables.get(name))
                for step, versions in self._versions.items()  # so far, those of the earlier steps
                if name in self.plans[step].variables or name in binds(self.plans[step].stub)
            ]
            if made := [(end, value) for end, value in made if end < snapshot.end]:
                _, value = max(made, key=lambda each: each[0])
                if value is not None and _differ(value, snapshot.variables.get(name)):
                    originals[name] = value
        return originals

    def _is_made_choice(self, name: str) -> bool:
        return name in self.plans and self.plans[name].is_choice and bool(self._taken[name])

    def _globals(self, copied: list[str]) -> dict[str, Any]:
        names = self._namespace.keys() & copied
        return self._namespace | {name: private_copy(self._namespace[name]) for name in names}

    def _read_by_code_in(self, names: list[str]) -> set[str]:
        """The globals that these variables may read when a check calls them, as a model's methods.

        Those must be kept too, since the student may go on to fit their `model` to other rows.
        """
        if all(_is_data(self._namespace.get(name)) for name in names):
            return set()
        return set().union(*(statement.flow.reads_later for statement in self._run_so_far))

    def _written_by(self, passage: list[Statement]) -> set[str]:
        now = {name: self._namespace.get(name) for name in self._variables}
        written = {name for name, value in now.items() if value is not self._seen.get(name)}
        self._seen = now
        for statement in passage:
            if statement.mentions & (self._variables - written):
                written |= statement.flow.writes
        return written

    def _is_anothers(self, passage: Passage, plan: StepPlan) -> bool:
        """Whether the passage is that of another step with the same variables or output."""
        if plan.name in passage.checks:
            return False
        return any(
            other.name in passage.checks
            or (_is_home(passage, other) and not _is_home(passage, plan))
            for other in self.plans.values()
            if other is not plan
            and other.stub != plan.stub
            and (
                set(other.variables) & set(plan.variables)
                or (plan.draws and other.draws)
                or plan.prints
            )
        )

    def _consider(self, passage: Passage, plan: StepPlan, written: set[str]) -> None:
        taken, output = self._taken[plan.name], passage.output
        is_home, is_checked = _is_home(passage, plan), plan.name in passage.checks
        shows = bool(plan.draws and output.figures or plan.prints and output.text)
        has_work = shows or not written.isdisjoint(plan.variables)
        if not (is_home or is_checked or has_work):
            return
        is_own = not passage.is_given and any(
            ast.dump(statement.node) not in _dumps(plan.stub) for statement in passage.statements
        )
        if not is_own and not (is_checked and taken):
            return
        if plan.variables and all(self._namespace.get(name) is None for name in plan.variables):
            return
        if not (has_work or is_checked or taken) and not plan.variables:
            return
        if is_own and has_work:
            is_typed = _is_typed(passage.statements, plan.variables)
        else:
            is_typed = bool(taken) and taken[-1].is_typed
        if not shows and taken:
            output = taken[-1].output
        copied = [*plan.watched, *self._read_by_code_in(plan.watched)]
        variables, has_work = self._globals(copied), has_work and is_own
        taken.append(
            Snapshot(
                variables, output, passage.end, is_home, is_checked, has_work, is_typed, is_own
            )
        )
        if len(taken) > MAX_KEPT:
            spare = [each for each in taken[1:-1] if not (each.is_home or each.is_checked)]
            taken.remove(spare[0] if spare else taken[MAX_KEPT // 2])


def _inputs_of(plan: StepPlan, plans: list[StepPlan]) -> set[str]:
    """What a step's checks read beside its own variables. A choice is theirs to change."""
    return {*plan.watched} - {*plan.variables} - {each.name for each in plans if each.is_choice}


def _differ(one: Any, other: Any) -> bool:
    """Whether two values are not the same data. Other objects differ unless identical."""
    if one is other:
        return False
    try:
        if isinstance(one, pd.DataFrame | pd.Series):
            return not one.equals(other)
        return bool(encode(one) != encode(other))
    except Exception:  # too large, or a type of the student's own
        return True


def _is_data(value: Any) -> bool:
    """Whether a value is a number, text or a table, or a collection of those."""
    if isinstance(value, list | tuple | dict):
        entries = value.values() if isinstance(value, dict) else value
        return all(isinstance(entry, _DATA | list | tuple) for entry in entries)
    return isinstance(value, _DATA)


def _is_attempted(plan: StepPlan, taken: list[Snapshot]) -> bool:
    """Whether the student has worked on the step. A figure elsewhere may be any experiment."""
    in_place = [each for each in taken if each.is_home or each.is_checked]
    return any(each.is_own or plan.variables for each in in_place)


def _is_home(passage: Passage, plan: StepPlan) -> bool:
    return plan.home[0] <= passage.end[0] <= plan.home[1]


@lru_cache(maxsize=256)
def _dumps(source: str) -> set[str]:
    return {ast.dump(statement.node) for statement in statements(source)}


def _is_typed(passage: list[Statement], variables: list[str]) -> bool:
    """Whether the variables are set by statements that mention nothing else."""
    setting = [statement for statement in passage if statement.mentions & set(variables)]
    return bool(setting) and all(
        statement.mentions <= {*variables, "print"} for statement in setting
    )


def _rank(plan: StepPlan, taken: list[Snapshot]) -> list[Snapshot]:
    """The snapshots worth checking, the likeliest first."""
    working = [each for each in taken if each.has_work]
    if plan.is_choice:
        return (working or taken)[-1:]
    home = [each for each in taken if each.is_home]
    checked = [each for each in taken if each.is_checked]
    working_home = [each for each in working if each.is_home]
    ranked = [
        *[each for each in checked if each.is_home][-1:],
        *checked[-1:],
        *working_home[-1:],
        *working_home[:1],
        *working[-1:],
        *home[-1:],
        *reversed(working_home),
        *working[:1],
    ]
    ranked = list(dict.fromkeys(ranked))[:MAX_VERSIONS]
    if (plan.draws or plan.prints) and len(working_home) > 1:
        everything = sum((each.output for each in working_home), Output())
        ranked.append(replace(working_home[-1], output=everything))
    # Typing several values must not be a way to guess: the last one in its place is the answer.
    typed = [each for each in ranked if each.is_typed and _is_scalar(each, plan)]
    if len(typed) > 1:
        kind = _types(typed[0], plan)
        guesses = sorted((each for each in typed if _types(each, plan) == kind), key=_end)
        in_place = [each for each in guesses if each.is_home or each.is_checked]
        answer = (in_place or guesses)[-1]
        ranked = [each for each in ranked if each is answer or each not in guesses]
    return ranked


def _end(snapshot: Snapshot) -> Position:
    return snapshot.end


def _types(snapshot: Snapshot, plan: StepPlan) -> list[type]:
    return [type(snapshot.variables.get(name)) for name in plan.variables]


def _is_scalar(snapshot: Snapshot, plan: StepPlan) -> bool:
    return set(_types(snapshot, plan)) <= {bool, int, float, str}
