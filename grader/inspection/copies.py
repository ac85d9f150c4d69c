"""Signs that a hand-in was copied, from the master or from a classmate.

Most answers in a course are a line or two, and honest ones agree with the solution and with each
other. So short or familiar code is never evidence. Sentences are, for nobody repeats twenty words
of another person's by chance.
"""

import hashlib
import keyword
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from course_utils.checking import answer_key
from grader.course.catalogue import read_catalogue
from grader.course.tested.assignment import CellAssignment
from grader.inspection.code import comments, without_comments
from grader.inspection.edition import Edition
from grader.inspection.hand_in import Passage, TracedHandIn
from grader.inspection.marked_cells import answer_code
from grader.inspection.prose import SIGNATURE
from grader.inspection.question_work import QuestionWork
from grader.inspection.words import squashed

# How much must agree, in words of prose or lines of unfamiliar code, before chance is ruled out.
_ENOUGH = 20
_MOST_FROM_ONE_CELL = 5  # lines: two students may well find the same way to do one exercise
_PHRASE = 6  # words

_MARKER = re.compile(r"(?im)^[ \t]*#+ *(BEGIN|END) +SOLUTION")
_RUBRIC = re.compile(r"\*\*Rubric\*\*\s*[-*] [\d.]+ points?\b")
_PICTURE = re.compile(r"data:image/[\w+]+;base64,[\w+/=]*")
_FORMULA = re.compile(r"\$\$[^$]*\$\$|\$[^$]*\$|\\[a-zA-Z]+")
_PROSE_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{2}|[^\W\d_]{2,}")  # CJK has no spaces
_IDENTITY = re.compile(
    r"(?im)^[ \t]*(student\w*|(my_|full_|user_?)?name|author|sid)[ \t]*(:[^=\n]*)?=[ \t]*"
    r"([\"'\d].*|None.*)$"
)
_VARIABLE = re.compile(r"(?<![\w.])[^\W\d]\w*")

Phrase = tuple[str, ...]


