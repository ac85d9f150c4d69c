"""What a student answered to each hand-marked question, and whether a blank is surely one."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from msgspec import Struct

from course_utils.conventions import QUESTION_HEADING
from grader.course.tested.assignment import CellAssignment
from grader.course.written import Written
from grader.inspection.beside import named_files, possible_answers
from grader.inspection.code import comments, strings
from grader.inspection.edition import PLACEHOLDERS
from grader.inspection.hand_in import Passage, TracedHandIn
from grader.inspection.marked_cells import marked_passages
from grader.inspection.prose import SIGNATURE, GivenProse
from grader.inspection.questions import Section, find_sections
from grader.inspection.words import words

_ABOUT_CODE = re.compile(
    r"\b(code|coding|style|readab\w+|docstrings?|implementations?|variable names"
    r"|your (functions|solutions?|programs?|comments|plots?|figures?)"
    r"|(functions?|solutions?|plots?|cells?|exercises?) above)\b",
    re.I,
)
_PICTURE_OR_LINK = re.compile(r"!\[|<img|<svg|attachment:|https?://")
_SHOWS_A_DOCUMENT = re.compile(
    r"\b(Image|SVG|IFrame|Markdown|Latex|Math|HTML|imread)[(.]|^%%", re.M
)
_POINTS_TO_AN_ANSWER = re.compile(
    r"\b(written (question|answer|part)|investigation|(both|all|other|previous|next|first|second"
    r"|last) (written )?questions?)\b",
    re.I,
)
_LONGEST_NOTE = 40  # characters: "TODO: revise this" above a question does not answer it
_LONGEST_POINTER = 200  # characters: an answer this short may only say "see my scan"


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


def answer_text(
    hand_in: TracedHandIn, work: QuestionWork, beside: Mapping[str, bytes]
) -> str | None:
    """The answer; "" if there is surely none; None if a marker has to look for it."""
    if text := work.text:
        notes = (
            f"(Handed in with this answer: `{PurePosixPath(name).name}`, "
            f"{hashlib.sha256(beside[name]).hexdigest()[:12]}.)"
            for name in files_of_answer(hand_in, work, beside)
        )
        return "\n\n".join([text, *notes])
    if not work.passages or work.unsure or files_of_answer(hand_in, work, beside):
        return None
    return None if any(misplaced(hand_in, work)) else ""


def files_of_answer(
    hand_in: TracedHandIn, work: QuestionWork, beside: Mapping[str, bytes]
) -> list[str]:
    """The files beside the notebook that the answer names, or that may be the real answer."""
    names = possible_answers(hand_in, beside, is_code=work.question.has_code)
    if not names:
        return []
    # A figure that the notebook itself saves is an output, and changes when it is run again.
    code = (line for p in hand_in.passages if p.is_code for line in p.text.split("\n"))
    saving = "\n".join(line for line in code if "savefig" in line)
    files = {name: beside[name] for name in names}
    for name in named_files(saving, files):
        del files[name]
    text = work.text
    return named_files(text, files) or (list(files) if len(text) <= _LONGEST_POINTER else [])


def misplaced(hand_in: TracedHandIn, work: QuestionWork) -> Iterator[Passage]:
    """The passages elsewhere in the notebook in which the student may have put this answer."""
    under = {passage: other for other in work.others.values() for passage in other.passages}
    given = GivenProse(hand_in.edition, hand_in.missing)
    start = work.passages[0].number if work.passages else 0
    for passage in hand_in.passages:
        other = under.get(passage)
        if passage.is_given or other is work:
            continue
        if other is not None:
            # One scan, or one text that says so, may answer several questions.
            text = "" if passage.is_code else other.own.get(passage, "")
            could_be = _PICTURE_OR_LINK.search(text) or _refers_to(work.question, text)
        elif passage.is_code:
            could_be = _code_could_answer(hand_in, passage, work, passage.number > start)
        else:
            could_be = _prose_could_answer(hand_in, passage, given, passage.number > start > 0)
        if could_be:
            yield passage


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


def _prose_could_answer(
    hand_in: TracedHandIn, passage: Passage, given: GivenProse, is_below: bool
) -> bool:
    has_heading = passage.origin is not None or bool(QUESTION_HEADING.match(passage.heading))
    added = []
    for line in given.subtract(passage.text, has_heading=has_heading).split("\n"):
        if line.strip() and not SIGNATURE.fullmatch(line):
            new_words = given.added_to(line)
            if new_words is None or (new_words and _PICTURE_OR_LINK.search(line)):
                added.append(line)
            # A word or two more in a line of the lecture is a correction, by student or teacher.
            elif len(new_words) > 2 or any(word[0].isdigit() for word in new_words):
                added.append(" ".join(new_words))
    text = "\n".join(added)
    if is_below or _PICTURE_OR_LINK.search(text) or re.search(r"\$|\banswer", text, re.I):
        return bool(text)
    # Above the first code, short lines say who the student is.
    if not any(p.is_code for p in hand_in.passages if p.number < passage.number):
        return any(len(line) > 60 for line in added) or len(text) > 150
    return len(text) > _LONGEST_NOTE


def _code_could_answer(
    hand_in: TracedHandIn, passage: Passage, work: QuestionWork, is_below: bool
) -> bool:
    lines = hand_in.work_in(passage)
    code = "\n".join(line for line in lines if not SIGNATURE.fullmatch(line))
    remarks = " ".join([*comments(code), *strings(code)])
    if _SHOWS_A_DOCUMENT.search(re.sub(r"(?m)^%%(time|capture).*", "", code)):
        return True
    if _refers_to(work.question, remarks):
        return True
    exercises = hand_in.current.assignment.exercises
    if any(passage in hand_in.cells_of(name) for name in exercises):
        return False  # its comments explain the exercise's answer
    if work.question.has_code and code and (is_below or len(lines) > 1 or "plot" in code):
        return True
    return len(remarks.split()) >= (4 if is_below else 12) or (
        # Sentences typed straight into a code cell.
        re.search(r"(?m)^([A-Za-z']+,? ){6}", code) is not None
    )


def _refers_to(question: Written, text: str) -> bool:
    is_named = len(question.title) > 10 and question.title.lower() in text.lower()
    return is_named or _POINTS_TO_AN_ANSWER.search(text) is not None


def _fenced(code: str) -> str:
    return f"````\n{code.strip()}\n````"
