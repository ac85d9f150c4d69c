"""Kernels as new interpreters, unconfined: the only way on Windows, which cannot fork."""

import gc
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil

from grader.course.limits import Limits
from grader.errors import GraderFault
from grader.execution.channel import Channel, silence
from grader.execution.messages import Request, Response
from grader.execution.process import Process

STACK_MB = 300  # room for the libraries, which are not the student's doing
# Imports make little garbage, so collecting during them is wasted time.
_START = f"import gc, sys; gc.disable(); from {__name__} import main; main(*sys.argv[1:])"


def spawn(limits: Limits, libraries: list[str]) -> Process:
    """Start a kernel as a new interpreter, in an empty folder and with all of the user's rights.

    libraries: what it imports first, off the student's time. See `preload.libraries_named_in`.
    """
    scratch = tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True)
    folder = Path(scratch.name)
    (requests, to_child), (from_child, responses) = os.pipe(), os.pipe()
    command = [sys.executable, "-P", "-c", _START, msgspec.json.encode(limits).decode(), *libraries]
    environment = os.environ | {"IPYTHONDIR": str(folder / ".ipython")}
    child = subprocess.Popen(
        command,
        stdin=requests,
        stdout=responses,
        cwd=folder,
        env=environment,
        start_new_session=True,
    )
    os.close(requests)
    os.close(responses)
    channel = Channel(from_child, to_child, Response)
    # In a virtual environment on Windows `child` is only a launcher, so the kernel names itself.
    if not (pid := int.from_bytes(os.read(from_child, 4))):
        child.wait()
        channel.close()
        raise GraderFault("A student's process could not be started.")
    kernel = psutil.Process(pid)

    def reap() -> int:
        with suppress(psutil.Error, OSError):  # it has ended already
            if sys.platform == "win32":
                kernel.kill()
            else:
                os.killpg(pid, signal.SIGKILL)  # with whatever the student started
        status = child.wait()
        scratch.cleanup()
        return status

    return Process(pid, channel, folder, reap, most_memory(limits), confined=False)


def most_memory(limits: Limits) -> float:
    """The resident bytes at which the watchdog stops an unconfined kernel."""
    return (STACK_MB + limits.memory_mb) * 2**20


def unconfined_channel(requests: int, responses: int) -> Channel:
    """The channel of a kernel whose student may start processes.

    The kernel's end is noticed when its pipes close, so its own forks must not hold them open.
    """
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: silence(requests, responses))
    return Channel(requests, responses, Request)


def main(limits: str, *libraries: str) -> None:
    """Be the kernel that `spawn` started. It talks on what were its standard streams."""
    os.write(1, os.getpid().to_bytes(4))
    channel = unconfined_channel(os.dup(0), os.dup(1))
    silence(0, 1)
    from grader.execution.preload import load_libraries
    from grader.execution.shell import open_shell, serve

    load_libraries(libraries)
    shell = open_shell()
    gc.freeze()
    gc.enable()
    serve(shell, channel, str(Path.cwd()), msgspec.json.decode(limits, type=Limits))
    os._exit(0)  # without waiting for the student's threads
