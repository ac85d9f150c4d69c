"""Install each peer once, beside the same versions of the scientific stack as ours."""

import os
import subprocess
import venv
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parents[2]
PEERS = {"nbgrader": "nbgrader==0.9.6", "otter": "otter-grader==7.0.0"}
STACK = "ipykernel ipython ipywidgets matplotlib numpy pandas scikit-learn scipy statsmodels"


def install(peer: str) -> Path:
    """The `bin` folder of the peer's environment."""
    home = ROOT / ".benchmarks" / peer
    wanted = [PEERS[peer], *(f"{name}=={version(name)}" for name in STACK.split())]
    record = home / "installed.txt"
    if not record.exists() or record.read_text().split() != wanted:
        venv.create(home, with_pip=True, clear=True, symlinks=True)
        subprocess.run([home / "bin" / "pip", "install", "-qq", *wanted], check=True)
        record.write_text("\n".join(wanted))
    return home / "bin"


def variables(programs: Path) -> dict[str, str]:
    """An environment whose kernels come from `programs` and can import `course_utils`."""
    return os.environ | {"PATH": f"{programs}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}
