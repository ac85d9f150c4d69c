"""Tell whose each file is from the way that an LMS, or a teacher, names things."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from os.path import commonprefix

from grader.intake import gradescope
from grader.intake.files import File, tidy
from grader.intake.matching import PRIVATE_IDS, Sender
from grader.intake.notebook import Unreadable

# Each is matched against the first part of a path. The prefix is what the LMS put there.
PATTERNS = {
    "moodle": r"(?P<prefix>(?P<name>.*?)_(?P<id>\d+)_assignsubmission_)[a-z]+",
    "blackboard": r"(?P<prefix>(?P<name>.+?)_attempt_(?P<time>\d{4}(-\d\d){5}))[_.]",
    "brightspace": r"(?P<prefix>(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>[^-]*\d{4}.*?))( - |$)",
    "gradescope": r"(?P<prefix>submission_(?P<id>\d+))$",
    "canvas": (  # the second number is not a year, as it is in hw_3_2027_final.ipynb
        r"(?P<prefix>((?P<name>(?!LATE_)[^ ]*?)_)??(?P<late>(LATE|late)_)?"
        r"(?P<id>anon_[A-Za-z0-9]+|[1-9]\d*)_((?!20\d\d_)[1-9]\d{2,}_|(?=(text|link)\.html$)))"
    ),
}
TIME_FORMATS = (
    "%Y-%m-%d-%H-%M-%S",
    *("%b %d, %Y %I%M %p", "%d %B, %Y %I%M %p", "%d %B %Y %I%M %p", "%b %d, %Y %H%M"),
)
NOTEBOOK = re.compile(r"(-checkpoint)?\.ipynb( ?\(\d+\))?(\.json|\.txt|\.ipynb)?$", re.IGNORECASE)
# Lying loose in a folder, these are taken for someone's work; a roster or a README is not.
MISTAKEN_WORK = (".zip", ".pdf", ".html", ".py", ".docx", ".r", ".rmd", ".rar", ".7z")


@dataclass(frozen=True, slots=True)
class Envelope:
    """What is known of the files that one student handed in at one time."""

    sender: Sender
    time: datetime | None = None
    late: bool = False


def is_notebook(file: File) -> bool:
    return bool(NOTEBOOK.search(file.parts[-1]))


def recognise(files: list[File]) -> tuple[str, int]:
    """The LMS whose pattern most names follow, and how many folders wrap its download."""
    for depth in range(max((len(file.parts) for file in files), default=0)):
        # Past an enclosing folder there may be a roster or a README, but no one's work.
        work = [file for file in files if _is_work(file, depth) or _pattern_of(file, depth)]
        names = {file.parts[depth]: _pattern_of(file, depth) for file in work}
        systems = list(names.values())
        for lms in PATTERNS:
            if 2 * systems.count(lms) > len(names) - (lms != "canvas") and lms in systems:
                return lms, depth
        if len(names) != 1:
            break
        files = [file for file in work if len(file.parts) > depth + 1]
    return "", 0


def sort_by_sender(files: list[File], zipped: bool) -> dict[Envelope, list[File]]:
    lms, depth = recognise(files)
    if not lms:
        depth = _enclosing_folders(files, zipped)
    files = [file for file in files if len(file.parts) > depth]
    envelopes = defaultdict(list)
    names = [(file, re.match(PATTERNS[lms], file.parts[depth]) if lms else None) for file in files]
    named = [(file, found) for file, found in names if found]
    for envelope, file in READERS.get(lms, _from_names)(lms, named, files):
        envelopes[envelope].append(file)
    for file, found in names:
        if not found and _is_work(file, depth):
            name = file.parts[depth] if len(file.parts) > depth + 1 else stem(file.parts[depth])
            envelopes[Envelope(Sender(name, name))].append(file)
    return envelopes


def is_a_class(files: list[File]) -> bool:
    """Whether files that seemed to be one student's are an LMS's download for several."""
    lms, _ = recognise(files)
    return len({prefix_of(file.path, lms) for file in files} - {""}) > 1


def prefix_of(path: str, lms: str) -> str:
    """What the LMS put before the student's own name for a file."""
    return _fields(path, lms).get("prefix", "")


