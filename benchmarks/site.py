"""A running site on loopback."""

import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.classes import GRADER
from benchmarks.meter import cpu_so_far
from benchmarks.peers.environments import ROOT
from grader.gradebook import Gradebook, tokens


@contextmanager
def serving(grading: Path) -> Iterator[str]:
    """The address of `grader serve`, once it has finished warming up."""
    command = [*GRADER, "serve", "--dir", str(grading), "--port", "0"]
    with psutil.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as site:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in site.stdout)
            if not (address := next(filter(None, addresses), None)):
                raise RuntimeError("The site did not start.")
            before = -1.0
            while abs((used := cpu_so_far(site)) - before) > 0.02:
                before = used
                time.sleep(1)
            yield address[0]
        finally:
            site.terminate()


def token(grading: Path, role: tokens.Role, name: str) -> str:
    with Gradebook(grading) as book:
        return tokens.issue(book, tokens.User(role, name))
