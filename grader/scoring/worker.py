"""A trusted process that grades one submission at a time.

The stack is imported once. Then the other workers are forked, then each one's fork server, and
only after that does any of them hear of the course or the seed.
"""

import gc
import os
import queue
import shutil
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from pathlib import Path

import psutil

from grader.course import Course
from grader.course.folder import BUNDLED
from grader.errors import GraderFault, Refusal
from grader.execution.canary import prove_confinement
from grader.execution.channel import Channel, Closed, silence
from grader.execution.forkserver import ForkServer
from grader.execution.preload import load_stack
from grader.execution.session import Session
from grader.execution.spawn import Spawner
from grader.records import Result
from grader.scoring.jobs import Done, Failed, Job, Setup
from grader.scoring.scorer import score_notebook
from grader.scoring.suite import CheckSuite

LEAST_FREE_DISK = 2**20


class Worker:
    def __init__(self, setup: Setup, launcher: ForkServer | Spawner) -> None:
        self.course, self.seed, self.launcher = Course(Path(setup.course)), setup.seed, launcher
        root = self.course.root
        own = [root / "solutions", root / ".git", BUNDLED / "solutions"]
        self.secrets = [*own, *map(Path, setup.secrets)]
        launcher.configure(root / "notebooks" / "data", self.secrets, self.course.limits)
        self.suites: dict[str, CheckSuite] = {}

    def grade(self, job: Job) -> Result:
        assignment = self.course.assignment(job.notebook)
        if assignment.version != job.version:
            raise GraderFault(f"{job.notebook} was edited during grading. Run the command again.")
        if shutil.disk_usage(tempfile.gettempdir()).free < LEAST_FREE_DISK:
            raise GraderFault(f"The disk that holds {tempfile.gettempdir()} is full.")
        if job.notebook not in self.suites:
            if not self.suites and isinstance(self.launcher, ForkServer):
                prove_confinement(self.launcher.start, self.secrets, self.course.limits)
            self.launcher.warm([cell.source for cell in assignment.released if cell.kind == "code"])
            self.suites[job.notebook] = CheckSuite(assignment, self.seed)
        with Session(assignment, job.cells, self.launcher.start) as session:
            return score_notebook(self.suites[job.notebook], session)


def serve(channel: Channel, launcher: ForkServer | Spawner) -> None:
    jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
    busy = threading.Event()

    def listen() -> None:
        with suppress(Closed):
            while True:
                job = channel.receive()
                busy.set()
                jobs.put(job)
        if busy.is_set():  # the grader was killed: nothing may outlive it
            if isinstance(launcher, Spawner):
                for child in psutil.Process().children():
                    child.kill()
            os._exit(1)  # a fork server notices, kills its fork and cleans up
        jobs.put(None)

    setup = channel.receive()
    worker = None
    threading.Thread(target=listen, daemon=True).start()
    while job := jobs.get():
        try:
            worker = worker or Worker(setup, launcher)
            reply: Done | Failed = Done(worker.grade(job))
        except (Refusal, GraderFault) as error:
            reply = Failed(str(error), isinstance(error, Refusal))
        except Exception:
            reply = Failed(f"The grader itself failed:\n{traceback.format_exc()}", False)
        busy.clear()
        channel.send(reply)


def main(mode: str, *descriptors: str) -> None:
    """The first worker talks on its standard streams, each other one on a pair of descriptors."""
    numbers = [int(descriptor) for descriptor in descriptors]
    pairs = [(os.dup(0), os.dup(1)), *zip(numbers[::2], numbers[1::2])]
    silence(0, 1)
    if mode == "confined":
        load_stack()
    gc.freeze()
    gc.enable()
    siblings: list[int] = []
    mine = pairs[0]
    for pair in pairs[1:]:
        if (pid := os.fork()) == 0:
            mine, siblings = pair, []
            break
        siblings.append(pid)
    for descriptor in {each for pair in pairs for each in pair} - set(mine):
        os.close(descriptor)
    launcher = ForkServer() if mode == "confined" else Spawner()
    with suppress(Closed):
        serve(Channel(*mine, Setup | Job), launcher)
    launcher.close()
    for pid in siblings:
        os.waitpid(pid, 0)
    sys.stderr.flush()
    os._exit(0)  # tearing down the stack takes longer than grading several students
