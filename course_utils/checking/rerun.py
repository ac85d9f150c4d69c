"""Run again, on other values, just the statements that a step's variables stem from."""

import ast
import copy
import random
import sys
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from IPython.utils.capture import capture_output

from course_utils.checking.flow import RANDOM_STATE, Flow, call_of, flows_of
from course_utils.checking.history import Code
from course_utils.checking.observe import describe
from course_utils.checking.output import Output, recording

_USED_UP_BY_READING = np.random.Generator | np.random.RandomState | random.Random | Iterator


@dataclass
class Rerun:
    """The variables after a rerun, what its last cells showed, and its first error in words.

    statements: those that were run.
    """

    variables: dict[str, Any]
    outputs: list[Output]
    error: str = ""
    statements: Code = field(default_factory=list)


def rerun(
    cells: list[Code],
    wanted: Collection[str],
    given: Mapping[str, Any],
    live: Mapping[str, Any],
    whole: int = 0,
) -> Rerun:
    """Work out the `wanted` variables afresh. The notebook's own, `live`, stay as they are.

    given: values that take the place of those that the code assigns to these names.
    whole: how many of the last cells run in full, for the sake of what they show.
    """
    placed = [(i, n) for i, cell in enumerate(cells) for n in cell if call_of("check", n) is None]
    flows = flows_of(node for _, node in placed)
    # The cell that imported a module may not be on record. Calling into one still changes nothing.
    modules = {name for name, value in live.items() if isinstance(value, ModuleType)}
    for flow in flows:
        flow.changes -= modules
    first_whole = len(cells) - whole
    forced = [index >= first_whole for index, _ in placed]
    chosen, unexplained = _slice(flows, forced, wanted, given, live)
    variables = {name: private_copy(live[name]) for name in unexplained if name in live}
    variables |= {"__name__": "__main__", **copy.deepcopy(dict(given))}
    result = Rerun(variables, [])
    draws = whole > 0 or "matplotlib.pyplot" in sys.modules
    with _leaving_no_trace(draws), recording(draws) as recorder:
        for position, next_position in zip(chosen, [*chosen[1:], None]):
            (index, node), flow = placed[position], flows[position]
            replaced = _given_by(flow, given)
            try:
                if not replaced or flow.writes - replaced:
                    result.statements.append(node)
                    exec(compile(ast.Module([node], []), "<rerun>", "exec"), variables)
            except Exception as error:
                line = ast.unparse(node).partition("\n")[0][:100]
                words = f"`{line}` raised {type(error).__name__}: {describe(error)}"
                result.error = result.error or words
            variables |= {name: copy.deepcopy(given[name]) for name in replaced}
            if next_position is None or placed[next_position][0] != index:
                output = recorder.take()
                result.outputs += [output] if index >= first_whole else []
    return result


def private_copy(value: Any) -> Any:
    """A copy that later changes to the value do not reach, or the value if none can be made."""
    try:
        if isinstance(value, pd.DataFrame | pd.Series | np.ndarray):
            return value.copy()
        # Figures and fitted statsmodels are slow to copy, and a new fit makes a new object.
        is_heavy = type(value).__module__.startswith(("matplotlib", "statsmodels"))
        return value if is_heavy or isinstance(value, ModuleType) else copy.deepcopy(value)
    except Exception:
        return value


def _given_by(flow: Flow, given: Mapping[str, Any]) -> set[str]:
    """The given names that a statement sets, or builds up if they are lists or the like."""
    return {
        name
        for name in flow.writes & given.keys()
        if name not in flow.reads or isinstance(given[name], list | dict | str | int | float)
    }


def _slice(
    flows: list[Flow],
    forced: list[bool],
    wanted: Collection[str],
    given: Mapping[str, Any],
    live: Mapping[str, Any],
) -> tuple[list[int], set[str]]:
    """The statements that matter, and the names that they read and none of them binds."""
    generators = {name for name, value in live.items() if isinstance(value, _USED_UP_BY_READING)}
    needed, bound, chosen = {*wanted, RANDOM_STATE}, set(), []
    for position, flow in reversed(list(enumerate(flows))):
        if forced[position] or (flow.writes | (flow.reads & generators)) & needed:
            chosen.append(position)
            replaced = _given_by(flow, given)
            needed -= flow.replaces | replaced
            bound |= flow.binds.keys() - flow.reads
            if not replaced or flow.writes - replaced:
                needed |= flow.reads
    return chosen[::-1], needed - bound


@contextmanager
def _leaving_no_trace(draws: bool) -> Iterator[None]:
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.enter_context(capture_output())
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        # A whole cell may save its results, which must not be replaced by the example's.
        savers = ["pandas.DataFrame.to_csv", *["matplotlib.figure.Figure.savefig"] * draws]
        for saver in savers:
            stack.enter_context(patch(saver, lambda *args, **kwargs: None))
        yield
