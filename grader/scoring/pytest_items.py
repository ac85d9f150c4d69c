"""Have pytest collect a checks file once, and run its tests again and again.

pytest has no public way to keep a session open, or to say which fixtures a conftest has replaced.
The two private names that this takes are marked below, and are the only ones in the project.
"""

import inspect
import sys
from collections.abc import Collection
from pathlib import Path

import pytest

from grader.errors import Refusal

_OPTIONS = ["--assert=plain", "--capture=no", "--disable-plugin-autoload", "-p", "grader.checks"]
_UNWANTED = "cacheprovider faulthandler logging threadexception unraisableexception warnings"
_RAISED = pytest.StashKey[list[BaseException]]()


def collect_items(path: Path) -> list[pytest.Item]:
    """The tests in a file, whatever the teacher's own pytest settings. Raises Refusal."""
    folder = str(path.parent)
    ini = str(Path(__file__).with_name("pytest.ini"))
    settings = ["-c", ini, "--rootdir", folder, "--confcutdir", folder, "-qq", "--no-header"]
    without = [word for name in _UNWANTED.split() for word in ("-p", f"no:{name}")]
    arguments = [*_OPTIONS, *without, *settings, str(path)]
    search_path, modules, cached = sys.path[:], set(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    try:
        config = pytest.Config.fromdictargs({}, arguments)
        config.pluginmanager.register(listener := _Listener())
        session = pytest.Session.from_config(config)
        config._do_configure()  # private
        config.pluginmanager.unregister(name="terminalreporter")
        config.hook.pytest_sessionstart(session=session)
        items = list(session.perform_collect())
        config.option.tbstyle = "no"  # nobody reads the traceback of a failed test, and it is slow
    finally:
        # Another course may have modules of the same names.
        sys.path[:], sys.dont_write_bytecode = search_path, cached
        for name in set(sys.modules) - modules:
            if (getattr(sys.modules[name], "__file__", None) or "").startswith(folder):
                del sys.modules[name]
    if listener.import_errors:
        raise Refusal(f"{path.name} cannot be imported:\n{listener.import_errors[0]}")
    return items


def run_item(item: pytest.Function) -> None:
    """Run a test as pytest does, fixtures and all, and raise what it raised."""
    raised = item.stash[_RAISED] = []
    item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
    if raised:
        raise raised[0]


def parameters_of(item: pytest.Function) -> list[str]:
    """The fixtures that a test asks for by name: its parameters that have no default."""
    parameters = inspect.signature(item.obj).parameters.values()
    starred = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return [p.name for p in parameters if p.default is p.empty and p.kind not in starred]


def uses_only(item: pytest.Function, fixtures: Collection[str]) -> bool:
    """Whether a test needs no fixture but these, and no conftest has replaced one of them."""
    definitions = item._fixtureinfo.name2fixturedefs  # private
    is_replaced = any(len(found) > 1 for found in definitions.values())
    return set(item.fixturenames) <= set(fixtures) and not is_replaced


class _Listener:
    """A plugin that keeps the errors which pytest would only report."""

    def __init__(self) -> None:
        self.import_errors: list[str] = []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.import_errors.append(report.longreprtext)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        if call.excinfo:
            item.stash[_RAISED].append(call.excinfo.value)
