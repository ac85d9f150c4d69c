"""`submit()`: hand in the notebook that is open."""

import hashlib
import os
from pathlib import Path

from IPython import get_ipython

from course_utils.checking.check import outstanding
from course_utils.handin.saved import NotHandedIn, saved_notebook
from course_utils.handin.sending import send


def submit(address: str | None = None, *, file: str | os.PathLike[str] | None = None) -> None:
    """Save this notebook, list what is unfinished, and hand it in.

    address: your course's site. Without it, a copy for your LMS is left in `hand-in/`.
    file: this notebook's file, if it cannot be found.

    The site needs your token. You are asked for it, unless COURSE_TOKEN is in the environment.
    Never type it into a cell.
    """
    shell = get_ipython()
    if shell is None:
        print("Not handed in. Run submit() in a cell of the notebook that you want to hand in.")
        return
    _list_unfinished(outstanding(shell.user_ns))
    try:
        path, content = saved_notebook(shell, file)
        print(send(address, path.name, content) if address else _leave_copy(path, content))
    except (NotHandedIn, OSError) as problem:
        print(f"Not handed in. {problem}")


def _list_unfinished(reasons: dict[str, str]) -> None:
    if reasons:
        print("Still unanswered or failing (you can hand in all the same):")
        for exercise, reason in reasons.items():
            print(f"  {exercise}: {reason}")
        print()


def _leave_copy(path: Path, content: bytes) -> str:
    copy = path.parent / "hand-in" / path.name
    copy.parent.mkdir(exist_ok=True)
    copy.write_bytes(content)
    return (
        "Ready, but not sent: upload this file to your course's LMS or Gradescope.\n"
        f"  file     {copy}\n"
        f"  size     {len(content):,} bytes\n"
        f"  SHA-256  {hashlib.sha256(content).hexdigest()}\n"
        "If you change anything, run submit() again first."
    )
