"""Other systems, imitated by changing what psutil and Landlock answer."""

import errno
import os
import sys
import sysconfig
from pathlib import Path

import psutil
import pytest

from grader.course.limits import Limits
from grader.errors import Refusal
from grader.execution import confinement, process
from grader.execution.channel import Channel, Closed
from grader.execution.messages import OUT_OF_TIME, Response, Run
from grader.records import Submission
from grader.scoring.pool import Pool

landlockpy = pytest.importorskip("landlockpy", reason="needs Linux")
BLOCKED = """
import threading, time
from grader.execution.channel import Channel
from grader.execution.messages import Ready
channel = Channel(0, 1, int)
channel.send(Ready(time.process_time()))
threading.Event().wait()
"""


def test_the_end_of_a_pipe_is_a_closed_channel():
    channel = Channel(*os.pipe(), int)
    channel.hang_up()
    with pytest.raises(Closed):
        channel.receive()
    channel.close()


def test_a_blocked_process_is_stopped_though_macos_calls_it_running(monkeypatch, tmp_path):
    monkeypatch.setattr(psutil.Process, "status", lambda self: psutil.STATUS_RUNNING)
    monkeypatch.setattr(process, "STALL", 0.4)
    (requests, to_child), (from_child, responses) = os.pipe(), os.pipe()
    child = psutil.Popen([sys.executable, "-c", BLOCKED], stdin=requests, stdout=responses)
    os.close(requests)
    os.close(responses)
    blocked = process.Process(
        child.pid,
        Channel(from_child, to_child, Response),
        tmp_path,
        lambda: child.kill() or child.wait(),
    )
    link = process.Watched(blocked, Limits(step_seconds=0.1), 0)
    with pytest.raises(process.Stopped) as stopped:
        link.respond(Run([], [], [], []), lambda step: None)
    assert stopped.value.error == OUT_OF_TIME


@pytest.fixture
def as_a_user(monkeypatch):
    def forget():
        confinement.obstacle.cache_clear()
        confinement._landlock_obstacle.cache_clear()

    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    forget()
    yield
    forget()


def test_a_drive_on_which_landlock_grants_nothing_is_named(as_a_user, monkeypatch, tiny):
    drive, allow = sysconfig.get_path("purelib"), landlockpy.Ruleset.allow_path
    monkeypatch.setattr(
        landlockpy.Ruleset,
        "allow_path",
        lambda rules, path, access: drive.startswith(path) or allow(rules, path, access),
    )
    assert not confinement.available()  # so `demo` goes on without it
    with Pool("seed") as pool, pytest.raises(Refusal, match=r"cannot give access to .* /mnt/c"):
        pool.submit(tiny, Submission([])).result()
    assert any(Path(drive).iterdir())  # the trial has not confined this process


@pytest.mark.parametrize("user", [0, 1000])
def test_where_landlock_is_forbidden_root_does_without_and_others_are_told(
    as_a_user, monkeypatch, user
):
    def forbidden():
        raise landlockpy.LandlockError(errno.EPERM, "landlock_create_ruleset")

    monkeypatch.setattr(landlockpy, "abi_version", forbidden)
    monkeypatch.setattr(os, "geteuid", lambda: user)
    if user:
        assert "forbids Landlock" in confinement.obstacle()
    else:
        assert confinement.available()
        assert not confinement.Confinement([])._has_landlock
