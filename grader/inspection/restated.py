"""Find the exercises that a file states differently from the edition that grades it.

A student's notes and a teacher's rewording both change a file's text. But students add to a
question or delete it; they do not reorder its options or exchange its words. They do edit
docstrings, so a changed docstring counts only beside other evidence.
"""

import re
from collections import Counter
from enum import Enum, auto
from functools import lru_cache

from grader.inspection.code import checked_names, comments, is_work, without_comments
from grader.inspection.edition import Edition
from grader.inspection.hand_in import TracedHandIn
from grader.inspection.words import is_restated, similarity, squashed, words

_HINT = re.compile(r"<details>.*</details>", re.S)


class TaskText(Enum):
    """The state in which a file has the Markdown that sets an exercise."""

    SAME = auto()
    GONE = auto()
    RESTATED = auto()
    REORDERED = auto()  # the same words, as when options are shuffled


def stated_differently(hand_in: TracedHandIn) -> list[str]:
    """The current exercises that the file's own edition set differently, or did not have."""
    exercises = hand_in.current.assignment.exercises
    found = set(_changed_between(hand_in.edition, hand_in.current))
    if hand_in.is_stamped:
        # The stamp is the file's, but cells may have been pasted in from another kit.
        found.update(
            name
            for name, exercise in hand_in.edition.assignment.exercises.items()
            if exercise.choices and _task_in_file(hand_in, name) is TaskText.REORDERED
        )
    else:
        found.update(_changed_in_file(hand_in))
    if found or hand_in.stamp not in ("", hand_in.current.stamp):
        found.update(name for name in exercises if _breaks_a_new_ban(hand_in, name))
    return [name for name in exercises if name in found]


def _breaks_a_new_ban(hand_in: TracedHandIn, name: str) -> bool:
    """Whether an answer seems to use something that the file's own edition did not forbid."""
    code = "\n".join(passage.text for passage in hand_in.cells_of(name))
    told = "\n".join(comments(code))
    if hand_in.is_stamped and (was := hand_in.edition.assignment.exercises.get(name)):
        told = " ".join(was.ban)
    used = set(re.findall(r"\w+", without_comments(code)))
    bans = hand_in.current.assignment.exercises[name].ban
    return any(ban not in told and ban.rpartition(".")[2] in used - {name} for ban in bans)


@lru_cache(maxsize=64)
def _changed_between(old: Edition, new: Edition) -> list[str]:
    """With both masters at hand: a new exercise, or one whose wording and answer both moved."""
    if old is new:
        return []
    changed = []
    for name, now in new.assignment.exercises.items():
        was = old.assignment.exercises.get(name)
        if was is None or len(was.parameters) != len(now.parameters):
            changed.append(name)
            continue
        old_text, new_text = _statement(old, name), _statement(new, name)
        # Adding to a question may change it too, so the comparison is made both ways.
        restated = is_restated(new_text, old_text) or is_restated(old_text, new_text)
        has_new_answer = _solution(old, name) != _solution(new, name)
        is_other_question = bool(now.choices) and is_restated(_task(old, name), _task(new, name))
        if is_other_question or (restated and has_new_answer):
            changed.append(name)
    return changed


def _changed_in_file(hand_in: TracedHandIn) -> set[str]:
    """With only the file to go by, compare it with the nearest stored edition."""
    exercises = hand_in.edition.assignment.exercises
    tasks = {name: _task_in_file(hand_in, name) for name in exercises}
    absent = {name for name in exercises if not hand_in.cells_of(name)}
    never_had = {
        name for name in absent if tasks[name] is TaskText.GONE or not _task(hand_in.edition, name)
    }
    sure, likely = set(), set()
    for name in exercises.keys() - absent:
        exercise = exercises[name]
        restated = tasks[name] in (TaskText.RESTATED, TaskText.REORDERED)
        if not exercise.is_variable:
            docstring = _has_other_docstring(hand_in, name)
            signature = _has_other_parameters(hand_in, name)
            if (restated and (docstring or signature)) or (hand_in.stamp and signature):
                sure.add(name)
            elif docstring or signature:
                likely.add(name)
        elif restated:
            sure.add(name)
        elif exercise.choices and tasks[name] is TaskText.GONE:
            # Nothing shows which option the letter stood for.
            (sure if hand_in.stamp else likely).add(name)
    has_other_exercises = any(
        name not in exercises and name not in hand_in.current.assignment.exercises
        for passage in hand_in.passages
        if passage.is_code and not passage.is_given
        for name in checked_names(passage.text)
    )
    if sure or (never_had and has_other_exercises):
        return sure | likely | never_had
    return {name for name in never_had if hand_in.stamp or _is_gap(hand_in, name, tasks)}


def _is_gap(hand_in: TracedHandIn, name: str, tasks: dict[str, TaskText]) -> bool:
    """Whether an exercise is absent from a file that has not been cut down in other ways."""
    edition = hand_in.edition
    cell = edition.assignment.exercises[name].cell
    kept = [tasks[other] is not TaskText.GONE for other in tasks if hand_in.cells_of(other)]
    later = [index for indices in edition.indices.values() for index in indices if index > cell]
    goes_on = not later or any((p.origin or 0) > cell for p in hand_in.passages)
    has_lecture = any(p.is_given and not p.is_code for p in hand_in.passages)
    return has_lecture and goes_on and bool(kept) and all(kept)


