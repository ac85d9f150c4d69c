"""The names and texts by which `check`, `submit` and the grader all know parts of a notebook.

Every command of the grader imports this, so it must not import NumPy, pandas or IPython.
"""

import re
import zlib

STUDENT_ID = "student_id"  # the variable that seeds a student's own data

# What a released notebook has in place of a written answer.
PLACEHOLDER = "*Double-click this cell and write your answer here.*"

# A hand-marked question's heading, also as a student might retype it: in bold, or without points.
QUESTION_HEADING = re.compile(
    r"^ {0,3}(?:#+ *\**|\*\*)(?P<label>written question|investigation)\W+(?P<title>.{1,300}?)"
    r"(?P<points> ?\([\d.]{1,8} points?\))?[*#: ]{0,20}$",
    re.I | re.M,
)


def filename(source: str) -> str:
    """What tracebacks call a cell. Not its number, so that compiled cells can be shared."""
    return f"<cell {zlib.crc32(source.encode()):08x}>"
