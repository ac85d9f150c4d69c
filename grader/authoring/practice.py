"""The practice edition of a notebook: the student notebook with the answers folded into it."""

import hashlib
import json
import re
import textwrap
from typing import Any

from course_utils.checking import answer_key
from course_utils.conventions import STUDENT_ID
from grader.course import Assignment, Course
from grader.course.master import MasterCell
from grader.course.tested.assignment import CellAssignment
from grader.errors import Refusal

# Notebooks are plain JSON here, because `grader lab` should not wait for nbformat's validation.
Json = dict[str, Any]

_NOTICE = (
    "> **This is a practice notebook.** `check` tells you whether a concept question is right, "
    "and why. Every other task has a folded model answer below it: make your own attempt first. "
    "Do not hand this file in for credit, since it holds the answers."
)
_KEY_COMMENT = "# Run this cell too: it lets `check` mark the concept questions."


def practice_notebook(course: Course, assignment: Assignment) -> Json:
    """The built student notebook, with a notice, the concept questions' key and model answers.

    Raises Refusal if `notebooks/` does not hold the current master's student notebook.
    """
    if isinstance(assignment, CellAssignment):  # it is practised as it is released
        from grader.authoring.cell_release import notebook_text

        return _stamped(json.loads(notebook_text(assignment)))
    notebook = _built(course, assignment)
    master = json.loads(assignment.path.read_bytes())
    first_code = next((i for i, cell in enumerate(assignment.master) if cell.kind == "code"), None)
    cells = []
    for index, cell in enumerate(notebook["cells"]):
        added = [_markdown(_NOTICE)] if index == 0 else []
        if index == first_code:
            added += _key_cells(assignment)
        if assignment.master[index].regions:
            added += _model_answers(assignment, index, master["cells"][index])
        for number, extra in enumerate(added):
            extra["metadata"]["slideshow"] = {"slide_type": "skip"}
            if "id" in cell:  # nbformat forbids ids before 4.5, and demands them since
                extra["id"] = f"practice-{index}-{number}"
        cells += [cell, *added]
    notebook["cells"] = cells
    return _stamped(notebook)


def _stamped(notebook: Json) -> Json:
    stamp = {"text": text_digest(notebook), "whole": _digest(notebook)}
    notebook["metadata"][answer_key.STAMP] = stamp
    return notebook


def as_text(notebook: Json) -> str:
    """A notebook as the text of its file."""
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def text_digest(notebook: Json) -> str:
    """A digest of what is written in the cells. Running or folding them does not change it."""
    sources = ("".join(cell["source"]) for cell in notebook["cells"])
    return _digest([source for source in sources if source.strip()])


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _built(course: Course, assignment: Assignment) -> Json:
    path = course.root / "notebooks" / assignment.path.name
    try:
        notebook = json.loads(path.read_bytes())
        sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    except (FileNotFoundError, ValueError, KeyError):
        sources = None
    if sources != [cell.source for cell in assignment.released]:
        raise Refusal(f"{path} is out of date. Run: grader build {assignment.name}")
    return notebook


def _key_cells(assignment: Assignment) -> list[Json]:
    answers = {
        name: (exercise.answer, exercise.explanation)
        for name, exercise in assignment.exercises.items()
        if exercise.choices and exercise.answer
    }
    if not answers:
        return []
    source = f'{_KEY_COMMENT}\n{answer_key.VARIABLE} = "{answer_key.encode_key(answers)}"'
    return [
        {
            "cell_type": "code",
            "execution_count": None,
            "metadata": {"jupyter": {"source_hidden": True}},
            "outputs": [],
            "source": source,
        }
    ]


def _model_answers(assignment: Assignment, index: int, saved: Json) -> list[Json]:
    """The folded cell for one of the master's answer cells, if it needs one."""
    cell = assignment.master[index]
    attachments = dict(saved.get("attachments", {}))
    if cell.kind == "code":
        here = [each for each in assignment.exercises.values() if each.cell == index]
        if here and all(each.answer or each.name == STUDENT_ID for each in here):
            return []
        parts = [_fenced(_without_markers(cell), "python"), *_results(saved, attachments)]
    else:
        parts = [textwrap.dedent("\n".join(cell.inside(region))) for region in cell.regions]
    body = "\n\n".join(part.strip("\n") for part in parts)
    title = "Model answer, and how to mark yours" if "**Rubric**" in body else "Model answer"
    folded = _markdown(f"<details><summary><b>{title}</b></summary>\n\n{body}\n\n</details>")
    if attachments:
        folded["attachments"] = attachments
    return [folded]


def _without_markers(cell: MasterCell) -> str:
    return cell.replacing({region: cell.inside(region) for region in cell.regions})


def _results(saved: Json, attachments: Json) -> list[str]:
    """What the master's cell printed and drew, as Markdown. Adds the figures to `attachments`."""
    parts = []
    for number, output in enumerate(saved.get("outputs", [])):
        if output.get("name") == "stdout":
            parts.append(_fenced("".join(output["text"]), "text"))
        elif picture := output.get("data", {}).get("image/png"):
            alt = output["metadata"].get("image/png", {}).get("alt", "The model answer's figure")
            alt = re.sub(r"[\[\]$\n]", " ", alt)
            attachments[f"figure-{number}.png"] = {"image/png": picture}
            parts.append(f"![{alt}](attachment:figure-{number}.png)")
    if parts:
        parts.insert(0, "With the author's own data and choices, this gives:")
    return parts


def _fenced(text: str, language: str) -> str:
    fence = max(["``", *re.findall("`+", text)], key=len) + "`"
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _markdown(source: str) -> Json:
    return {"cell_type": "markdown", "metadata": {}, "source": source}
