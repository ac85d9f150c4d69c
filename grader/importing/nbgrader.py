"""Convert an nbgrader source notebook, whose cells say what they are in their metadata."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.course.tested import markup
from grader.errors import Refusal
from grader.importing.autotest import expand_autotests
from grader.importing.draft import (
    Draft,
    SourceCell,
    WholeFolder,
    header,
    indent_of,
    read_source,
    solution,
)
from grader.importing.nbgrader_config import FILE_NAME, Config, read_config

_NO_TIME_LIMIT = 600  # seconds, for a course that had none
_SOLUTION, _HIDDEN, _SCHEME = "SOLUTION", "HIDDEN TESTS", "MARK SCHEME"
_OTHER_MARKER = re.compile(r"\s*#+[\s=*-]*(BEGIN|START|END)[ _]+([A-Z][A-Z _]*[A-Z])[\s#=*-]*")


def is_source(notebook: Any) -> bool:
    """Whether nbgrader would grade anything in this notebook."""
    flags = [cell.metadata.get("nbgrader", {}) for cell in notebook.cells]
    return any(each.get("grade") or each.get("task") for each in flags)


def convert(notebook: Any, path: Path) -> Draft:
    """The master for the source notebook at this path. Raises Refusal."""
    config, folder = read_config(path), path.resolve().parent
    cells = _cells_of(notebook, "")
    _refuse_a_released_copy(cells, config)
    cells = [*_included(config.header, config), *cells, *_included(config.footer, config)]
    expand_autotests(cells, folder, config, notebook.metadata.get("kernelspec", {}).get("name", ""))
    draft, names = Draft("nbgrader", notes=config.notes), set()
    for cell in cells:
        if cell.flags.get("grade") or cell.flags.get("task"):
            if not cell.flags.get("grade_id") or cell.flags["grade_id"] in names:
                raise Refusal(f"{cell.where} needs an nbgrader id that no other cell has.")
            names.add(cell.flags["grade_id"])
        lines = _convert_cell(cell, config, draft.notes)
        draft.add(cell.kind, lines, cell.attachments)
        # nbgrader gave students the files that the solutions read, too.
        draft.public_text += _split_off_hidden(lines, cell.where)[0]
    _add_settings(draft, config, folder)
    if folder.parent.name == Path(config.source_folder).name:
        draft.whole_folder = WholeFolder(config.include, _hidden_tests_in(folder, config))
    return draft


def _cells_of(notebook: Any, prefix: str) -> list[SourceCell]:
    return [
        SourceCell(
            f"{prefix}cell {number}",
            cell.cell_type,
            cell.source,
            dict(cell.metadata.get("nbgrader", {})),
            cell.get("attachments"),
        )
        for number, cell in enumerate(notebook.cells, 1)
    ]


def _refuse_a_released_copy(cells: list[SourceCell], config: Config) -> None:
    answers = [cell.source for cell in cells if cell.flags.get("solution")]
    has_markers = any(config.begin_solution in answer for answer in answers)
    if not has_markers and any("checksum" in cell.flags for cell in cells):
        stubs = [_stub(kind, config)[0] for kind in ("code", "markdown")]
        if any(stub and stub in answer for answer in answers for stub in stubs):
            raise Refusal("it is a student's copy. Import the notebook under source/.")


def _included(name: str, config: Config) -> list[SourceCell]:
    """The cells of the header or the footer."""
    if not name:
        return []
    if not (config.root / name).is_file():
        config.notes.append(
            f"{FILE_NAME} includes {name}, which is missing. Put it there, and import again."
        )
        return []
    return _cells_of(read_source(config.root / name), f"{name}, ")


def _add_settings(draft: Draft, config: Config, folder: Path) -> None:
    seconds = config.timeout
    if seconds is None or seconds <= 0:
        seconds = _NO_TIME_LIMIT
        draft.notes.append(
            f"{FILE_NAME} sets no time limit, and a test here gets {seconds} seconds. To change "
            "that, edit `seconds` in the .cells.toml file."
        )
    draft.settings |= {"seconds": seconds, "environment": {"NBGRADER_EXECUTION": "autograde"}}
    if config.ignores_stderr and config.ignored_stderr:
        draft.settings["ignored_stderr"] = config.ignored_stderr
    draft.student_files += config.students_own.get(folder.name, [])
    draft.withheld += [*config.ignore, config.autotest_file, FILE_NAME]


def _hidden_tests_in(folder: Path, config: Config) -> str:
    """The hidden tests of all the assignment's notebooks, which share its files."""
    texts = []
    for path in sorted(folder.glob("*.ipynb")):
        with suppress(Refusal):  # that notebook cannot be imported either
            for cell in _cells_of(read_source(path), ""):
                texts.append(_split_off_hidden(_with_usual_markers(cell, config), cell.where)[1])
    return "\n".join(texts)


