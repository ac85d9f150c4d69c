"""Point at a place in the student's code, and say what kind of slip may be there."""

from collections.abc import Sequence

from course_utils.checking.repair.edits.edit import Slip
from course_utils.checking.repair.findings import MAX_RIVALS, Place, Repair, Suspect
from course_utils.checking.repair.flaws import Flaw
from course_utils.checking.repair.source import SourceOf

_LINES_ABOVE, _LINES_BELOW = 8, 3

_WHAT_TO_LOOK_AT: dict[Slip, str] = {
    "axis": "the axis that {} works along",
    "brackets": "the brackets in {}",
    "comparison": "the comparison in {}",
    "constant": "the constant {}",
    "discarded": "what becomes of the result of {}",
    "extra": "whether every part of {} belongs there",
    "factor": "what {} is multiplied or divided by",
    "function": "which function is called in {}",
    "in place": "how {} changes an array in place",
    "indentation": "the indentation of {}",
    "index": "the indexing at {}",
    "label": "the label in {}",
    "missing sign": "the sign of {}",
    "missing step": "whether something is missing at {}",
    # Another name may only get round a slip in the line that gave this one its value.
    "name": "whether {} is the variable that you mean, and holds what you think",
    "off by one": "whether {} is off by one",
    "operator": "the operator in {}",
    "option": "the options of {}",
    "order": "the order of things in {}",
    "shape": "the shape of {}",
    "sign": "the sign of {}",
    "small constant": "the small constant {}",
    "update": "how {} updates its variable",
}
_FLAWS: dict[Flaw, str] = {
    "entrywise inverse": "{} takes 1 over each entry, which is not the inverse of the matrix.",
    "idle loop": "{} is false from the start, so the loop never runs.",
    "inverted integers": '{} makes 0 into -1 and 1 into -2: `~` means "not" only for a mask.',
    "last lap": "{} replaces its value in every round of the loop, so only the last one counts.",
    "length of a mask": "{} counts every entry, whether it is true or false.",
    "lost argument": "the loop's variable {} replaces the argument of that name, which is lost.",
    "one lap": "{} is inside the loop, so the loop ends in its first round.",
    "unused": "{} is worked out, and then never used. Should it be?",
}


def remark_on(flaw: Flaw, place: Place, source_of: SourceOf) -> str:
    """A sentence on a flaw in the code."""
    return f"On line {place.line}, " + _FLAWS[flaw].format(_quoted(place, source_of(place.file)))


def suspects_of(repair: Repair) -> list[Suspect]:
    """The places and kinds to name, in the order of the code."""
    named = [repair.suspect, *repair.rivals[:MAX_RIVALS]]
    if not repair.is_confirmed:  # with no kind to tell them apart, one to a line is enough
        named = list({(e.place.file, e.place.line): e for e in reversed(named)}.values())
    return sorted(named, key=lambda each: (each.place.line, each.place.column))


def look_at(repair: Repair, source_of: SourceOf) -> str:
    """A clause such as "Look at the brackets in `expit(X) @ beta`, on line 4", with any rivals."""
    clauses: list[str] = []
    previous = None
    for suspect in suspects_of(repair):
        place = suspect.place
        what = _WHAT_TO_LOOK_AT[suspect.slip] if repair.is_confirmed else "{}"
        if place != previous:
            elsewhere = " and wherever it recurs" * suspect.repeated
            code = _quoted(place, source_of(place.file))
            clauses.append(f"{what.format(code)}, on line {place.line}{elsewhere}")
        else:
            clauses.append(what.format("this expression"))
        previous = place
    return "Look at " + ", or at ".join(clauses)


def _quoted(place: Place, source: str) -> str:
    line = _line(source, place.line).encode()
    is_cut = place.end_line > place.line
    code = line[place.column : None if is_cut else place.end_column].decode(errors="replace")
    return f"`{code[:60].rstrip()} ...`" if is_cut or len(code) > 64 else f"`{code}`"


def whole_line(file: str, number: int, source: str) -> Place | None:
    """The place of a line, with the start of the function that it is in. None if there is none."""
    line = _line(source, number)
    if not line.strip():
        return None
    above = source.split("\n")[:number]
    starts = [n for n, text in enumerate(above, 1) if text[:1].strip() and not text.startswith("#")]
    indent = len(line) - len(line.lstrip())
    return Place(file, max(starts, default=1), number, indent, number, len(line.rstrip().encode()))


def marked(places: Sequence[Place], source_of: SourceOf) -> str:
    """The lines around the places, numbered, with a row of ^ under each, and no docstring."""
    functions: dict[tuple[str, int], list[Place]] = {}
    for place in dict.fromkeys(places):
        functions.setdefault((place.file, place.function_line), []).append(place)
    listings = (_listing(each, source_of(file)) for (file, _), each in functions.items())
    return "\n\n".join(filter(None, listings))


def _listing(places: list[Place], source: str) -> str:
    lines, start = source.split("\n"), max(places[0].function_line, 1)
    first, last = min(each.line for each in places), max(each.line for each in places)
    shown, in_docstring = [], False
    for number in range(start, min(last + _LINES_BELOW, len(lines)) + 1):
        text = lines[number - 1].rstrip()
        quotes = text.count('"""')
        is_prose = in_docstring or text.lstrip().startswith(('"""', "#")) or not text
        in_docstring ^= quotes % 2 == 1
        if number > last and text[:1].strip():
            break  # the function has ended
        here = [each for each in places if each.line == number]
        is_near = number == start or number >= first - _LINES_ABOVE
        if here or (is_near and not is_prose):
            shown.append(f"{number:>3}  {text[:200]}")
        shown += [" " * 5 + _underline(each, text[:200]) for each in here]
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
