import json
import os
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.course import Course
from tests.jupyterlab import browser, open_in_jupyterlab  # noqa: F401 (fixtures)

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def r():
    """What R gives for the course's models."""
    return json.loads((ROOT / "tests/reference/values.json").read_bytes())


@pytest.fixture(scope="session")
def solution_of():
    """A master's functions and variables, as attributes."""

    @cache
    def load(name):
        namespace = {}
        for cell in Course(ROOT).assignment(name).master:
            if cell.kind == "code" and not cell.is_illustration:
                exec(cell.source, namespace)
        return SimpleNamespace(**namespace)

    return load


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report