def _split_off_hidden(lines: list[str], where: str) -> tuple[str, str]:
    """The text outside hidden tests, and the text inside them."""
    hidden = markup.hidden_lines("\n".join(lines), where)
    outside = [f"{line}\n" for number, line in enumerate(lines, 1) if number not in hidden]
    return "".join(outside), "\n".join(lines[number - 1] for number in sorted(hidden))


def _stub(kind: str, config: Config) -> list[str]:
    if kind != "code":
        return markup.TEXT_STUB if config.text_stub is None else config.text_stub.split("\n")
    stub = config.code_stub if isinstance(config.code_stub, str) else config.code_stub.get("python")
    return stub.split("\n") if stub else markup.CODE_STUB


def _with_usual_markers(cell: SourceCell, config: Config) -> list[str]:
    """A cell's lines, with nbgrader's default markers in place of the course's own."""
    usual = {
        config.begin_solution: f"BEGIN {_SOLUTION}",
        config.end_solution: f"END {_SOLUTION}",
        config.begin_hidden: f"BEGIN {_HIDDEN}",
        config.end_hidden: f"END {_HIDDEN}",
        config.begin_scheme: f"BEGIN {_SCHEME}",
        config.end_scheme: f"END {_SCHEME}",
    }
    lines = []
    for line in cell.source.split("\n"):
        # The longest, since one marker may hold another, as "END HIDE" does "HIDE".
        marker = max((marker for marker in usual if marker in line), key=len, default="")
        lines.append(f"{indent_of(line)}### {usual[marker]}" if marker else line)
    return lines


def _convert_cell(cell: SourceCell, config: Config, notes: list[str]) -> list[str]:
    flags, where, is_code = cell.flags, cell.where, cell.kind == "code"
    lines = _with_usual_markers(cell, config)
    has_solution = any(f"BEGIN {_SOLUTION}" in line for line in lines)
    is_test = is_code and flags.get("grade") and not (flags.get("solution") or flags.get("task"))
    name, points = flags.get("grade_id", ""), float(flags.get("points") or 0)
    if is_test and has_solution:
        raise Refusal(f"{where} is a test, but holds a solution. Move that to an answer cell.")
    if is_test:
        for region in (_HIDDEN, _SCHEME):
            lines = _rewrite(lines, region, where, _hidden_test)
        return [header(markup.TEST, name, points), *_hiding_other_regions(lines, where, notes)]

    def with_stub(text: list[str], indent: str) -> list[str]:
        stub = _stub(cell.kind, config)
        is_usual = stub in (markup.CODE_STUB, markup.TEXT_STUB)
        return solution(text, None if is_usual else [indent + line for line in stub], indent)

    if flags.get("solution") and not has_solution:
        lines = with_stub(lines, "")
    else:
        lines = _rewrite(lines, _SOLUTION, where, with_stub)
    if any(f"BEGIN {_HIDDEN}" in line for line in lines):
        notes.append(
            f"{where}: hidden tests outside a test cell are kept from students, but not run on "
            "their work. Move them to a test cell."
        )
    label = "# **Rubric**" if is_code else "**Rubric**"
    lines = _rewrite(lines, _HIDDEN, where, lambda text, indent: solution(text, [], indent))
    lines = _rewrite(lines, _SCHEME, where, lambda text, _: solution([label, *text], []))
    if flags.get("grade") or flags.get("task"):
        return [header(markup.MARKED, name, points), *lines]
    return [markup.LOCKED, *lines] if is_code and flags.get("locked") else lines


def _hiding_other_regions(lines: list[str], where: str, notes: list[str]) -> list[str]:
    """Markers that we do not know may be a course's own, whose settings were not found."""
    lines, hidden = list(lines), markup.hidden_lines("\n".join(lines), where)
    start, region = 0, ""
    for index, line in enumerate(lines):
        if index + 1 in hidden:
            region = ""
        elif (marker := _OTHER_MARKER.fullmatch(line)) and marker[1] != "END":
            start, region = index, marker[2]
        elif marker and marker[2] == region:
            lines[start], lines[index] = _hidden_test([], indent_of(line))
            notes.append(
                f"{where}: the lines marked {region} were taken for hidden tests. If students "
                "should see them, delete the markers around them in the master."
            )
            region = ""
    return lines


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
