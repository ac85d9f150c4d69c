"""The public examples that are released beside the notebooks: what `check` knows."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from course_utils.checking.compare import Rule
from course_utils.checking.observe import Outcome
from course_utils.checking.wire import Tree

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
    def right(self) -> Outcome:
        return Outcome(self.expected)


@dataclass(frozen=True)
class Mistake:
    name: str
    message: str
    outcomes: list[Outcome]  # one for each example


@dataclass(frozen=True)
class ExampleSet:
    """One exercise's examples, and how each known mistake behaves on them."""

    name: str
    parameters: list[str]
    rule: Rule
    ban: list[str]
    examples: list[Example]
    mistakes: list[Mistake]

    def rule_for(self, example: Example) -> Rule:
        """The rule under which this example's result is compared."""
        return replace(self.rule, **example.amendments) if example.amendments else self.rule


def released() -> dict[str, dict[str, ExampleSet]]:
    """Every example set within reach, by notebook and exercise. The nearest folder wins."""
    notebooks: dict[str, dict[str, ExampleSet]] = {}
    for base in (_STARTED_IN, Path.cwd(), _STARTED_IN.parent, Path(__file__).parents[2]):
        for path in sorted(
            [*base.glob("examples/*.json"), *base.glob("notebooks/examples/*.json")]
        ):
            if path.stem not in notebooks and (
                example_sets := _read(path, path.stat().st_mtime_ns)
            ):
                notebooks[path.stem] = example_sets
    return notebooks


def exercises_of(namespace: Mapping[str, Any]) -> dict[str, ExampleSet]:
    """The example sets of the notebook that has the most exercises among these names."""
    return max(
        [{}, *released().values()], key=lambda example_sets: len(example_sets.keys() & namespace)
    )


@lru_cache
def _read(path: Path, modified: int) -> dict[str, ExampleSet]:
    try:
        entries = json.loads(path.read_bytes())["exercises"]
        return {entry["name"]: _example_set(**entry) for entry in entries}
    except (ValueError, KeyError, TypeError):  # someone else's `examples` folder
        return {}


def _example_set(rule: Any, examples: Any, mistakes: Any, **rest: Any) -> ExampleSet:
    return ExampleSet(
        rule=Rule(**rule),
        examples=[Example(**example) for example in examples],
        mistakes=[
            Mistake(entry["name"], entry["message"], [Outcome(**o) for o in entry["outcomes"]])
            for entry in mistakes
        ],
        **rest,
    )
