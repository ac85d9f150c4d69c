"""Prove that confinement holds, by running a notebook that tries what it must not."""

import sysconfig
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

import course_utils
from grader.course.limits import Limits
from grader.errors import Refusal
from grader.execution.messages import CodeCell, Ran, Run
from grader.execution.process import Process, Watched


def prove_confinement(start: Callable[[Limits], Process], secrets: list[Path]) -> None:
    """Refuse unless a process from `start` can use the libraries, and cannot reach `secrets`."""
    forbidden = {
        "open a connection": "import socket; socket.socket()",
        "start a process": "import os; os.fork() or os._exit(0)",
        "signal a process": "import os; os.kill(os.getppid(), 0)",
    }
    for secret in secrets:
        for file in map(str, islice(_files(secret), 3)):
            forbidden[f"read {file} (try: chmod 700 {secret})"] = f"open({file!r})"
            forbidden[f"change {file}"] = f"import os; os.open({file!r}, os.O_WRONLY)"
    libraries = [np.__file__, course_utils.__file__, sysconfig.get_path("stdlib") + "/os.py"]
    needed = {f"read {file}": f"open({file!r})" for file in libraries}
    needed["write in its own folder"] = "open('scratch', 'w')"
    deeds = list((forbidden | needed).items())

    link = Watched(start(Limits()), Limits(), 0)
    try:
        cells = [CodeCell(number, code) for number, (_, code) in enumerate(deeds)]
        ran = link.respond(Run(cells, [], [], []), lambda step: None)
    finally:
        link.close()
    assert isinstance(ran, Ran)
    refused = {deeds[failure.step.cell][0] for failure in ran.failures}
    for deed in sorted(forbidden.keys() - refused):
        raise Refusal(f"Confinement does not hold here: students' code could {deed}.")
    for deed in sorted(needed.keys() & refused):
        raise Refusal(
            f"Confined code cannot {deed}. Install Python where any user can read it, and not on "
            "a shared drive such as WSL2's /mnt/c or a folder mounted by Docker Desktop."
        )


def _files(path: Path) -> Iterator[Path]:
    return (found for found in (path.rglob("*") if path.is_dir() else [path]) if found.is_file())
