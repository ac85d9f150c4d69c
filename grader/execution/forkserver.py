"""The fork server: it holds the imported stack and no secret, and forks one kernel a student."""

import gc
import os
import signal
import socket
import tempfile
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NoReturn

from msgspec import Struct

from grader.course.limits import Limits
from grader.errors import GraderFault
from grader.execution.channel import Channel, Closed
from grader.execution.confinement import Confinement
from grader.execution.messages import Request, Response
from grader.execution.preload import load_bans, load_notebook
from grader.execution.process import Process
from grader.execution.spawn import most_memory, unconfined_channel


class Hide(Struct, tag=True):
    """An order: keep these paths from every later fork. It must come before the first."""

    secrets: list[str]


class Warm(Struct, tag=True):
    """An order: compile these released cells, do their imports and look up these bans."""

    released: list[str]
    bans: list[list[str]]


class Fork(Struct, tag=True):
    """An order: start one kernel."""

    limits: Limits


class Reap(Struct, tag=True):
    """An order: kill a kernel, remove its folder and reply with its exit status."""

    pid: int


class ForkServer:
    """Create it before this process learns anything that a student must not: it is a copy.

    confined: whether its kernels are shut in. If so, `hide` must be called before `start`.
    """

    def __init__(self, confined: bool = True) -> None:
        self._confined = confined
        self._socket, theirs = socket.socketpair()
        self._pid = os.fork()
        if self._pid == 0:
            _close_all_but(theirs.fileno())
            with _never_returning():
                _serve(theirs, confined)
        theirs.close()
        self._channel = _over(self._socket, int | tuple[int, str])

    def hide(self, secrets: list[Path]) -> None:
        """Keep these paths from every later process, even if they lie among the libraries."""
        self._channel.send(Hide([str(path) for path in secrets]))

    def warm(self, released: list[str], bans: Iterable[Sequence[str]] = ()) -> None:
        """Do once what every submission would do, given these code cells and exercises' bans."""
        self._channel.send(Warm(released, [list(ban) for ban in bans]))

    def start(self, limits: Limits) -> Process:
        """Fork a kernel in an empty folder. Several may be alive at once."""
        try:
            self._channel.send(Fork(limits))
            _, (reading, writing), *_ = socket.recv_fds(self._socket, 1, 2)
            pid, folder = self._channel.receive()
        except (Closed, ValueError, OSError) as error:
            raise GraderFault("The fork server has stopped. Is the disk full?") from error
        channel = Channel(reading, writing, Response)
        process = Process(pid, channel, Path(folder), partial(self._reap, pid))
        if not self._confined:
            process.confined, process.most_memory = False, most_memory(limits)
        return process

    def close(self) -> None:
        """End the server, and wait for it."""
        self._socket.shutdown(socket.SHUT_RDWR)
        os.waitpid(self._pid, 0)

    def _reap(self, pid: int) -> int:
        try:
            self._channel.send(Reap(pid))
            return self._channel.receive()
        except Closed as error:
            raise GraderFault("The fork server has stopped.") from error


def _over(link: socket.socket, expecting: object) -> Channel:
    return Channel(os.dup(link.fileno()), os.dup(link.fileno()), expecting)


def _close_all_but(*kept: int) -> None:
    for low, high in pairwise([2, *sorted(kept), 2**16]):
        os.closerange(low + 1, high)


@contextmanager
def _never_returning() -> Iterator[None]:
    """A fork must not unwind into its parent's code."""
    try:
        yield
    except (Closed, ConnectionError):
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _serve(link: socket.socket, confined: bool) -> NoReturn:
    from grader.execution.shell import open_shell, serve
    from grader.execution.stand_ins import use_thread_locks

    orders = _over(link, Hide | Warm | Fork | Reap)
    with tempfile.TemporaryDirectory() as os.environ["IPYTHONDIR"]:
        shell = open_shell()
    if confined:
        use_thread_locks()
    folders: dict[int, tempfile.TemporaryDirectory[str]] = {}  # of each living fork
    all_bans: list[list[str]] = []

    def fork(confinement: Confinement | None, limits: Limits) -> None:
        gc.freeze()  # a collection in the fork would otherwise copy every page
        folder = tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True)
        (requests, to_fork), (from_fork, responses) = os.pipe(), os.pipe()
        if (pid := os.fork()) == 0:
            with _never_returning():
                _close_all_but(requests, responses)
                if confinement:
                    channel = Channel(requests, responses, Request)
                    confinement.enter(folder.name, limits)
                else:
                    channel = unconfined_channel(requests, responses)
                    os.setsid()  # so that whatever the student starts can be ended with it
                serve(shell, channel, folder.name, limits)
        folders[pid] = folder
        if confinement:
            confinement.grant(folder.name, pid)
        socket.send_fds(link, [b"!"], [from_fork, to_fork])
        for descriptor in (requests, to_fork, from_fork, responses):
            os.close(descriptor)
        orders.send((pid, folder.name))

    def reap(pid: int) -> int:
        with folders.pop(pid):
            os.kill(pid, signal.SIGKILL)
            if not confined:
                with suppress(OSError):  # there was nothing else
                    os.killpg(pid, signal.SIGKILL)
            return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    try:
        while True:
            match orders.receive():
                case Hide(secrets):
                    confinement = Confinement([Path(path) for path in secrets])
                case Warm(released, bans):
                    load_notebook(released)
                    all_bans += bans  # a new import makes the earlier look-ups stale
                    load_bans(all_bans)
                case Fork(limits):
                    fork(confinement if confined else None, limits)
                case Reap(pid):
                    orders.send(reap(pid))
    finally:
        for pid in list(folders):
            reap(pid)
