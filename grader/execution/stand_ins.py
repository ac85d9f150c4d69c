"""Changes to Python and its libraries, so that notebooks run alike with nobody watching.

They last for good: install them only in a process where students' code is to run.
"""

import builtins
import getpass
import io
import multiprocessing.process
import multiprocessing.synchronize
import os
import pdb
import random
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

import IPython.core.debugger
import IPython.display
import matplotlib.figure
import matplotlib.pyplot
import numpy as np
import pandas as pd
import PIL.Image

import course_utils
from course_utils.running.magics import nothing
from grader.execution.differences import ProcessRefused

THREAD_STACK = 2 * 2**20  # bytes. Every thread's stack counts against the memory limit
_entropy = random.Random()


def install() -> None:
    """Put every stand-in in place."""
    _remove_keyboard_and_screen()
    _skip_waiting()
    _keep_to_threads()
    _replace_entropy()
    _restore_old_names()


def reseed() -> None:
    """Start every source of random numbers from the same point, so that a regrade agrees."""
    _entropy.seed(1)
    random.seed(0)
    np.random.seed(0)


def _replace(owner: Any, names: str, stand_in: Any) -> None:
    for name in names.split():
        setattr(owner, name, stand_in)


def _remove_keyboard_and_screen() -> None:
    class Handle(IPython.display.DisplayHandle):
        display = update = nothing

    def display(*objects: Any, display_id: Any = None, **options: Any) -> Handle | None:
        return Handle() if display_id else None

    PIL.Image.new("RGB", (1, 1), "white").save(blank := io.BytesIO(), "PNG")

    def savefig(figure: Any, fname: Any, **options: Any) -> None:
        # Drawing is slow, but the next line may well open the file.
        if hasattr(fname, "write"):
            fname.write("" if isinstance(fname, io.TextIOBase) else blank.getvalue())
        elif isinstance(fname, str | os.PathLike):
            with suppress(OSError):  # as in a folder that only the student has
                Path(fname).write_bytes(blank.getvalue())

    def save_current(fname: Any, **options: Any) -> None:
        savefig(None, fname)

    _replace(builtins, "input", lambda *args: "")
    _replace(getpass, "getpass", lambda *args, **kwargs: "")
    _replace(builtins, "breakpoint exit help quit", nothing)
    _replace(pdb, "set_trace", nothing)
    _replace(IPython.core.debugger, "set_trace", nothing)
    _replace(builtins, "display", display)
    _replace(IPython.display, "display", display)
    _replace(course_utils, "check submit", nothing)
    _replace(matplotlib.pyplot, "pause show tight_layout", nothing)
    _replace(matplotlib.figure.Figure, "show tight_layout", nothing)
    _replace(matplotlib.pyplot, "savefig", save_current)
    _replace(matplotlib.figure.Figure, "savefig", savefig)


def _skip_waiting() -> None:
    real_sleep = time.sleep

    def sleep(seconds: float) -> None:
        # Background threads really sleep, or a polling loop would use up the CPU time.
        real_sleep(0 if threading.current_thread() is threading.main_thread() else seconds)

    _replace(time, "sleep", sleep)


def _keep_to_threads() -> None:
    """Explain a refused process, and let `multiprocessing` serve threads without one."""

    def explained(start: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(start)
        def attempt(*args: Any, **kwargs: Any) -> Any:
            try:
                return start(*args, **kwargs)
            except PermissionError as error:
                raise ProcessRefused(*error.args) from None

        return attempt

    real_kill = os.kill

    def kill(pid: int, number: int) -> None:
        # A common way to restart a kernel, which would pass for the system's own doing.
        if (pid, number) != (os.getpid(), 9):
            real_kill(pid, number)

    _replace(os, "kill", kill)
    threading.stack_size(THREAD_STACK)
    for owner, name in (
        (os, "fork"),
        (subprocess.Popen, "__init__"),
        (multiprocessing.process.BaseProcess, "start"),
    ):
        if hasattr(owner, name):  # Windows cannot fork
            _replace(owner, name, explained(getattr(owner, name)))


def use_thread_locks() -> None:
    """Replace shared semaphores, which confinement forbids and even ThreadPool makes."""
    kinds: dict[str, Callable[..., Any]] = {
        "Lock": threading.BoundedSemaphore,  # whose `acquire` takes the same arguments
        "RLock": threading.RLock,
        "Semaphore": threading.Semaphore,
        "BoundedSemaphore": threading.BoundedSemaphore,
        "Condition": threading.Condition,
        "Event": threading.Event,
        "Barrier": threading.Barrier,
    }
    for name, kind in kinds.items():
        _replace(multiprocessing.synchronize, name, lambda *args, ctx, kind=kind: kind(*args))


def _replace_entropy() -> None:
    """Whatever is left unseeded asks the system for entropy, by one of these three ways."""
    real_seed = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        real_seed(self, _entropy.getrandbits(128) if a is None else a, version)

    _replace(os, "urandom", _entropy.randbytes)
    _replace(random, "_urandom", _entropy.randbytes)  # SystemRandom, and through it NumPy
    _replace(random.Random, "seed", seed)
    _replace(random, "seed", random.seed.__self__.seed)  # type: ignore[attr-defined]


def _restore_old_names() -> None:
    """Names that NumPy 2.0 and pandas 2.2 still have, and that students' tutorials use."""
    for owner, name, today in (
        (np, "trapz", np.trapezoid),
        (np, "row_stack", np.vstack),
        (np, "in1d", lambda *args, **kwargs: np.isin(*args, **kwargs).ravel()),
        (pd.DataFrame, "applymap", pd.DataFrame.map),
    ):
        if not hasattr(owner, name):
            _replace(owner, name, today)
