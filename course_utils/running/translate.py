"""Turn a cell into Python as IPython does, keeping its line numbers."""

import ast
import re
import warnings
from contextlib import suppress
from functools import partial

from IPython.core.inputtransformer2 import TransformerManager

from course_utils.running.newer_syntax import parse_newer

# These run their body as ordinary code; taking them off keeps its statements separate.
_WRAPPER = re.compile(r"\A(\s*)%%(time|capture|prun|debug)\b(.*)")
_PROMPT = re.compile(r"\s*In \[\d+\]: ")  # pasted from a console, and by chance valid Python
# Magics that people write without their `%`, which IPython accepts in a cell of one line.
_AUTOMAGIC = re.compile(
    r"""\s*(autoreload|autosave|cat|cd|clear|conda|config|cp|dirs|env|hist|history|less|ll|load
    |load_ext|ls|lsmagic|mamba|matplotlib|mkdir|more|mv|pdb|pinfo|pip|precision|prun|pwd|pycat
    |pylab|reload_ext|reset|rm|rmdir|run|store|time|timeit|uv|who|who_ls|whos|xdel|xmode)
    (?:[ ]+(?![ =,(])(.*))?\s*""",
    re.VERBOSE,
)
_COMMAND = re.compile(r"(?m)^(?=(?:pip|conda|cd|ls|matplotlib) +[\w/.~-])")


def translate(source: str, name: str) -> ast.Module:
    """Parse a cell, magics and all. `name` is its file name in tracebacks. Raises SyntaxError."""
    # An invalid escape is only a warning, whatever filters the notebook has set.
    with warnings.catch_warnings(action="ignore"):
        if automagic := _AUTOMAGIC.fullmatch(source):
            return _automagic(automagic, name)
        try:
            return _parse(source, name)
        except SyntaxError:
            if tree := parse_newer(source.replace("\r\n", "\n"), partial(_parse, name=name)):
                return tree
            if _COMMAND.search(source):  # as when `pip install` shares a cell with the imports
                return _parse(_COMMAND.sub("%", source), name)
            raise


def _parse(source: str, name: str) -> ast.Module:
    with suppress(SyntaxError):  # IPython's translation is slow, and most cells are plain Python
        if not _PROMPT.match(source):
            return ast.parse(source, name)
    if wrapper := _WRAPPER.match(source):
        return _unwrapped(wrapper, name)
    # IPython drops leading blank lines, which would shift the line numbers.
    blank = "\n" * source[: len(source) - len(source.lstrip())].count("\n")
    tree = ast.parse(blank + TransformerManager().transform_cell(source), name)
    return _Untimed().visit(tree) if "%time " in source else tree


class _Untimed(ast.NodeTransformer):
    """Replaces `%time statement` by the statement, so that what it binds can be seen."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt | list[ast.stmt]:
        match node.value:
            case ast.Call(
                ast.Attribute(attr="run_line_magic"),
                [ast.Constant("time"), ast.Constant(str(code))],
            ):
                with suppress(SyntaxError):  # it has options, or is another magic
                    return ast.increment_lineno(ast.parse(code), node.lineno - 1).body or node
        return node


def _unwrapped(wrapper: re.Match[str], name: str) -> ast.Module:
    """The body is a cell in its own right: it may be indented, or begin with another magic."""
    blank, magic, options = wrapper.groups()
    tree = translate("\n" * blank.count("\n") + wrapper.string[wrapper.end() :], name)
    outputs = [word for word in options.partition("#")[0].split() if word.isidentifier()]
    if magic == "capture" and outputs:
        tree.body[:0] = ast.parse("get_ipython().start_capture()").body
        tree.body += ast.parse(f"{outputs[0]} = get_ipython().end_capture()").body
    return tree


def _automagic(match: re.Match[str], name: str) -> ast.Module:
    """A variable of the same name hides the magic, and that is known only when the cell runs."""
    line, magic = match[0].strip(), match[1]
    as_magic = _parse(f"%{line}", name)
    try:
        as_python = ast.parse(line, name)
    except SyntaxError:
        return as_magic
    either = f"if {magic!r} in get_ipython().user_ns: pass"
    [choice] = ast.parse(either).body
    assert isinstance(choice, ast.If)
    choice.body, choice.orelse = as_python.body, as_magic.body
    return ast.Module([choice], [])
