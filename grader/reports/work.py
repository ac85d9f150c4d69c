"""A student's cells as they saw them, as HTML for markers and for feedback pages.

Everything comes from the saved file and is sanitised. The HTML has no script and no inline style,
and its pictures are data: URIs. `templates/markup.css` styles it.
"""

import base64
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import PurePosixPath

from markupsafe import Markup, escape

from grader.course import Assignment
from grader.course.written import Written
from grader.inspection.answers import files_of_answer, misplaced
from grader.inspection.beside import PICTURES, linked_file
from grader.inspection.edition import PLACEHOLDERS
from grader.inspection.hand_in import Passage, TracedHandIn, read_hand_in
from grader.inspection.outputs import has_figure
from grader.inspection.question_work import QuestionWork, find_work
from grader.intake.notebook import SavedCell
from grader.reports.markup import render
from grader.reports.outputs import figure, notice, saved_figures, saved_outputs
from grader.text import count, printable

MAX_PICTURE_BYTES = 40 * 1024**2  # of the files beside the notebook, on one page
MAX_CODE_LINES = 2_000  # of one cell

Drawn = Mapping[int, Sequence[bytes]]


def question_work(
    assignment: Assignment,
    question: str | Written,
    data: bytes,
    beside: Mapping[str, bytes],
    drawn: Drawn,
    earlier: Sequence[Assignment] = (),
) -> Markup:
    """The student's cells for one hand-marked question: prose, code, tables and figures.

    The question's own text is left out unless the file has it differently. Whatever else could be
    the answer follows: cells elsewhere in the notebook, and files beside it.

    question: the question, or its name.
    beside: the files handed in with the notebook, by relative path.
    drawn: PNG files by cell number, for cells that saved no figure (`Result.figures`).
    earlier: the stored earlier editions of the notebook.
    """
    hand_in = read_hand_in(assignment, data, earlier)
    work = find_work(hand_in)[question if isinstance(question, str) else question.name]
    view = _View(beside, drawn)
    parts = []
    if not work.passages:
        parts.append(notice("This question's heading is not in the notebook."))
    elif not (work.own or work.unsure or work.code):
        parts.append(notice("Nothing was written under this question."))
    parts += [view.passage(passage) for passage in work.code]
    parts += _under_question(work, view)
    elsewhere = [passage for passage in misplaced(hand_in, work) if passage not in work.code]
    if elsewhere:
        cells = Markup("").join(view.passage(passage) for passage in elsewhere)
        summary = f"Elsewhere in the notebook: {count(len(elsewhere), 'cell')} with other text"
        parts.append(_folded(summary, cells, is_open=not work.own))
    parts += view.files(files_of_answer(hand_in, work, beside))
    return _work(parts)


def whole_notebook(
    assignment: Assignment,
    data: bytes,
    beside: Mapping[str, bytes],
    drawn: Drawn,
    earlier: Sequence[Assignment] = (),
) -> Markup:
    """Every cell with its number and the anchor `cell-N`. Unchanged lecture is folded away.

    The parameters are those of `question_work`.
    """
    hand_in = read_hand_in(assignment, data, earlier)
    view = _View(beside, drawn, has_anchors=True)
    # The headings of questions stay in sight, or the answers would stand under nothing.
    in_sight = {p.number for work in find_work(hand_in).values() for p in work.passages}
    in_sight.update(
        passage.number
        for passage in hand_in.passages
        if not passage.is_given or passage.origin in hand_in.edition.exercises_in
    )
    numbered = [
        (n, cell) for n, cell in enumerate(hand_in.notebook.cells, 1) if cell.source.strip()
    ]
    parts = []
    for is_in_sight, run in groupby(numbered, lambda each: each[0] in in_sight):
        cells = dict(run)
        shown = Markup("").join(view.cell(number, cell) for number, cell in cells.items())
        first, last = min(cells), max(cells)
        which = f"Cell {first}" if first == last else f"Cells {first} to {last}"
        parts.append(shown if is_in_sight else _folded(f"{which}: as released", shown))
    return _work(parts)


def exercise_work(assignment: Assignment, exercise: str, data: bytes) -> Markup:
    """The student's own code for one exercise or step, with its figures. Empty if there is none."""
    hand_in = read_hand_in(assignment, data)
    parts = [
        _numbered(passage.number, _code(passage.text) + saved_figures(passage.cell))
        for passage in _exercise_cells(hand_in, exercise)
    ]
    return _work(parts) if parts else Markup()


def _exercise_cells(hand_in: TracedHandIn, exercise: str) -> list[Passage]:
    """The cells that define or check an exercise, and those added just above its own cell."""
    cells = set(hand_in.cells_of(exercise))
    index = hand_in.current.assignment.exercises[exercise].cell
    is_just_above = False
    for passage in reversed(hand_in.passages):
        is_just_above = passage.origin == index or (
            is_just_above and passage.is_code and passage.origin is None
        )
        if is_just_above and passage.is_code:
            cells.add(passage)
    return [p for p in hand_in.passages if p in cells and hand_in.work_in(p)]


