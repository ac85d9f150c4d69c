"""Convert an nbgrader source notebook, whose cells say what they are in their metadata."""

import re
from collections.abc import Callable
from typing import Any

from grader.course.tested import markup
from grader.errors import Refusal
from grader.importing.draft import Draft, header, indent_of, solution

_AUTOTEST = re.compile(r"\s*#+ *(HASHED )?AUTOTEST\b")


def is_source(notebook: Any) -> bool:
    """Whether nbgrader would grade anything in this notebook."""
    flags = [cell.metadata.get("nbgrader", {}) for cell in notebook.cells]
    return any(each.get("grade") or each.get("task") for each in flags)


def convert(notebook: Any) -> Draft:
    """The master for a source notebook. Raises Refusal if it is malformed or a released copy."""
    flags = [cell.metadata.get("nbgrader", {}) for cell in notebook.cells]
    answers = [cell.source for cell, each in zip(notebook.cells, flags) if each.get("solution")]
    has_markers = any("BEGIN SOLUTION" in answer for answer in answers)
    if not has_markers and any("checksum" in each for each in flags):
        stubs = (markup.CODE_STUB[0], markup.TEXT_STUB[0])
        if any(stub in answer for answer in answers for stub in stubs):
            raise Refusal("it is a student's copy. Import the notebook under source/.")
    draft, names = Draft("nbgrader"), set()
    for number, (cell, each) in enumerate(zip(notebook.cells, flags), 1):
        if each.get("grade") or each.get("task"):
            if not each.get("grade_id") or each["grade_id"] in names:
                raise Refusal(f"cell {number} needs an nbgrader id that no other cell has.")
            names.add(each["grade_id"])
        lines = _convert_cell(cell, each, f"cell {number}", draft.notes)
        draft.add(cell.cell_type, lines, cell.get("attachments"))
        hidden = markup.hidden_lines("\n".join(lines), f"cell {number}")
        draft.public_text += "".join(f"{t}\n" for n, t in enumerate(lines, 1) if n not in hidden)
    return draft


def _convert_cell(cell: Any, flags: dict[str, Any], where: str, notes: list[str]) -> list[str]:
    lines, is_code = cell.source.split("\n"), cell.cell_type == "code"
    is_graded = flags.get("grade") or flags.get("task")
    is_test = is_code and flags.get("grade") and not (flags.get("solution") or flags.get("task"))
    name, points = flags.get("grade_id", ""), float(flags.get("points") or 0)
    if is_test and "BEGIN SOLUTION" in cell.source:
        raise Refusal(f"{where} is a test, but holds a solution. Move that to an answer cell.")
    if is_test:
        for region in ("HIDDEN TESTS", "MARK SCHEME"):
            lines = _rewrite(lines, region, where, _hidden_test)
        if any(map(_AUTOTEST.match, lines)):
            notes.append(
                f"{where}: AUTOTEST lines are not expanded. Replace each with an `assert` in the "
                "master; `grader build` refuses it until then."
            )
        return [header(markup.TEST, name, points), *lines]

    if flags.get("solution") and "BEGIN SOLUTION" not in cell.source:
        lines = solution(lines)
    else:
        lines = _rewrite(
            lines, "SOLUTION", where, lambda text, indent: solution(text, None, indent)
        )
    if "BEGIN HIDDEN TESTS" in cell.source:
        notes.append(
            f"{where}: hidden tests outside a test cell are kept from students, but not run on "
            "their work. Move them to a test cell."
        )
    label = "# **Rubric**" if is_code else "**Rubric**"
    lines = _rewrite(lines, "HIDDEN TESTS", where, lambda text, indent: solution(text, [], indent))
    lines = _rewrite(lines, "MARK SCHEME", where, lambda text, _: solution([label, *text], []))
    if is_graded:
        return [header(markup.MARKED, name, points), *lines]
    return [markup.LOCKED, *lines] if is_code and flags.get("locked") else lines


def _hidden_test(lines: list[str], indent: str) -> list[str]:
    return [indent + markup.BEGIN_HIDDEN, *lines, indent + markup.END_HIDDEN]


def _rewrite(
    lines: list[str], region: str, where: str, wrap: Callable[[list[str], str], list[str]]
) -> list[str]:
    """Replace each region of this name by what `wrap` makes of its lines and its indent.

    As in nbgrader, a marker is any line that holds its words. A region that is inside a solution
    is hidden already, so it only loses its markers.
    """
    result: list[str] = []
    inside: list[str] | None = None
    indent, in_solution = "", False
    for line in lines:
        if region != "SOLUTION" and line.strip() in (markup.BEGIN_SOLUTION, markup.END_SOLUTION):
            in_solution = line.strip() == markup.BEGIN_SOLUTION
        begins, ends = f"BEGIN {region}" in line, f"END {region}" in line
        if in_solution and (begins or ends):
            continue
        if (begins and inside is not None) or (ends and inside is None):
            raise Refusal(f"{where}: pair each BEGIN {region} with one END {region}.")
        if begins:
            inside, indent = [], indent_of(line)
        elif inside is None:
            result.append(line)
        elif ends:
            result += wrap(inside, indent)
            inside = None
        else:
            inside.append(line)
    if inside is not None:
        raise Refusal(f"{where}: add the missing END {region}.")
    return result
