"""Find the text and code that a student wrote under each hand-marked question."""

import re
from collections.abc import Mapping

from msgspec import Struct

from grader.course.tested.assignment import CellAssignment
from grader.course.written import Written
from grader.inspection.edition import PLACEHOLDERS
from grader.inspection.hand_in import Passage, TracedHandIn
from grader.inspection.marked_cells import marked_passages
from grader.inspection.prose import GivenProse
from grader.inspection.questions import Section, find_sections
from grader.inspection.words import words

_ABOUT_CODE = re.compile(
    r"\b(code|coding|style|readab\w+|docstrings?|implementations?|variable names"
    r"|your (functions|solutions?|programs?|comments|plots?|figures?)"
    r"|(functions?|solutions?|plots?|cells?|exercises?) above)\b",
    re.I,
)


class QuestionWork(Struct):
    """A student's work on one hand-marked question.

    passages: all that stands under the question's heading. Empty if the heading is gone.
    own: the student's text, or their code in a fence, for each of those passages that has any.
    unsure: the passages with text that may be the student's, or another edition's wording.
    code: the worked cells of the exercises elsewhere that the question is about.
    others: the work on every question, by name.
    """

    question: Written
    passages: list[Passage] = []
    own: dict[Passage, str] = {}
    unsure: list[Passage] = []
    code: list[Passage] = []
    others: Mapping[str, "QuestionWork"] = {}

    @property
    def text(self) -> str:
        """The answer as Markdown. It holds no outputs, so running the cells does not change it."""
        parts = list(self.own.values())
        if self.question.about or not parts:
            parts += [_fenced(passage.text) for passage in self.code]
        return "\n\n".join(dict.fromkeys(parts))


def find_work(hand_in: TracedHandIn) -> dict[str, QuestionWork]:
    """The student's work on each hand-marked question of the current edition."""
    works: dict[str, QuestionWork] = {}
    if isinstance(assignment := hand_in.current.assignment, CellAssignment):
        for name, (passages, own) in marked_passages(assignment, hand_in).items():
            question = assignment.written[name]
            texts = {p: _fenced(p.text) if p.is_code else p.cell.with_pictures(p.text) for p in own}
            unsure = passages if assignment.is_task(question.cells) and not own else []
            works[name] = QuestionWork(question, passages, texts, unsure, others=works)
        return works
    for name, sections in find_sections(hand_in).items():
        work = works[name] = QuestionWork(hand_in.current.assignment.written[name], others=works)
        for section in sections:
            _read_section(hand_in, section, work)
        work.code = _code_asked_about(hand_in, work)
    return works


def _read_section(hand_in: TracedHandIn, section: Section, work: QuestionWork) -> None:
    """Sort what stands under one heading into the student's, the teacher's and the unsure."""
    edition = hand_in.edition
    cells = section.asked.cells if section.asked else range(0)
    stop = next((i for i in edition.headings if i >= cells.stop), len(edition.cells))
    missing = [index for index in hand_in.missing if cells and cells.start <= index < stop]
    prompt = GivenProse(edition, [index for index in missing if index == cells.start])
    further = GivenProse(edition, [index for index in missing if index != cells.start])
    work.passages += section.passages
    work.unsure += [p for p in section.passages[section.sure_until :] if not p.is_given]
    passages = section.passages[: section.sure_until]
    for passage in passages:
        if passage.is_given:
            continue
        if passage.is_code:
            own, is_unsure = _read_code(hand_in, passage)
        elif passage is passages[0]:
            has_answer_cell = any(not (p.is_code or p.is_given) for p in passages[1:])
            own, is_unsure = _read_prompt(hand_in, passage, prompt, has_answer_cell)
        else:
            own, is_unsure = _read_prose(hand_in, passage, prompt, further)
        if own:
            work.own[passage] = passage.cell.with_pictures(own)
        if is_unsure:
            work.unsure.append(passage)


def _read_code(hand_in: TracedHandIn, passage: Passage) -> tuple[str, bool]:
    """The student's part of a code cell, and whether more of it may be theirs."""
    if not hand_in.work_in(passage):
        return "", False
    master = hand_in.edition.assignment.master
    was_complete = passage.origin is not None and not master[passage.origin].regions
    if was_complete and not hand_in.is_stamped:
        return "", True
    return _fenced(passage.text), False


def _read_prompt(
    hand_in: TracedHandIn, passage: Passage, prompt: GivenProse, has_answer_cell: bool
) -> tuple[str, bool]:
    """The student's part of the cell with the heading, and whether more of it may be theirs."""
    if hand_in.is_stamped:
        return prompt.subtract(passage.text, has_heading=True), False
    question, _, below = passage.text.partition(PLACEHOLDERS[0])
    rest = prompt.subtract(question, has_heading=True)
    if prompt.is_all_claimed and not has_answer_cell:  # the answer's cell was merged into it
        return f"{rest}\n\n{below.strip()}".strip(), False
    return below.strip(), any(prompt.added_to(line) != [] for line in rest.split("\n"))


def _read_prose(
    hand_in: TracedHandIn, passage: Passage, prompt: GivenProse, further: GivenProse
) -> tuple[str, bool]:
    """The student's part of a later Markdown cell, and whether more of it may be theirs."""
    text = prompt.subtract(passage.text, has_heading=passage.origin is not None)
    above, placeholder, below = passage.text.partition(PLACEHOLDERS[0])
    rest = further.subtract(text)
    if hand_in.is_stamped or not rest or (placeholder and not above.strip()):
        return rest, False
    added = [further.added_to(line) for line in rest.split("\n") if words(line)]
    is_reworded = bool(added) and None not in added
    if is_reworded or (rest != text and placeholder):
        return further.subtract(below), any(each != [] for each in added)
    return rest, False


def _code_asked_about(hand_in: TracedHandIn, work: QuestionWork) -> list[Passage]:
    question = work.question
    names = list(question.about)
    if not names and not question.has_code:
        exercises = hand_in.current.assignment.exercises
        above = [
            name
            for name, exercise in exercises.items()
            if exercise.cell < question.cells.start and not exercise.choices
        ]
        if _ABOUT_CODE.search(f"{question.title}\n{question.prompt}"):
            names = above
    cells = {passage for name in names for passage in hand_in.cells_of(name)}
    return [p for p in hand_in.passages if p in cells and p not in work.own and hand_in.work_in(p)]


def _fenced(code: str) -> str:
    return f"````\n{code.strip()}\n````"