def master_traces(hand_in: TracedHandIn) -> list[str]:
    """What the file carries of any known master that its release does not."""
    edited = [passage for passage in hand_in.passages if not passage.is_given]
    text = "\n".join(passage.text for passage in edited)
    traces = []
    metadata = hand_in.notebook.metadata
    if answer_key.VARIABLE in text or (isinstance(metadata, dict) and answer_key.STAMP in metadata):
        traces.append("answers (it is a practice notebook)")
    if _MARKER.search(text):
        traces.append("solution markers")
    if _RUBRIC.search(text):
        traces.append("the rubric")
    prose = ["\n".join(comments(p.text)) if p.is_code else p.text for p in edited]
    # A model answer may have been pasted into a code cell, and a comment into Markdown.
    phrases = _phrases("\n".join(prose))
    for edition in hand_in.editions:
        for trace, secret in _secrets(edition):
            shared = len(secret & phrases)
            if shared >= _ENOUGH or shared >= max(_ENOUGH // 2, 0.8 * len(secret)):
                traces.append(trace)
    return list(dict.fromkeys(traces))


def fingerprint(hand_in: TracedHandIn, works: Mapping[str, QuestionWork]) -> str | None:
    """A digest of the student's answers, or None if honest students could have the same ones.

    Spacing, outputs, metadata and signatures never count. Comments and cells outside the
    exercises and questions count only if the answers alone say too little, so that adding a
    remark does not hide a copy.
    """
    answers = {passage: text for work in works.values() for passage, text in work.own.items()}
    exercises = {p for name in hand_in.current.assignment.exercises for p in hand_in.cells_of(name)}
    edited = [passage for passage in hand_in.passages if not passage.is_given]
    if isinstance(assignment := hand_in.current.assignment, CellAssignment):
        exercises = answer_code(assignment, hand_in)
        if not hand_in.is_stamped:  # any other cell may be the old tool's, which a whole class has
            edited = [passage for passage in edited if passage in exercises or passage in answers]
    parts, weight = [], 0.0
    for passage in edited:
        if passage.is_code and (passage in exercises or passage in answers):
            parts.append(_IDENTITY.sub("", without_comments(passage.text)))
        elif passage in answers:
            parts.append(_unsigned(answers[passage].split("\n")))
            weight += _weight_of_prose(hand_in.edition, parts[-1])
    if weight < _ENOUGH:
        for passage in edited:
            if passage.is_code:
                weight += _weight_of_code(hand_in, passage) * (
                    passage in exercises or passage in answers
                )
    if weight < _ENOUGH:
        for passage in edited:
            if passage not in answers or passage.is_code:
                parts.append(_remarks(hand_in, passage))
                weight += _weight_of_prose(hand_in.edition, parts[-1])
    if weight < _ENOUGH:
        return None
    return hashlib.sha256(squashed("".join(parts)).encode()).hexdigest()[:32]


def _unsigned(lines: Iterable[str]) -> str:
    return "\n".join(line for line in lines if not SIGNATURE.fullmatch(line))


def _remarks(hand_in: TracedHandIn, passage: Passage) -> str:
    """The student's own sentences in a cell that is no written answer."""
    if passage.is_code:
        lines = comments("\n".join(hand_in.work_in(passage)))
    elif not hand_in.is_stamped and any(
        hand_in.edition.cells[index].kind != "code" for index in hand_in.missing
    ):
        return ""  # it may be the lecture of another edition, which the whole class has
    else:
        lines = passage.text.split("\n")
    familiar = _familiar_lines(hand_in.edition)
    return _unsigned(
        line for line in lines if len(line.split()) > 5 and squashed(line) not in familiar
    )


def _weight_of_prose(edition: Edition, text: str) -> float:
    """Its words, with formulas counted lightly: there are few ways to write a right one."""
    pictures = _PICTURE.findall(text)
    lines = _PICTURE.sub("", text).split("\n")
    text = "\n".join(line for line in lines if squashed(line) not in edition.all_lines)
    prose = _FORMULA.sub(" ", text)
    formulas = len(squashed(text)) - len(squashed(prose))
    return len(_PROSE_WORD.findall(prose)) + formulas / 30 + _ENOUGH * len(pictures)


def _weight_of_code(hand_in: TracedHandIn, passage: Passage) -> int:
    lines = without_comments("\n".join(hand_in.work_in(passage))).split("\n")
    shapes = {_shape(line) for line in lines} - _familiar_shapes(hand_in.edition)
    return min(sum(len(shape) > 8 for shape in shapes), _MOST_FROM_ONE_CELL)


def _shape(line: str) -> str:
    """A line of code without its spacing or the names of its variables."""
    return squashed(_VARIABLE.sub(lambda name: name[0] * keyword.iskeyword(name[0]) or "_", line))


@lru_cache(maxsize=64)
def _familiar_code(edition: Edition) -> str:
    """The code that the author wrote or foresaw: the master, and the catalogue's answers."""
    assignment = edition.assignment
    sources = [cell.source for cell in assignment.master if cell.kind == "code"]
    sources += [entry.source for entry in read_catalogue(assignment.catalogue_path)]
    return "\n".join(sources)


@lru_cache(maxsize=64)
def _familiar_shapes(edition: Edition) -> set[str]:
    return {_shape(line) for line in set(without_comments(_familiar_code(edition)).split("\n"))}


@lru_cache(maxsize=64)
def _familiar_lines(edition: Edition) -> set[str]:
    return edition.all_lines | {squashed(comment) for comment in comments(_familiar_code(edition))}


@lru_cache(maxsize=64)
def _secrets(edition: Edition) -> list[tuple[str, set[Phrase]]]:
    """The phrases that only the master has, with a name for each group of them."""
    assignment = edition.assignment
    texts = []
    for question in assignment.written.values():
        sentences = re.sub(r"(?s)````python\n.*?\n````", "", question.model_answer)
        texts += [("a model answer", sentences), ("the rubric", question.rubric)]
    remarks = [
        comment
        for cell in assignment.master
        if cell.kind == "code"
        for region in cell.regions
        for comment in comments("\n".join(cell.inside(region)))
    ]
    texts.append(("the solutions' comments", "\n".join(remarks)))
    released = set().union(*(_phrases(cell.source) for cell in edition.cells))
    return [(trace, _phrases(text) - released) for trace, text in texts]


def _phrases(text: str) -> set[Phrase]:
    """Every run of a few words. Formulas are left out, since right answers share them."""
    found = _PROSE_WORD.findall(_FORMULA.sub(" ", _PICTURE.sub("", text)).lower())
    return set(zip(*(found[start:] for start in range(_PHRASE))))
