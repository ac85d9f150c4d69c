"""Follow a hand-marked question from one edition of its notebook to another."""

from collections.abc import Mapping
from typing import TypeVar

from grader.course import Assignment
from grader.course.written import Written
from grader.inspection.words import similarity

Left = TypeVar("Left")
Right = TypeVar("Right")

# Unrelated questions of one course share up to about half of their words.
_SAME_QUESTION = 0.6


def renamed_questions(old: Assignment, new: Assignment) -> dict[str, str]:
    """The new name of each question whose name has changed, by its old name.

    A question keeps its identity if it has the same title, or much the same task, model answer
    or rubric. One that keeps its name, or was replaced by a different question, is not listed.
    """
    scores = {
        (was.name, now.name): _likeness(was, now)
        for was in old.written.values()
        for now in new.written.values()
        if was.name not in new.written and now.name not in old.written
    }
    return best_pairs({pair: score for pair, score in scores.items() if score > 0})


def best_pairs(scores: Mapping[tuple[Left, Right], float]) -> dict[Left, Right]:
    """Pair things off one to one, the highest score first. Ties go to the earlier pair."""
    pairs: dict[Left, Right] = {}
    taken: set[Right] = set()
    for left, right in sorted(scores, key=lambda pair: -scores[pair]):
        if left not in pairs and right not in taken:
            pairs[left] = right
            taken.add(right)
    return pairs


def _likeness(was: Written, now: Written) -> float:
    """0 for different questions, and otherwise more the more alike they are."""
    same_title = was.title_name == now.title_name
    prompt = similarity(was.prompt, now.prompt)
    answer = similarity(was.model_answer, now.model_answer)
    rubric = similarity(was.rubric, now.rubric)
    # A rubric as brief as "4 points: correct" fits any question.
    has_same_rubric = rubric >= _SAME_QUESTION and len(was.rubric.split()) > 15
    if same_title or has_same_rubric or max(prompt, answer) >= _SAME_QUESTION:
        return 3 * same_title + prompt + answer + rubric + similarity(was.title, now.title)
    return 0
