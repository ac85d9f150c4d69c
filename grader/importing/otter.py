"""Convert an otter master, in which raw cells open and close each question and its parts."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from msgspec import Struct

from grader.course.tested import markup
from grader.errors import Refusal
from grader.importing.draft import Draft, header, read_yaml, solution
from grader.importing.otter_lines import with_our_markers, without_ignored, without_otter
from grader.importing.otter_tests import OtterTest, convert_tests, is_secret_test, read_test

_BOUNDARY = re.compile(r"\s*#+\s*(begin|end)\s+(question|prompt|solution|tests)", re.I)
_CONFIG = re.compile(r"\s*#+\s*assignment\s+config", re.I)
_IGNORED = re.compile(r"##?\s*ignore", re.I)
_FENCED = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)\n[ \t]*```[ \t]*$")
_RESPONSE = "_Type your answer here, replacing this text._"
_SCALING = "Points are as the tests give them; `grader export` scales them to the LMS's column."
_INSTALL = "Install those libraries where you grade."
_NOT_CARRIED = {
    "plugins": "Plugins do not run. Set late penalties and limits in course.toml.",
    "requirements": _INSTALL,
    "environment": _INSTALL,
    "solutions_pdf": "No PDF is made.",
    "template_pdf": "No PDF is made. Mark by hand with `grader serve`.",
    "save_environment": "The notebook is run again; otter's log is not read.",
    "score_threshold": _SCALING,
    "points_possible": _SCALING,
    "grade_from_log": "The notebook is run again; otter's log is not read.",
    "python_version": "The grader's own Python runs the notebook.",
    "token": "No PDF is sent to Gradescope. Mark by hand with `grader serve`.",
    "show_stdout": "What a notebook prints is not shown to students.",
    "show_hidden": "Hidden tests are never shown to students.",
}


class _Question(Struct):
    config: dict[str, Any]
    where: str
    tests: list[OtterTest] = []
    answers: list[int] = []  # the draft's prompt and solution cells
    has_prompt: bool = False


def is_master(notebook: Any) -> bool:
    """Whether the notebook has a question in otter's form."""
    return any(
        cell.cell_type == "raw" and _BOUNDARY.match(cell.source) for _, cell in _cells(notebook)
    )


def convert(notebook: Any, folder: Path, name: str) -> Draft:
    """The master to be called `name`, for a notebook in this folder. Raises Refusal."""
    converter = _Converter(folder)
    first = [
        "from course_utils.checking.cases import PublicTests",
        "",
        f"grader = PublicTests({name!r})",
    ]
    converter.draft.add("code", first)
    for where, cell in _cells(notebook):
        converter.read(where, cell)
    if converter.question:
        raise Refusal(f"{converter.question.where}: add the missing # END QUESTION.")
    if converter.checks_all:
        converter.draft.add("code", ["grader.check_all()"])
    return converter.draft


def _cells(notebook: Any) -> Iterator[tuple[str, Any]]:
    """The cells that otter reads, with each ```otter fence as a raw cell of its own."""
    for number, cell in enumerate(notebook.cells, 1):
        where, parts = f"cell {number}", _FENCED.split(cell.source)
        if cell.cell_type == "markdown" and len(parts) > 1:
            for position, part in enumerate(parts):
                new = nbformat.v4.new_raw_cell if position % 2 else nbformat.v4.new_markdown_cell
                if part.strip():
                    yield where, new(part.strip("\n"), attachments=cell.get("attachments", {}))
        elif not _IGNORED.match(cell.source):
            yield where, cell