def _task_in_file(hand_in: TracedHandIn, name: str) -> TaskText:
    edition = hand_in.edition
    task = _task(edition, name)
    exercise = edition.assignment.exercises[name]
    if not task or not set(_task_cells(edition, name)).intersection(hand_in.missing):
        return TaskText.SAME
    found = _text_above(hand_in, name)
    if not is_restated(task, found):
        return TaskText.SAME
    if Counter(words(task)) <= Counter(words(found)):
        return TaskText.REORDERED
    labels = sum(
        bool(re.search(rf"(?m)^\W*{re.escape(choice)}[).:]", found)) for choice in exercise.choices
    )
    is_a_task = labels > 1 or similarity(task, found) >= 0.5
    # A note in place of a deleted question has no heading of the release's kind.
    titles = {_label(line) for each in edition.headings.values() for _, _, line in each}
    has_heading = any(_label(line) in titles for line in found.split("\n") if line.startswith("##"))
    return TaskText.RESTATED if is_a_task or has_heading else TaskText.GONE


def _label(heading: str) -> str:
    """The first word of a heading, such as "exercise" or "concept"."""
    return next((word for word in words(heading) if word.isalpha()), "")


def _text_above(hand_in: TracedHandIn, name: str) -> str:
    """The Markdown between an exercise and the one before it, and its cell's comments."""
    cells = hand_in.cells_of(name)
    index = hand_in.edition.assignment.exercises[name].cell
    if not cells:
        # The student may have deleted the code alone, so look everywhere for the nearest text.
        task = _task(hand_in.edition, name)
        texts = [p.text for p in hand_in.passages if not (p.is_code or p.is_given)][:200]
        return next((text for text in texts if squashed(task) in squashed(text)), "")
    own = next((passage for passage in cells if passage.origin == index), cells[0])
    above: list[str] = []
    for passage in reversed(hand_in.passages[: hand_in.passages.index(own)]):
        if passage.is_code and passage.origin in hand_in.edition.exercises_in:
            break
        if not passage.is_code and (
            not passage.is_given or passage.origin in _task_cells(hand_in.edition, name)
        ):
            above.append(passage.text)
    return "\n".join([*reversed(above), *comments(own.text)])


@lru_cache(maxsize=1024)
def _task_cells(edition: Edition, name: str) -> list[int]:
    """The cells that set an exercise: its Markdown from the last heading, or else the last cell."""
    exercise = edition.assignment.exercises[name]
    above: list[int] = []
    for index in reversed(range(exercise.cell)):
        if edition.assignment.master[index].regions:
            break
        if edition.cells[index].kind == "markdown":
            above.insert(0, index)
            if index in edition.headings:
                break
    # Under a heading far above, most of the text is lecture.
    if len(above) > 2 or (above and above[0] not in edition.headings):
        above = above[-1:]
    return [*above, exercise.cell] if _options_in_comments(edition, name) else above


def _options_in_comments(edition: Edition, name: str) -> list[str]:
    exercise = edition.assignment.exercises[name]
    lines = edition.cells[exercise.cell].source.split("\n")
    return comments("\n".join(filter(is_work, lines))) if exercise.choices else []


@lru_cache(maxsize=1024)
def _task(edition: Edition, name: str) -> str:
    """The released Markdown that sets an exercise, without its heading, number and hints."""
    parts = []
    for index in _task_cells(edition, name):
        if edition.cells[index].kind == "markdown":
            start = edition.headings[index][-1][0] + 1 if index in edition.headings else 0
            parts += edition.cells[index].source.split("\n")[start:]
    return _HINT.sub("", "\n".join([*parts, *_options_in_comments(edition, name)])).strip()


def _statement(edition: Edition, name: str) -> str:
    """All that students are told of an exercise: its task, and its cell without the stub."""
    source = edition.cells[edition.assignment.exercises[name].cell].source
    return "\n".join([_task(edition, name), *filter(is_work, source.split("\n"))])


def _solution(edition: Edition, name: str) -> str:
    cell = edition.assignment.master[edition.assignment.exercises[name].cell]
    lines = (line for region in cell.regions for line in cell.inside(region))
    return squashed("".join(line for line in lines if not line.lstrip().startswith("#")))


def _definition(name: str, source: str) -> tuple[str, str] | None:
    """The parameters and the docstring of a function, as text."""
    found = re.search(
        rf'(?ms)^def {name}\((.{{0,1000}}?)\)[^:\n]*:\s*(?:r?"""(.{{0,5000}}?)""")?', source
    )
    return (found[1], found[2] or "") if found else None


def _definitions(
    hand_in: TracedHandIn, name: str
) -> tuple[tuple[str, str], tuple[str, str]] | None:
    """A function's definition as released and as the file last has it, if both are found."""
    exercise = hand_in.edition.assignment.exercises[name]
    released = _definition(name, hand_in.edition.cells[exercise.cell].source)
    found = (_definition(name, passage.text) for passage in reversed(hand_in.cells_of(name)))
    theirs = next(filter(None, found), None)
    return (released, theirs) if released and theirs else None


def _has_other_docstring(hand_in: TracedHandIn, name: str) -> bool:
    if not (both := _definitions(hand_in, name)):
        return False
    (_, released), (_, theirs) = both
    return bool(theirs) and is_restated(released, theirs)


def _has_other_parameters(hand_in: TracedHandIn, name: str) -> bool:
    """Whether a call would pass other things. Students may rename parameters, or add defaults."""
    if not (both := _definitions(hand_in, name)) or "*" in both[1][0]:
        return False
    released, theirs = (_required(parameters) for parameters, _ in both)
    return len(released) != len(theirs) or (released != theirs and set(released) == set(theirs))


def _required(parameters: str) -> list[str]:
    flat = re.sub(r"\[[^=]*?\]+|\([^)]*\)", "", parameters)  # annotations may hold commas
    names = (each.partition(":")[0].strip() for each in flat.split(",") if "=" not in each)
    return [name for name in names if name.isidentifier()]
