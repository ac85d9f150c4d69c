"""The small edits that undo common slips, the likeliest first.

The values that each expression took on a failing example rule most edits out before they are
tried: only a matrix is transposed, and a name is swapped only for one with as many axes.
"""

import ast
from collections.abc import Callable, Iterator
from typing import Any

from course_utils.checking.repair.edits import calls, operands, operators, terms
from course_utils.checking.repair.edits.edit import Edit, Proposals
from course_utils.checking.repair.edits.statements import statements
from course_utils.checking.repair.edits.trace import Trace
from course_utils.checking.repair.syntax import Slot


def stages(trace: Trace) -> list[Iterator[Edit]]:
    """The edits of one function in groups, from the likeliest and fewest to the most speculative.

    Deletions come early. Many another edit passes only by making a part of the code do nothing,
    as `x - 0` does, and would give the slip a false name.
    """
    twins = _twins(trace)

    def each(
        *rules: Callable[[Any, Slot, Trace], Proposals], last_first: bool = False
    ) -> Iterator[Edit]:
        for rule in rules:
            for slot in reversed(trace.slots) if last_first else trace.slots:
                node = slot.get()
                for slip, replacement in rule(node, slot, trace):
                    yield Edit(slip, _place(node, slot), [(slot, replacement)])
                    # A slip in an expression that is written twice is usually made twice.
                    if node in twins:
                        yield Edit(slip, node, [(twin, replacement) for twin in twins[node]])

    return [
        operands.small_constants(trace),
        statements(trace),
        each(operators.signs, terms.extras),
        each(operators.operators, operators.comparisons, calls.axes),
        each(operators.orders, operators.brackets, calls.functions, calls.options),
        each(operands.constants, operands.indices),
        each(operands.names),
        # A shape can be mended anywhere on its way, but is at fault only where it is used.
        each(operands.shapes, last_first=True),
        each(terms.missing_factors, terms.missing_steps),
    ]


def _twins(trace: Trace) -> dict[ast.AST, list[Slot]]:
    """For the first of several equal expressions, the positions of them all."""
    groups: dict[str, list[Slot]] = {}
    for slot in trace.slots:
        if slot.get() in trace.values and not isinstance(slot.get(), ast.Constant):
            groups.setdefault(ast.dump(slot.get()), []).append(slot)
    return {group[0].get(): group for group in groups.values() if 1 < len(group) <= 3}


def _place(node: Any, slot: Slot) -> Any:
    """A bare index means little, so it is shown with what it indexes."""
    is_bare = isinstance(node, ast.Constant | ast.Name) and slot.field == "slice"
    return slot.parent if is_bare else node