class _Converter:
    """Reads an otter master's cells in order, and adds to a draft."""

    def __init__(self, folder: Path) -> None:
        self.draft, self.folder = Draft("otter"), folder
        self.question: _Question | None = None
        self.block = ""  # "prompt", "solution" or "tests", inside a question
        self.names: set[str] = set()
        self.are_functions = False
        self.checks_all = False

    def read(self, where: str, cell: Any) -> None:
        is_raw, first_line = cell.cell_type == "raw", cell.source.partition("\n")[0]
        if is_raw and _CONFIG.match(cell.source):
            self._configure(read_yaml(cell.source, where), where)
        elif is_raw and (boundary := _BOUNDARY.match(cell.source)):
            self._cross(boundary[1].lower() == "begin", boundary[2].lower(), cell, where)
        elif _BOUNDARY.fullmatch(cell.source.strip()) or _CONFIG.fullmatch(first_line.strip()):
            raise Refusal(f"{where}: make this a raw cell, or what it marks would be released.")
        elif self.question and self.block == "tests":
            if cell.cell_type != "code":
                raise Refusal(f"{where}: only code cells may stand among tests.")
            self.question.tests.append(read_test(cell, where))
        elif cell.cell_type == "code" and is_secret_test(cell.source):
            raise Refusal(f"{where}: put this test after # BEGIN TESTS, or it would be released.")
        else:
            self._add(cell, where)

    def _configure(self, config: dict[str, Any], where: str) -> None:
        if file := config.get("config_file"):
            if not (self.folder / file).is_file():
                raise Refusal(f"{where}: its config_file, {file}, is missing.")
            config = read_yaml((self.folder / file).read_text("utf-8-sig"), file) | config
        generate, seed, tests = (
            value if isinstance(value := config.get(key), dict) else {}
            for key in ("generate", "seed", "tests")
        )
        draft = self.draft
        self.are_functions = not tests.get("ok_format", True)
        self.checks_all = bool(config.get("check_all_cell"))
        draft.files += [*(config.get("files") or []), *(config.get("student_files") or [])]
        draft.student_files += config.get("student_files") or []
        draft.private_files += config.get("autograder_files") or []
        seeds = {
            "seed": seed.get("autograder_value", generate.get("seed")),
            "seed_variable": seed.get("variable", generate.get("seed_variable")),
            "student_seed": seed.get("student_value"),
        }
        draft.settings = {key: value for key, value in seeds.items() if value is not None}
        for key, advice in _NOT_CARRIED.items():
            if config.get(key) or generate.get(key):
                draft.notes.append(f"{where}: `{key}` is not carried over. {advice}")

    def _cross(self, begins: bool, block: str, cell: Any, where: str) -> None:
        question = self.question
        if begins and block == "question" and not question:
            config = read_yaml(cell.source, where)
            if "name" not in config or str(config["name"]) in self.names:
                raise Refusal(f"{where}: give this question a `name` that no other has.")
            self.names.add(str(config["name"]))
            self.question = _Question(config, where)
        elif question and begins and block != "question" and not self.block:
            self.block = block
            question.has_prompt |= block == "prompt"
        elif question and not begins and block == self.block:
            self.block = ""
        elif question and not begins and block == "question" and not self.block:
            self._finish(question)
            self.question = None
        else:
            raise Refusal(f"{where}: this is out of place. Pair each # BEGIN with its # END.")

    def _add(self, cell: Any, where: str) -> None:
        lines, question = without_ignored(cell.source.split("\n"), where), self.question
        is_included = "otter_include" in cell.metadata.get("tags", [])
        if cell.cell_type == "code":
            lines = without_otter(lines, where, self.draft.notes)
            self._take_seed(lines, where)
            marked = with_our_markers(lines, where)
            if self.block == "solution" and marked == lines and any(map(str.strip, lines)):
                self.draft.notes.append(
                    f"{where}: this solution cell has no marker, so students get all of it, as "
                    "from otter. If it holds an answer, put solution markers around that."
                )
            lines = self._with_student_seed(marked)
        elif question and self.block == "solution" and not is_included:
            needs_prompt = question.config.get("manual") and not question.has_prompt
            inside = [line for line in lines if not re.search("(BEGIN|END) SOLUTION", line)]
            lines = solution(inside, [_RESPONSE] if needs_prompt else [])
            question.has_prompt = True
        if question and self.block:
            question.answers.append(len(self.draft.cells))
        self.draft.add(cell.cell_type, lines, cell.get("attachments"))
        self.draft.public_text += _outside_solutions(lines)

    def _take_seed(self, lines: list[str], where: str) -> None:
        """Students do not get a `# SEED` line, so the grader must set a seed in its place."""
        for line in lines:
            if line.rstrip().endswith("# SEED") and "seed" not in self.draft.settings:
                if (stated := re.search(r"seed\((\d+)\)", line)) is None:
                    raise Refusal(f"{where} has a # SEED line. State `seed` under `generate`.")
                self.draft.settings["seed"] = int(stated[1])
                self.draft.notes.append(
                    f"{where}: the config states no seed, so every cell is seeded with this "
                    f"line's {stated[1]}. To change that, edit `seed` in the .cells.toml file."
                )

    def _with_student_seed(self, lines: list[str]) -> list[str]:
        """The grader puts its own value back, for the solution as for any student."""
        variable, seed = (self.draft.settings.get(key) for key in ("seed_variable", "student_seed"))
        if not variable or seed is None:
            return lines
        assignment = re.compile(rf"^(\s*{re.escape(variable)})\s*=(?!=).*")
        return [assignment.sub(rf"\1 = {seed}", line) for line in lines]

    def _finish(self, question: _Question) -> None:
        config, draft = question.config, self.draft
        if config.get("manual"):
            self._mark_by_hand(question)
        elif not question.tests:
            draft.notes.append(
                f"{question.where}: {config['name']} has no tests and is not manual, so it has "
                "no points. Add a test cell if it should."
            )
        if not self.are_functions and any(test.has_lost_its_output for test in question.tests):
            draft.notes.append(
                f"{question.where}: a test of {config['name']} has no saved output, so it must "
                "show nothing. Run the master, save it with its outputs, and import again."
            )
        for lines in (
            convert_tests(config, question.tests, self.are_functions) if question.tests else []
        ):
            draft.add("code", lines)
        public = [test.source for test in question.tests if not test.config.get("hidden")]
        draft.public_text += "\n".join([*public, ""])

    def _mark_by_hand(self, question: _Question) -> None:
        name, points = str(question.config["name"]), question.config.get("points")
        change = f"To change that, edit its {markup.MARKED} lines."
        if question.tests:
            self.draft.notes.append(
                f"{question.where}: the tests of {name} give its points, and its hand-marked "
                f"part has none. {change}"
            )
            name, points = f"{name}_by_hand", 0
        elif not isinstance(points, int | float):
            self.draft.notes.append(
                f"{question.where}: {name} states no points, and gets 1. {change}"
            )
            points = 1
        for index in question.answers or [len(self.draft.cells) - 1]:
            cell = self.draft.cells[index]
            cell.source = f"{header(markup.MARKED, name, points)}\n{cell.source}"


def _outside_solutions(lines: list[str]) -> str:
    pattern = rf"(?s){markup.BEGIN_SOLUTION}.*?{markup.END_SOLUTION}"
    prompts = [line for line in lines if line.lstrip().startswith(markup.PROMPT)]
    return "\n".join([re.sub(pattern, "", "\n".join(lines)), *prompts, ""])
