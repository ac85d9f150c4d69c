import subprocess
import sys
import time

import psutil
import pytest

from grader.authoring import made_up
from grader.errors import Refusal
from grader.records import Cell, Submission
from grader.scoring.pool import Pool
from tests.scoring.helpers import NEGATED
from tests.scoring.tiny_course import ANSWER

distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")


@pytest.fixture
def cluster(tmp_path):
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with distributed.LocalCluster(n_workers=0, **options) as local:
        address = local.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--nthreads=1"]
        command += [
            "--no-nanny",
            "--no-dashboard",
            "--host=127.0.0.1",
            f"--local-directory={tmp_path}",
        ]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            local.wait_for_workers(2, timeout=120)
            yield address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_confined_grades(
    cluster, pool, course, assignment
):
    address, workers = cluster
    peek = Cell("code", f"open({str(assignment.path)!r})")
    notebooks = [
        [
            peek,
            Cell("code", f"n = {n}"),
            *made_up.cells(assignment, {"gradient": NEGATED} if n % 2 else {}),
        ]
        for n in range(40)
    ]
    with Pool("seed 5f3a", scheduler=address) as remote:
        futures = [remote.submit(assignment, Submission(cells)) for cells in notebooks]
        futures[10].result()
        orphans = psutil.Process(workers[0].pid).children(recursive=True)
        workers[0].kill()
        assert not futures[-1].done()
        results = [future.result() for future in futures]
    assert results == [pool.submit(assignment, Submission(cells)).result() for cells in notebooks]
    assert all("PermissionError" in result.notes[0] for result in results)
    alive = psutil.wait_procs(orphans, timeout=10)[1]
    assert orphans and all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_a_malformed_scheduler_address_is_refused(course):
    with pytest.raises(Refusal, match="No Dask scheduler answers"):
        Pool("seed 5f3a", scheduler="nonsense://127.0.0.1:1")


@pytest.fixture
def small_cluster(tmp_path):
    """A scheduler and one worker, both in this process."""
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    options["protocol"] = "tcp://"
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, local_directory=tmp_path, **options
    ) as local:
        yield local


def test_waiting_ends_once_the_last_worker_has_gone(small_cluster, tiny, monkeypatch):
    monkeypatch.setattr("grader.scoring.cluster.PATIENCE", 0.1)
    monkeypatch.setattr("grader.scoring.cluster.LOOK", 0.1)
    with Pool("seed", scheduler=small_cluster.scheduler_address) as remote:
        small_cluster.scale(0)
        while small_cluster.scheduler.workers:
            time.sleep(0.01)
        with pytest.raises(Refusal, match="has had no workers"):
            remote.prove(tiny)


def test_a_worker_with_other_versions_is_refused(small_cluster, monkeypatch):
    ours_then_theirs = iter([{"numpy": "2.1.0"}, {"numpy": "2.2.0"}])
    monkeypatch.setattr("grader.scoring.cluster.installed_versions", ours_then_theirs.__next__)
    with pytest.raises(Refusal, match=r"numpy 2\.2\.0 \(here: 2\.1\.0\)"):
        Pool("seed", scheduler=small_cluster.scheduler_address)


@pytest.mark.slow
def test_data_and_a_students_files_travel_to_the_workers(small_cluster, tiny):
    cells = [Cell("code", "open('data/sales.csv')\nfrom mine import double")]
    with Pool("seed", scheduler=small_cluster.scheduler_address) as remote:
        result = remote.submit(tiny, Submission(cells, {"mine.py": ANSWER.encode()})).result()
    assert (result.score, result.notes) == (1, [])
