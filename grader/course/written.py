"""Find a master's hand-marked questions, with their model answers and rubrics."""

import re
from collections.abc import Iterator

from msgspec import Struct

from course_utils.conventions import PLACEHOLDER
from grader.course.master import MasterCell
from grader.errors import Refusal

NOTHING_TO_WRITE = "*There is nothing to write here: your code and figures are marked by hand.*"

_FORM = "### Written question: Title (4 points)"
# An author must write the heading in exactly that form, so that its title and points are certain.
_QUESTION = re.compile(
    r"#+ (?P<label>Written question|Investigation): (?P<title>.+) "
    r"\((?P<points>\d+(?:\.\d+)?) points?\) *"
)
SETTING = re.compile(r"<!-- *(id|about):([^<>\n]*)-->")
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+\S")

_BULLET = re.compile(r"^(?:[-*+]|\d+[.)]) +", re.M)
_POINTS = r"(?P<points>[-+]?\d*\.?\d+) *(?:points?|pts?|marks?)\b"
_POINTS_FIRST = re.compile(rf"[*(\[]*{_POINTS}[*)\]:.,]* *(?:[-–—] )?(?P<text>.*)")
_POINTS_LAST = re.compile(rf"(?P<text>.*?)[ :,]*[(\[ ]{_POINTS}[)\].]*")


class RubricBullet(Struct, frozen=True):
    """One bullet of a rubric, for a marker to tick. `text` is Markdown."""

    points: float
    text: str


class Written(Struct, frozen=True):
    """A hand-marked question: a heading, and every cell down to its last Markdown answer.

    name: its stable id, stated with `<!-- id: name -->` or else made from the title.
    prompt: the Markdown under the heading, in the heading's cell.
    model_answer, rubric: Markdown. The model answer ends with the master's code, in fences.
    rubric_items: the rubric's bullets that state their points.
    cells: its indices in the master, from the heading's cell to the last answer.
    has_code: whether the student is to write code in those cells.
    about: exercises elsewhere whose code it marks, stated with `<!-- about: f, g -->`.

    Example, in three cells of a master:

        ### Investigation: Choosing K (4 points)
        <!-- id: choosing_k -->
        Plot the test error against K, and say which K you would use.

        ### BEGIN SOLUTION
        plt.plot(ks, errors)
        ### END SOLUTION

        ### BEGIN SOLUTION
        The error is lowest near K = 7.

        **Rubric**
        - 2 points: a labelled figure.
        - 2 points: a choice that follows from it.
        ### END SOLUTION
    """

    name: str
    title: str
    points: float
    prompt: str
    model_answer: str
    rubric: str
    rubric_items: tuple[RubricBullet, ...] = ()
    cells: range = range(0)
    has_code: bool = False
    about: tuple[str, ...] = ()

    @property
    def title_name(self) -> str:
        """The name made from the title, which staff may type in place of a stated id."""
        return name_from_title(self.title)


def name_from_title(title: str) -> str:
    """The name of a question that states no id: "Why K?" gives `why_k`."""
    return re.sub(r"\W+", "_", title.lower()).strip("_")


def headings(source: str) -> Iterator[tuple[int, int, str]]:
    """The line index, level and line of each Markdown heading. Fenced code has none."""
    fence = ""
    for index, line in enumerate(source.split("\n")):
        if marks := _FENCE.match(line):
            if not fence:
                fence = marks[1]
            elif marks[1].startswith(fence):
                fence = ""
        elif not fence and (heading := _HEADING.match(line)):
            yield index, len(heading[1]), line


def settings(source: str) -> dict[str, str]:
    """What `<!-- id: ... -->` and `<!-- about: ... -->` say in a question's Markdown."""
    return {key: value.strip() for key, value in SETTING.findall(source)}


