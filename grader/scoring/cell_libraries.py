"""Which libraries a notebook with test cells needs loaded before its process is forked.

Such notebooks come from any course, and many need only NumPy, pandas and matplotlib. A worker
without the rest starts in half the time, and is cheaper to fork. This decides only what is loaded
ahead: a notebook can still import anything.
"""

import re
from functools import lru_cache
from pathlib import Path

from grader.course import Assignment
from grader.course.tested.assignment import CellAssignment
from grader.records import Submission

_REST_OF_STACK = re.compile(
    r"\b(scipy|sklearn|statsmodels|ipywidgets|course_utils(?!\.checking\.cases)"
    r"|kde|density|kendall|spearman|interpolate|sparse)\b"  # for which pandas loads SciPy
)
_IMPORTED = re.compile(r"(?m)^[ \t]*(?:from|import) +(\w[\w.]*)")


def needs_whole_stack(assignment: Assignment, submission: Submission) -> bool:
    """Whether grading this may use more of the stack than NumPy, pandas and matplotlib."""
    if not isinstance(assignment, CellAssignment):
        return True
    code = [_teachers_code(assignment)]
    code += [cell.source for cell in submission.cells if cell.kind == "code"]
    modules = (content for name, content in submission.beside.items() if name.endswith(".py"))
    code += [content.decode(errors="replace") for content in modules]
    return any(map(_REST_OF_STACK.search, code))


def unreleased_imports(assignment: CellAssignment) -> list[str]:
    """An `import` of each library that the solutions, tests and helper files use, and no more."""
    own = {Path(name).parts[0].removesuffix(".py") for name in assignment.settings.all_files}
    names = sorted(set(_IMPORTED.findall(_teachers_code(assignment))))
    return [f"import {name}" for name in names if name.partition(".")[0] not in own]


@lru_cache(maxsize=64)
def _teachers_code(assignment: CellAssignment) -> str:
    code = [cell.source for cell in assignment.master if cell.kind == "code"]
    modules = (path for path in assignment.data_files if path.suffix == ".py")
    return "\n".join([*code, *(path.read_text("utf-8", errors="replace") for path in modules)])
