"""Decide what a student's answer to a hand-marked question is, and whether it is surely blank."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from course_utils.conventions import QUESTION_HEADING
from grader.course.tested.assignment import CellAssignment
from grader.course.written import Written
from grader.inspection.beside import named_files, possible_answers
from grader.inspection.code import comments, strings
from grader.inspection.hand_in import Passage, TracedHandIn
from grader.inspection.prose import SIGNATURE, GivenProse
from grader.inspection.question_work import QuestionWork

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
    assignment = hand_in.current.assignment
    under = {
        passage: other
        for other in work.others.values()
        # A task has no cell to answer in, so what stands near it may answer anything.
        if other is work
        or not (isinstance(assignment, CellAssignment) and assignment.is_task(other.question.cells))
        for passage in other.passages
    }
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
