"""Find the exercises whose inputs another edition's given cells make differently.

A file from an old kit runs its own copy of those cells, and is compared with the new solution.
"""

import ast
from functools import lru_cache

from course_utils.checking.flow import call_of, flow_of, unguarded
from grader.inspection.edition import Edition


@lru_cache(maxsize=64)
def given_other_inputs(old: Edition, new: Edition) -> list[str]:
    """The new edition's exercises that stem from a given statement which only one edition has."""
    if old is new:
        return []
    before, now = (_given_statements(edition) for edition in (old, new))
    differing = [(before | now)[text] for text in before.keys() ^ now.keys()]
    affected = set().union(*(flow_of(node).writes for node in differing))
    found: list[str] = []
    for index, node in _statements(new):
        flow = flow_of(node)
        if affected & (flow.reads | flow.reads_later):
            affected |= flow.writes
            found += new.exercises_in.get(index, [])
    return list(dict.fromkeys(found))


def _given_statements(edition: Edition) -> dict[str, ast.stmt]:
    """By their text. Imports are left out, since a new name in one changes no value."""
    return {
        ast.unparse(node): node
        for index, node in _statements(edition)
        if index not in edition.exercises_in and not isinstance(node, ast.Import | ast.ImportFrom)
    }


def _statements(edition: Edition) -> list[tuple[int, ast.stmt]]:
    """All that answers can depend on, each with the index of its cell."""
    return [
        (index, node)
        for index, cell in enumerate(edition.assignment.master)
        if cell.kind == "code" and not cell.is_illustration
        for node in unguarded(cell.statements)
        if call_of("check", node) is None
    ]
