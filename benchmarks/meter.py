"""What a command costs, with all its descendants. Linux only."""

import re
import signal
import sys
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, TimeoutExpired

import psutil

REAPER = Path(__file__).with_name("reaper.py")
INTERVAL = 0.5  # seconds between samples
IDLE_SAMPLES = 40


class Stalled(RuntimeError):
    """The command stopped using the CPU without ending."""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float  # the highest sample of the summed proportional set sizes


def metered(command: Sequence[str | Path], cwd: Path, env: Mapping[str, str] | None = None) -> Cost:
    arguments: list[str | Path] = [sys.executable, "-I", "-S", REAPER, *command]
    peak, recent = 0, deque[float](maxlen=IDLE_SAMPLES)
    with psutil.Popen(arguments, cwd=cwd, env=env, stdout=PIPE, stderr=PIPE) as reaper:
        try:
            while (output := _ended(reaper)) is None:
                peak = max(peak, sum(map(_memory, reaper.children(recursive=True))))
                recent.append(cpu_so_far(reaper))
                if len(recent) == IDLE_SAMPLES and max(recent) - min(recent) < 0.3:
                    raise Stalled(f"{command} hung.")
        except BaseException:
            with suppress(psutil.NoSuchProcess):
                for process in reaper.children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
            raise
    times, log = output
    if reaper.returncode:
        raise RuntimeError(f"{command} failed:\n{log.decode(errors='replace')[-3000:]}")
    wall, cpu = map(float, times.split())
    return Cost(wall, cpu, peak / 1e6)


def cpu_so_far(root: psutil.Process) -> float:
    """Good enough to tell busy from idle."""
    total = 0.0
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def _ended(reaper: psutil.Popen) -> tuple[bytes, bytes] | None:
    with suppress(TimeoutExpired):
        return reaper.communicate(timeout=INTERVAL)
    return None


def _memory(process: psutil.Process) -> int:
    with suppress(psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
        ignored = re.findall(r"SigIgn:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())
        # The kernel throws away the CPU time of such a process's children.
        if int(ignored[0], 16) >> (signal.SIGCHLD - 1) & 1:
            raise RuntimeError(f"{process.cmdline()} ignores SIGCHLD, so CPU time would be missed.")
        return process.memory_full_info().pss
    return 0
