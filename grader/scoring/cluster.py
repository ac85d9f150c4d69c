"""Grade on a Dask cluster. Each of its workers runs ordinary local workers, confined as ever."""

import tempfile
import threading
import time
import uuid
from pathlib import Path
from typing import Any

import msgspec

from grader.course import Assignment
from grader.course.tested.assignment import open_assignment
from grader.errors import GraderFault, Refusal
from grader.records import Result
from grader.scoring.jobs import Job, Setup
from grader.scoring.local import LocalWorkers
from grader.scoring.versions import installed_versions

try:
    import distributed
except ImportError as error:
    raise Refusal('--scheduler needs Dask: install this package with its "dask" extra.') from error

PATIENCE = 30.0  # seconds for which to wait for a worker to return, once the last has gone
LOOK = 1.0  # seconds between looks at whether any is left


class _Grading(distributed.WorkerPlugin):
    """Gives every Dask worker, present or future, its own grading processes."""

    def __init__(self, setup: Setup, confined: bool) -> None:
        self.grading, self.confined, self.versions = setup, confined, installed_versions()

    def setup(self, worker: Any) -> None:
        here = installed_versions()
        self.differences = [
            f"{name} {here.get(name, 'is missing')} (here: {version})"
            for name, version in self.versions.items()
            if here.get(name) != version
        ]
        self.workers = LocalWorkers(self.grading, worker.state.nthreads, self.confined)

    def teardown(self, worker: Any) -> None:
        self.workers.close()


class _Edition(distributed.WorkerPlugin):
    """Carries one assignment's files to every Dask worker, so that no disk need be shared."""

    def __init__(self, assignment: Assignment) -> None:
        root = assignment.path.parent.parent
        self.master = assignment.path.relative_to(root).as_posix()
        self.files = {
            path.relative_to(root).as_posix(): path.read_bytes()
            for path in [assignment.path, *assignment.supporting_files]
        }

    def setup(self, worker: Any) -> None:
        self.folder = tempfile.TemporaryDirectory(dir=worker.local_directory)
        for name, content in self.files.items():
            path = Path(self.folder.name, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def teardown(self, worker: Any) -> None:
        self.folder.cleanup()


def _refuse_other_versions(grading: str, dask_worker: Any) -> None:
    if differences := dask_worker.plugins[grading].differences:
        raise Refusal(
            f"The Dask worker at {dask_worker.address} has other versions than this machine: "
            f"{', '.join(differences)}. One class is never scored under two sets of versions. "
            "Install the same ones there, or stop that worker."
        )


def _run(grading: str, edition: str, packed: bytes) -> bytes:
    worker: Any = distributed.get_worker()
    _refuse_other_versions(grading, worker)  # it may have joined since the start
    job, files = msgspec.msgpack.decode(packed, type=Job), worker.plugins[edition]
    job.master = str(Path(files.folder.name, files.master))
    return msgspec.msgpack.encode(worker.plugins[grading].workers.run(job))


class Cluster:
    """The workers of the Dask scheduler at `address`. All must have this machine's versions."""

    def __init__(self, address: str, setup: Setup, confined: bool) -> None:
        self._address, self._name = address, f"grader-{uuid.uuid4().hex}"
        self._editions: dict[tuple[str, str], str] = {}  # the names of their plugins
        self._lock = threading.Lock()
        self._stopped = False
        try:
            self._client = distributed.Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise Refusal(f"No Dask scheduler answers at {address}: {error}") from error
        threads = sum(self._client.nthreads().values())
        if not threads:
            self._client.close()
            raise Refusal(f"The scheduler at {address} has no workers. Start `dask worker`.")
        self.slots = 2 * threads  # one at work and one on its way
        try:
            self._client.register_plugin(_Grading(setup, confined), name=self._name)
            self._client.run(_refuse_other_versions, self._name)
        except BaseException:
            self.stop()
            raise

    def start(self) -> None:
        """Nothing to do: each Dask worker starts its processes with its first job."""

    def run(self, job: Job) -> Result:
        """Grade one job on any worker, and wait for the result."""
        try:
            arguments = self._name, self._send_edition(job), msgspec.msgpack.encode(job)
            future = self._client.submit(_run, *arguments, pure=False, retries=1)
            return msgspec.msgpack.decode(self._await(future), type=Result)
        except (Refusal, GraderFault):
            raise
        except Exception as error:
            raise GraderFault(f"The cluster failed: {error!r}") from error

    def stop(self) -> None:
        """Remove the checks from the workers and disconnect, which fails the jobs in hand."""
        if self._stopped:
            return
        self._stopped = True
        try:
            if self._client.status == "running":
                for name in [self._name, *self._editions.values()]:
                    self._client.unregister_worker_plugin(name)
        finally:
            self._client.close()

    def close(self) -> None:
        """The same as `stop`: there is nothing more to wait for."""
        self.stop()

    def _send_edition(self, job: Job) -> str:
        """Return the name of the plugin that holds the job's assignment, registering it once."""
        edition = job.master, job.version
        with self._lock:
            if edition not in self._editions:
                name = f"{self._name}-{len(self._editions)}"
                plugin = _Edition(open_assignment(Path(job.master), job.limits))
                self._client.register_plugin(plugin, name=name)
                self._editions[edition] = name
            return self._editions[edition]

    def _await(self, future: Any) -> bytes:
        """Dask itself would wait for ever for a new worker."""
        last_seen = time.monotonic()
        while True:
            try:
                return future.result(timeout=LOOK)
            except TimeoutError:
                if future.status == "error":  # the job's own exception, and not the wait's
                    raise
            if self._client.nthreads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > PATIENCE:
                raise Refusal(
                    f"The scheduler at {self._address} has had no workers for {PATIENCE:g} s. "
                    "Start `dask worker` and run the command again: what is graded is kept."
                )
