"""The master, run on its own choices or on a student's, as the source of expected values."""

import ast
import pickle
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from msgspec import Struct

from course_utils.checking.compare import Rule
from course_utils.checking.context import CheckContext
from course_utils.checking.flow import flow_of
from course_utils.checking.history import code_of
from course_utils.checking.own_columns import columns_added
from course_utils.running.statements import statements
from grader.course import Assignment
from grader.course.catalogue import Entry, needed_by
from grader.course.exercises import Exercise
from grader.errors import GraderFault
from grader.execution.messages import END_OF_CELL, PICKLED, Failure, Pin, Selection
from grader.execution.session import Session, Start
from grader.records import Cell
from grader.scoring.remote import Caller, Known, Remote


class Memory(Struct):
    """What is known of the solution on one set of choices. It outlasts the process."""

    known: Known = {}
    failures: list[Failure] | None = None


class Standby:
    """Keeps the solution's process for the next student, which halves the cost of a run."""

    def __init__(self) -> None:
        self._session: Session | None = None

    def take(self) -> Session | None:
        """The session that was kept, if there is one."""
        session, self._session = self._session, None
        return session

    def keep(self, session: Session) -> None:
        """Keep a session, unless it has failed or has used a part of its time that could matter."""
        self.close()
        if session.ran.failures or session.spent > session.assignment.limits.total_seconds / 20:
            session.close()
        else:
            self._session = session

    def close(self) -> None:
        """End the process that was kept."""
        if session := self.take():
            session.close()


class Solution:
    """The master with some of its choices replaced. It runs when a value is first needed.

    choices: plain values, by the name of the choice.
    start: starts a confined process for it. A student's choice needs one, since even plain text
        can be code, as in a formula. Without it the master runs in this process.
    without: the numbers of cells that nothing needs.
    standby: where to get and leave a process, if the choices cannot be code.
    orders: for a frame or series, the order in which to put its rows as soon as it is made.
    """

    def __init__(
        self,
        assignment: Assignment,
        choices: Mapping[str, Any] | None = None,
        start: Start | None = None,
        memory: Memory | None = None,
        standby: Standby | None = None,
        without: Collection[int] = (),
        orders: dict[str, list[int]] | None = None,
    ) -> None:
        self.assignment, self._memory = assignment, memory or Memory()
        pins = []
        for name, value in (choices or {}).items():
            cell = assignment.steps[name].cell + 1
            pins.append(Pin(name, (cell, 0), (cell, END_OF_CELL), {name: pickle.dumps(value)}))
        if orders:
            end = len(assignment.solution), END_OF_CELL
            pins.append(Pin("the order of rows", (0, 0), end, {}, orders=orders))
        inputs = _inputs_of_mistakes(assignment)
        cells = assignment.solution
        self._new_session = partial(
            Session, assignment, cells, start, pins=pins, inputs=inputs, without=without
        )
        self._standby = standby if start and _is_inert(choices) else None
        self._session: Session | None = None
        self.caller = Caller(self._open, self._memory.known)

    @property
    def failures(self) -> list[Failure]:
        """The statements of the master that raised."""
        if self._memory.failures is None:
            self._memory.failures = self.caller.session.ran.failures
        return self._memory.failures

    def close(self) -> None:
        """End its process, if it has one, or leave that on standby."""
        if self._session and self._standby:
            self._standby.keep(self._session)
        elif self._session:
            self._session.close()

    def _open(self) -> Session:
        if self._standby and (earlier := self._standby.take()):
            with suppress(GraderFault):  # it may have been killed while it waited
                self._session = self._new_session(reusing=earlier)
                if not self._session.ran.failures:
                    return self._session
                self._session.close()  # only a fresh process can put the blame on a choice
        self._session = self._new_session()
        return self._session

    def rule(self, name: str) -> Rule:
        """What counts as the same answer to this exercise."""
        exercise = self.assignment.exercises[name]
        return Rule(
            exercise.tolerance,
            exercise.floor,
            exercise.up_to,
            exercise.choices,
            promises=exercise.promises,
        )

    def check_context(self, name: str, seed: str, student: Remote | None = None) -> CheckContext:
        """The context for a check of this exercise. Without a student, the solution sits it."""
        solution = Remote(self.caller, Selection(name), self.assignment.exercises)
        context = CheckContext(student or self.as_student(name), solution, self.rule(name), seed)
        if student and name in self.assignment.steps:
            context.own_columns = partial(self._own_columns, name, student)
            context.is_step = True
        return context

    def _own_columns(self, step: str, student: Remote) -> set[str]:
        theirs = _columns_added_in(student._caller.session.cells)
        return theirs - masters_columns(self.assignment, self.assignment.steps[step])

    def as_student(self, name: str, record: Any = None) -> Remote:
        """The solution in the student's place. `record` is as for `Remote`."""
        return Remote(self.caller, Selection(name), self.assignment.exercises, record)

    def with_mistake(self, entry: Entry) -> Remote:
        """The solution in the student's place, with a catalogued answer for one step."""
        selection = Selection(entry.exercise, variant=cell_with(self.assignment, entry))
        return Remote(self.caller, selection, self.assignment.exercises)

    def value_of(self, name: str) -> Any:
        """The value of a choice."""
        return self.caller.call(Selection(name), name, None).result

    def pickles(self, step: Exercise, variables: list[str]) -> dict[str, bytes]:
        """These variables as they stood after a step, but for any that cannot be pickled."""
        ask = partial(self.caller.session.call, Selection(step.name))
        values = {name: ask(name, PICKLED, None).result for name in variables}
        return {name: value for name, value in values.items() if isinstance(value, bytes)}

    @cached_property
    def sources(self) -> dict[str, str]:
        """Solutions, each with all that it needs, that can stand in for a wrong answer by name.

        Those are the functions and classes, and the variables that no choice reaches.
        """
        steps = self.assignment.steps
        nodes = [
            statement.node
            for cell in self.assignment.master
            if cell.kind == "code" and not cell.is_illustration
            for statement in statements(cell.source)
        ]
        choices = {name for name, step in steps.items() if step.choice}
        return {
            name: "\n".join(map(ast.unparse, needed_by(ast.parse(name).body[0], nodes)))
            for name, each in self.assignment.exercises.items()
            if not each.is_variable
            or (name in each.variables and not {name, *each.needs} & choices)
        }


