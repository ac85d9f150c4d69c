"""What works in Jupyter and not in the grader, known by the type of the exception that it raises.

Only the name of that type leaves a student's process after a hidden call, so every sentence here
is fixed and quotes nothing.
"""

from course_utils.running.magics import NewerPython, NotRunHere
from grader.records import Doubt


class ProcessRefused(PermissionError):
    """The notebook tried to start a process, which confinement forbids."""

    def __str__(self) -> str:
        return _SENTENCES["ProcessRefused"]


_NO_NETWORK = "The grader has no network. Save the data beside the notebook, and hand in both."
_SENTENCES = {
    "ProcessRefused": "The grader lets no code start a process. A plain loop or threads will work.",
    "NotRunHere": str(NotRunHere()),
    "NewerPython": str(NewerPython()),
    "PermissionError": (
        "The grader lets code use only the files in the notebook's folder, and no network."
    ),
    "FileNotFoundError": (
        "The grader has only the course's files and those handed in with the notebook. "
        "Name a file by its path from the notebook's folder."
    ),
    # As raised by urllib, socket and requests.
    "URLError": _NO_NETWORK,
    "gaierror": _NO_NETWORK,
    "ConnectionError": _NO_NETWORK,
}
ERROR_NAMES = frozenset(_SENTENCES)


def doubt_about(error_name: str) -> Doubt | None:
    """The doubt to record when marks were lost to an exception of this type, if there is one."""
    return Doubt("machine", _SENTENCES[error_name]) if error_name in _SENTENCES else None
