"""What a command costs, with all its descendants. Linux only."""

import re
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

REAPER = Path(__file__).with_name("reaper.py")


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float  # the highest sample of the summed proportional set sizes


def metered(
    command: Sequence[str | Path],
    cwd: Path,
    env: Mapping[str, str] | None = None,
    every: float = 0.5,
) -> Cost:
    """Run a command to its end, sampling its memory `every` so many seconds."""
    peak, log = 0, b""
    reaper = [sys.executable, "-I", "-S", REAPER, *command]
    with psutil.Popen(
        reaper, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as p:
        while p.returncode is None:
            try:
                times, log = p.communicate(timeout=every)
            except subprocess.TimeoutExpired:
                peak = max(peak, sum(map(_memory, p.children(recursive=True))))
    if p.returncode:
        raise RuntimeError(f"{command} failed:\n{log.decode(errors='replace')[-3000:]}")
    wall, cpu = map(float, times.split())
    return Cost(wall, cpu, peak / 1e6)


def _memory(process: psutil.Process) -> int:
    with suppress(psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
        ignored = re.findall(r"SigIgn:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())
        # The kernel throws away the CPU time of such a process's children.
        if int(ignored[0], 16) >> (signal.SIGCHLD - 1) & 1:
            raise RuntimeError(f"{process.cmdline()} ignores SIGCHLD, so CPU time would be missed.")
        return process.memory_full_info().pss
    return 0
