"""Tell the prose that a student wrote from the prose that they were given."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from grader.course.written import SETTING
from grader.inspection.edition import PLACEHOLDERS, Edition
from grader.inspection.words import changes, overlap, squashed, words

# A line by which students sign their work.
SIGNATURE = re.compile(
    r"\W*((my |student'?s?[ _]?|full |first |last |user ?)?(name|id|number)s?|student|authors?|sid"
    r"|e-?mail|date|course|class|section|group|collaborators?|partners?)[*_ ]*(:|=| is\b).{0,100}"
    r"|\W*((submitted|written|done|handed in) )?by:? (?-i:[^\sa-z]\S*)( (?-i:[^\sa-z]\S*)){0,4}",
    re.I,
)
_SHORTEST_TELLING_LINE = 15  # `$$` or `**1.**` is anybody's
_MOST_LINES_TO_COMPARE = 2_000


class GivenProse:
    """The Markdown lines of some released cells that the hand-in does not have intact.

    Each line can be claimed once. A student who quotes the question keeps their quotation,
    because the question itself has claimed those lines by then.
    """

    def __init__(self, edition: Edition, indices: Iterable[int]) -> None:
        self._edition = edition
        self._indices = [index for index in indices if edition.cells[index].kind != "code"]
        self._unclaimed = Counter(line for i in self._indices for line in edition.lines[i])
        self._comparisons_left = _MOST_LINES_TO_COMPARE

    @property
    def is_all_claimed(self) -> bool:
        """Whether every given line has been found in the hand-in."""
        return not self._unclaimed.total()

    def subtract(self, text: str, *, has_heading: bool = False) -> str:
        """The text without its given lines and placeholders, and without its heading."""
        kept: list[str] = []
        run: list[str] = []  # given lines in a row, which go if any of them is telling
        is_telling = has_heading
        lines = text.split("\n")
        if has_heading:
            self._claim(squashed(lines.pop(0)))
        for line in lines:
            key = squashed(line)
            if (run and not key) or self._claim(key):
                run.append(line)
                is_telling = is_telling or len(key) >= _SHORTEST_TELLING_LINE
            elif key or not is_telling:
                kept += [line] if is_telling else [*run, line]
                run, is_telling = [], False
        rest = "\n".join(kept if is_telling else kept + run)
        for placeholder in PLACEHOLDERS:
            rest = rest.replace(placeholder, "")
        return SETTING.sub("", rest).strip()

    def added_to(self, line: str) -> list[str] | None:
        """The words that this line adds to the given line most like it; None if none is like it.

        Words that only replace as many others are a rewording, and are not counted as added.
        """
        self._comparisons_left -= 1
        found = words(line)
        if not found:
            return []
        if not self._indices or self._comparisons_left < 0:
            return None
        distinct = set(found)
        given, distinct_given = max(self._words, key=lambda each: overlap(each[1], distinct))
        if overlap(distinct_given, distinct) < 0.5:
            return None
        if key := self._keys[tuple(given)]:
            self._claim(key)
        return [
            word
            for removed, added in changes(given, found)
            if not removed or len(added) > len(removed) + 2 or removed[0].startswith("_")
            for word in added
        ]

    @cached_property
    def _keys(self) -> dict[tuple[str, ...], str]:
        cells = (self._edition.cells[index] for index in self._indices)
        lines = (line for cell in cells for line in cell.source.split("\n"))
        return {tuple(words(line)): squashed(line) for line in lines}

    @cached_property
    def _words(self) -> list[tuple[list[str], set[str]]]:
        return [(list(given), set(given)) for given in self._keys]

    def _claim(self, line: str) -> bool:
        if not self._unclaimed[line]:
            return False
        self._unclaimed[line] -= 1
        return True
