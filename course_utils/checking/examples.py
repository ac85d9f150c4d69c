"""The public examples that are released beside the notebooks: what `check` knows."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from course_utils.checking.compare import Rule
from course_utils.checking.history import cells_run, fingerprint
from course_utils.checking.observe import Outcome
from course_utils.checking.wire import Tree, decode

_STARTED_IN = Path.cwd()  # students change directory


@dataclass(frozen=True)
class Example:
    """One call that a check makes, with the right result.

    amendments: the keywords, such as `tolerance`, with which the check compared that result.
    """

    about: str
    minor: bool
    arguments: Tree  # (args, kwargs)
    expected: Tree
    amendments: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def call(self) -> tuple[Sequence[Any], dict[str, Any]]:
        """The positional and the keyword arguments. They are shared, so must not be changed."""
        return decode(self.arguments) if self.arguments else ((), {})

    @cached_property
    def right(self) -> Outcome:
        """The outcome of a right answer."""
        return Outcome(self.expected)


@dataclass(frozen=True)
class Mistake:
    """A known mistake, and what it does on each example.

    For a step there is an outcome for each public check: the values that `assert_same` got.
    """

    name: str
    message: str
    outcomes: list[Outcome]


@dataclass(frozen=True)
class PublicCheck:
    """A test that is released as source, since it is more than a call and its result.

    source: defines `function`, which takes `fixtures`.
    given: the values with which the student's code is run again for it. If there are none, it
        sees the student's own variables.
    solution: the variables that it reads of `solution`, for those values.
    is_fixed: whether right answers give it the same values for every student.
    """

    about: str
    function: str
    fixtures: list[str]
    source: str
    given: dict[str, Tree]
    solution: dict[str, Tree]
    is_fixed: bool


@dataclass(frozen=True)
class StepOutline:
    """What `check` must know of a step.

    variables: those that it must leave. blanks: those of them that its stub sets to None.
    watched: all that its checks read. shows: whether they read what it draws or prints.
    needs: the earlier exercises that it depends on.
    faults, allowed: for a choice, what the solution cannot run on (see `choices.fault_of`).
    columns: those that the master has added to frames so far, which are not a student's own.
    """

    variables: list[str]
    blanks: list[str]
    watched: list[str]
    shows: bool
    needs: list[str]
    is_choice: bool
    faults: list[str]
    allowed: list[str]
    columns: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ExampleSet:
    """One exercise's examples, and how each known mistake behaves on them."""

    name: str
    parameters: list[str]
    rule: Rule
    ban: list[str]
    examples: list[Example]
    mistakes: list[Mistake]
    checks: list[PublicCheck] = field(default_factory=list)
    step: StepOutline | None = None

    def rule_for(self, example: Example) -> Rule:
        """The rule under which this example's result is compared."""
        return replace(self.rule, **example.amendments) if example.amendments else self.rule


@dataclass(frozen=True)
class Released:
    """One notebook's examples file. `cells` has a fingerprint of each released code cell."""

    name: str
    exercises: dict[str, ExampleSet]
    cells: frozenset[int] = frozenset()


def released(exercise: str | None = None) -> list[Released]:
    """Every examples file within reach, or those with this exercise. The nearer of a name wins."""
    notebooks: dict[str, Released | None] = {}
    for base in (_STARTED_IN, Path.cwd(), _STARTED_IN.parent, Path(__file__).parents[2]):
        for path in sorted(
            [*base.glob("examples/*.json"), *base.glob("notebooks/examples/*.json")]
        ):
            if path.stem in notebooks:
                continue
            modified = path.stat().st_mtime_ns
            # To parse a whole course's files would take longer than the check itself.
            if exercise is not None and not _mentions(path, modified, exercise):
                notebooks[path.stem] = None
            elif found := _read(path, modified):
                notebooks[path.stem] = found
    return [
        each
        for each in notebooks.values()
        if each and (exercise is None or exercise in each.exercises)
    ]


def this_notebook(namespace: Mapping[str, Any], exercise: str | None = None) -> Released | None:
    """The notebook that this session is, among those that have the exercise, if one is given.

    Notebooks may share names, so the cells that were run decide, and then the variables.
    """
    candidates = released(exercise)
    if len(candidates) < 2:
        return next(iter(candidates), None)
    ran = {fingerprint(cell) for cell in cells_run() if cell}
    file = Path(str(namespace.get("__session__", ""))).stem  # JupyterLab gives the path

    def likeness(notebook: Released) -> tuple[int, bool, int]:
        known = len(notebook.exercises.keys() & namespace)
        lacking = len(notebook.exercises) - known
        return len(notebook.cells & ran) + known, file.startswith(notebook.name), -lacking

    return max(candidates, key=likeness)


def parse_released(name: str, text: str | bytes) -> Released:
    """Read the text of an examples file."""
    content = json.loads(text)
    exercises = {entry["name"]: _example_set(**entry) for entry in content["exercises"]}
    return Released(name, exercises, frozenset(content.get("cells", ())))


@lru_cache(maxsize=1024)
def _mentions(path: Path, modified: int, name: str) -> bool:
    return json.dumps(name).encode() in path.read_bytes()


@lru_cache
def _read(path: Path, modified: int) -> Released | None:
    try:
        return parse_released(path.stem, path.read_bytes())
    except (ValueError, KeyError, TypeError):  # someone else's `examples` folder
        return None


def _example_set(
    rule: Any, examples: Any, mistakes: Any, checks: Any = (), step: Any = None, **rest: Any
) -> ExampleSet:
    return ExampleSet(
        rule=Rule(**rule),
        examples=[Example(**example) for example in examples],
        mistakes=[
            Mistake(entry["name"], entry["message"], [Outcome(**o) for o in entry["outcomes"]])
            for entry in mistakes
        ],
        checks=[PublicCheck(**check) for check in checks],
        step=StepOutline(**step) if step else None,
        **rest,
    )
