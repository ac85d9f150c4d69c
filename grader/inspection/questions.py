"""Find the passages of a hand-in that stand under each hand-marked question."""

from functools import lru_cache

from msgspec import Struct

from course_utils.conventions import QUESTION_HEADING
from grader.course.written import Written, headings, name_from_title, settings
from grader.inspection.edition import Edition
from grader.inspection.hand_in import Passage, TracedHandIn
from grader.inspection.renaming import best_pairs, renamed_questions
from grader.inspection.words import similarity


class Section(Struct):
    """A question's heading in the hand-in, and what follows it.

    asked: the question as the file's own edition has it, or None if that has no such question.
    passages: from the heading to the next heading or exercise of the release.
    sure_until: how many of them are surely under the question. The rest follow an unfamiliar
        heading, which may be the student's or that of an edition that is not stored.
    """

    asked: Written | None
    passages: list[Passage] = []
    sure_until: int = 0


def find_sections(hand_in: TracedHandIn) -> dict[str, list[Section]]:
    """Each current question's sections: none if its heading is gone, several if it is repeated."""
    asked = _as_asked(hand_in.edition, hand_in.current)
    starts = _identify_headings(hand_in, asked)
    sections: dict[str, list[Section]] = {name: [] for name in hand_in.current.assignment.written}
    section = None
    for passage in hand_in.passages:
        if passage in starts:
            section = None
            if name := starts[passage]:
                section = Section(asked.get(name))
                sections[name].append(section)
        elif section and _ends(section, passage):
            section = None
        if section:
            section.passages.append(passage)
    for found in sections.values():
        for section in found:
            section.sure_until = _sure_until(hand_in, section)
    return sections


@lru_cache(maxsize=64)
def _as_asked(edition: Edition, current: Edition) -> dict[str, Written]:
    """The questions of the file's edition, under their current names."""
    renamed = renamed_questions(edition.assignment, current.assignment)
    return {renamed.get(name, name): each for name, each in edition.assignment.written.items()}


def _identify_headings(
    hand_in: TracedHandIn, asked: dict[str, Written]
) -> dict[Passage, str | None]:
    """The question that each question-like heading opens; None if it is no longer asked."""
    current = hand_in.current.assignment.written
    by_title = {q.title_name: name for each in (current, asked) for name, q in each.items()}
    by_id = {q.name: name for each in (current, asked) for name, q in each.items()}
    starts: dict[Passage, str | None] = {}
    unknown = []
    for passage in hand_in.passages:
        if heading := QUESTION_HEADING.match(passage.heading):
            title = name_from_title(heading["title"])
            name = by_id.get(settings(passage.text).get("id", "")) or by_title.get(title)
            if name := name or by_id.get(title):
                starts[passage] = name if name in current else None
            elif heading["points"] and not passage.is_given:
                starts[passage] = None
                unknown.append(passage)
    # Retitled in an edition that is not stored, or by the student: go by the task, then by order.
    unfound = [name for name in current if name not in starts.values()]
    scores = {
        (passage, name): score
        for passage in unknown[:100]
        for name in unfound
        if (score := similarity(passage.text, f"{current[name].title} {current[name].prompt}"))
        >= 0.6
    }
    starts |= best_pairs(scores)
    unknown = [passage for passage in unknown if starts[passage] is None]
    unfound = [name for name in unfound if name not in starts.values()]
    if len(unknown) == len(unfound):
        starts |= dict(zip(unknown, unfound))
    return starts


def _ends(section: Section, passage: Passage) -> bool:
    """Whether this is a released heading or code cell that is no part of the question."""
    if passage.origin is None or not (passage.heading or passage.is_code):
        return False
    if section.asked is None:
        return True
    if passage.is_code:  # an earlier cell may have been copied or moved here
        return passage.origin >= section.asked.cells.stop
    # The heading of the last cell may stand below the model answer.
    return passage.origin not in section.asked.cells[:-1] and not _is_deeper(passage, section)


def _is_deeper(passage: Passage, section: Section) -> bool:
    """Whether a passage in the question's last cell begins with a subheading of the question."""
    assert section.asked
    return passage.origin == section.asked.cells[-1] and (
        _level(passage.text) > _level(section.passages[0].text)
    )


def _sure_until(hand_in: TracedHandIn, section: Section) -> int:
    """The position of what may be the next section's heading, as another edition worded it."""
    passages = section.passages
    if hand_in.is_stamped or section.asked is None:
        return len(passages)
    following = [index for index in hand_in.edition.headings if index >= section.asked.cells.stop]
    if not following or any(p.origin == following[0] for p in hand_in.passages):
        return len(passages)
    # The first cell under the question is the answer, whatever heading it has.
    for position, passage in enumerate(passages[2:], 2):
        if not passage.is_code and _level(passage.text) <= _level(passages[0].text) < 7:
            is_like_release = _level(passage.text) == hand_in.edition.headings[following[0]][0][1]
            # Under a heading of their own already, the student is just going on.
            if is_like_release and _level(passages[1].text) != _level(passage.text):
                return position
    return len(passages)


def _level(text: str) -> int:
    """The level of the heading with which a text begins, or 7 if it begins with none."""
    first = text.lstrip("\n").partition("\n")[0]
    return next((level for _, level, _ in headings(first)), 7)
