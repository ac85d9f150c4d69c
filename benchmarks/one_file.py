"""The wait for one result, from a cold start and on a running site; and memory for each job."""

import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.classes import CORES, COURSE, grade, make_class
from benchmarks.peers.graders import GRADERS, run_peer
from benchmarks.site import serving, token
from benchmarks.table import Row


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    assignment = COURSE.assignment("03")
    files = make_class(assignment, 6 if quick else 40, scratch / "class")
    grading = scratch / "grading"
    uploads = [file.read_bytes() for file in files[-3 if quick else -9 :]]
    for file in files[-len(uploads) :]:
        file.unlink()  # or the site would know the result already

    batch = grade(scratch / "class", grading)
    cold = grade(files[0], scratch / "alone")
    peers = {name: run_peer(name, assignment, files[:1], scratch / name)[0] for name in GRADERS}
    faster = min(peers, key=lambda name: peers[name].wall)
    yield Row("03, one file from a cold start", cold.wall, faster, peers[faster].wall, 1, "s")

    secrets = [token(grading, "student", file.stem) for file in files[: len(uploads)]]
    with serving(grading) as address:
        wait = statistics.median(_upload(address, *each) for each in zip(secrets, uploads))
    yield Row("03, from upload to result", wait, faster, peers[faster].wall, 10, "s")

    leaner = min(peers, key=lambda name: peers[name].megabytes)
    what = f"03, memory for each of {len(CORES)} jobs"
    yield Row(what, batch.megabytes / len(CORES), leaner, peers[leaner].megabytes, 1, "MB")


def _upload(address: str, secret: str, notebook: bytes) -> float:
    def ask(path: str, data: bytes | None = None) -> dict:
        headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
        with opener.open(Request(f"{address}/api/submissions{path}", data, headers)) as response:
            return json.load(response)

    opener, start = build_opener(ProxyHandler({})), time.perf_counter()
    receipt = ask("?name=work.ipynb", notebook)
    while receipt["status"] == "pending" and time.perf_counter() < start + 60:
        receipt = ask(f"/{receipt['id']}")
    if receipt["status"] != "graded":
        raise RuntimeError(f"The upload was not graded: {receipt}")
    return time.perf_counter() - start
