"""Collect an assignment's pytest checks once, and run them for student after student."""

import inspect
import sys
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from _pytest.tmpdir import tmppath_result_key

from course_utils.checking.context import CheckContext, current
from course_utils.checking.observe import names_used
from grader.course import Assignment
from grader.course.checks_file import owner
from grader.course.exercises import Exercise
from grader.errors import GraderFault, Refusal

_OPTIONS = ["--assert=plain", "--capture=no", "--disable-plugin-autoload", "-p", "grader.checks"]
_UNWANTED = "cacheprovider faulthandler logging threadexception unraisableexception warnings"
_OUR_FIXTURES = {"_check_context", "request", "rng", "solution", "student"}


@dataclass(frozen=True)
class Check:
    """One pytest test of one exercise.

    about: the property in its name, in words.
    direct: whether it asks nothing of pytest but our own fixtures, and so can simply be called.
    points: those of its own, from `@pytest.mark.points`.
    given: the keywords of `@pytest.mark.public`.
    reads_output: whether it reads what the answer prints or draws.
    """

    item: pytest.Function
    about: str
    public: bool
    minor: bool
    direct: bool
    points: float | None
    given: dict[str, Any]
    reads_output: bool

    @property
    def uses_solution(self) -> bool:
        """Whether it asks for the `solution` fixture."""
        return "solution" in self.item.fixturenames

    def failure(self, context: CheckContext) -> BaseException | None:
        """Run the check. Returns what it raised, or None if it passed."""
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
            item.stash[tmppath_result_key] = {}  # `tmp_path` expects the reports to leave this
            echo_to_capsys(context, item.fixturenames)
            try:
                item.ihook.pytest_runtest_setup(item=item)
                item.ihook.pytest_runtest_call(item=item)  # which lets `capsys` capture
            finally:
                item.ihook.pytest_runtest_teardown(item=item, nextitem=None)
        finally:
            current.reset(token)


def echo_to_capsys(context: CheckContext, fixtures: Collection[str]) -> None:
    """Have what the answers print arrive here only if the check is going to read it."""
    for side in (context.student, context.solution):
        side._echo = "capsys" in fixtures or "capfd" in fixtures


def exercise_of(assignment: Assignment, test: str) -> str:
    """The exercise that a test belongs to. Raises Refusal if there is none."""
    if name := owner(test, assignment.exercises):
        return name
    raise Refusal(
        f"{assignment.checks_path.name}: `{test}` belongs to no exercise of "
        f"{assignment.path.name}. Name it test_<exercise>_<property>."
    )


def collect(assignment: Assignment) -> dict[str, list[Check]]:
    """Each exercise's checks: the public first, the minor last."""
    suite: dict[str, list[Check]] = {name: [] for name in assignment.exercises}
    slips = []
    for item in _items(assignment.checks_path) if assignment.checks_path.exists() else []:
        try:
            name, check = _check(assignment, item)
            suite[name].append(check)
        except Refusal as refusal:
            slips.append(str(refusal))
    for name, found in suite.items():
        found.sort(key=lambda check: (check.minor, not check.public))
        if problem := _problem(assignment, assignment.exercises[name], found):
            slips.append(f"{assignment.exercises[name].where}: `{name}` {problem}")
    for slip in dict.fromkeys(slips):
        assignment.slip(slip)
    return suite


def _check(assignment: Assignment, item: Any) -> tuple[str, Check]:
    if (
        type(item) is not pytest.Function
        or inspect.iscoroutinefunction(item.obj)
        or "subtests" in item.fixturenames
    ):  # these fail without raising
        raise Refusal(f"{item.nodeid}: write a plain `def`, without unittest or subtests.")
    name = exercise_of(assignment, item.originalname)
    marks = {mark.name: mark for mark in item.iter_markers()}
    if "public" in marks and "rng" in item.fixturenames:
        raise Refusal(f"{item.nodeid}: a public check cannot use `rng`. Write its inputs out.")
    points = [*marks["points"].args, "missing"][0] if "points" in marks else None
    if points is not None and not (isinstance(points, int | float) and points >= 0):
        raise Refusal(f"{item.nodeid}: give a number, as in @pytest.mark.points(2).")
    direct = (
        item.cls is None
        and marks.keys() <= {"public", "minor", "points"}
        and set(item.fixturenames) <= _OUR_FIXTURES
        and set(item._fixtureinfo.argnames) <= {"student", "solution", "rng"}
        and all(len(found) == 1 for found in item._fixtureinfo.name2fixturedefs.values())
    )
    mentioned = {*item.fixturenames, *names_used(getattr(item.obj, "__code__", None))}
    return name, Check(
        item,
        about=item.originalname.removeprefix(f"test_{name}").replace("_", " ").strip(),
        public="public" in marks,
        minor="minor" in marks,
        direct=direct,
        points=points,
        given=dict(marks["public"].kwargs) if "public" in marks else {},
        reads_output=bool(mentioned & {"capsys", "capfd", "drawn", "printed"}),
    )


def _problem(assignment: Assignment, exercise: Exercise, checks: list[Check]) -> str | None:
    """What is wrong with an exercise's checks taken together."""
    if not checks and not exercise.choice:
        return (
            f"has no check. Add a function `test_{exercise.name}_<property>` to "
            f"checks/{assignment.checks_path.name}."
        )
    own = {check.item.originalname: check.points for check in checks}
    total = sum(points or 0 for points in own.values())
    is_all_given = bool(own) and None not in own.values()
    if total > exercise.points + 1e-9 or (is_all_given and total < exercise.points - 1e-9):
        return (
            f"is worth {exercise.points:g}, but its checks' own points add up to {total:g}. "
            f'Change those, or give it "points": {total:g} in EXERCISES.'
        )
    return None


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
