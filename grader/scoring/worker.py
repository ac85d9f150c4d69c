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
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from grader.course.folder import BUNDLED
from grader.course.tested.assignment import CellAssignment, open_assignment
from grader.errors import GraderFault, Refusal
from grader.execution.canary import prove_confinement
from grader.execution.channel import Channel, Closed, silence
from grader.execution.forkserver import ForkServer
from grader.execution.preload import load_stack
from grader.execution.process import Process
from grader.execution.session import Session
from grader.execution.unconfined import Unconfined, can_fork
from grader.execution.workspace import Workspace
from grader.records import Result
from grader.scoring.cell_libraries import unreleased_imports
from grader.scoring.cell_scorer import score_by_cells
from grader.scoring.jobs import Done, Failed, Job, Setup
from grader.scoring.scorer import score_notebook
from grader.scoring.suite import CheckSuite

LEAST_FREE_DISK = 2**20
# What grades an assignment, and the files that its students have.
Loaded = tuple[CheckSuite | CellAssignment, dict[str, Path | bytes]]


class Worker:
    """Grades jobs one after another, and keeps each assignment's checks loaded."""

    def __init__(self, setup: Setup, launcher: ForkServer | Unconfined) -> None:
        self._seed, self._launcher = setup.seed, launcher
        self._secrets = [BUNDLED / "solutions", *map(Path, setup.secrets)]
        self._loaded: dict[tuple[str, str], Loaded] = {}

    def grade(self, job: Job) -> Result:
        """Run the submission in a process of its own, among its files, and score it."""
        if shutil.disk_usage(tempfile.gettempdir()).free < LEAST_FREE_DISK:
            raise GraderFault(f"The disk that holds {tempfile.gettempdir()} is full.")
        edition = job.master, job.version
        if edition not in self._loaded:
            self._loaded[edition] = self._load(job)
        suite, kit = self._loaded[edition]
        self.close(but=suite)
        score = partial(self._score, job, suite, kit)
        if isinstance(self._launcher, Unconfined):
            return self._launcher.run(score, _all_code(job, suite))
        return score()

    def _score(
        self, job: Job, suite: CheckSuite | CellAssignment, kit: dict[str, Path | bytes]
    ) -> Result:
        workspace = Workspace(kit, job.submission.beside, job.limits)

        def start() -> Process:
            return workspace.furnish(self._launcher.start(job.limits))

        def start_clean() -> Process:
            return Workspace(kit, {}, job.limits).furnish(self._launcher.start(job.limits))

        cells, draw = job.submission.cells, job.submission.draw
        if isinstance(suite, CellAssignment):
            launch = partial(self._launcher.start, job.limits)
            result = score_by_cells(suite, job.submission, launch)
        else:
            with Session(
                suite.assignment, cells, start, start_clean=start_clean, draw=draw
            ) as session:
                result = score_notebook(suite, session)
        if workspace.left_out:
            note = (
                f"{len(workspace.left_out)} of the files beside the notebook, such as "
                f"{workspace.left_out[-1][:100]}, were left out: there is room for "
                f"{job.limits.disk_mb:g} MB and {job.limits.files:g} files."
            )
            result = replace(result, notes=[*result.notes, note])
        return result

    def close(self, but: CheckSuite | CellAssignment | None = None) -> None:
        """End the processes that were kept for the solutions."""
        for suite, _ in self._loaded.values():
            if suite is not but and isinstance(suite, CheckSuite):
                suite.standby.close()

    def _load(self, job: Job) -> Loaded:
        """The assignment's checks, and the files that its students have."""
        assignment = open_assignment(Path(job.master), job.limits)
        if not assignment.path.is_file() or assignment.version != job.version:
            raise GraderFault(
                f"{assignment.name} was edited during grading. Run the command again."
            )
        solutions = assignment.path.parent
        if isinstance(self._launcher, ForkServer):
            own = [solutions, solutions.parent / ".git"]
            self._secrets += [path for path in own if path not in self._secrets]
            self._launcher.hide(self._secrets)
            prove_confinement(self._launcher.start, self._secrets)
        released = [cell.source for cell in assignment.released if cell.kind == "code"]
        if isinstance(assignment, CellAssignment):
            released += unreleased_imports(assignment)
        self._launcher.warm(released, [each.ban for each in assignment.exercises.values()])
        kit: dict[str, Path | bytes] = {
            path.relative_to(solutions).as_posix(): path for path in assignment.released_data_files
        }
        if isinstance(assignment, CellAssignment):
            return assignment, kit
        return CheckSuite(assignment, self._seed), kit


def _all_code(job: Job, suite: CheckSuite | CellAssignment) -> Iterator[str]:
    """What a submission's kernels may run: its cells, its modules and the master's cells."""
    assignment = suite if isinstance(suite, CellAssignment) else suite.assignment
    for cell in [*job.submission.cells, *assignment.solution]:
        if cell.kind == "code":
            yield cell.source
    for name, content in job.submission.beside.items():
        if name.endswith(".py"):
            yield content.decode(errors="replace")


def serve(channel: Channel, launcher: ForkServer | Unconfined) -> None:
    """Answer jobs until the pool hangs up."""
    jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
    busy = threading.Event()

    def listen() -> None:
        with suppress(Closed):
            while True:
                job = channel.receive()
                busy.set()
                jobs.put(job)
        if busy.is_set():  # the grader was killed: nothing may outlive it
            if isinstance(launcher, Unconfined):
                launcher.abandon()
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
    if worker:
        worker.close()


def main(mode: str, stack: str, *descriptors: str) -> None:
    """Load the libraries, fork the other workers, and serve jobs until the pool hangs up.

    `stack` is "whole", or "lean" for NumPy, pandas and matplotlib alone.
    The first worker talks on its standard streams, and each other on a pair of `descriptors`.
    """
    numbers = [int(descriptor) for descriptor in descriptors]
    pairs = [(os.dup(0), os.dup(1)), *zip(numbers[::2], numbers[1::2])]
    silence(0, 1)
    if mode == "confined" or can_fork():
        load_stack(is_lean=stack == "lean")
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
    launcher = ForkServer() if mode == "confined" else Unconfined()
    with suppress(Closed):
        serve(Channel(*mine, Setup | Job, trusted=True), launcher)
    launcher.close()
    for pid in siblings:
        os.waitpid(pid, 0)
    sys.stderr.flush()
    os._exit(0)  # tearing down the stack takes longer than grading several students
