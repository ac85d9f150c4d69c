"""Make a process into one student's kernel, with nobody at the keyboard and no screen."""

import builtins
import os
import sys
import tempfile
import time
import warnings
from pathlib import Path

from traitlets.config import Config

from course_utils.running.magics import QuietShell, nothing
from grader.course.limits import Limits
from grader.execution import stand_ins
from grader.execution.alarm import STUDENTS_FILES
from grader.execution.channel import Channel, Closed, silence
from grader.execution.kernel import Kernel
from grader.execution.messages import Ready


def open_shell() -> QuietShell:
    """Create the shell. It changes this process for good, so only a kernel may call this."""
    shell = QuietShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    stand_ins.install()
    shell.user_ns.update(exit=nothing, quit=nothing)
    vars(builtins).update(get_ipython=shell.get_ipython)
    warnings.simplefilter("ignore")
    return shell


def serve(shell: QuietShell, channel: Channel, folder: str, limits: Limits) -> None:
    """Be one student's kernel, in `folder`, until the trusted side hangs up."""
    silence(0, 1, 2)
    os.chdir(folder)
    shell.home = Path.cwd()
    STUDENTS_FILES.append(str(shell.home))
    os.environ.update(HOME=folder, TMPDIR=folder, USER="student")
    tempfile.tempdir = folder
    _import_from_working_folder()
    stand_ins.reseed()
    kernel = Kernel(shell.user_ns, limits)
    try:
        channel.send(Ready(time.process_time()))  # from here on, a crash is the student's
        while True:
            channel.send(kernel.respond(channel.receive(), channel.send))
    except Closed:
        return


def _import_from_working_folder() -> None:
    """Use Jupyter's order: the standard library, then the working folder, then what is installed.

    The course's libraries are loaded already, so no file of a student's can take their place.
    """
    installed = (n for n, entry in enumerate(sys.path) if entry.endswith("-packages"))
    sys.path.insert(next(installed, len(sys.path)), "")
    sys.dont_write_bytecode = True  # a module rewritten within a second would be read from it
