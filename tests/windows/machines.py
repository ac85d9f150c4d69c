"""The computers that a term is taught on: this one, and Python for Windows under Wine."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.conftest import ROOT

PATIENCE = 900  # seconds for one command: only so that a hang ends in a failure
# Wine 8 lacks a call that later Pythons make at start-up.
WINDOWS_PYTHON = "3.11"


@dataclass
class Machine:
    """A Python with the grader installed, and the options that its `grade` and `serve` need."""

    python: list
    options: list
    environment: dict = field(default_factory=lambda: dict(os.environ))

    def start(self, folder, *arguments, **variables):
        """Start Python. Its output is read as Latin-1, since each system has its own encoding."""
        return subprocess.Popen(
            [*self.python, *arguments],
            cwd=folder,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="latin-1",
        )

    def run(self, folder, *arguments, status=0, **variables):
        """Run Python to its end, and return what it printed."""
        process = self.start(folder, *arguments, **variables)
        try:
            printed, _ = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
        assert process.returncode == status, printed
        return printed

    def grader(self, folder, *arguments):
        return self.run(folder, "-m", "grader", *arguments)

    @contextmanager
    def serving(self, folder):
        """Run `grader serve`, and give its address."""
        server = self.start(folder, "-m", "grader", "serve", "--port", "0", *self.options)
        try:
            said = ""
            while not (address := re.search(r"Serving at (http://\S+)", said)):
                assert (line := server.stdout.readline()), said
                said += line
            yield address[1]
        finally:
            server.terminate()
            server.wait()
            server.stdout.close()


@contextmanager
def wine(folder):
    """Install Python for Windows in `folder`, with the grader in a virtual environment."""
    base, venv = folder / "python", folder / "venv"
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("PYTHON")
    } | {
        "LC_ALL": "C.UTF-8",  # for Linux's file names. Windows programs then get code page 1252
        "WINEPREFIX": str(folder / "prefix"),
        "WINEDEBUG": "-all",
        # NumPy needs Microsoft's C library. Nothing may open a dialog, or fetch Mono or Gecko.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe,winemenubuilder.exe,mscoree,mshtml=d",
        "WINEPATH": f"Z:{base};Z:{base}/Library/bin".replace("/", "\\"),
    }
    environment.pop("DISPLAY", None)

    def run(*command):
        # To a file, since Wine's services would hold a pipe open for as long as they live.
        with (folder / "log").open("w+b") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            done = subprocess.run(command, cwd=folder, env=environment, timeout=PATIENCE, **streams)
        assert done.returncode == 0, (folder / "log").read_text(errors="replace")

    conda_forge = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
    run("micromamba", "create", "--yes", "--prefix", base, *conda_forge, f"python={WINDOWS_PYTHON}")
    for library in base.glob("api-ms-win-*.dll"):  # Wine has its own
        library.unlink()
    # Libraries written in Rust get random bytes from a function that Wine 8 has by an older name.
    (folder / "random.def").write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    run(
        "ld",
        "-m",
        "i386pep",
        "--shared",
        "-o",
        base / "bcryptprimitives.dll",
        "--entry=0",
        "random.def",
    )
    (folder / "prefix").mkdir()
    run("wineserver", "--persistent")
    try:
        run("wine", "winecfg", "-v", "win10")
        python = Machine(["wine", base / "python.exe"], [], environment)
        python.run(folder, "-m", "venv", "--without-pip", "venv")
        run(
            *(sys.executable, "-m", "uv", "pip", "install", "--python", sys.executable),
            *("--python-platform", "windows", "--python-version", WINDOWS_PYTHON),
            *("--target", venv / "Lib/site-packages", "--constraint", ROOT / "requirements.txt"),
            *("--reinstall-package", "classification-course", ROOT),
        )
        yield Machine(["wine", venv / "Scripts/python.exe"], ["--unconfined"], environment)
    finally:
        # These end the processes of this WINEPREFIX alone.
        subprocess.run(["wineserver", "--kill"], env=environment)
        subprocess.run(["wineserver", "--wait"], env=environment)
        shutil.rmtree(folder, ignore_errors=True)  # it takes over a gigabyte
