"""The code that this Jupyter session has run, so that `check` can run a step again."""

import ast
import traceback
import zlib
from contextlib import suppress
from functools import lru_cache
from typing import Any

from IPython import get_ipython

from course_utils.checking.flow import unguarded

Code = list[ast.stmt]  # the statements of one cell

_sources: list[str] = []  # of each cell that was run, as IPython translated it
_stopped_at: dict[int, int] = {}  # for each of them that did not finish, the line where it stopped


def cells_run() -> list[Code]:
    """Each cell that has been run, as far as it got, with the running one last."""
    cells = []
    for number, source in enumerate(_sources):
        stop = _stopped_at.get(number)
        cells.append([n for n in code_of(source) if stop is None or (n.end_lineno or 0) < stop])
    return cells


def note_cell(source: str) -> None:
    """Record that this cell is about to run."""
    _sources.append("")
    with suppress(Exception):  # IPython is about to report that itself
        _sources[-1] = get_ipython().transform_cell(source)


def note_stop(line: int) -> None:
    """Record that the running cell did nothing from this line on."""
    if _sources:
        _stopped_at.setdefault(len(_sources) - 1, line)


@lru_cache(maxsize=2048)
def code_of(source: str) -> Code:
    """The statements of a cell that IPython has translated, freed from `%time` and `ready`."""
    try:
        body = ast.parse(source).body
    except (SyntaxError, ValueError):
        return []
    statements: Code = []
    for node in unguarded(body):
        match node:
            case ast.Expr(
                ast.Call(
                    ast.Attribute(attr="run_line_magic" | "run_cell_magic"),
                    [ast.Constant("time"), *_, ast.Constant(str(code))],
                )
            ):
                statements += code_of(code)
            case _:
                statements.append(node)
    return statements


def fingerprint(code: Code) -> int:
    """A digest of a cell that ignores comments and layout, and is the same under any Python."""
    words = (
        getattr(node, "id", None) or getattr(node, "attr", None) or repr(getattr(node, "value", ""))
        for statement in code
        for node in ast.walk(statement)
        if isinstance(node, ast.Name | ast.Attribute | ast.Constant)
    )
    return zlib.crc32(" ".join(sorted(words)).encode(errors="replace"))


def _before_cell(info: Any) -> None:
    note_cell(info.raw_cell)


def _after_cell(result: Any) -> None:
    if result is not None and not result.success:
        frames = traceback.walk_tb(getattr(result.error_in_exec, "__traceback__", None))
        own = (line for frame, line in frames if frame.f_globals.get("__name__") == "__main__")
        note_stop(next(own, 0))


if _shell := get_ipython():
    # IPython's own history is not enough: it has no failures, and tools such as nbval turn it off.
    _sources += getattr(_shell.history_manager, "input_hist_parsed", [])
    _shell.events.register("pre_run_cell", _before_cell)
    _shell.events.register("post_run_cell", _after_cell)
