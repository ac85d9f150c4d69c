"""Written questions in a master, and the answers to them in a student's notebook."""

import re

from msgspec import Struct

from grader.course.master import MasterCell
from grader.errors import Refusal
from grader.records import Cell

PLACEHOLDER = "*Double-click this cell and write your answer here.*"
_HEADING = re.compile(r"^#+ Written question: (.+) \((\d+(?:\.\d+)?) points?\) *$", re.M)
_ANY_HEADING = re.compile(r"^#{1,6} .+$", re.M)


class Written(Struct, frozen=True):
    name: str
    title: str
    points: float
    prompt: str
    model_answer: str
    rubric: str


def find_questions(master: list[MasterCell]) -> dict[str, Written]:
    questions: dict[str, Written] = {}
    form = "### Written question: Title (4 points)"
    for before, cell in zip([None, *master], [*master, None]):
        heading = _HEADING.search(before.source) if before and before.kind == "markdown" else None
        has_answer = cell is not None and cell.kind == "markdown" and bool(cell.regions)
        if before and heading and not has_answer:
            raise Refusal(f"{before.where}: put the model answer, in markers, in the next cell.")
        if cell is None or not has_answer:
            continue
        if before is None or heading is None:
            raise Refusal(f"{cell.where}: the cell above this answer needs a heading like {form}")
        name = re.sub(r"\W+", "_", heading[1].lower()).strip("_")
        if name in questions:
            raise Refusal(f"{before.where}: two written questions have this title. Rename one.")
        answer, _, rubric = "\n".join(cell.inside(cell.regions[0])).partition("**Rubric**")
        prompt = before.source[heading.end() :].strip()
        questions[name] = Written(
            name, heading[1], float(heading[2]), prompt, answer.strip(), rubric.strip()
        )
    return questions


def find_answers(
    questions: dict[str, Written], released: list[Cell], cells: list[Cell]
) -> dict[str, str | None]:
    """What stands between a question's heading and the next released one, less what was released.

    Working on the joined text, not on cells, survives cells that were split, merged or retyped.
    """
    given = [cell.source.strip() for cell in released]
    prose = "\n".join(cell.source for cell in released if cell.kind == "markdown")
    headings = {heading.strip() for heading in _ANY_HEADING.findall(prose)}
    text = "\n\n".join(_as_markdown(cell, given, headings) for cell in cells)
    # A released cell may run on past the heading that ends the answer.
    pieces = [old for cell in given if len(old := _ANY_HEADING.split(cell)[0].strip()) > 40]
    marks = list(_ANY_HEADING.finditer(text))
    answers: dict[str, str | None] = {}
    for name, question in questions.items():
        title = re.compile(rf"written question\W+{re.escape(question.title)}(?! \w)", re.I)
        own = [mark for mark in marks if title.search(mark[0])]
        parts = []
        for mark in own:
            ends = (
                m.start() for m in marks if m.start() > mark.start() and m[0].strip() in headings
            )
            part = text[mark.end() : next(ends, len(text))]
            for piece in [question.prompt, PLACEHOLDER, *pieces]:
                part = part.replace(piece, "")
            parts.append(part.strip())
        answers[name] = "\n\n".join(filter(None, dict.fromkeys(parts))) if own else None
    # An answer may have been written in the wrong place, so a blank is not known to be one.
    placed = "\n\n".join(filter(None, answers.values()))
    theirs = {cell.source.strip() for cell in cells if cell.kind != "code"} - set(given)
    derivations = [text for text in theirs if len(text) > 60 or "$" in text]  # not just a name
    if any(text[-20:] not in placed for text in derivations):
        return {name: answer or None for name, answer in answers.items()}
    return answers


def _as_markdown(cell: Cell, given: list[str], headings: set[str]) -> str:
    source = cell.source.strip()
    if cell.kind != "code" or source.partition("\n")[0] in headings:
        return source
    return "" if not source or source in given else f"````\n{source}\n````"
