"""Find a master's hand-marked questions, with their model answers and rubrics."""

import re
from collections.abc import Iterator

from msgspec import Struct

from grader.course.master import MasterCell
from grader.errors import Refusal
from grader.records import Cell

PLACEHOLDER = "*Double-click this cell and write your answer here.*"
NOTHING_TO_WRITE = "*There is nothing to write here: your code and figures are marked by hand.*"

_FORM = "### Written question: Title (4 points)"
_QUESTION = re.compile(
    r"#+ (?P<label>Written question|Investigation): (?P<title>.+) "
    r"\((?P<points>\d+(?:\.\d+)?) points?\) *"
)
SETTING = re.compile(r"<!-- *(id|about):([^<>\n]*)-->")
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+\S")
_ANY_HEADING = re.compile(r"^#{1,6} .+$", re.M)

_BULLET = re.compile(r"^(?:[-*+]|\d+[.)]) +", re.M)
_POINTS = r"(?P<points>[-+]?\d*\.?\d+) *(?:points?|pts?|marks?)\b"
_POINTS_FIRST = re.compile(rf"[*(\[]*{_POINTS}[*)\]:.,]* *(?:[-–—] )?(?P<text>.*)")
_POINTS_LAST = re.compile(rf"(?P<text>.*?)[ :,]*[(\[ ]{_POINTS}[)\].]*")


class RubricItem(Struct, frozen=True):
    """One bullet of a rubric, for a marker to tick. `text` is Markdown."""

    points: float
    text: str


class Written(Struct, frozen=True):
    """A hand-marked question: a heading, and every cell down to its last Markdown answer.

    name: its stable id, stated with `<!-- id: name -->` or else made from the title.
    prompt: the Markdown under the heading, in the heading's cell.
    model_answer, rubric: Markdown. The model answer includes the master's code, in fences.
    rubric_items: the rubric's bullets that state their points.
    cells: its indices in the master, from the heading's cell to the last answer.
    has_code: whether the student is to write code in those cells.
    about: exercises elsewhere whose code it marks, stated with `<!-- about: f, g -->`.

    Example, in three cells of a master:

        ### Investigation: Choosing K (4 points)
        <!-- id: choosing_k -->
        Plot the test error against K, and say which K you would use.

        ### BEGIN SOLUTION
        plt.plot(ks, errors)
        ### END SOLUTION

        ### BEGIN SOLUTION
        The error is lowest near K = 7.

        **Rubric**
        - 2 points: a labelled figure.
        - 2 points: a choice that follows from it.
        ### END SOLUTION
    """

    name: str
    title: str
    points: float
    prompt: str
    model_answer: str
    rubric: str
    rubric_items: tuple[RubricItem, ...] = ()
    cells: range = range(0)
    has_code: bool = False
    about: tuple[str, ...] = ()

    @property
    def title_name(self) -> str:
        """The name made from the title, which staff may type in place of a stated id."""
        return name_from_title(self.title)


def name_from_title(title: str) -> str:
    """The name of a question that states no id: "Why K?" gives `why_k`."""
    return re.sub(r"\W+", "_", title.lower()).strip("_")


def headings(source: str) -> Iterator[tuple[int, int, str]]:
    """The line index, level and line of each Markdown heading. Fenced code has none."""
    fence = ""
    for index, line in enumerate(source.split("\n")):
        if marks := _FENCE.match(line):
            if not fence:
                fence = marks[1]
            elif marks[1].startswith(fence):
                fence = ""
        elif not fence and (heading := _HEADING.match(line)):
            yield index, len(heading[1]), line


def settings(source: str) -> dict[str, str]:
    """What `<!-- id: ... -->` and `<!-- about: ... -->` say in a question's Markdown."""
    return {key: value.strip() for key, value in SETTING.findall(source)}


