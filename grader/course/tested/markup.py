"""The `###` lines of a master with test cells, and what students get in their place."""

import re
import textwrap
import tomllib
from typing import Annotated, Literal, TypeVar

import msgspec

from grader.course.master import MasterCell
from grader.errors import Refusal

BEGIN_SOLUTION, END_SOLUTION = "### BEGIN SOLUTION", "### END SOLUTION"
BEGIN_HIDDEN, END_HIDDEN = "### BEGIN HIDDEN TESTS", "### END HIDDEN TESTS"
TEST, MARKED, LOCKED = "### TEST", "### MARKED", "### LOCKED"
PROMPT, NO_PROMPT, OUTPUT = "### PROMPT", "### NO PROMPT", "### OUTPUT"
CODE_STUB = ["# YOUR CODE HERE", "raise NotImplementedError()"]
TEXT_STUB = ["YOUR ANSWER HERE"]

_PROMPT_LINE = re.compile(rf"([ \t]*){PROMPT}(?: (.*))?")
_DIRECTIVE = re.compile(
    rf"\s*(?:(?:{TEST}|{MARKED}) +\w+ *=.*|{LOCKED}|{NO_PROMPT}|(?:{PROMPT}|{OUTPUT})(?: .*)?)"
)
_HIDDEN = re.compile(r"(BEGIN|END)[ _]+HIDDEN[ _]+TESTS?", re.I)


class Header(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What follows `### MARKED`: a hand-marked question's name and points."""

    name: Annotated[str, msgspec.Meta(pattern=r"^[\w.-]+$")]
    points: Annotated[float, msgspec.Meta(ge=0, lt=1e9)] = 1


class CaseHeader(Header, frozen=True):
    """What follows `### TEST`. The manual on moving over describes each key."""

    kind: Literal["cell", "output", "function"] = "cell"
    hidden: bool = False
    all_or_nothing: bool = False
    success: str = ""
    failure: str = ""


AnyHeader = TypeVar("AnyHeader", bound=Header)


def header_of(cell: MasterCell, word: str, kind: type[AnyHeader]) -> AnyHeader | None:
    """The settings on a cell's line that begins with this word. Raises Refusal if unsound."""
    line = re.search(rf"(?m)^{word} +(\w+ *=.*)", cell.source)
    if line is None:
        return None
    try:
        return msgspec.convert(tomllib.loads(f"header = {{{line[1]}}}")["header"], kind)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        example = f'{word} name="q1", points=2'
        raise Refusal(f"{cell.where}: {error}. Write the line like this: {example}") from error


def without_directives(lines: list[str]) -> str:
    """These lines, less those that are addressed to the grader."""
    return "\n".join(line for line in lines if not _DIRECTIVE.fullmatch(line))


def solved(cell: MasterCell) -> str:
    """A cell with its solutions, and with no marker."""
    source = cell.replacing({region: cell.inside(region) for region in cell.regions})
    return without_directives(source.split("\n"))


def prompted(cell: MasterCell) -> str:
    """A cell with a prompt in place of each solution."""
    source = cell.replacing({region: _prompt(cell, region) for region in cell.regions})
    return without_directives(source.split("\n"))


def _prompt(cell: MasterCell, region: range) -> list[str]:
    inside = cell.inside(region)
    if NO_PROMPT in map(str.strip, inside):
        return []
    stated = [line[1] + (line[2] or "") for line in map(_PROMPT_LINE.fullmatch, inside) if line]
    stub = CODE_STUB if cell.kind == "code" else TEXT_STUB
    return stated or [cell.indented(line, region.start) for line in stub]


def model_answer(cell: MasterCell) -> list[str]:
    """The text of each of a cell's solutions."""
    return [textwrap.dedent(without_directives(cell.inside(region))) for region in cell.regions]


def expected_output(cell: MasterCell) -> str:
    """What the `### OUTPUT` lines of a test say that it shows."""
    return "\n".join(re.findall(rf"(?m)^{OUTPUT}(?: |$)(.*)", cell.source))


def hidden_lines(source: str, where: str) -> set[int]:
    """The numbers, from 1, of the lines between hidden-test markers, markers included."""
    hidden, is_open = set(), False
    for number, line in enumerate(source.split("\n"), 1):
        marker = _HIDDEN.search(line)
        if marker and (marker[1].upper() == "BEGIN") == is_open:
            raise Refusal(f"{where}: pair each {BEGIN_HIDDEN} with one {END_HIDDEN}.")
        if marker or is_open:
            hidden.add(number)
        is_open ^= bool(marker)
    if is_open:
        raise Refusal(f"{where}: add the missing {END_HIDDEN}.")
    return hidden
