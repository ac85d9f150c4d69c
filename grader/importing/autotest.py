"""Write out the tests that nbgrader's `### AUTOTEST expression` lines stand for.

`autotests.yml` has a template for each type of value. The values are the solution's, so the source
notebook is run: in a process of its own, in a copy of its folder.
"""

import hashlib
import multiprocessing
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

import jinja2
import msgspec
from jinja2.sandbox import SandboxedEnvironment

from grader.errors import Refusal
from grader.importing.draft import SourceCell, read_yaml
from grader.importing.files import files_under
from grader.importing.nbgrader_config import Config


class _Test(msgspec.Struct):
    test: str
    fail: str


class _Templates(msgspec.Struct):
    """One kernel's part of `autotests.yml`. Each string is a Jinja template of some code."""

    templates: dict[str, list[_Test]]
    dispatch: str
    normalize: str
    check: str
    setup: str | None = None
    hash: str | None = None
    success: str | None = None


def expand_autotests(cells: list[SourceCell], folder: Path, config: Config, kernel: str) -> None:
    """Put tests in place of the cells' AUTOTEST lines, if there are any. Raises Refusal."""
    asking = [cell for cell in cells if _has_autotest(cell, config)]
    if not asking:
        return
    templates = _read_templates(folder, config, kernel, asking[0].where)
    needed = cells[: cells.index(asking[-1]) + 1]
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as copy, ProcessPoolExecutor(1, context) as pool:
        for name in files_under(folder):
            Path(copy, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / name, Path(copy, name))
        try:
            sources = pool.submit(_expand_all, needed, copy, templates, config).result()
        except BrokenProcessPool as error:
            raise Refusal("its solution stopped Python when it was run for AUTOTEST.") from error
    for cell, source in zip(needed, sources):
        cell.source = source


def _has_autotest(cell: SourceCell, config: Config) -> bool:
    return cell.kind == "code" and any(_is_autotest(t, config) for t in cell.source.split("\n"))


def _is_autotest(line: str, config: Config) -> bool:
    return config.autotest in line and line.lstrip().startswith("#")


def _read_templates(folder: Path, config: Config, kernel: str, where: str) -> _Templates:
    paths = [each / config.autotest_file for each in (folder, config.root)]
    if (path := next(filter(Path.is_file, paths), None)) is None:
        raise Refusal(
            f"{where} has {config.autotest} lines, which need the course's {config.autotest_file}. "
            "Put it beside the notebook, and import again."
        )
    kernels = read_yaml(path.read_text("utf-8-sig"), str(path))
    part = kernels.get(kernel) or kernels.get("python3") or kernels.get("python")
    try:
        return msgspec.convert(part, _Templates)
    except msgspec.ValidationError as error:
        raise Refusal(f"{path}: its part for Python is missing or unsound ({error}).") from error


def _expand_all(
    cells: list[SourceCell], folder: str, templates: _Templates, config: Config
) -> list[str]:
    """Each cell's new source. It changes its process for good."""
    os.chdir(folder)
    sys.path.insert(0, folder)
    os.environ.update(MPLBACKEND="agg", IPYTHONDIR=folder)
    expander = _Expander(templates, config)
    sources = []
    for index, cell in enumerate(cells):
        try:
            sources.append(expander.expand(cell, index) if cell.kind == "code" else cell.source)
        except jinja2.TemplateError as error:
            raise Refusal(f"{config.autotest_file} has an unsound template: {error}") from error
    return sources


class _Expander:
    """Runs code cells in order, and writes each AUTOTEST's tests from the values at that point."""

    def __init__(self, templates: _Templates, config: Config) -> None:
        from IPython.core.interactiveshell import InteractiveShell

        self._templates, self._config = templates, config
        self._shell = InteractiveShell.instance()
        vars(self._shell)["enable_gui"] = lambda gui=None: None  # for `%matplotlib inline`
        self._where = ""

    def expand(self, cell: SourceCell, index: int) -> str:
        config, templates, self._where = self._config, self._templates, cell.where
        if not _has_autotest(cell, config):
            self._run(cell.source)
            return cell.source
        if not cell.flags.get("grade"):
            raise Refusal(f"{cell.where} has {config.autotest} lines, but is no test cell.")
        # The salts are nbgrader's, so that the tests read as they do in the files that it released.
        salt = int(hashlib.sha256(f"{cell.source}{index}".encode()).hexdigest(), 16) % 10**6
        lines: list[str] = []
        has_run, setup = 0, [templates.setup] if templates.setup else []
        for line in cell.source.split("\n"):
            if not _is_autotest(line, config):
                lines.append(line)
                continue
            lines, setup = [*lines, *setup], []
            self._run("\n".join(lines[has_run:]))
            before, _, listed = line.partition(config.autotest)
            is_hashed = config.hashed in before
            for snippet in filter(None, map(str.strip, listed.split(";"))):
                salt += is_hashed
                lines += [*self._tests_of(snippet, f"{salt:x}" if is_hashed else None), ""]
            has_run = len(lines)
        lines += [templates.success] if templates.success else []
        self._run("\n".join(lines[has_run:]))
        return "\n".join(lines)

    def _tests_of(self, snippet: str, salt: str | None) -> Iterator[str]:
        templates, file = self._templates, self._config.autotest_file
        kind = self._run(_render(templates.dispatch, snippet=snippet))
        tests = templates.templates.get(kind, templates.templates.get("default"))
        if tests is None or (salt and not templates.hash):
            raise Refusal(f"{self._where} needs `{'hash' if tests else 'default'}` in {file}.")
        for test in tests:
            code = _render(templates.normalize, snippet=_render(test.test, snippet=snippet))
            if salt and templates.hash:
                code = _render(templates.hash, snippet=code, salt=salt)
            message = _render(test.fail, snippet=snippet).replace('"', '\\"')
            yield _render(templates.check, snippet=code, value=self._run(code), message=message)

    def _run(self, code: str) -> str:
        """The text that Jupyter shows for the code's last value, without its quotes."""
        from IPython.lib.pretty import pretty
        from IPython.utils.capture import capture_output

        with capture_output():
            result = self._shell.run_cell(code)
        if error := result.error_before_exec or result.error_in_exec:
            raise Refusal(
                f"{self._where} fails, and must run to give the {self._config.autotest} lines "
                f"their values: {type(error).__name__}: {error}"
            )
        return str(pretty(result.result)).strip('"').strip("'")


def _render(template: str, **values: Any) -> str:
    return SandboxedEnvironment().from_string(template).render(values)
