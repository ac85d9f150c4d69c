"""Read a cell that was written for a later Python, by restating its new syntax in the old.

Students often have a later Python than their teacher, and nothing tells them that
`f"{d["n"]}"` is new. What has no equivalent raises `NewerPython` where it is reached.
"""

import ast
import re
from collections.abc import Callable

_COMMENT = re.compile(r"#.*")
_OPENING = re.compile(r"""(?i)((?<!\w)(?:r?[ft]|[ft]r))?('''|\"\"\"|'|")""")
_ESCAPE = re.compile(r"(?s)\\N\{[\w -]+\}|\\[^{}]|\{\{|\}\}")
_END_OF_EXPRESSION = re.compile(r"[:}]|!(?!=)")
_CONVERSION = re.compile(r"(?:(![rsa])\s*)?")
_PLACEHOLDER = "_field_of_a_newer_f_string_"

_BRACKETS = r"\[(?:[^][\n]|\[[^][\n]*\])+\]"
_TYPE_PARAMETERS = re.compile(rf"(?m)^([ \t]*(?:async +def|def|class) +\w+) *{_BRACKETS}")
_RESTATED = [
    (_TYPE_PARAMETERS, r"\1"),
    # An alias's value is lazy, and it serves only in annotations, where `tuple` fits any use.
    (re.compile(rf"(?m)^([ \t]*)type +(\w+) *(?:{_BRACKETS})? *="), r"\1\2 = tuple if True else"),
    (re.compile(r"(?m)^([ \t]*except\*? +)([\w.]+(?: *, *[\w.]+)+) *:"), r"\1(\2):"),
    (re.compile(r"(?m)^([ \t]*)lazy +(?=import |from )"), r"\1"),
]


def parse_newer(source: str, parse: Callable[[str], ast.Module]) -> ast.Module | None:
    """Parse `source` with its new syntax restated. Return None if it has none.

    parse: reads a cell in this Python's syntax, and raises SyntaxError if it cannot.
    """
    strings = _Strings(source)
    try:
        older = strings.code()
    except SyntaxError:  # an f-string that no Python could read
        return None
    for pattern, replacement in _RESTATED:
        older = pattern.sub(replacement, older)
    if older == source:
        return None
    tree = _Fields(strings.fields).visit(parse(older))
    if _TYPE_PARAMETERS.search(source):
        _quote_annotations(tree)  # they name the parameters, which are gone
    return tree


class _Strings:
    """Copies source code, with a placeholder for each field of an f-string that is too new."""

    def __init__(self, source: str) -> None:
        self.fields: dict[str, str] = {}  # the expression that each placeholder stands for
        self._source, self._at = source, 0

    def code(self, in_field: bool = False) -> str:
        """Copy to the end of the source, or of the expression in a field."""
        parts, depth = [], 0
        while self._at < len(self._source):
            if in_field and not depth and _END_OF_EXPRESSION.match(self._source, self._at):
                break
            if comment := self._take(_COMMENT):
                parts.append(comment[0])
            elif opening := self._take(_OPENING):
                parts.append(self._string(opening))
            else:
                parts.append(self._next())
                depth += (parts[-1] in "([{") - (parts[-1] in ")]}")
        return "".join(parts)

    def _string(self, opening: re.Match[str]) -> str:
        prefix, quote = (opening[1] or "").lower(), opening[2]
        if not prefix:
            flags = re.DOTALL if len(quote) == 3 else re.NOFLAG
            rest = self._take(re.compile(rf"(?:\\[\s\S]|(?!\\).)*?{quote}", flags))
            return quote + (rest[0] if rest else "")  # a shell command may have a lone quote
        older = opening[0] + self._text(quote, in_format=False)
        written = self._source[opening.start() : self._at]
        if _is_expression(written):
            return written
        if "t" in prefix:
            older = "get_ipython().refuse_newer_syntax()"
        return older + " \\\n" * (written.count("\n") - older.count("\n"))  # keeps line numbers

    def _text(self, closing: str, in_format: bool) -> str:
        """Copy the text of an f-string, or a field's format, up to and including `closing`."""
        parts = []
        while not self._source.startswith(closing, self._at):
            if not in_format and (escape := self._take(_ESCAPE)):
                parts.append(escape[0])
            else:
                character = self._next()
                parts.append(self._field() if character == "{" else character)
        self._at += len(closing)
        return "".join(parts) + closing

    def _field(self) -> str:
        written = self.code(in_field=True)
        conversion = self._take(_CONVERSION)
        ending = ((conversion and conversion[1]) or "") + self._text("}", in_format=True)
        if not written.rstrip().endswith("="):
            return "{" + self._placeholder(written) + ending
        label, value = self._placeholder(repr(written)), self._placeholder(written.rstrip()[:-1])
        return "{" + label + "}{" + value + ("!r}" if ending == "}" else ending)

    def _placeholder(self, expression: str) -> str:
        if not _is_expression(expression):
            raise SyntaxError
        name = f"{_PLACEHOLDER}{len(self.fields)}"
        self.fields[name] = expression
        return name

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._source, self._at):
            self._at = match.end()
        return match

    def _next(self) -> str:
        if self._at == len(self._source):
            raise SyntaxError
        self._at += 1
        return self._source[self._at - 1]


class _Fields(ast.NodeTransformer):
    """Puts each field's expression in the place of its placeholder."""

    def __init__(self, fields: dict[str, str]) -> None:
        self._fields = fields

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self._fields:
            return node
        expression = ast.parse(f"({self._fields[node.id]}\n)", mode="eval").body
        for part in ast.walk(expression):
            ast.copy_location(part, node)
        return self.visit(expression)


def _is_expression(text: str) -> bool:
    try:
        ast.parse(f"({text}\n)", mode="eval")
    except SyntaxError:
        return False
    return bool(text.strip())


def _quote_annotations(tree: ast.Module) -> None:
    for node in ast.walk(tree):
        for field in ("annotation", "returns"):
            if annotation := getattr(node, field, None):
                quoted = ast.Constant(ast.unparse(annotation))
                setattr(node, field, ast.copy_location(quoted, annotation))