def find_questions(master: list[MasterCell]) -> dict[str, Written]:
    """The master's hand-marked questions by name. Raises Refusal if one is malformed."""
    questions: dict[str, Written] = {}
    for heading, cells in _sections(master):
        where = master[cells.start].where
        answers = [index for index in cells if _is_written_answer(master[index])]
        if not answers:
            if heading["label"] == "Investigation":  # it may be graded by checks alone
                continue
            raise Refusal(
                f"{where}: put the model answer, in markers, in a Markdown cell below this "
                "question and above the next heading."
            )
        question = _question(master, heading, range(cells.start, answers[-1] + 1))
        if not re.fullmatch(r"\w+", question.name):
            raise Refusal(
                f"{where}: give this question an id of letters, digits and underscores, "
                "as in <!-- id: choosing_k -->."
            )
        if question.name in questions:
            raise Refusal(f"{where}: two written questions have this title or id. Rename one.")
        questions[question.name] = question
    for index, cell in enumerate(master):
        if _is_written_answer(cell) and not any(index in q.cells for q in questions.values()):
            raise Refusal(f"{cell.where}: a cell above this answer needs a heading like {_FORM}")
    return questions


def hand_marked_cells(master: list[MasterCell]) -> set[int]:
    """The indices of the master's cells that belong to a hand-marked question."""
    return {index for question in find_questions(master).values() for index in question.cells}


def released_prose(master: list[MasterCell], questions: dict[str, Written], index: int) -> str:
    """A Markdown or raw cell as students get it, with a placeholder for each model answer."""
    cell = master[index]
    marks_code = any(index in q.cells and (q.has_code or q.about) for q in questions.values())
    placeholders = {}
    for region in cell.regions:
        only_rubric = "\n".join(cell.inside(region)).lstrip().startswith("**Rubric**")
        placeholders[region] = [NOTHING_TO_WRITE if marks_code and only_rubric else PLACEHOLDER]
    return cell.replacing(placeholders)


def _is_written_answer(cell: MasterCell) -> bool:
    return cell.kind == "markdown" and bool(cell.regions)


def _outside_answers(cell: MasterCell) -> str:
    return cell.replacing({region: [] for region in cell.regions})


def _sections(master: list[MasterCell]) -> Iterator[tuple[re.Match[str], range]]:
    """Each question's heading, with its cells up to the next heading that is no subheading."""
    found = [
        (index, level, _QUESTION.fullmatch(line))
        for index, cell in enumerate(master)
        if cell.kind == "markdown"
        for _, level, line in headings(_outside_answers(cell))
    ]
    for position, (start, level, heading) in enumerate(found):
        if heading is None:
            continue
        ends = (
            index
            for index, other_level, other_question in found[position + 1 :]
            if index > start and (other_level <= level or other_question)
        )
        stop = next(ends, len(master))
        # The next heading may stand below the model answer, in the same cell.
        if stop < len(master) and (regions := master[stop].regions):
            above = "\n".join(master[stop].lines[: regions[0].start])
            if stop == start + 1 or not any(headings(above)):
                stop += 1
        yield heading, range(start, stop)


def _question(master: list[MasterCell], heading: re.Match[str], cells: range) -> Written:
    prompt = _outside_answers(master[cells.start]).partition(heading[0])[2]
    stated = settings(prompt)
    answers, rubrics, has_code = [], [], False
    for index in cells:
        cell = master[index]
        if index == cells.start and cell.regions:
            # An answer above the heading is the previous question's.
            regions = [r for r in cell.regions if heading[0] in cell.lines[: r.start]]
        else:
            regions = cell.regions
        for region in regions:
            text = "\n".join(cell.inside(region))
            if cell.kind == "code":
                answers.append(f"````python\n{text}\n````")
                has_code = True
            else:
                answer, _, rubric = text.partition("**Rubric**")
                answers.append(answer.strip())
                rubrics.append(rubric.strip())
    rubric = "\n".join(filter(None, rubrics))
    return Written(
        name=stated.get("id", name_from_title(heading["title"])),
        title=heading["title"],
        points=float(heading["points"]),
        prompt=SETTING.sub("", prompt).strip(),
        model_answer="\n\n".join(filter(None, answers)),
        rubric=rubric,
        rubric_items=tuple(_rubric_items(rubric)),
        cells=cells,
        has_code=has_code,
        about=tuple(re.findall(r"\w+", stated.get("about", ""))),
    )


def _rubric_items(rubric: str) -> Iterator[RubricItem]:
    for bullet in _BULLET.split(rubric)[1:]:
        # A paragraph after the list is advice to the marker, and no part of the last bullet.
        text = " ".join(re.split(r"\n\s*\n(?=\S)", bullet)[0].split())
        text = re.sub(r"^−", "-", text)
        if item := _POINTS_FIRST.fullmatch(text) or _POINTS_LAST.fullmatch(text):
            yield RubricItem(float(item["points"]), item["text"])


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
