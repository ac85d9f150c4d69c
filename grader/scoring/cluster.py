"""Grade on a Dask cluster. Each of its workers runs an ordinary pool, confinement included."""

import tempfile
import uuid
from pathlib import Path
from typing import Any

import msgspec

from grader.course import Course
from grader.errors import GraderFault, Refusal
from grader.records import Result
from grader.scoring.jobs import Job, Setup
from grader.scoring.local import LocalWorkers

try:
    import distributed
except ImportError as error:
    raise Refusal('--scheduler needs Dask: install this package with its "dask" extra.') from error


class _Grading(distributed.WorkerPlugin):
    """Carries the course to every worker, present or future, so that no disk need be shared."""

    def __init__(self, course: Course, setup: Setup, confined: bool) -> None:
        self.seed, self.secrets, self.confined = setup.seed, setup.secrets, confined
        root = course.root
        paths = [
            root / "course.toml",
            *root.glob("solutions/**/*"),
            *root.glob("notebooks/data/**/*"),
        ]
        self.files = {p.relative_to(root).as_posix(): p.read_bytes() for p in paths if p.is_file()}

    def setup(self, worker: Any) -> None:
        self.folder = tempfile.TemporaryDirectory(dir=worker.local_directory)
        root = Path(self.folder.name)
        for name, content in self.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        setup = Setup(str(root), self.seed, self.secrets)
        self.pool = LocalWorkers(setup, worker.state.nthreads, self.confined)

    def teardown(self, worker: Any) -> None:
        self.pool.close()
        self.folder.cleanup()


def _run(plugin: str, job: bytes) -> bytes:
    grading: Any = distributed.get_worker().plugins[plugin]
    return msgspec.msgpack.encode(grading.pool.run(msgspec.msgpack.decode(job, type=Job)))


class Cluster:
    def __init__(self, address: str, course: Course, setup: Setup, confined: bool) -> None:
        self._name = f"grader-{uuid.uuid4().hex}"
        try:
            self._client = distributed.Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise Refusal(f"No Dask scheduler answers at {address}: {error}") from error
        threads = sum(self._client.nthreads().values())
        if not threads:
            self._client.close()
            raise Refusal(f"The scheduler at {address} has no workers. Start `dask worker`.")
        self.slots = 2 * threads  # one at work and one on its way
        self._client.register_plugin(_Grading(course, setup, confined), name=self._name)

    def start(self) -> None:
        """Nothing to do: each Dask worker starts its processes with its first job."""

    def run(self, job: Job) -> Result:
        try:
            packed = msgspec.msgpack.encode(job)
            future = self._client.submit(_run, self._name, packed, pure=False, retries=1)
            return msgspec.msgpack.decode(future.result(), type=Result)
        except (Refusal, GraderFault):
            raise
        except Exception as error:
            raise GraderFault(f"The cluster failed: {error!r}") from error

    def stop(self) -> None:
        try:
            self._client.unregister_worker_plugin(self._name)
        finally:
            self._client.close()

    def close(self) -> None:
        """Nothing is left to wait for after `stop`."""
