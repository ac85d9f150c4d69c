"""The code that this Jupyter session has run, so that `check` can run a step again."""

import ast
import traceback
import zlib
from functools import lru_cache
from typing import Any

from IPython import get_ipython

from course_utils.checking.flow import unguarded

Code = list[ast.stmt]  # the statements of one cell

_stopped_at: dict[int, int] = {}  # for each input that did not finish, the line where it stopped


def cells_run() -> list[Code]:
    """Each cell that has been run, as far as it got, with the running one last."""
    shell = get_ipython()
    if shell is None or shell.history_manager is None:
        return []
    cells = []
    for number, source in enumerate(shell.history_manager.input_hist_parsed):
        stop = _stopped_at.get(number)
        cells.append([n for n in code_of(source) if stop is None or (n.end_lineno or 0) < stop])
    return cells


def note_stop(line: int) -> None:
    """Record that the running cell did nothing from this line on."""
    shell = get_ipython()
    if shell is not None and shell.history_manager is not None:
        _stopped_at.setdefault(len(shell.history_manager.input_hist_parsed) - 1, line)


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
                    [ast.Constant("time" | "capture"), *_, ast.Constant(str(code))],
                )
            ):
                statements += code_of(code)
            case _:
                statements.append(node)
    return statements


def fingerprint(code: Code) -> int:
    """Equal for cells that differ only in comments and layout, under any version of Python."""
    words = (
        getattr(node, "id", None) or getattr(node, "attr", None) or repr(getattr(node, "value", ""))
        for statement in code
        for node in ast.walk(statement)
        if isinstance(node, ast.Name | ast.Attribute | ast.Constant)
    )
    return zlib.crc32(" ".join(sorted(words)).encode(errors="replace"))


def _after_cell(result: Any) -> None:
    if result is not None and result.info.store_history and not result.success:
        frames = traceback.walk_tb(getattr(result.error_in_exec, "__traceback__", None))
        own = (line for frame, line in frames if frame.f_globals.get("__name__") == "__main__")
        note_stop(next(own, 0))


if _shell := get_ipython():
    _shell.events.register("post_run_cell", _after_cell)
