"""Collect an assignment's pytest checks once, and run them for student after student."""

import inspect
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from course_utils.checking.context import CheckContext, current
from grader.course import Assignment
from grader.errors import GraderFault, Refusal

_OPTIONS = ["--assert=plain", "--capture=no", "--disable-plugin-autoload", "-p", "grader.checks"]
_UNWANTED = "cacheprovider faulthandler logging threadexception unraisableexception warnings"
_OUR_FIXTURES = {"_check_context", "request", "rng", "solution", "student"}


@dataclass(frozen=True)
class Check:
    item: pytest.Function
    about: str
    public: bool
    minor: bool
    direct: bool  # asks nothing of pytest but our own fixtures

    def failure(self, context: CheckContext) -> BaseException | None:
        try:
            with warnings.catch_warnings(action="ignore"):
                self._run(context)
        except (GraderFault, KeyboardInterrupt):
            raise
        except BaseException as error:  # credit needs a pass, and a skip is no Exception
            return error
        return None

    def _run(self, context: CheckContext) -> None:
        """Bypasses pytest's reports, which cost more than most checks."""
        item = self.item
        token = current.set(context)
        try:
            if self.direct:  # setting up fixtures would take longer than the check itself
                given = {"student": context.student, "solution": context.solution}
                if "rng" in item.fixturenames:
                    given["rng"] = context.rng(item.name)
                item.obj(**{name: given[name] for name in item._fixtureinfo.argnames})
                return
            item._initrequest()
            try:
                item.ihook.pytest_runtest_setup(item=item)
                item.runtest()
            finally:
                item.ihook.pytest_runtest_teardown(item=item, nextitem=None)
        finally:
            current.reset(token)


def exercise_of(assignment: Assignment, test: str) -> str:
    fitting = [name for name in assignment.exercises if f"{test}_".startswith(f"test_{name}_")]
    if not fitting:
        raise Refusal(
            f"{assignment.checks_path.name}: `{test}` belongs to no exercise of "
            f"{assignment.path.name}. Name it test_<exercise>_<property>."
        )
    return max(fitting, key=len)


def collect(assignment: Assignment) -> dict[str, list[Check]]:
    """Each exercise's checks: the public first, the minor last."""
    suite: dict[str, list[Check]] = {name: [] for name in assignment.exercises}
    for item in _items(assignment.checks_path) if assignment.checks_path.exists() else []:
        if (
            type(item) is not pytest.Function
            or inspect.iscoroutinefunction(item.obj)
            or "subtests" in item.fixturenames
        ):  # these fail without raising
            raise Refusal(f"{item.nodeid}: write a plain `def`, without unittest or subtests.")
        name = exercise_of(assignment, item.originalname)
        about = item.originalname.removeprefix(f"test_{name}").replace("_", " ").strip()
        marks = {mark.name for mark in item.iter_markers()}
        definitions = item._fixtureinfo.name2fixturedefs
        direct = (
            item.cls is None
            and marks <= {"public", "minor"}
            and set(item.fixturenames) <= _OUR_FIXTURES
            and set(item._fixtureinfo.argnames) <= {"student", "solution", "rng"}
            and all(len(found) == 1 for found in definitions.values())
        )
        if "public" in marks and "rng" in item.fixturenames:
            raise Refusal(f"{item.nodeid}: a public check cannot use `rng`. Write its inputs out.")
        suite[name].append(Check(item, about, "public" in marks, "minor" in marks, direct))
    for name, found in suite.items():
        if not found:
            raise Refusal(
                f"{assignment.exercises[name].where}: `{name}` has no check. Add a function "
                f"`test_{name}_<property>` to checks/{assignment.checks_path.name}."
            )
        found.sort(key=lambda check: (check.minor, not check.public))
    return suite


class _Collector:
    def __init__(self) -> None:
        self.errors: list[str] = []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.errors.append(report.longreprtext)


def _items(path: Path) -> list[Any]:
    folder = str(path.parent)
    ini = str(Path(__file__).with_name("pytest.ini"))
    settings = ["-c", ini, "--rootdir", folder, "--confcutdir", folder, "-qq", "--no-header"]
    without = [word for name in _UNWANTED.split() for word in ("-p", f"no:{name}")]
    search_path, modules, cached = sys.path[:], set(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    try:
        config = pytest.Config.fromdictargs({}, [*_OPTIONS, *without, *settings, str(path)])
        config.pluginmanager.register(collector := _Collector())
        session = pytest.Session.from_config(config)
        config._do_configure()
        config.pluginmanager.unregister(name="terminalreporter")
        config.hook.pytest_sessionstart(session=session)
        items = list(session.perform_collect())
    finally:
        # Another course may have modules of the same names.
        sys.path[:], sys.dont_write_bytecode = search_path, cached
        for name in set(sys.modules) - modules:
            if (getattr(sys.modules[name], "__file__", None) or "").startswith(folder):
                del sys.modules[name]
    if collector.errors:
        raise Refusal(f"{path.name} cannot be imported:\n{collector.errors[0]}")
    return items
