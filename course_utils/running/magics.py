"""An IPython shell whose magics need no screen, keyboard, subprocess or package installer."""

import os
import shlex
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.core.magic import Magics, line_cell_magic, line_magic, magics_class, needs_local_scope
from IPython.core.magics.execution import TimeitResult
from IPython.core.pylabtools import import_pylab
from IPython.utils.capture import CapturedIO, capture_output
from IPython.utils.text import SList

# They show something, install something, or set up an editor. `%reset` would erase answers.
_IGNORED = """aimport autoreload autosave clear colors conda config connect_info debug edit gui hist
    history less load loadpy mamba man matplotlib micromamba more pdb pinfo pinfo2 pip psearch
    qtconsole reset store subshell uv"""
_OTHER_LANGUAGES = "bash perl pypy python python2 python3 ruby script sh"


class NotRunHere(RuntimeError):
    """The cell is for another language or for an extension, as `%%bash` and `%%R` are."""

    def __str__(self) -> str:
        return "The grader runs Python only, and no cell for a shell or an extension."


class NewerPython(SyntaxError):
    """The statement is valid only in a later version of Python than the grader's."""

    def __str__(self) -> str:
        version = "{}.{}".format(*sys.version_info)
        return f"This needs a later Python than the grader's, which is {version}."


def nothing(*args: Any, **kwargs: Any) -> None:
    """Stand in for something that has no effect on a grade."""


def _not_run_here(*args: Any, **kwargs: Any) -> NoReturn:
    raise NotRunHere


class QuietShell(InteractiveShell):
    """What `get_ipython()` returns in a student's process.

    home: the notebook's folder, which `%cd` and `!mkdir` do not leave.
    extensions: the names given to `%load_ext`. None of them is really loaded.
    """

    def init_magics(self) -> None:
        """Load IPython's own magics now, so that no fork pays for them, and replace some."""
        self.home = Path()
        self.last_execution_result = ExecutionResult(None)  # `%xdel` looks at it
        self.extensions: set[str] = set()
        self._captures: list[tuple[capture_output, CapturedIO]] = []
        super().init_magics()
        manager: Any = self.magics_manager
        for name in list(manager.lazy_magics):
            self.find_magic(name)  # loaded later, it would overwrite its stand-in
        self._real_writefile = self.find_cell_magic("writefile")
        self.register_magics(_StandIns)
        manager.magics["line"].update(dict.fromkeys(_IGNORED.split(), nothing))
        manager.magics["line"].update(reload_ext=self.find_line_magic("load_ext"))
        manager.magics["cell"].update(dict.fromkeys(_OTHER_LANGUAGES.split(), _not_run_here))
        manager.magics["cell"].update(writefile=self._writefile, file=self._writefile)

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        """Run a line magic. One from an extension, such as a profiler, is skipped."""
        if self.extensions and not self.find_line_magic(magic_name):
            return None
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        """Run a cell magic. One that an extension must have brought raises `NotRunHere`."""
        if self.extensions and not self.find_cell_magic(magic_name):
            raise NotRunHere
        return super().run_cell_magic(magic_name, line, cell)

    def system(self, cmd: str) -> None:
        """Skip a shell command, but for `mkdir`: Python code often writes in what that makes."""
        with suppress(ValueError, OSError):
            program, *words = shlex.split(self.var_expand(cmd, depth=1), comments=True)
            for word in words if program == "mkdir" else []:
                if word in ("&&", "||", ";"):
                    break
                if not word.startswith("-") and self.is_at_home(word):
                    Path(word).mkdir(parents=True, exist_ok=True)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        """Skip a shell command whose output is wanted, as in `files = !ls`."""
        return SList()

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Show nothing: formatting a traceback is slow, and nobody would see it."""

    def is_at_home(self, path: str) -> bool:
        """Whether a path lies in the notebook's folder."""
        return Path(os.path.normpath(Path.cwd() / path)).is_relative_to(self.home)

    def start_capture(self) -> None:
        """Begin the body of a `%%capture name` cell."""
        capture = capture_output(display=False)
        self._captures.append((capture, capture.__enter__()))

    def end_capture(self) -> CapturedIO:
        """End the body of a `%%capture name` cell, and return what it printed."""
        capture, captured = self._captures.pop()
        capture.__exit__(None, None, None)
        return captured

    def refuse_newer_syntax(self) -> NoReturn:
        """Stand in for an expression that this Python cannot state."""
        raise NewerPython

    def _writefile(self, line: str, cell: str) -> None:
        assert self._real_writefile
        self._real_writefile(line, cell)
        module = sys.modules.get(Path(line.split()[-1]).stem)
        file = getattr(module, "__file__", None)
        if "autoreload" in self.extensions and file and self.is_at_home(file):
            from IPython.extensions.autoreload import superreload  # seldom needed

            superreload(module)


@magics_class
class _StandIns(Magics):
    shell: QuietShell

    @needs_local_scope
    @line_cell_magic
    def timeit(self, line: str, cell: str = "", local_ns: Any = None) -> TimeitResult | None:
        """Run the code once. As in IPython, what it assigns is forgotten."""
        options, code = self.parse_options(
            line, "n:r:tcp:qov:", posix=False, strict=False, preserve_non_opts=True
        )
        namespace = self.shell.user_ns | (local_ns or {})
        began = time.perf_counter()
        for part in (code, cell):
            exec(self.shell.input_transformer_manager.transform_cell(part), namespace)
        seconds = time.perf_counter() - began
        result = TimeitResult(1, 1, seconds, seconds, [seconds], 0, 3)
        if "v" in options:
            self.shell.user_ns[options.v] = result
        return result if "o" in options else None

    @line_magic
    def cd(self, line: str) -> None:
        """Change folder, unless to one on the student's own machine."""
        folder = line.removeprefix("-q").strip().strip("'\"")
        if self.shell.is_at_home(folder) and Path(folder).is_dir():
            os.chdir(folder)

    @line_magic
    def load_ext(self, line: str) -> None:
        """Note the extension's name."""
        self.shell.extensions.add(line.partition("#")[0].strip())

    @line_magic
    def pylab(self, line: str) -> None:
        """Do the imports, and set up no window."""
        import_pylab(self.shell.user_ns, import_all="--no-import-all" not in line)
