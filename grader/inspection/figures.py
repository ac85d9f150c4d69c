"""Find the figures that a marker needs but that the student did not save."""

import re

from grader.inspection.code import without_comments
from grader.inspection.hand_in import TracedHandIn
from grader.inspection.outputs import has_figure
from grader.inspection.question_work import QuestionWork

# Too many is cheaper than too few: a cell that draws nothing after all just yields no figure.
_DRAWS = re.compile(
    r"\b(plt|pyplot|pylab|sns|seaborn|plots|ax|axes|axs|fig)[.\[]|(plot|draw)\w{0,40}[(.]"
    r"|\.(hist|scatter|bar|barh|imshow|contourf?|from_estimator|from_predictions)\("
    r"|scatter_matrix\("
)
_FUNCTION = re.compile(r"^def (\w+)\((.*(?:\n(?:[ \t)].*)?$)*+)", re.M)


def cells_to_draw(hand_in: TracedHandIn, works: dict[str, QuestionWork]) -> list[int]:
    """The code cells of hand-marked work that draw but saved no figure, numbered from 1."""
    unsaved = {
        passage.number: without_comments(passage.text)
        for work in works.values()
        if work.own or work.unsure or work.code
        for passage in [*work.passages, *work.code]
        if passage.is_code and not has_figure(passage.cell)
    }
    helpers = _drawing_functions(hand_in) if unsaved else set()
    return sorted(
        number
        for number, code in unsaved.items()
        if _DRAWS.search(code) or helpers.intersection(re.findall(r"\w+", code))
    )


def _drawing_functions(hand_in: TracedHandIn) -> set[str]:
    """The names of the notebook's own functions that draw."""
    return {
        name
        for passage in hand_in.passages
        if passage.is_code
        for name, body in _FUNCTION.findall(passage.text)
        if _DRAWS.search(body)
    }
