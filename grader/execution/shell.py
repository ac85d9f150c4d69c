"""An IPython shell with nobody at the keyboard, no screen and no package installer."""

import builtins
import getpass
import os
import pdb
import random
import sys
import threading
import time
import warnings
from typing import Any

import IPython.core.debugger
import IPython.display
import matplotlib.figure
import matplotlib.pyplot
import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import course_utils
from grader.course.limits import Limits
from grader.execution.channel import Channel, Closed, silence
from grader.execution.kernel import Kernel
from grader.execution.messages import Ready

_IGNORED_MAGICS = """autoreload cd conda config debug load_ext mamba matplotlib micromamba pdb pinfo
    pinfo2 pip psearch reload_ext reset sc sx system uv""".split()  # noqa: SIM905


def _nothing(*args: Any, **kwargs: Any) -> None:
    pass


def open_shell() -> InteractiveShell:
    """Changes this process for good: call it only where students' code is to run."""
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config)
    magics = shell.magics_manager.magics
    for name in [*_IGNORED_MAGICS, "timeit"]:
        shell.find_line_magic(name)  # magics load lazily, and would overwrite the stand-ins
    magics["line"].update(dict.fromkeys(_IGNORED_MAGICS, _nothing))

    def once(line: str, cell: str = "") -> None:
        code = shell.magics_manager.registry["ExecutionMagics"].parse_options(
            line, "n:r:tcp:qov:", posix=False, strict=False, preserve_non_opts=True
        )[1]
        shell.ex(shell.transform_cell(f"{code}\n{cell}"))

    magics["line"]["timeit"] = magics["cell"]["timeit"] = once
    real_sleep = time.sleep

    def sleep(seconds: float) -> None:
        # Background threads really sleep, or a polling loop would use up the CPU time.
        real_sleep(0 if threading.current_thread() is threading.main_thread() else seconds)

    real_kill = os.kill

    def kill(pid: int, number: int) -> None:
        # A common way to restart a kernel, which would pass for the system's own doing.
        if (pid, number) != (os.getpid(), 9):
            real_kill(pid, number)

    stand_ins: list[tuple[Any, str, Any]] = [
        (shell, "system showtraceback", _nothing),
        (shell, "getoutput", lambda *args, **kwargs: []),
        (builtins, "input", lambda *args: ""),
        (getpass, "getpass", lambda *args, **kwargs: ""),
        (builtins, "breakpoint display exit help quit", _nothing),
        (pdb, "set_trace", _nothing),
        (IPython.core.debugger, "set_trace", _nothing),
        (IPython.display, "display", _nothing),
        (course_utils, "check submit", _nothing),
        (matplotlib.pyplot, "pause savefig show tight_layout", _nothing),
        (matplotlib.figure.Figure, "savefig show tight_layout", _nothing),
        (time, "sleep", sleep),
        (os, "kill", kill),
    ]
    for owner, names, stand_in in stand_ins:
        for name in names.split():
            setattr(owner, name, stand_in)
    shell.user_ns.update(exit=_nothing, quit=_nothing)
    warnings.simplefilter("ignore")
    return shell


def serve(shell: InteractiveShell, channel: Channel, folder: str, limits: Limits) -> None:
    """Be one student's kernel until the trusted side hangs up."""
    silence(0, 1, 2)
    os.chdir(folder)
    os.environ.update(HOME=folder, TMPDIR=folder)
    sys.modules["tempfile"].tempdir = folder  # type: ignore[attr-defined]
    sys.path.append(folder)  # last, so that a module written there replaces no library
    random.seed(0)
    np.random.seed(0)
    kernel = Kernel(shell.user_ns, limits)
    try:
        channel.send(Ready(time.process_time()))  # from here on, a crash is the student's
        while True:
            channel.send(kernel.respond(channel.receive(), channel.send))
    except Closed:
        return