def sender_of(id: str, name: str, path: str, lms: str) -> Sender:
    """A stored file's sender as the download named them, whatever a roster has called that id."""
    if lms in PRIVATE_IDS:
        name = _fields(path, lms).get("name", "")
    return Sender(id, name or id, lms)


def _fields(path: str, lms: str) -> dict[str, str]:
    names = (re.match(PATTERNS[lms], part) for part in path.split("/") if lms)
    return next((found.groupdict("") for found in names if found), {})


def stem(name: str) -> str:
    return (NOTEBOOK.sub("", name) if NOTEBOOK.search(name) else name.rsplit(".", 1)[0]) or name


def _pattern_of(file: File, depth: int) -> str:
    return next((lms for lms, form in PATTERNS.items() if re.match(form, file.parts[depth])), "")


def _is_work(file: File, depth: int) -> bool:
    if file.parts[depth] in ("index.html", "data"):  # Brightspace's contents page; the data sets
        return False
    return len(file.parts) > depth + 1 or is_notebook(file) or file.has_suffix(*MISTAKEN_WORK)


def _enclosing_folders(files: list[File], zipped: bool) -> int:
    """How many folders, such as `submissions/`, stand above the students' own names."""
    paths = [file.parts for file in files if is_notebook(file) or file.has_suffix(".zip")]
    depth = 0
    while len({file.parts[depth] for file in files if _is_work(file, depth)}) == 1:
        # Zipping a folder wraps it. On disk, one folder of notebooks is one student's.
        inside = {path[depth + 1] for path in paths if len(path) > depth + (1 if zipped else 2)}
        if len(inside) < 2 and not (zipped and paths and min(map(len, paths)) > depth + 2):
            break
        depth += 1
        files = [file for file in files if len(file.parts) > depth]
    return depth


Named = list[tuple[File, re.Match[str]]]
Sorted = Iterator[tuple[Envelope, File]]


def _from_names(lms: str, named: Named, files: list[File]) -> Sorted:
    for file, found in named:
        fields = found.groupdict()
        sender = Sender(fields["id"], fields.get("name") or fields["id"], lms)
        yield Envelope(sender, _time(fields.get("time")), bool(fields.get("late"))), file


def _blackboard(lms: str, named: Named, files: list[File]) -> Sorted:
    """`<assignment>_<username>` can be split at any underscore; the receipt says where."""
    senders = {}
    for file, found in named:
        if file.parts[-1] == f"{found['prefix']}.txt" and file.size < 100_000:
            with suppress(Unreadable):
                receipt = file.read().decode("utf-8-sig", "replace")
                line = re.match(r"[^:\n]+: (.*) \((.+)\)\r?$", receipt, re.MULTILINE)
                if line and found["name"].endswith(f"_{line[2]}"):
                    senders[found["name"]] = Sender(line[2], tidy(line[1]), lms)
    # Without a receipt, the assignment is what a receipt or all of the names begin with.
    stems = {found["name"] for _, found in named}
    titles = {name.removesuffix(sender.id) for name, sender in senders.items()}
    titles = titles or {"".join(commonprefix(list(stems)).rpartition("_")[:2])}
    for file, found in named:
        name = found["name"]
        title = next((title for title in sorted(titles) if name.startswith(title)), "")
        username = name.removeprefix(title) or name
        sender = senders.get(name, Sender(username, username, lms))
        yield Envelope(sender, _time(found["time"])), file


def _gradescope(lms: str, named: Named, files: list[File]) -> Sorted:
    depth = min(file.parts.index(found.string) for file, found in named)
    submissions = gradescope.read_metadata([f for f in files if len(f.parts) == depth + 1])
    for file, found in named:
        folder = found["prefix"]
        senders, time = submissions.get(folder, ([], None))
        for sender in senders or [Sender(folder, folder, lms)]:
            yield Envelope(sender, time), file


READERS = {"blackboard": _blackboard, "gradescope": _gradescope}


def _time(text: str | None) -> datetime | None:
    # Brightspace's "110 AM" is 1:10, which strptime would read as 11:00.
    text = re.sub(r" (\d{3})(?=\s[AP]M$|$)", r" 0\1", text or "")
    for form in TIME_FORMATS if text else ():
        with suppress(ValueError):
            return datetime.strptime(text, form)
    return None