def _under_question(work: QuestionWork, view: "_View") -> list[Markup]:
    if not (work.own or work.unsure):
        return []
    parts = []
    for passage in work.passages:
        is_heading = passage is work.passages[0]
        if passage in work.unsure:
            parts.append(notice("The next cell differs from the release, maybe by its edition."))
            parts.append(view.passage(passage))
        elif passage in work.own or (passage.is_code and passage.cell.outputs):
            parts.append(view.passage(passage))
        elif is_heading and not passage.is_given:
            parts.append(_folded("The question, as this file words it", view.passage(passage)))
        elif not is_heading and passage.origin in work.question.cells:
            parts.append(view.passage(passage))
    return parts


class _View:
    """Shows the cells of one hand-in, and keeps count of the files that it has embedded."""

    def __init__(self, beside: Mapping[str, bytes], drawn: Drawn, has_anchors: bool = False):
        self._beside = beside
        self._drawn = drawn
        self._has_anchors = has_anchors
        self._embedded: set[str] = set()
        self._bytes_left = MAX_PICTURE_BYTES

    def passage(self, passage: Passage) -> Markup:
        if passage.is_code:
            return self.cell(passage.number, passage.cell)
        text = passage.text
        for placeholder in PLACEHOLDERS:
            text = text.replace(placeholder, "")
        prose = self._prose(passage.cell, text)
        return _numbered(passage.number, prose, is_given=passage.is_given)

    def cell(self, number: int, cell: SavedCell) -> Markup:
        if cell.kind == "code":
            body = _code(cell.source) + saved_outputs(cell, self._linked_picture)
            for png in [] if has_figure(cell) else self._drawn.get(number, []):
                caption = "No figure was saved. The grader drew this one from the student's code."
                body += figure(_uri("image/png", png), caption)
        else:
            body = self._prose(cell, cell.source)
        return _numbered(number, body, has_anchor=self._has_anchors)

    def files(self, names: Iterable[str]) -> list[Markup]:
        """The pictures among these files that are not yet on the page, and a list of the rest."""
        parts, others = [], []
        for name in [name for name in names if name not in self._embedded]:
            if uri := self._picture(name):
                parts.append(figure(uri, f"Handed in beside the notebook: {name}"))
            else:
                others.append(name)
        if others:
            listed = ", ".join(others[:20]) + ", …" * (len(others) > 20)
            parts.append(notice(f"The answer may be in a file beside the notebook: {listed}"))
        return parts

    def _prose(self, cell: SavedCell, text: str) -> Markup:
        if cell.kind == "raw":
            return Markup('<pre class="printed">{}</pre>').format(printable(text))
        return render(cell.with_pictures(text), self._linked_picture)

    def _linked_picture(self, address: str) -> str | None:
        name = linked_file(address, self._beside)
        return self._picture(name) if name else None

    def _picture(self, name: str) -> str | None:
        mime = PICTURES.get(PurePosixPath(name).suffix.lower())
        if mime is None or not 0 < len(self._beside[name]) <= self._bytes_left:
            return None
        self._bytes_left -= len(self._beside[name])
        self._embedded.add(name)
        return _uri(mime, self._beside[name])


def _uri(mime: str, content: bytes) -> str:
    return f"data:{mime};base64,{base64.b64encode(content).decode()}"


def _code(source: str) -> Markup:
    """Code with an element for each line, which the style sheet numbers."""
    lines = str(escape(printable(source.rstrip()))).split("\n")
    spans = "\n".join(f"<span>{line}</span>" for line in lines[:MAX_CODE_LINES])
    block = Markup(f'<pre class="source">{spans}</pre>')
    if len(lines) > MAX_CODE_LINES:
        block += notice(f"Not shown: {count(len(lines) - MAX_CODE_LINES, 'more line')}.")
    return block


def _numbered(
    number: int, body: Markup, *, has_anchor: bool = False, is_given: bool = False
) -> Markup:
    anchor = Markup(f' id="cell-{number}"' if has_anchor else "")
    return Markup(
        '<div class="work-cell{}"{}><span class="cell-number">Cell {}</span><div>{}</div></div>'
    ).format(" given" if is_given else "", anchor, number, body)


def _folded(summary: str, body: Markup, *, is_open: bool = False) -> Markup:
    return Markup('<details class="folded"{}><summary>{}</summary>{}</details>').format(
        " open" if is_open else "", summary, body
    )


def _work(parts: Iterable[Markup]) -> Markup:
    return Markup('<div class="work">{}</div>').format(Markup("").join(parts))
