"""The names and texts by which `check`, `submit` and the grader all know parts of a notebook.

Every command of the grader imports this, so it must not import NumPy, pandas or IPython.
"""

import re

STUDENT_ID = "student_id"  # the variable that seeds a student's own data

# What a released notebook has in place of a written answer.
PLACEHOLDER = "*Double-click this cell and write your answer here.*"

# A hand-marked question's heading, also as a student might retype it: in bold, or without points.
QUESTION_HEADING = re.compile(
    r"^ {0,3}(?:#+ *\**|\*\*)(?P<label>written question|investigation)\W+(?P<title>.{1,300}?)"
    r"(?P<points> ?\([\d.]{1,8} points?\))?[*#: ]{0,20}$",
    re.I | re.M,
)
