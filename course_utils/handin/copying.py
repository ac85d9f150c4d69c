"""Leave a copy of the notebook for the student to upload to an LMS."""

import hashlib
from pathlib import Path

FOLDER = "hand-in"
# Stands in for the kit's course_utils, so that the copy can be opened and run.
SIGNPOST = '''"""Leads to the course_utils in the folder above."""

from pathlib import Path

__path__ = [str(Path(__file__).resolve().parents[2] / "course_utils")]
exec(Path(__path__[0], "__init__.py").read_text(encoding="utf-8"))
'''


def leave_copy(path: Path, content: bytes) -> str:
    """Write the copy, and return what to tell the student."""
    copy = path
    if path.parent.name != FOLDER:  # otherwise they are working in the copy itself
        copy = path.parent / FOLDER / path.name
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(content)
        if (path.parent / "course_utils").is_dir():
            signpost = copy.parent / "course_utils" / "__init__.py"
            signpost.parent.mkdir(exist_ok=True)
            signpost.write_text(SIGNPOST, encoding="utf-8")
    return (
        "Saved, but not sent: upload this file to your course's LMS or Gradescope.\n"
        f"  file     {copy}\n"
        f"  size     {len(content):,} bytes\n"
        f"  SHA-256  {hashlib.sha256(content).hexdigest()}\n"
        "If you change anything, run submit() again first."
    )