def masters_columns(assignment: Assignment, step: Exercise) -> set[str]:
    """The columns that the master has added by the end of a step. A student may be ahead of it."""
    return _columns_added_in(assignment.solution[: step.cell + 1])


def _columns_added_in(cells: list[Cell]) -> set[str]:
    """The columns that a notebook's code adds to frames by name."""
    # Not IPython's translation of magics, which a long cell could keep busy with no time limit.
    code = (re.sub(r"(?m)^[%!].*", "", cell.source) for cell in cells if cell.kind == "code")
    return columns_added(node for source in code for node in code_of(source))


def _is_inert(value: Any) -> bool:
    """Whether a plain value holds no text that could call anything if it were evaluated."""
    if isinstance(value, Mapping):
        return all(map(_is_inert, value.items()))
    if isinstance(value, list | tuple | np.ndarray):
        return all(map(_is_inert, value))
    return not isinstance(value, str) or bool(re.fullmatch(r"[\w .@+-]*", value))


def cell_with(assignment: Assignment, entry: Entry) -> str:
    """A step's cell of the master, with a catalogued answer in place of the solution."""
    step = assignment.exercises[entry.exercise]
    cell = assignment.master[step.cell]
    return cell.replacing({step.lines: [cell.indented(entry.source, step.lines.start)]})


@cache
def _inputs_of_mistakes(assignment: Assignment) -> dict[str, list[str]]:
    """For each step that has known mistakes, the variables that those read."""
    inputs: dict[str, set[str]] = {}
    for entry in assignment.catalogue if assignment.steps else []:
        if entry.kind == "mistake" and entry.exercise in assignment.steps:
            names = inputs.setdefault(entry.exercise, set())
            for statement in statements(cell_with(assignment, entry)):
                names |= flow_of(statement.node).reads
    return {name: sorted(names) for name, names in inputs.items()}
