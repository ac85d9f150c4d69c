"""What is particular to each learning management system (LMS): one module each.

`base.LMS` is the interface. The rest of the grader asks an `LMS` and never tests its name.
"""

from grader.lms.base import LMS
from grader.lms.blackboard import Blackboard
from grader.lms.brightspace import Brightspace
from grader.lms.canvas import Canvas
from grader.lms.gradescope import Gradescope
from grader.lms.moodle import Moodle
from grader.lms.plain import Plain
from grader.lms.records import Sender

PLAIN = Plain()
# In the order in which they are tried on a file's name: Canvas's pattern is the loosest.
SYSTEMS: tuple[LMS, ...] = (Moodle(), Blackboard(), Brightspace(), Gradescope(), Canvas())
_BY_NAME = {lms.name: lms for lms in (*SYSTEMS, PLAIN)}


def named(name: str) -> LMS:
    """The LMS that `Sender.lms` names. The empty name is that of plain folders and CSV files."""
    return _BY_NAME[name]


def sender_of(id: str, name: str, path: str, lms: str) -> Sender:
    """A stored file's sender as the download named them, whatever a roster has called that id."""
    return named(lms).sender_of(id, name, path)