def find_questions(master: list[MasterCell]) -> dict[str, Written]:
    """The master's hand-marked questions by name. Raises Refusal if one is malformed."""
    questions: dict[str, Written] = {}
    for heading, cells in _sections(master):
        where = master[cells.start].where
        answers = [index for index in cells if _is_written_answer(master[index])]
        if not answers:
            if heading["label"] == "Investigation":  # it may be graded by checks alone
                continue
            raise Refusal(
                f"{where}: put the model answer, in markers, in a Markdown cell below this "
                "question and above the next heading."
            )
        question = _question(master, heading, range(cells.start, answers[-1] + 1))
        if not re.fullmatch(r"\w+", question.name):
            raise Refusal(
                f"{where}: give this question an id of letters, digits and underscores, "
                "as in <!-- id: choosing_k -->."
            )
        if question.name in questions:
            raise Refusal(f"{where}: two written questions have this title or id. Rename one.")
        questions[question.name] = question
    for index, cell in enumerate(master):
        if _is_written_answer(cell) and not any(index in q.cells for q in questions.values()):
            raise Refusal(f"{cell.where}: a cell above this answer needs a heading like {_FORM}")
    return questions


def released_prose(master: list[MasterCell], questions: dict[str, Written], index: int) -> str:
    """A Markdown or raw cell as students get it, with a placeholder for each model answer."""
    cell = master[index]
    marks_code = any(index in q.cells and (q.has_code or q.about) for q in questions.values())
    placeholders = {}
    for region in cell.regions:
        only_rubric = "\n".join(cell.inside(region)).lstrip().startswith("**Rubric**")
        placeholders[region] = [NOTHING_TO_WRITE if marks_code and only_rubric else PLACEHOLDER]
    return cell.replacing(placeholders)


def _is_written_answer(cell: MasterCell) -> bool:
    return cell.kind == "markdown" and bool(cell.regions)


def _outside_answers(cell: MasterCell) -> str:
    return cell.replacing({region: [] for region in cell.regions})


def _sections(master: list[MasterCell]) -> Iterator[tuple[re.Match[str], range]]:
    """Each question's heading, with its cells up to the next heading that is no subheading."""
    found = [
        (index, level, _QUESTION.fullmatch(line))
        for index, cell in enumerate(master)
        if cell.kind == "markdown"
        for _, level, line in headings(_outside_answers(cell))
    ]
    for position, (start, level, heading) in enumerate(found):
        if heading is None:
            continue
        ends = (
            index
            for index, other_level, other_question in found[position + 1 :]
            if index > start and (other_level <= level or other_question)
        )
        stop = next(ends, len(master))
        # The next heading may stand below the model answer, in the same cell.
        if stop < len(master) and (regions := master[stop].regions):
            above = "\n".join(master[stop].lines[: regions[0].start])
            if stop == start + 1 or not any(headings(above)):
                stop += 1
        yield heading, range(start, stop)


def _question(master: list[MasterCell], heading: re.Match[str], cells: range) -> Written:
    prompt = _outside_answers(master[cells.start]).partition(heading[0])[2]
    stated = settings(prompt)
    answers, code, rubrics = [], [], []
    for index in cells:
        cell = master[index]
        if index == cells.start and cell.regions:
            # An answer above the heading is the previous question's.
            regions = [r for r in cell.regions if heading[0] in cell.lines[: r.start]]
        else:
            regions = cell.regions
        for region in regions:
            text = "\n".join(cell.inside(region))
            if cell.kind == "code":
                code.append(f"````python\n{text}\n````")
            else:
                answer, _, rubric = text.partition("**Rubric**")
                answers.append(answer.strip())
                rubrics.append(rubric.strip())
    rubric = "\n".join(filter(None, rubrics))
    return Written(
        name=stated.get("id", name_from_title(heading["title"])),
        title=heading["title"],
        points=float(heading["points"]),
        prompt=SETTING.sub("", prompt).strip(),
        model_answer="\n\n".join(filter(None, [*answers, *code])),
        rubric=rubric,
        rubric_items=tuple(rubric_items(rubric)),
        cells=cells,
        has_code=bool(code),
        about=tuple(re.findall(r"\w+", stated.get("about", ""))),
    )


def rubric_items(rubric: str) -> Iterator[RubricBullet]:
    """The bullets of a rubric that state their points."""
    for bullet in _BULLET.split(rubric)[1:]:
        # A paragraph after the list is advice to the marker, and no part of the last bullet.
        text = " ".join(re.split(r"\n\s*\n(?=\S)", bullet)[0].split())
        text = re.sub(r"^−", "-", text)
        if item := _POINTS_FIRST.fullmatch(text) or _POINTS_LAST.fullmatch(text):
            yield RubricBullet(float(item["points"]), item["text"])
