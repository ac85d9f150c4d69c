"""Point at a place in the student's code, and say what kind of slip may be there."""

from course_utils.checking.repair.edits import Slip
from course_utils.checking.repair.search import Place, Repair

_LINES_ABOVE, _LINES_BELOW = 8, 3

_LOOK_AT: dict[Slip, str] = {
    "axis": "Look at the axis that `{}` works along",
    "brackets": "Look at the brackets in `{}`",
    "comparison": "Look at the comparison `{}`",
    "constant": "Look at the constant `{}`",
    "discarded": "Look at what becomes of the result of `{}`",
    "extra step": "Look for a step too many in `{}`",
    "extra term": "Look for a term or a factor too many in `{}`",
    "factor": "Look for a constant factor at `{}`",
    "function": "Look at which function is called in `{}`",
    "in place": "Look at `{}`, which changes an array in place",
    "indentation": "Look at the indentation of `{}`",
    "index": "Look at the indexing at `{}`",
    "label": "Look at the label `{}`",
    "missing sign": "Look at the sign of `{}`",
    "missing step": "Look for a step that is missing at `{}`",
    "name": "Look at whether `{}` is the variable that you mean",
    "off by one": "Look at whether `{}` is off by one",
    "operator": "Look at the operator in `{}`",
    "option": "Look at the options of `{}`",
    "order": "Look at the order of things in `{}`",
    "shape": "Look at the shape of `{}`",
    "sign": "Look at the sign of `{}`",
    "small constant": "Look at the small constant `{}`",
    "update": "Look at how `{}` updates its variable",
}


def look_at(repair: Repair, source: str) -> str:
    """A clause such as "Look at the brackets in `expit(X) @ beta`, on line 4"."""
    place = repair.place
    line = _line(source, place.line).encode()
    is_cut = place.end_line > place.line
    code = line[place.column : None if is_cut else place.end_column].decode(errors="replace")
    code = f"{code[:60].rstrip()} ..." if is_cut or len(code) > 64 else code
    elsewhere = " and wherever it recurs" * repair.repeated
    return f"{_LOOK_AT[repair.slip].format(code)}, on line {place.line}{elsewhere}"


def whole_line(file: str, number: int, source: str) -> Place | None:
    """The place of a line, with the start of the function that it is in. None if there is none."""
    line = _line(source, number)
    if not line.strip():
        return None
    above = source.split("\n")[:number]
    starts = [n for n, text in enumerate(above, 1) if text[:1].strip() and not text.startswith("#")]
    indent = len(line) - len(line.lstrip())
    return Place(file, max(starts, default=1), number, indent, number, len(line.rstrip().encode()))


def marked(place: Place, source: str) -> str:
    """The lines around the place, numbered, with a row of ^ under it. Docstrings are left out."""
    lines = source.split("\n")
    shown, in_docstring = [], False
    for number in range(
        max(place.function_line, 1), min(place.line + _LINES_BELOW, len(lines)) + 1
    ):
        text = lines[number - 1].rstrip()
        quotes = text.count('"""')
        is_prose = in_docstring or text.lstrip().startswith(('"""', "#")) or not text
        in_docstring ^= quotes % 2 == 1
        if number > place.line and text[:1].strip():
            break  # the function has ended
        is_near = number == place.function_line or number >= place.line - _LINES_ABOVE
        if number == place.line or (is_near and not is_prose):
            shown.append(f"{number:>3}  {text[:200]}")
        if number == place.line:
            shown.append(" " * 5 + _underline(place, text[:200]))
    return "\n".join(shown)


def _underline(place: Place, text: str) -> str:
    line = text.encode()
    end = place.end_column if place.end_line == place.line else len(line)
    before = line[: place.column].decode(errors="replace")
    inside = line[place.column : end].decode(errors="replace")
    return "".join(char if char == "\t" else " " for char in before) + "^" * len(inside)


def _line(source: str, number: int) -> str:
    lines = source.split("\n")
    return lines[number - 1] if 0 < number <= len(lines) else ""
