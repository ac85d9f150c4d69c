"""Kernels as ordinary new processes, unconfined: the way for macOS and Windows."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec

from grader.course.limits import Limits
from grader.execution.channel import Channel
from grader.execution.messages import Request, Response
from grader.execution.process import Process

STACK_MB = 300  # room for the libraries, which are not the student's doing


class Spawner:
    """Starts each kernel as a new interpreter, with all of the user's rights."""

    def start(self, limits: Limits) -> Process:
        """Start a kernel in an empty folder."""
        scratch = tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True)
        folder = Path(scratch.name)
        (requests, to_child), (from_child, responses) = os.pipe(), os.pipe()
        command = [sys.executable, "-P", "-m", __name__, msgspec.json.encode(limits).decode()]
        environment = os.environ | {"IPYTHONDIR": str(folder / ".ipython")}
        child = subprocess.Popen(
            command, stdin=requests, stdout=responses, cwd=folder, env=environment
        )
        os.close(requests)
        os.close(responses)

        def reap() -> int:
            child.kill()
            status = child.wait()
            scratch.cleanup()
            return status

        most = (STACK_MB + limits.memory_mb) * 2**20
        channel = Channel(from_child, to_child, Response)
        return Process(child.pid, channel, folder, reap, most, confined=False)

    def close(self) -> None:
        """Nothing outlives a kernel, so there is nothing to end."""


if __name__ == "__main__":
    channel = Channel.from_standard_streams(Request)
    from grader.execution.preload import load_stack
    from grader.execution.shell import open_shell, serve

    load_stack()  # as in a fork, so that imports do not count against the student's time
    # The shell takes over `__main__`, and this module's globals would go with it.
    this_module = sys.modules[__name__]
    serve(open_shell(), channel, str(Path.cwd()), msgspec.json.decode(sys.argv[1], type=Limits))
    os._exit(0)  # without waiting for the student's threads
